"""Signed verdicts: keys, DSSE envelopes, and the statements that they carry."""
