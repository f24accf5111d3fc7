"""Counts, comparisons and reports over stored scores."""
