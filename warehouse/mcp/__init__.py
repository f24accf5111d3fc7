"""What the kinds that are MCP servers share: packages and endpoints."""
