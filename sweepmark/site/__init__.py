"""Sites as a kind of target."""
