"""A made-up site: the parts of its homepage and robots.txt, and what its other paths answer."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]
ANY_PATH = "*"
LOOPBACK = "127.0.0.1"
_PROSE = "This made-up site exists only to be measured, and every sentence on it says so in plain words."


@dataclass
class Reply:
    body: str | bytes = ""
    type: str | None = "text/plain"
    status: int = 200
    headers: list[tuple[str, str]] = field(default_factory=list)
    delay: float = 0


def prose(words: int) -> str:
    vocabulary = _PROSE.split()
    return " ".join(vocabulary[position % len(vocabulary)] for position in range(words))


def json_reply(content: Any, media_type: str = "application/json") -> Reply:
    return Reply(json.dumps(content), media_type)


def redirect(location: str) -> Reply:
    return Reply(status=301, headers=[("Location", location)])


def json_ld(content: dict[str, Any]) -> str:
    return f'<script type="application/ld+json">{json.dumps({"@context": "https://schema.org"} | content)}</script>'


def page(body: str, head: str = "") -> Reply:
    return Reply(f"<!doctype html><html><head>{head}</head><body>{body}</body></html>", "text/html; charset=utf-8")


@dataclass
class MadeUpSite:
    """Bare at first: a homepage of a few words, and 404 for the rest."""

    host: str
    origin: str
    lang: str = ""
    words: int = 20
    head: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    headers: list[tuple[str, str]] = field(default_factory=list)
    markdown: Reply | None = None
    """The homepage's answer to Accept: text/markdown."""
    robots: list[str] = field(default_factory=list)
    routes: dict[str, Reply | Handler] = field(default_factory=dict)
    address: str | None = LOOPBACK
    records: list[tuple[str, str, str]] = field(default_factory=list)
    """DNS records: name, type, and the value as in a zone file. The type RCODE sets the response code."""
    has_valid_certificate: bool = True

    def answer(self, path: str, accept: str) -> Reply | Handler:
        if path in self.routes:
            return self.routes[path]
        if path == "/":
            return self.markdown if self.markdown and accept == "text/markdown" else self.homepage()
        if path == "/robots.txt" and self.robots:
            return Reply("\n".join(self.robots) + "\n")
        return self.routes.get(ANY_PATH, Reply("Not found", status=404))

    def homepage(self) -> Reply:
        lang = f' lang="{self.lang}"' if self.lang else ""
        body = f"{''.join(self.body)}<p>{prose(self.words)}</p>"
        markup = f"<!doctype html><html{lang}><head>{''.join(self.head)}</head><body>{body}</body></html>"
        return Reply(markup, "text/html; charset=utf-8", headers=self.headers)
