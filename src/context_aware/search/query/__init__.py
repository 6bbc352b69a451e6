"""The searches of `query`: by words and by pattern."""
