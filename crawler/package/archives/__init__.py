"""Reads and unpacks untrusted archives."""
