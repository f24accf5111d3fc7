"""Errors that a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class UsageError(Exception):
    """Wrong usage or input. The message is one sentence that names the remedy."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns a clause that suggests the nearest known name, or nothing if none is near."""
    nearest = get_close_matches(name, sorted(known), n=1)
    return f" (did you mean {nearest[0]}?)" if nearest else ""
