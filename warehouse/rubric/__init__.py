"""Rubric files: their format, how they load, and how they compile to SQL."""
