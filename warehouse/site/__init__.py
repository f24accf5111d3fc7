"""The tables and records of sites."""
