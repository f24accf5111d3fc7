"""MCP packages as a kind of target."""
