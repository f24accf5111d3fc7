"""Makes one scan's requests, in waves, under robots.txt and every limit."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from ssl import SSLContext

from scrapy import Request

from crawler.engine.bodies import ACCEPT_ENCODING, BodySpool
from crawler.engine.clock import FairClock, ScanClock
from crawler.engine.handler import TRANSFER, Transfer, open_session
from crawler.engine.pacing import OriginGate, Pacing, retry_after_seconds
from crawler.engine.resolver import ANSWERED, KnownAddresses, Resolver
from crawler.engine.settings import NetworkSettings
from pipelines.observations import ROBOTS_PROBE, Ask, Exchange
from pipelines.site.responses import Needed
from pipelines.site.site import ROBOTS_TOKEN, Site
from pipelines.urls import host_of, origin_of, path_of

_MAX_ADDRESSES = 4
_MOST_TRIES = 3


@dataclass(frozen=True)
class Worker:
    """What the scans of one process share."""

    settings: NetworkSettings
    user_agent: str
    clock: FairClock
    pacing: Pacing
    resolver: Resolver
    tls: SSLContext
    download: Callable[[Request], Awaitable[object]]


@dataclass
class _Route:
    """How an origin is reached, or why it is not."""

    gate: OriginGate
    refusal: str | None = None
    addresses: list[str] = field(default_factory=list)
    address_slots: asyncio.Semaphore = field(default_factory=asyncio.Semaphore)
    has_answered: bool = False


class Fetcher:
    """Requests are admitted in the order asked and logged in that order, so timing never changes what a scan holds."""

    def __init__(self, worker: Worker, site: Site, spool: BodySpool) -> None:
        self._worker = worker
        self._site = site
        self._spool = spool
        self._limits = worker.settings.limits
        self._clock = ScanClock(self._limits.requests_at_once_per_site, self._limits.scan_seconds)
        self._requests_left = self._limits.requests_per_site
        self._pause_left = self._limits.retry_after_seconds
        self._lookups: dict[str, tuple[list[str], str | None]] = {}
        self._routes: dict[str, _Route] = {}
        self._session = open_session(
            KnownAddresses(self._permitted_addresses), worker.settings.guard, worker.tls, keeps_cookies=True
        )

    async def close(self) -> None:
        await self._session.close()

    async def fetch(self, asks: list[Ask]) -> None:
        """Logs an exchange for each ask, except where another origin's robots.txt has to be asked first."""
        wave: dict[tuple[str, bool], tuple[Ask, Exchange]] = {}
        for ask in asks:
            try:
                refusal = self._robots_refusal(ask)
            except Needed as needed:
                ask, refusal = needed.asks[0], None
            if ask.key not in wave:
                wave[ask.key] = ask, await self._admit(ask, refusal)
        tries = list(wave.values())
        for number in range(1, _MOST_TRIES):
            await self._send_all(tries)
            again = [ask for ask, exchange in tries if self._deserves_retry(exchange, is_first=number == 1)]
            tries = [(ask, await self._admit(ask, None)) for ask in again[: self._requests_left]]
        await self._send_all(tries)

    def _robots_refusal(self, ask: Ask) -> str | None:
        if ask.probe == ROBOTS_PROBE:
            return None
        origin = origin_of(ask.url)
        answer, robots = self._site.robots_at(origin)
        if answer.hops[0].status is None and not (self._worker.settings.ignore_robots and answer.hops[0].sent):
            return answer.gap
        if self._worker.settings.ignore_robots:
            return None
        # RFC 9309 2.3.1: a 5xx or a network error forbids everything, while a 4xx or endless redirects forbid nothing.
        if 500 <= (answer.status or 0) < 600 or (answer.final.error and answer.gap != "redirect_failed"):
            return "robots_unreachable"
        if not robots.allows(ROBOTS_TOKEN, path_of(ask.url)):
            return "robots_disallowed"
        delay = robots.crawl_delay(ROBOTS_TOKEN)
        if delay > self._limits.crawl_delay_seconds:
            return "crawl_delay"
        gate = self._routes[origin].gate
        gate.crawl_delay = max(gate.crawl_delay, delay)
        return None

    async def _admit(self, ask: Ask, refusal: str | None) -> Exchange:
        headers = [
            ("User-Agent", self._worker.user_agent),
            ("Accept", ask.accept),
            ("Accept-Encoding", ACCEPT_ENCODING),
            *ask.headers,
        ]
        exchange = Exchange(ask.url, ask.probe, headers, error=refusal)
        if not exchange.error and (self._clock.remaining <= 0 or not self._requests_left):
            exchange.error = "request_cap" if self._clock.remaining > 0 else "deadline"
        if not exchange.error:
            # Taken before the lookup, during which other asks may be admitted.
            self._requests_left -= 1
            route = await self._route(origin_of(ask.url))
            self._requests_left += bool(route.refusal)
            exchange.error = route.refusal
            exchange.ip = route.addresses[0] if route.refusal and route.addresses else None
        return exchange

    async def _route(self, origin: str) -> _Route:
        if origin not in self._routes:
            addresses, refusal = await self._look_up(host_of(origin))
            route = self._routes[origin] = _Route(self._worker.pacing.gate(origin), refusal, addresses)
            if not refusal:
                route.address_slots = self._worker.pacing.address_slots(addresses[0])
        return self._routes[origin]

    async def _look_up(self, host: str) -> tuple[list[str], str | None]:
        """The addresses to use, or those refused and why. A name is looked up once, so it cannot change under us."""
        guard = self._worker.settings.guard
        if guard.excludes_host(host):
            return [], "excluded"
        if host not in self._lookups:
            started = self._worker.clock.now()
            addresses, answers = await self._worker.resolver.addresses(host)
            self._site.dns_answers += answers
            self._clock.charge(self._worker.clock.now() - started)
            refusals = {address: guard.refusal(address) for address in addresses}
            permitted = [address for address, refusal in refusals.items() if not refusal]
            if not addresses:
                self._lookups[host] = [], "no_such_host" if answers[-1].rcode in ANSWERED else "dns_failure"
            elif excluded := [address for address, refusal in refusals.items() if refusal == "excluded"]:
                self._lookups[host] = excluded, "excluded"
            else:
                self._lookups[host] = (
                    (permitted[:_MAX_ADDRESSES], None) if permitted else (addresses, "address_refused")
                )
        return self._lookups[host]

    async def _permitted_addresses(self, host: str) -> list[str]:
        addresses, refusal = await self._look_up(host)
        return [] if refusal else addresses

    async def _send_all(self, wave: list[tuple[Ask, Exchange]]) -> None:
        if not wave:
            return
        queue = deque(pair for pair in wave if not pair[1].error)

        async def drain() -> None:
            while queue:
                await self._send(*queue.popleft())

        lanes = [asyncio.ensure_future(drain()) for _ in range(min(len(queue), self._limits.requests_at_once_per_site))]
        try:
            await asyncio.gather(*lanes)
        finally:
            for lane in lanes:
                lane.cancel()
        self._clock.end_wave()
        for _, exchange in wave:
            self._site.log.add(exchange)

    async def _send(self, ask: Ask, exchange: Exchange) -> None:
        route = self._routes[origin_of(ask.url)]
        if self._clock.remaining <= 0:
            exchange.error = "deadline"
            return
        async with route.gate.turn(route.address_slots):
            seconds = min(self._limits.request_seconds, self._clock.remaining)
            if route.gate.closed or seconds <= 0:
                exchange.error = "retry_after" if route.gate.closed else "deadline"
                return
            exchange.sent = True
            transfer = Transfer(ask, exchange, self._session, self._spool, self._worker.clock, seconds)
            await self._worker.download(Request(ask.url, meta={TRANSFER: transfer, "verbatim_url": True}))
            self._clock.charge(exchange.elapsed_ms / 1000)
            route.has_answered |= exchange.status is not None
            if exchange.error == "timeout" and seconds < self._limits.request_seconds:
                exchange.error = "deadline"
            if (pause := self._pause_asked(exchange)) is not None:
                self._pause_left -= route.gate.pause(pause)
                route.gate.closed |= self._pause_left < 0
                route.gate.is_slowed = True

    def _pause_asked(self, exchange: Exchange) -> float | None:
        pause = retry_after_seconds(exchange.headers) if exchange.status in (429, 503) else None
        return self._limits.rate_limit_pause_seconds or None if pause is None and exchange.status == 429 else pause

    def _deserves_retry(self, exchange: Exchange, *, is_first: bool) -> bool:
        if not exchange.sent or self._clock.remaining <= 0:
            return False
        route = self._routes[origin_of(exchange.url)]
        # A server may close a kept-alive connection just as we reuse it.
        was_dropped = is_first and exchange.error == "connection_error" and route.has_answered
        return not route.gate.closed and (was_dropped or self._pause_asked(exchange) is not None)
