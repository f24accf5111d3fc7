"""Names remote MCP servers, and makes the facts of their scans."""
