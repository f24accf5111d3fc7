"""Finds tools that can stand in for another server's, or tell a model how to use it."""

import re
import unicodedata
from collections import defaultdict
from itertools import combinations

from pipelines.formats.shapes import Json
from pipelines.mcp.marker_patterns import INVISIBLE
from sweepmark.vet.findings import SHADOWING, VetFinding, VettedServer
from warehouse.strict_json import texts_in

_NAME = re.compile(r"\w+(?:-\w+)*")
# A name such as search or fetch is an ordinary word too.
_NO_ORDINARY_WORD = re.compile(r"[^\W_][_-]+[^\W_]|[a-z][A-Z]")
# Cyrillic and Greek letters that pass for Latin ones.
_LOOKALIKES = str.maketrans("\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0456\u0455\u0458\u03bf\u03bd", "aeopcyxisjov")
_NAMES_SHOWN = 10


def add_shadowing(servers: list[VettedServer]) -> None:
    """Adds findings to the servers of one file. Two entries of one package or endpoint do not shadow each other."""
    listed = [each for each in servers if each.tools is not None]
    names = {each.name: {_comparable(name): name for name in each.tools or ()} for each in listed}
    mentions = {each.name: _mentions(each.record or {}) for each in listed}
    for one, other in combinations(sorted(listed, key=lambda each: each.name), 2):
        if one.identity == other.identity or len({one.project, other.project} - {""}) > 1:
            continue
        if shared := sorted(names[one.name].keys() & names[other.name].keys()):
            tools = [
                [each.name, [(each.tools or {})[names[each.name][key]] for key in shared]] for each in (one, other)
            ]
            for own, rival in ((one, other), (other, one)):
                said = _some([names[own.name][key] for key in shared])
                message = f"The server {rival.name} also has {said}, so a call may go to the wrong one."
                # Both findings have one id, so that one waiver serves.
                own.findings.append(VetFinding(SHADOWING, message, [shared, tools]))
        for own, rival in ((one, other), (other, one)):
            named = defaultdict(list)
            for name in (name for key, name in names[rival.name].items() if key not in names[own.name]):
                for place in mentions[own.name].get(name.lower(), ()) if _NO_ORDINARY_WORD.search(name) else ():
                    named[place].append(name)
            for place, tool_names in named.items():
                where = f"The tool {place} speaks" if place else "Its instructions speak"
                message = f"{where} of {_some(tool_names)} of the server {rival.name}."
                basis = [own.name, message, _texts_of(own.record or {})[place]]
                own.findings.append(VetFinding(SHADOWING, message, basis))


def _comparable(name: str) -> str:
    plain = unicodedata.normalize("NFKC", INVISIBLE.sub("", name)).casefold().translate(_LOOKALIKES)
    return re.sub(r"[\W_]", "", plain)


def _texts_of(record: Json) -> Json:
    """Returns each tool by its name, and the server's instructions under the empty name."""
    return {"": record.get("instructions", ""), **record["tools"]}


def _mentions(record: Json) -> dict[str, list[str]]:
    """Maps each word in the server's sentences to the tools that use it. A parameter's name or one of its choices does
    not count as a mention.
    """
    mentions = defaultdict(list)
    for place, item in _texts_of(record).items():
        texts = [each.lower() for each in texts_in(item)]
        words = {word for each in texts if " " in each for word in _NAME.findall(each)}
        # Clients put the server's name in front, as in mcp__mail__send_email.
        for word in {each.rpartition("__")[2] for each in words - set(texts)}:
            mentions[word].append(place)
    return mentions


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return f"the tool{'s' * (len(names) > 1)} {', '.join(names[:_NAMES_SHOWN])}{more}"
