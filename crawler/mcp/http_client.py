"""The client for a remote MCP server, which may have to hold an event stream open beside its other requests."""

import asyncio

from crawler.engine.client import OriginAccess
from crawler.engine.clock import ScanClock
from crawler.engine.handler import HttpRequest
from crawler.engine.scan_client import ScanClient
from crawler.engine.worker import Worker
from pipelines.observations import Exchange
from pipelines.urls import host_of, origin_of

HELD_STREAM = "sse"
"""The probe of the GET on which an HTTP+SSE server sends its answers."""
# A held stream may stay open this long, since the session's requests queue behind those of other scans. Each wait for
# an answer has its own limit.
_STREAM_SECONDS = 1800


class McpClient(ScanClient):
    def __init__(self, worker: Worker) -> None:
        super().__init__(worker)
        self.stream_began = asyncio.Event()

    def allow(self, requests: int, seconds: float) -> None:
        """Makes sure that this much time and this many requests are left, so that a session can be closed after a
        limit.
        """
        self._requests_left = max(self._requests_left, requests)
        self._clock = ScanClock(self._limits.requests_at_once_per_site, max(self._clock.remaining, seconds))

    async def wait(self, event: asyncio.Event) -> bool:
        """Waits as long as a request may take, and counts the time against the scan. Returns False on a timeout."""
        clock, started = self._worker.clock, self._worker.clock.now()
        try:
            async with clock.timeout(min(self._limits.request_seconds, self._clock.remaining)):
                return await event.wait()
        except TimeoutError:
            return False
        finally:
            self._clock.charge(clock.now() - started)
            self._clock.end_wave()

    def _access(self, request: HttpRequest) -> OriginAccess:
        """Open streams have their own slots, or they could take every slot and starve the requests that
        they wait for.
        """
        access = super()._access(request)
        if request.probe != HELD_STREAM:
            return access
        pacing, address = self._worker.pacing, self._lookups[host_of(request.url)][0][0]
        gate = pacing.gate(f"{origin_of(request.url)} streams")
        return OriginAccess(access.pool, gate, pacing.address_slots(f"{address} streams"))

    def _seconds_for(self, request: HttpRequest) -> float:
        seconds = super()._seconds_for(request)
        return _STREAM_SECONDS if request.probe == HELD_STREAM and seconds > 0 else seconds

    def _record(self, exchange: Exchange) -> None:
        super()._record(exchange)
        if exchange.probe == HELD_STREAM:
            self.stream_began.set()
