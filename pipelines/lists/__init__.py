"""Reads lists of targets and of exclusions."""
