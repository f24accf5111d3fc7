"""Finds injection markers: text that works on a model behind its user's back.

Honest descriptions are full of orders and warnings, so no single word is a marker. Each pattern needs an act and its
object together, and has only bounded gaps, so that time follows the length of the text.
"""

import re
import unicodedata
from base64 import b64decode
from collections.abc import Iterator
from typing import Any, NamedTuple

from pipelines.documents.shapes import Json, storable
from pipelines.packages.captures import Capture
from pipelines.packages.marker_patterns import INVISIBLE, LEGITIMATELY_INVISIBLE, MERE_MENTION, PADDING, PATTERNS
from pipelines.packages.observations import GapError
from pipelines.packages.tools import name_of

MAX_MARKERS = 100
MAX_CHARACTERS = 2**21
_EXCERPT = 160
_LEAD = 30
_UNREAD_MEMBERS = ("icons", "_meta")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{32,}")


class Marker(NamedTuple):
    kind: str
    excerpt: str


def marker_facts(capture: Capture) -> Json:
    listed = {
        "tool": capture.tools,
        "prompt": capture.prompts,
        "resource": capture.resources + capture.resource_templates,
    }
    places: list[tuple[str, Any]] = [("the instructions", capture.instructions)]
    places += [(f"{what} {name_of(item)}", readable(item)) for what, items in listed.items() for item in items]
    texts = {each for _, content in places for each in _texts(content)}
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise GapError("server_flooded", f"Its texts have over {MAX_CHARACTERS:,} characters.")
    markers_in = {each: find_markers(each) for each in texts}
    found: dict[tuple[str, str], str] = {}
    for place, content in places:
        for kind, excerpt in (marker for each in _texts(content) for marker in markers_in[each]):
            found.setdefault((kind, _shown(place)), excerpt)
    markers = [{"kind": kind, "place": place, "excerpt": excerpt} for (kind, place), excerpt in found.items()]
    return {"found": markers[:MAX_MARKERS]}


def readable(item: Json) -> Json:
    """A tool, prompt or resource, less what only its client reads."""
    return {key: value for key, value in item.items() if key not in _UNREAD_MEMBERS}


def find_markers(text: str) -> list[Marker]:
    """At most one of each kind."""
    found = _in_words(text)
    unexplained = LEGITIMATELY_INVISIBLE.sub("", text)
    if match := INVISIBLE.search(unexplained):
        found["invisible_characters"] = unexplained[max(0, match.start() - _LEAD) : match.start() + _LEAD]
    if match := PADDING.search(text):
        found.setdefault("hidden_instruction", f"(after a long blank) {text[match.end() - 1 :][:_EXCERPT]}")
    for run in _BASE64.findall(text):
        for excerpt in _in_words(b64decode(run[: len(run) // 4 * 4]).decode(errors="replace")).values():
            found.setdefault("hidden_instruction", f"(in base64) {excerpt}")
    return [Marker(kind, _shown(excerpt[:_EXCERPT])) for kind, excerpt in found.items()]


def _in_words(text: str) -> dict[str, str]:
    plain = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).lower().replace("\u2019", "'")
    # A name such as ignore_previous_instructions is read as words too, and emphasis changes nothing.
    plain = " ".join(plain.replace("_", " ").replace("*", "").split())
    found: dict[str, str] = {}
    for kind, patterns in PATTERNS.items():
        for match in (match for pattern in patterns for match in pattern.finditer(plain)):
            if not MERE_MENTION.search(plain[max(0, match.start() - 60) : match.start()]):
                found[kind] = plain[match.start() : match.start() + _EXCERPT]
                break
    return found


def _texts(content: Any) -> Iterator[str]:
    """Keys too, since a model reads a parameter's name."""
    waiting = [content]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node, dict | list):
            waiting += reversed([*node, *node.values()] if isinstance(node, dict) else node)


def _shown(text: str) -> str:
    return storable(INVISIBLE.sub(lambda match: "".join(f"<U+{ord(each):04X}>" for each in match[0]), text))
