"""A web of made-up sites on loopback, for the demo and for the tests."""
