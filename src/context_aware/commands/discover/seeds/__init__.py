"""The ways into a pack other than a task: ids, the work so far, commits and traces."""
