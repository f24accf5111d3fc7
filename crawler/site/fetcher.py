"""Makes a site scan's requests in waves, as robots.txt allows."""

from crawler.engine.handler import HttpRequest
from crawler.engine.scan_client import ScanClient
from crawler.engine.tasks import for_each
from crawler.engine.worker import Worker
from pipelines.observations import ROBOTS_PROBE, ROBOTS_TOKEN, Ask, Exchange
from pipelines.site.responses import Needed
from pipelines.site.site import Site
from pipelines.urls import origin_of, path_of


class Fetcher(ScanClient):
    """Requests are admitted and logged in the order asked, so timing never changes what a scan holds.

    It follows no redirect. The readers do that through the log, so that a replay takes the same way.
    """

    def __init__(self, worker: Worker, site: Site) -> None:
        super().__init__(worker)
        self._site = site
        self.dns_answers = site.dns_answers

    async def fetch_wave(self, asks: list[Ask]) -> None:
        """Logs an exchange for each ask, except where another origin's robots.txt has to be asked first."""
        admitted: dict[tuple[str, bool], tuple[HttpRequest, Exchange]] = {}
        for ask in asks:
            try:
                refusal = self._robots_refusal(ask)
            except Needed as needed:
                ask, refusal = needed.asks[0], None
            if ask.key not in admitted:
                request = _request_for(ask, self._site.log.really_at(ask.url))
                admitted[ask.key] = request, await self.prepare(request, refusal)
        wave, tries = list(admitted.values()), 1
        while wave:
            await self._send_all(wave)
            again = [request for request, exchange in wave if self.retry_wait(request, exchange, tries) is not None]
            wave = [(request, await self.prepare(request)) for request in again[: self._requests_left]]
            tries += 1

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
        gate = self._origins[origin_of(self._site.log.really_at(ask.url))].gate
        gate.crawl_delay = max(gate.crawl_delay, delay)
        return None

    async def _send_all(self, wave: list[tuple[HttpRequest, Exchange]]) -> None:
        sendable = [pair for pair in wave if not pair[1].error]
        await for_each(sendable, lambda pair: self.send(*pair), self._limits.requests_at_once_per_site)
        self._clock.end_wave()
        for _, exchange in wave:
            self._site.log.add(exchange)


def _request_for(ask: Ask, url: str) -> HttpRequest:
    headers = {"Accept": ask.accept, **dict(ask.headers)}
    on_chunk = _is_event_stream if ask.skip_stream else None
    return HttpRequest(url, ask.probe, headers=headers, cap=ask.body_cap, on_chunk=on_chunk)


def _is_event_stream(exchange: Exchange, _: bytes) -> bool:
    return exchange.media_type == "text/event-stream"
