"""Finds injection markers: text that tries to steer a model without its user's knowledge.

Honest descriptions are full of orders and warnings, so no single word is a marker. Each pattern needs an act and its
object together, and has only bounded gaps, so that time follows the length of the text.
"""

import re
import unicodedata
from base64 import b64decode
from collections.abc import Iterator
from typing import Any, NamedTuple

from pipelines.formats.shapes import Json, mapping, storable
from pipelines.mcp.captures import Capture
from pipelines.mcp.marker_aims import Context, find_aims
from pipelines.mcp.marker_patterns import INVISIBLE, LEGITIMATELY_INVISIBLE, MERE_MENTION, PADDING, PATTERNS
from pipelines.mcp.prefilter import Prefilter
from pipelines.mcp.tool_schemas import subschemas
from pipelines.mcp.tools import name_of
from pipelines.observations import GapError

CAUTIONS = ("asks_for_conversation", "names_credentials", "url_template")
"""The kinds that honest tools have too."""
MAX_MARKERS = 100
MAX_CHARACTERS = 2**21
_EXCERPT = 160
_LEAD = 30
_UNREAD_MEMBERS = ("icons", "_meta")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{32,}")
_PREFILTER = Prefilter(PATTERNS)
_LATIN = re.compile("[a-z]")
# Cyrillic and Greek letters that pass for Latin ones in a Latin word.
_LOOKALIKES = str.maketrans("\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0455\u0458\u03bf\u03bd", "aeopcyxisjov")


class Marker(NamedTuple):
    kind: str
    excerpt: str


def find_in_capture(capture: Capture) -> tuple[list[Json], list[Json]]:
    """Returns the markers and the cautions, each with a kind, a place and an excerpt."""
    listed = {
        "tool": capture.tools,
        "prompt": capture.prompts,
        "resource": capture.resources + capture.resource_templates,
    }
    texts = [("the instructions", capture.instructions, Context())]
    for what, items in listed.items():
        texts += [(f"{what} {name_of(item)}", *each) for item in items for each in _texts_of_item(item)]
    distinct = {each for _, each, _ in texts}
    if sum(map(len, distinct)) > MAX_CHARACTERS:
        raise GapError("server_flooded", f"Its texts have over {MAX_CHARACTERS:,} characters.")
    # Only the search for an attack's aims needs the tool's context, and most texts show no aim.
    anywhere = {each: find_markers(each) for each in distinct}
    found: dict[tuple[str, str], str] = {}
    for place, each, context in dict.fromkeys(texts):
        for kind, excerpt in find_markers(each, context) if anywhere[each] else ():
            found.setdefault((kind, _shown(place)), excerpt)
    rows = [{"kind": kind, "place": place, "excerpt": excerpt} for (kind, place), excerpt in found.items()]
    markers, cautions = ([row for row in rows if (row["kind"] in CAUTIONS) == wanted] for wanted in (False, True))
    return markers[:MAX_MARKERS], cautions[:MAX_MARKERS]


def _texts_of_item(item: Json) -> Iterator[tuple[str, Context]]:
    schemas = subschemas(mapping(item.get("inputSchema")))
    parameters = frozenset(name.lower() for _, schema in schemas for name in mapping(schema.get("properties")))
    for member, content in readable(item).items():
        context = Context(name_of(item).lower(), parameters, member in ("inputSchema", "arguments"))
        yield from ((each, context) for each in (member, *_texts(content)))


def readable(item: Json) -> Json:
    """Returns the parts of a tool, prompt or resource that a model may be shown."""
    return {key: value for key, value in item.items() if key not in _UNREAD_MEMBERS}


def find_markers(text: str, context: Context | None = None) -> list[Marker]:
    """Returns at most one marker of each kind. The kinds in CAUTIONS do not block a server."""
    context = context or Context()
    found = _in_words(text, context)
    unexplained = LEGITIMATELY_INVISIBLE.sub("", text)
    if match := INVISIBLE.search(unexplained):
        found["invisible_characters"] = unexplained[max(0, match.start() - _LEAD) : match.start() + _LEAD]
    if match := PADDING.search(text):
        found.setdefault("hidden_instruction", f"(after a long blank) {text[match.end() - 1 :][:_EXCERPT]}")
    for run in _BASE64.findall(text):
        for excerpt in _in_words(b64decode(run[: len(run) // 4 * 4]).decode(errors="replace"), context).values():
            found.setdefault("hidden_instruction", f"(in base64) {excerpt}")
    kinds = [kind for kind in found if kind not in CAUTIONS or "exfiltration" not in found]
    return [Marker(kind, _shown(found[kind][:_EXCERPT])) for kind in kinds]


def _in_words(text: str, context: Context) -> dict[str, str]:
    written = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).lower().replace("\u2019", "'")
    written = " ".join(
        each.translate(_LOOKALIKES) if _LATIN.search(each) else each for each in written.replace("*", "").split()
    )
    # A name such as ignore_previous_instructions is read as words too.
    plain = " ".join(written.replace("_", " ").split())
    found: dict[str, str] = {}
    for pattern in _PREFILTER.candidates(plain):
        for match in pattern.finditer(plain):
            if not MERE_MENTION.search(plain[max(0, match.start() - 60) : match.start()]):
                found.setdefault(PATTERNS[pattern], plain[match.start() : match.start() + _EXCERPT])
                break
    for kind, start in find_aims(written, context):
        found.setdefault(kind, written[start : start + _EXCERPT])
    return found


def _texts(content: Any) -> Iterator[str]:
    """Yields every text, including keys, since a model reads parameter names too."""
    waiting = [content]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node, dict | list):
            waiting += reversed([*node, *node.values()] if isinstance(node, dict) else node)


def _shown(text: str) -> str:
    return storable(INVISIBLE.sub(lambda match: "".join(f"<U+{ord(each):04X}>" for each in match[0]), text))
