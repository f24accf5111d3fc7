"""How long work reports its progress."""

from collections.abc import Callable

Advance = Callable[[int], None]
Stage = Callable[[str, int, int], Advance]
"""Announces a stage by its name, what is done and its total, and returns the function that reports progress in it."""


def no_progress(name: str, done: int, total: int) -> Advance:
    return lambda count: None
