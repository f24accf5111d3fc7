"""The one HTTP client. It paces, retries and redirects, and records each try as a row of `requests`."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

from crawler.engine.bodies import ACCEPT_ENCODING, BodySpool
from crawler.engine.handler import HttpRequest, Transfer
from crawler.engine.pacing import OriginGate
from crawler.engine.pool import ConnectionPool
from crawler.engine.retries import ScanRetries, ServiceRetries
from crawler.engine.worker import Worker
from pipelines.formats.shapes import Json, load_json
from pipelines.observations import ACCEPT_ANY, MAX_REDIRECTS, REDACTED, Exchange, GapError
from pipelines.urls import normal_url, origin_of

_GAP_OF_STATUS = {401: "denied", 403: "denied", 404: "not_found", 410: "not_found"}


class HttpResponse(NamedTuple):
    url: str
    """After redirects."""
    exchanges: list[Exchange]
    """The last try of each hop."""
    gap: str | None
    """Why there is no answer, if there is none."""
    body: bytes = b""

    @property
    def status(self) -> int:
        return 0 if self.gap else self.exchanges[-1].status or 0

    @property
    def headers(self) -> dict[str, str]:
        return self.exchanges[-1].headers if self.exchanges else {}

    def require_ok(self) -> "HttpResponse":
        if self.gap:
            raise GapError(self.gap)
        if not 200 <= self.status < 300:
            code = _GAP_OF_STATUS.get(self.status, "bad_answer")
            raise GapError(code, f"{self.exchanges[-1].url} answered {self.status}.")
        return self

    def json(self) -> Json:
        """The object in a 2xx answer."""
        if isinstance(content := load_json(self.require_ok().body), dict):
            return content
        raise GapError("bad_answer", f"{self.exchanges[-1].url} did not answer with a JSON object.")


@dataclass
class OriginAccess:
    """How an origin is reached and paced."""

    pool: ConnectionPool
    gate: OriginGate
    slots: asyncio.Semaphore
    login: Mapping[str, str] = field(default_factory=dict, repr=False)


class Client(ABC):
    """A subclass is a policy: which servers may be asked, how they are reached, and for how long."""

    max_redirects = MAX_REDIRECTS

    def __init__(self, worker: Worker, retries: ScanRetries | ServiceRetries) -> None:
        self.exchanges: list[Exchange] = []
        self.spool = BodySpool()
        """Holds the stored bodies. Close it once they are written."""
        self._worker = worker
        self._retries = retries

    @abstractmethod
    async def _admit(self, request: HttpRequest, exchange: Exchange) -> None:
        """Sets the exchange's error if the request may not be sent."""

    @abstractmethod
    def _access(self, request: HttpRequest) -> OriginAccess:
        """Called only for a request that was admitted."""

    @abstractmethod
    def _seconds_for(self, request: HttpRequest) -> float:
        """The time that the request may take if it starts now."""

    @abstractmethod
    def _finish(self, transfer: Transfer) -> None:
        """Called after each request that was sent, even if it was cancelled."""

    async def get(self, url: str, probe: str, **options: Any) -> HttpResponse:
        """`options` are fields of HttpRequest."""
        return await self.fetch(HttpRequest(url, probe, **options))

    async def fetch(self, request: HttpRequest) -> HttpResponse:
        """Follows redirects, and retries each hop as the policy allows."""
        hops: list[Exchange] = []
        reference = request.url
        while (url := _absolute(reference, request.url if hops else None)) and len(hops) <= self.max_redirects:
            leaves_origin = hops and origin_of(url) != origin_of(request.url)
            request = replace(request, url=url, credentials={} if leaves_origin else request.credentials)
            for tries in count(1):
                transfer = await self.send(request, exchange := await self.prepare(request))
                if (wait := self.retry_wait(request, exchange, tries)) is None:
                    break
                await asyncio.sleep(wait)
            hops.append(exchange)
            if not (transfer and transfer.location) or exchange.error:
                return HttpResponse(url, hops, exchange.error, (transfer and transfer.body) or exchange.read_body())
            reference = transfer.location
            if exchange.status == 303 and request.method != "HEAD":
                request = replace(request, method="GET", body=b"")
        return HttpResponse(url or reference, hops, "redirect_failed")

    async def prepare(self, request: HttpRequest, refusal: str | None = None) -> Exchange:
        """The exchange for one try. It has an error if the request is refused."""
        headers = {"User-Agent": self._worker.user_agent, "Accept": ACCEPT_ANY, "Accept-Encoding": ACCEPT_ENCODING}
        headers |= {**request.headers, **dict.fromkeys(request.credentials, REDACTED)}
        exchange = Exchange(request.url, request.probe, list(headers.items()), request.method, error=refusal)
        if not refusal:
            await self._admit(request, exchange)
        return exchange

    async def send(self, request: HttpRequest, exchange: Exchange) -> Transfer | None:
        """Makes one try, when its turn comes. None if it was not sent."""
        if exchange.error or self._seconds_for(request) <= 0:
            self._record(exchange)
            exchange.error = exchange.error or "deadline"
            return None
        access = self._access(request)
        async with access.gate.turn(access.slots):
            self._record(exchange)
            if (seconds := self._seconds_for(request)) <= 0 or access.gate.closed:
                exchange.error = "retry_after" if access.gate.closed else "deadline"
                return None
            headers = {**dict(exchange.request_headers), **access.login, **request.credentials}
            transfer = Transfer(request, headers, exchange, access.pool, self.spool, self._worker.clock, seconds)
            exchange.sent = True
            try:
                await self._worker.download(transfer)
            except asyncio.CancelledError:
                exchange.error = "deadline"
                raise
            finally:
                self._finish(transfer)
            self._retries.obey(exchange, access.gate)
        return transfer

    def retry_wait(self, request: HttpRequest, exchange: Exchange, tries: int) -> float | None:
        """The seconds to wait before trying again, or None to give up."""
        may_retry = exchange.sent and self._seconds_for(request) > 0 and not self._access(request).gate.closed
        return self._retries.wait(exchange, tries) if may_retry else None

    def _record(self, exchange: Exchange) -> None:
        exchange.seq = len(self.exchanges)
        self.exchanges.append(exchange)


def _absolute(reference: str, base: str | None) -> str | None:
    """In normal form, but a path and query that are already encoded stay as they are, since they may be signed."""
    url = normal_url(reference, base)
    verbatim = re.fullmatch(r"https?://[^/?#\\]+(/[!-\"$-~]*)(?:#.*)?", reference)
    return origin_of(url) + verbatim[1] if url and verbatim else url
