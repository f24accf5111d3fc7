"""The tables, records and verdicts of endpoints."""
