"""`init --agent`: edits a coding agent's files so that it starts our MCP server and hook."""
