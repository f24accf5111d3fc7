"""Errors that a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class UsageError(Exception):
    """Wrong usage or input. The message is one sentence that names the remedy."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns a clause that suggests the nearest known name, or nothing if none is near."""
    nearest = get_close_matches(name, sorted(known), n=1)
    return f" (did you mean {nearest[0]}?)" if nearest else ""


def require_extra(extra: str, *modules: str) -> None:
    """Raises unless the modules that an extra brings can be imported."""
    if not all(map(find_spec, modules)):
        raise UsageError(f"This needs the {extra} extra; in Sweepmark's folder, run: pip install '.[{extra}]'")
