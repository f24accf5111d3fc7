"""The store: its tables, files, commits and views."""
