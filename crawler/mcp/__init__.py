"""One MCP session, which lists what a server offers."""
