"""Reads the files in which MCP clients keep their servers."""
