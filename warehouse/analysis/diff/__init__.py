"""Compares two scorings, and puts each change down to a cause."""
