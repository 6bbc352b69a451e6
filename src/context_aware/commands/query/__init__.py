"""`query`: a search by words or by pattern."""
