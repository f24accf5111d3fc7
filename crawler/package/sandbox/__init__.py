"""Installs a package, and runs its server where it can do no harm."""
