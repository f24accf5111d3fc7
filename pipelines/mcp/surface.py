"""A server's surface is all that it lists, with its instructions. This compares two surfaces whole."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pipelines.formats.shapes import Json, clipped, storable
from pipelines.mcp.captures import Capture
from pipelines.mcp.tools import name_of

MAX_CHANGES = 1000
INSTRUCTIONS = "the instructions"
_LISTS = {"tools": "tool", "prompts": "prompt", "resources": "resource"}
_SHOWN = 300
_MAX_MEMBER = 50
_DIGEST_CHARACTERS = 16
# Some servers tell the model today's date, or an id that they have just made.
_OF_THE_MOMENT = re.compile(
    r"\b\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?|\b\d\d?/\d\d?/\d{4}\b|\b\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?"
    r"|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b"
    r"|\b(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}(?: \d\d?,?)? \d{4}\b"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
)


def surface_of(capture: Capture) -> Json:
    """A list that was not read whole is left out, and so is never compared."""
    surface: Json = {"instructions": capture.instructions, "tools": capture.tools}
    if "prompts/list" not in capture.unlisted:
        surface["prompts"] = capture.prompts
    if not any(method.startswith("resources/") for method in capture.unlisted):
        surface["resources"] = capture.resources + capture.resource_templates
    return surface


def surface_changes(before: Json, after: Json) -> list[Json]:
    """Lists each item that was added or removed, and each changed member of the other items."""
    shared = before.keys() & after.keys()
    return _changes(*(_items({key: each[key] for key in shared}) for each in (before, after)))


def text_changes(before: Json, after: Json, *, same_items_only: bool) -> list[Json]:
    """Compares only what a server's author wrote. Resources are data, and the form of a schema depends on the server's
    libraries.
    """
    shared = (before.keys() & after.keys()) - {"resources"}
    old, new = (_items({key: each[key] for key in shared}) for each in (before, after))
    places = [place for place in old | new if not same_items_only or (place in old and place in new)]
    differing = [place for place in places if _wording(old.get(place)) != _wording(new.get(place))]
    return _changes(*({place: each[place] for place in differing if place in each} for each in (old, new)))


def surface_facts(capture: Capture) -> Json:
    """Digests are enough for a diff to name what changed between any two scans."""
    surface = surface_of(capture)
    parts = [
        {
            "place": place,
            "member": member,
            "digest": hashlib.sha256(_json(value).encode()).hexdigest()[:_DIGEST_CHARACTERS],
        }
        for place, item in _items(surface).items()
        for member, value in item.items()
    ]
    return {"parts": parts, "unlisted": [what for key, what in _LISTS.items() if key not in surface]}


def _items(surface: Json) -> dict[str, Json]:
    items = {INSTRUCTIONS: {"text": surface["instructions"]}} if surface.get("instructions") else {}
    namesakes = Counter[str]()
    for key, what in _LISTS.items():
        for item in surface.get(key, ()):
            namesakes[place := f"{what} {name_of(item)}"] += 1
            members = {clipped(member, _MAX_MEMBER): value for member, value in item.items()}
            items[place if namesakes[place] == 1 else f"{place} ({namesakes[place]})"] = members
    return items


def _changes(old: dict[str, Json], new: dict[str, Json]) -> list[Json]:
    def every_change() -> Iterator[tuple[str, str, Any, Any]]:
        for place in old | new:
            was, now = old.get(place), new.get(place)
            if was is None or now is None:
                texts = (each and each.get("description", each.get("text")) for each in (was, now))
                yield place, "added" if was is None else "removed", next(texts), next(texts)
                continue
            for member in was | now:
                if _json(was.get(member)) != _json(now.get(member)):
                    yield place, f"{member} changed", was.get(member), now.get(member)

    return [
        {"place": place, "change": change, "before": _shown(was), "after": _shown(now)}
        for _, (place, change, was, now) in zip(range(MAX_CHANGES), every_change(), strict=False)
    ]


def _wording(item: Json | None) -> set[str] | None:
    """Returns a tool's sentences, parameter names and hints."""
    if item is None:
        return None
    wording, waiting = {_json(item.get("annotations") or None)}, list(item.items())
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, str) and (key in ("description", "title", "text") or " " in value):
            wording.add(_OF_THE_MOMENT.sub("", value))
        elif isinstance(value, list):
            waiting += [(key, each) for each in value]
        elif isinstance(value, dict):
            wording |= value.keys() if key == "properties" else set()
            waiting += value.items()
    return wording


def _json(value: Any) -> str:
    return storable(json.dumps(value, sort_keys=True, ensure_ascii=False, separators=(",", ":")))


def _shown(value: Any) -> str | None:
    return clipped(value if isinstance(value, str) else _json(value), _SHOWN) if value not in (None, {}) else None
