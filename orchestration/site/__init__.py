"""The steps that only sites have."""
