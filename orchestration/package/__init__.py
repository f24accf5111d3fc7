"""The steps that only packages have."""
