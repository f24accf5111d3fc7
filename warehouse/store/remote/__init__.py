"""Stores that are reached over the network: a bucket, and a published copy. They need the s3 extra."""
