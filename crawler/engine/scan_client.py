"""The client for a target's own servers: the address guard, and one scan's limits on requests and time."""

from functools import partial
from typing import Self

from crawler.engine.client import Client, HttpResponse, OriginAccess
from crawler.engine.clock import ScanClock
from crawler.engine.handler import HttpRequest, Transfer
from crawler.engine.pacing import AddressBusyError
from crawler.engine.pool import ConnectionPool
from crawler.engine.resolver import ANSWERED
from crawler.engine.retries import ScanRetries
from crawler.engine.worker import Worker
from pipelines.observations import DnsAnswer, Exchange
from pipelines.urls import host_of, origin_of

_MAX_ADDRESSES = 4


class ScanClient(Client):
    """Use one for each scan, with `async with`, so that its connections and cookies end with the scan."""

    def __init__(self, worker: Worker) -> None:
        self._limits = limits = worker.settings.limits
        super().__init__(worker, ScanRetries(limits))
        self.dns_answers: list[DnsAnswer] = []
        self._clock = ScanClock(limits.requests_at_once_per_site, limits.scan_seconds)
        self._requests_left = limits.requests_per_site
        self._lookups: dict[str, tuple[list[str], str | None]] = {}
        self._origins: dict[str, OriginAccess] = {}
        self._pool = ConnectionPool(
            partial(_permitted, self._lookups), worker.settings.guard, worker.tls, keeps_cookies=True
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._pool.close()

    async def make_way(self, host: str) -> None:
        """Raises AddressBusyError if the scan should be put off. Call it before the scan's first request."""
        addresses, refusal = await self._look_up(host)
        pacing = self._worker.pacing
        if not refusal and pacing.others_wait and pacing.is_busy(addresses[0]):
            raise AddressBusyError(addresses[0])

    async def fetch(self, request: HttpRequest) -> HttpResponse:
        response = await super().fetch(request)
        self._clock.end_wave()
        return response

    async def _admit(self, request: HttpRequest, exchange: Exchange) -> None:
        if self._clock.remaining <= 0 or not self._requests_left:
            exchange.error = "request_cap" if self._clock.remaining > 0 else "deadline"
            return
        # Counted before the lookup, during which other requests may be admitted.
        self._requests_left -= 1
        addresses, exchange.error = await self._look_up(host_of(request.url))
        if exchange.error:
            self._requests_left += 1
            exchange.ip = addresses[0] if addresses else None
        elif (origin := origin_of(request.url)) not in self._origins:
            pacing = self._worker.pacing
            self._origins[origin] = OriginAccess(self._pool, pacing.gate(origin), pacing.address_slots(addresses[0]))

    def _access(self, request: HttpRequest) -> OriginAccess:
        return self._origins[origin_of(request.url)]

    def _seconds_for(self, request: HttpRequest) -> float:
        return min(request.seconds, self._limits.request_seconds, self._clock.remaining)

    def _finish(self, transfer: Transfer) -> None:
        self._clock.charge(transfer.exchange.elapsed_ms / 1000)
        had_less_time = transfer.seconds < min(transfer.request.seconds, self._limits.request_seconds)
        if transfer.exchange.error == "timeout" and had_less_time:
            transfer.exchange.error = "deadline"

    async def _look_up(self, host: str) -> tuple[list[str], str | None]:
        """Returns the addresses to use, or those refused and why. A name is looked up only once, so DNS cannot rebind
        it.
        """
        guard = self._worker.settings.guard
        if host not in self._lookups:
            if guard.excludes_host(host):
                return [], "excluded"
            started = self._worker.clock.now()
            addresses, answers = await self._worker.resolver.addresses(host)
            self.dns_answers += answers
            self._clock.charge(self._worker.clock.now() - started)
            refusals = {address: guard.refusal_for(host, address) for address in addresses}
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


async def _permitted(lookups: dict[str, tuple[list[str], str | None]], host: str) -> list[str]:
    """A request's host was looked up when the request was admitted."""
    addresses, refusal = lookups[host]
    return [] if refusal else addresses
