"""Facts of what an MCP server listed."""
