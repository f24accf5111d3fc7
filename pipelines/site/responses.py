"""Looks up the responses that a scan received, following redirects through its stored exchanges."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from pipelines.formats.html import FEW_WORDS, read_text
from pipelines.formats.page_shape import meta_refresh, parse_refresh
from pipelines.formats.shapes import looks_like_html
from pipelines.observations import ACCEPT_HTML, MAX_REDIRECTS, NOT_FOUND, REDIRECTS, Ask, Exchange
from pipelines.site.preview import Preview
from pipelines.site.route import Route
from pipelines.urls import normal_url

_TRIES_WITH_COOKIES = 3
_LONGEST_REFRESH = 5
_META_REFRESH = re.compile(rb"""=\s*["']?(?i:refresh)""")
_REFRESH_SEARCH_BYTES = 256 * 1024

T = TypeVar("T")


class Needed(Exception):
    """Raised when a reader needs more responses. The crawler makes these requests, and runs the reader again."""

    def __init__(self, asks: list[Ask]) -> None:
        self.asks = asks


@dataclass
class Response:
    """The response at which a request ended, after its redirects."""

    ask: Ask
    hops: list[Exchange]
    gap: str | None
    """Why it is of no use, if it is not."""

    @property
    def final(self) -> Exchange:
        return self.hops[-1]

    @property
    def status(self) -> int | None:
        return self.final.status if self.hops else None

    @property
    def route(self) -> Route:
        return Route([hop.url for hop in self.hops] or [self.ask.url])

    @property
    def ok(self) -> bool:
        return self.gap is None and 200 <= (self.status or 0) < 300


class ExchangeLog:
    def __init__(self, exchanges: Iterable[Exchange] = (), *, live: bool, preview: Preview | None = None) -> None:
        """If `live`, looking up a request that was never made raises Needed. Otherwise it gives a gap."""
        self.live = live
        self.preview = preview
        self.exchanges: list[Exchange] = []
        self._latest: dict[tuple[str, bool], Exchange] = {}
        self._times_asked = Counter[tuple[str, bool]]()
        self._parsed: dict[tuple[Any, ...], Any] = {}
        for exchange in exchanges:
            self.add(exchange)

    def add(self, exchange: Exchange) -> None:
        """A second exchange for the same request is a retry, and replaces the first."""
        exchange.seq = len(self.exchanges)
        if self.preview:
            exchange = replace(exchange, url=self.preview.as_production(exchange.url))
        self.exchanges.append(exchange)
        self._latest[exchange.key] = exchange
        self._times_asked[exchange.key] += 1

    def really_at(self, url: str) -> str:
        """Where a URL is fetched from."""
        return self.preview.really_at(url) if self.preview else url

    def as_sent(self) -> list[Exchange]:
        """The exchanges to store."""
        return (
            [replace(each, url=self.really_at(each.url)) for each in self.exchanges] if self.preview else self.exchanges
        )

    def __contains__(self, ask: Ask) -> bool:
        return ask.key in self._latest

    def latest(self) -> Iterable[Exchange]:
        """Returns the exchanges, without those that a retry has replaced."""
        return self._latest.values()

    def follow(self, asks: Iterable[Ask], *, may_ask: bool = True) -> list[Response]:
        followed = [self._follow(ask) for ask in asks]
        needed = [next_ask for _, next_ask in followed if next_ask]
        if needed and self.live and may_ask:
            raise Needed(needed)
        return [answer for answer, _ in followed]

    def parse(self, exchange: Exchange, parser: Callable[[bytes], T]) -> T:
        """Readers run many times in a crawl, but each body is parsed once."""
        return self._once((parser, exchange.body_sha256), lambda: parser(exchange.read_body()))

    def parse_markup(self, exchange: Exchange, parser: Callable[[str], T]) -> T:
        key = (parser, exchange.body_sha256, exchange.headers.get("content-type"))
        return self._once(key, lambda: parser(exchange.html_text()))

    def is_html(self, exchange: Exchange) -> bool:
        return "html" in exchange.media_type or self.parse(exchange, looks_like_html)

    def _once(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        if key not in self._parsed:
            self._parsed[key] = compute()
        parsed: T = self._parsed[key]
        return parsed

    def _follow(self, ask: Ask) -> tuple[Response, Ask | None]:
        """Follows redirects, and also returns the request that has to be made next, if there is one."""
        hops: list[Exchange] = []
        step = self._step(ask, ask.url) if self.preview else ask
        while exchange := self._latest.get(step.key):
            looped = any(hop is exchange for hop in hops)
            hops.append(exchange)
            if (location := self._location(exchange, ask)) is None:
                # A 404 is conclusive even if its body could not be read.
                return Response(ask, hops, None if exchange.status in NOT_FOUND else exchange.error), None
            url = normal_url(location, exchange.url) if location else None
            if looped and self._has_new_cookie(exchange, hops):
                return Response(ask, hops, "redirect_failed"), step
            if url is None or looped or len(hops) > MAX_REDIRECTS:
                return Response(ask, hops, "redirect_failed"), None
            step = self._step(ask, url)
        return Response(ask, hops, "not_collected"), step

    def _step(self, ask: Ask, url: str) -> Ask:
        return ask._replace(url=self.preview.as_production(url) if self.preview else url)

    def _has_new_cookie(self, exchange: Exchange, hops: list[Exchange]) -> bool:
        """Whether a URL that leads back to itself may answer differently now."""
        was_set = any(hop.seq >= exchange.seq and "set-cookie" in hop.headers for hop in hops)
        return was_set and self._times_asked[exchange.key] < _TRIES_WITH_COOKIES

    def _location(self, exchange: Exchange, ask: Ask) -> str | None:
        """Where an answer redirects to. Empty if it is a redirect that does not say."""
        if exchange.status in REDIRECTS:
            return next((value for name, value in exchange.response_headers if name.lower() == "location"), "")
        if ask.accept != ACCEPT_HTML or exchange.error or not 200 <= (exchange.status or 0) < 300:
            return None
        refresh = exchange.headers.get("refresh", "")
        if not refresh and self.parse(exchange, _mentions_refresh):
            refresh = self.parse_markup(exchange, meta_refresh)
        seconds, reference = parse_refresh(refresh) or (_LONGEST_REFRESH + 1, "")
        if seconds > _LONGEST_REFRESH or self.parse_markup(exchange, read_text).words >= FEW_WORDS:
            return None
        url = normal_url(reference, exchange.url)
        # A page that only loads itself again is judged as it is.
        return url if url != exchange.url or self._has_new_cookie(exchange, [exchange]) else None


def _mentions_refresh(body: bytes) -> bool:
    return _META_REFRESH.search(body, 0, _REFRESH_SEARCH_BYTES) is not None
