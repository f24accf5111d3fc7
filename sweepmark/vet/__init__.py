"""Vets the servers in MCP clients' configuration files, and compares them with what was approved."""
