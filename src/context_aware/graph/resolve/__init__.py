"""The one resolver: follows a name as it is written to its definitions."""
