"""`discover`: the code that a task, a diff or a trace has to change."""
