"""Scans remote MCP servers."""
