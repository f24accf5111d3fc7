"""The responses that a page shows beside a check: headers, an excerpt, and the line on which parsing failed."""

import json
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from lxml import etree

from pipelines.formats.shapes import looks_like_html, utf8, without_bom
from pipelines.observations import BODY_CAP
from warehouse.analysis.census.grouping import UNPRINTABLE
from warehouse.kind import Row
from warehouse.records.record import StoredScan
from warehouse.records.text import MAX_LINE, cut, request_line

_RESPONSES = 2
_HEADERS = 30
_LINES = 7
_WIDTH = 200


class Fault(NamedTuple):
    line: int
    column: int
    problem: str


@dataclass(frozen=True)
class ShownResponse:
    url: str
    status: int
    headers: list[str]
    lines: dict[int, str]
    """An excerpt, by line number. It surrounds the fault, if there is one."""
    total_lines: int
    fault: Fault | None


@dataclass(frozen=True)
class ShownResponses:
    by_check: dict[str, list[ShownResponse]] = field(default_factory=dict)
    """The responses behind each check that did not pass."""
    first: list[ShownResponse] = field(default_factory=list)
    """The first responses of a scan that has no score."""

    @classmethod
    def of(cls, stored: StoredScan, record: Row) -> "ShownResponses":
        answered = [each for each in stored.requests.to_pylist() if each["status"] is not None]
        digests = stored.bodies["body_sha256"]

        @cache
        def shown(number: int) -> ShownResponse:
            row = digests.index(digest).as_py() if (digest := answered[number]["body_sha256"]) else -1
            return show_response(answered[number], stored.bodies["body"][row].as_py() if row >= 0 else b"")

        if record["score"] is None:
            return cls(first=list(map(shown, range(min(len(answered), _RESPONSES + 1)))))
        numbers = {cut(request_line(each), MAX_LINE): number for number, each in enumerate(answered)}
        by_check = {}
        for check in (each for each in record["checks"] if each["counted"] and each["status"] != "pass"):
            behind = [shown(numbers[line]) for line in dict.fromkeys(check["evidence"]) if line in numbers]
            by_check[check["id"]] = sorted(behind, key=_least_telling_last)[:_RESPONSES]
        return cls(by_check)


def _least_telling_last(response: ShownResponse) -> tuple[bool, bool]:
    """Sorts responses with a syntax error first, and robots.txt and the homepage last. Many checks read those two only
    to find their own document.
    """
    return response.fault is None, bool(re.fullmatch(r"\w+://[^/]+/(robots\.txt)?", response.url))


def show_response(request: Row, body: bytes) -> ShownResponse:
    headers = [(each["name"], each["value"]) for each in request["response_headers"]]
    media_type = next((value.lower() for name, value in headers if name.lower() == "content-type"), "")
    if body.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            body = zlib.decompressobj(wbits=31).decompress(body, BODY_CAP)
    is_whole = request["status"] == 200 and not (request["truncated"] or request["error"]) and len(body) != BODY_CAP
    fault = _syntax_fault(body, media_type.partition(";")[0].strip()) if is_whole and body else None
    lines = utf8(body).removesuffix("\n").split("\n") if body and b"\0" not in body[:1024] else []
    first = max(0, min(fault.line - 1 - _LINES // 2, len(lines) - _LINES)) if fault else 0
    excerpt = {}
    for number, line in enumerate(lines[first : first + _LINES], first + 1):
        start = max(0, fault.column - _WIDTH // 2) if fault and number == fault.line and len(line) > _WIDTH else 0
        excerpt[number] = "…" * bool(start) + _printable(line[start:].rstrip("\r"))
    shown_headers = [_printable(f"{name}: {value}") for name, value in headers[:_HEADERS]]
    return ShownResponse(request["url"], request["status"], shown_headers, excerpt, len(lines), fault)


def _printable(line: str) -> str:
    return re.sub(UNPRINTABLE, "\ufffd", cut(line, _WIDTH).replace("\t", "    "))


def _syntax_fault(body: bytes, media_type: str) -> Fault | None:
    """Returns the first syntax error of a body that is meant to be XML or JSON."""
    start = without_bom(body[:1024]).lstrip()
    try:
        if looks_like_html(body):
            return None
        if media_type.endswith("xml") or start.startswith(b"<?xml"):
            etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
        elif media_type.endswith("json") or start.startswith(b"{"):
            json.loads(body)
    except etree.XMLSyntaxError as error:
        line, column = error.position
        return Fault(line, column, _printable(re.sub(r", line \d+, column \d+$", "", error.msg)))
    except json.JSONDecodeError as error:
        return Fault(error.lineno, error.colno, error.msg)
    except (ValueError, RecursionError):
        pass
    return None
