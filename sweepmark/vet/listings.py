"""What a server listed, in the stable form that the lock keeps, and the readable difference between two records."""

import json
import math
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from pipelines.formats.shapes import Json, mapping
from pipelines.mcp.captures import Capture
from pipelines.mcp.marker_patterns import INVISIBLE
from pipelines.mcp.tools import name_of
from sweepmark.vet.findings import Change, canonical

LISTS = {"tools": "tool", "prompts": "prompt", "resourceTemplates": "resource template"}
UNLISTED = Change("tools", "changed", ["listed"], ["could not be listed"])
_UNORDERED = ("required", "enum")
_MAX_DEPTH = 80


def listing_of(capture: Capture, day: date) -> Json:
    """Returns what the server listed, in a stable form. Resources are left out, since they are the server's data. Icons
    are left out, since no model reads them.
    """
    days = "|".join(str(day + timedelta(days=n)) for n in (-1, 0, 1))
    # Some servers tell the model today's date.
    today = re.compile(rf"\b(?:{days})(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?|\b)")

    def stable(value: Any, key: str = "", depth: int = 0) -> Any:
        if depth > _MAX_DEPTH or (isinstance(value, float) and not math.isfinite(value)):
            return canonical(value)
        if isinstance(value, dict):
            return {name: stable(value[name], name, depth + 1) for name in sorted(value)}
        if isinstance(value, list):
            members = [stable(each, "", depth + 1) for each in value]
            return sorted(members, key=canonical) if key in _UNORDERED else members
        return today.sub("[today]", value) if isinstance(value, str) else value

    listing = {"instructions": stable(capture.instructions)} if capture.instructions else {}
    for key, items in zip(LISTS, (capture.tools, capture.prompts, capture.resource_templates), strict=True):
        named: Json = {}
        for item in sorted(items, key=lambda each: (name_of(each), canonical(each))):
            name = name_of(item) if name_of(item) not in named else f"{name_of(item)} ({len(named)})"
            named[name] = stable({k: v for k, v in item.items() if k != "icons" and (k, v) != ("name", name)})
        if named or key == "tools":
            listing[key] = named
    return listing


def changes_between(before: Json, after: Json) -> list[Change]:
    if "tools" in before and "tools" not in after:
        # Tools that could not be listed may still exist, so they are not reported as removed.
        return [*changes_between({key: before[key] for key in before.keys() & after.keys()}, after), UNLISTED]
    old, new = _places(before), _places(after)
    changes = []
    for place in new | old:
        if place in old and place in new and canonical(old[place]) == canonical(new[place]):
            continue
        was, now = (list(_lines(each[place])) if place in each else [] for each in (old, new))
        # Where only the order of lines differs, all are shown.
        shared = set() if set(was) == set(now) else set(was) & set(now)
        change = "added" if place not in old else "removed" if place not in new else "changed"
        changes.append(Change(place, change, *([line for line in each if line not in shared] for each in (was, now))))
    return changes


def _places(record: Json) -> Json:
    places = {key: value for key, value in record.items() if key not in LISTS}
    return places | {
        f"{what} {name}": item for key, what in LISTS.items() for name, item in mapping(record.get(key)).items()
    }


def _lines(value: Any, path: str = "") -> Iterator[str]:
    """Yields each line of a text, and one line for any other value. Nothing is cut, as an attack may be at the end."""
    if isinstance(value, dict) and value:
        for name, member in value.items():
            yield from _lines(member, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
        for position, member in enumerate(value):
            yield from _lines(member, f"{path}[{position}]")
    else:
        for line in value.split("\n") if isinstance(value, str) else [canonical(value)]:
            yield visible(f"{path}: {line}" if path else line)


def visible(words: str) -> str:
    """Writes characters that a reviewer would not see as JSON escapes."""
    return re.sub(rf"{INVISIBLE.pattern}|[\x80-\x9f\u2028\u2029\ud800-\udfff]", _escaped, words)


def _escaped(found: re.Match[str]) -> str:
    return json.dumps(found[0])[1:-1]
