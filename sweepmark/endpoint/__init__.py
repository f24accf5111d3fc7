"""The kind of target that is a remote MCP server."""
