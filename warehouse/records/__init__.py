"""The record of one scan, and its verification."""
