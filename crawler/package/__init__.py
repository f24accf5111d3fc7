"""The steps of a package scan that ask registries and other servers."""
