"""Looks up what a scan was answered, following redirects through the exchanges that it holds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from pipelines.observations import Ask, Exchange
from pipelines.urls import normal_url

MAX_REDIRECTS = 8
_REDIRECTS = (301, 302, 303, 307, 308)

T = TypeVar("T")


class Needed(Exception):
    """A reader cannot go on until these are asked. The crawler asks them, and runs the reader again."""

    def __init__(self, asks: list[Ask]) -> None:
        self.asks = asks


@dataclass
class Answer:
    """Where an ask ended."""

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
    def ok(self) -> bool:
        return self.gap is None and 200 <= (self.status or 0) < 300


class ExchangeLog:
    def __init__(self, exchanges: Iterable[Exchange] = (), *, live: bool) -> None:
        """While `live`, what was never asked raises Needed. Otherwise it is a gap."""
        self.live = live
        self.exchanges: list[Exchange] = []
        self._latest: dict[tuple[str, bool], Exchange] = {}
        self._parsed: dict[tuple[Any, ...], Any] = {}
        for exchange in exchanges:
            self.add(exchange)

    def add(self, exchange: Exchange) -> None:
        """A second exchange for the same ask is a retry, and takes the place of the first."""
        exchange.seq = len(self.exchanges)
        self.exchanges.append(exchange)
        self._latest[exchange.key] = exchange

    def __contains__(self, ask: Ask) -> bool:
        return ask.key in self._latest

    def follow(self, asks: Iterable[Ask], *, may_ask: bool = True) -> list[Answer]:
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

    def _once(self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        if key not in self._parsed:
            self._parsed[key] = compute()
        parsed: T = self._parsed[key]
        return parsed

    def _follow(self, ask: Ask) -> tuple[Answer, Ask | None]:
        hops: list[Exchange] = []
        step = ask
        while exchange := self._latest.get(step.key):
            looped = any(hop is exchange for hop in hops)
            hops.append(exchange)
            if exchange.status not in _REDIRECTS:
                return Answer(ask, hops, exchange.error), None
            locations = [value for name, value in exchange.response_headers if name.lower() == "location"]
            url = normal_url(locations[0], exchange.url) if locations else None
            if url is None or looped or len(hops) > MAX_REDIRECTS:
                return Answer(ask, hops, "redirect_failed"), None
            step = step._replace(url=url)
        return Answer(ask, hops, "not_collected"), step
