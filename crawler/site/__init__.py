"""Scans a website."""
