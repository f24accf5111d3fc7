"""Package targets, and the pure readers that turn what a package scan saw into facts."""
