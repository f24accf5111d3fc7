"""What a scan saw, in the form that both a live crawl and a stored one provide."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pipelines.formats.shapes import Json, clipped
from warehouse.response_text import joined_headers, media_type_of, text_of

BODY_CAP = 2 * 2**20
OPENAPI_BODY_CAP = PAGE_BODY_CAP = 16 * 2**20
NOT_FOUND = (404, 410)
REDIRECTS = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 8
REDACTED = "[redacted]"
"""Stored in place of a secret."""
ACCEPT_ANY = "*/*"
ACCEPT_HTML = "text/html,application/xhtml+xml,*/*;q=0.8"
ACCEPT_MARKDOWN = "text/markdown"
ROBOTS_PROBE = "robots"
ROBOTS_TOKEN = "sweepmark"
"""Our name in robots.txt and in User-Agent."""
_MAX_DETAIL = 300


class GapError(Exception):
    """Says why something could not be observed or read. The scan goes on with the steps that do not need it."""

    def __init__(self, code: str, detail: str = "") -> None:
        """`code` is the name of a gap. `detail` is for people, and may quote the target."""
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    def observation(self) -> Json:
        """What is stored for a step that failed."""
        return {"gap": self.code, "detail": clipped(self.detail, _MAX_DETAIL)}

    def as_problem(self) -> Json:
        """What is stored as the `problem` of an archive's listing or a capture, beside the part that was read."""
        return {"code": self.code, "detail": self.detail}


class Ask(NamedTuple):
    """A GET that a reader needs. `url` is in normal form."""

    url: str
    probe: str
    accept: str = ACCEPT_ANY
    body_cap: int = BODY_CAP
    skip_stream: bool = False
    """An event stream is an answer in itself, so do not wait for its end."""
    headers: tuple[tuple[str, str], ...] = ()

    @property
    def key(self) -> tuple[str, bool]:
        """One request serves every ask for a URL, except that Markdown negotiation needs a request of its own."""
        return self.url, self.accept == ACCEPT_MARKDOWN


def ask_for_page(url: str, probe: str) -> Ask:
    return Ask(url, probe, ACCEPT_HTML, PAGE_BODY_CAP)


@dataclass
class Exchange:
    """One row of `requests`."""

    url: str
    probe: str
    request_headers: list[tuple[str, str]]
    method: str = "GET"
    seq: int = 0
    sent: bool = False
    status: int | None = None
    error: str | None = None
    error_detail: str | None = None
    response_headers: list[tuple[str, str]] = field(default_factory=list)
    body_sha256: str | None = None
    body_bytes: int = 0
    truncated: bool = False
    elapsed_ms: int = 0
    ip: str | None = None
    read_body: Callable[[], bytes] = bytes
    """Bodies stay on disk until they are needed."""
    session_id: str | None = field(default=None, repr=False)
    """The value of Mcp-Session-Id, which is redacted in the headers and never stored."""

    @property
    def key(self) -> tuple[str, bool]:
        return self.url, ("Accept", ACCEPT_MARKDOWN) in self.request_headers

    @cached_property
    def headers(self) -> dict[str, str]:
        return joined_headers(self.response_headers)

    @property
    def is_busy(self) -> bool:
        """Whether the server is limiting our rate or failing."""
        return self.status == 429 or (self.status or 0) >= 500

    @property
    def media_type(self) -> str:
        return media_type_of(self.headers.get("content-type", ""))

    def html_text(self) -> str:
        """The body in the encoding that its BOM, its header or its markup declares."""
        return text_of(self.read_body(), self.headers.get("content-type", ""))


class DnsAnswer(NamedTuple):
    """One row of `dns_answers`."""

    name: str
    type: str
    rcode: str
    records: list[tuple[str, str]]


@dataclass
class Scan:
    """A finished scan, on its way into a part."""

    row: dict[str, Any]
    """Its row of `scan_attempts`, less the part."""
    exchanges: list[Exchange]
    further_rows: dict[str, list[dict[str, Any]]]
    """By name, its rows of the further tables of its kind, less their keys."""
    facts: dict[str, Any]
    release: Callable[[], None]
    """Frees the bodies."""
