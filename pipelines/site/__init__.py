"""Readers that turn what a site answered into facts, and name the requests that they still need."""
