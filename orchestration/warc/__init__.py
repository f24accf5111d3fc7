"""Exports sweeps as WARC files, and makes sweeps from them."""
