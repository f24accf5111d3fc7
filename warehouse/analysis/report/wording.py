"""How a report writes numbers and the names of groups."""

import textwrap
from collections.abc import Iterable

from warehouse.analysis.census.grouping import NO_GROUP
from warehouse.kind import Row

SMALL_GROUP = 30
_LONGEST_NAME = 72
_LINE = 22


def score(value: float | None) -> str:
    """Rounds half up, as scores are. A median or percentile has two decimals at most."""
    return "-" if value is None else f"{value + 0.001:.1f}"


def percent(share: float) -> str:
    """Formats a share, but never rounds a small one to 0% or a large one to 100%."""
    text = f"{share:.1%}"
    return "<0.1%" if text == "0.0%" and share else ">99.9%" if text == "100.0%" and share < 1 else text


def points(difference: float) -> str:
    """A difference of two shares, in percentage points."""
    return f"{100 * difference:+.1f}".replace("-", "\u2212")


def change(row: Row, prefix: str = "") -> str:
    """Formats a change from the counts, since rounding a rounded change can move its last digit."""
    return points((row[f"{prefix}gained"] - row[f"{prefix}lost"]) / row["panel"])


def mark_small(count: int) -> str:
    return "†" if count < SMALL_GROUP else ""


def interval(row: Row, prefix: str = "") -> str:
    return f"{percent(row[f'{prefix}low'])} to {percent(row[f'{prefix}high'])}"


def listing(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def distinct_names(groups: Iterable[str | None]) -> dict[str | None, str]:
    """Shortens very long names in the middle, and numbers any that then look the same."""
    names: dict[str | None, str] = {}
    for group in dict.fromkeys(groups):
        name = NO_GROUP if group is None else " ".join(group.split())
        if len(name) > _LONGEST_NAME:
            name = f"{name[: _LONGEST_NAME // 2]}…{name[-_LONGEST_NAME // 2 + 1 :]}"
        unique, number = name, 1
        while unique in names.values():
            number += 1
            unique = f"{name} ({number})"
        names[group] = unique
    return names


def wrapped(label: str) -> list[str]:
    return textwrap.wrap(label, _LINE) or [""]
