"""The tables, records and verdicts of packages."""
