"""The client for registries and the other services that package scans share."""

import asyncio
import ipaddress
import json
import re
from base64 import b64encode
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from socket import AI_ADDRCONFIG, SOCK_STREAM
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO, Any, Self

from yarl import URL

from crawler.engine.client import Client, HttpResponse, OriginAccess
from crawler.engine.guard import AddressGuard
from crawler.engine.handler import HttpRequest, Transfer
from crawler.engine.pacing import OriginGate
from crawler.engine.pool import ConnectionPool
from crawler.engine.retries import ServiceRetries
from crawler.engine.run import run_interruptibly
from crawler.engine.settings import NetworkSettings
from crawler.engine.worker import Worker, open_worker
from crawler.package.artifacts import Artifact, ArtifactCache, measure
from pipelines.observations import REDACTED, Exchange, GapError
from pipelines.package.signed_urls import shown_url
from pipelines.urls import host_of, normal_url, origin_of

DOCUMENT_CAP = 16 * 2**20
ARTIFACT_CAP = 512 * 2**20
REQUESTS_AT_ONCE = 8
REQUEST_SECONDS = 30
RETRY_WAITS = (0.5, 2.0)
_ANY_ADDRESS = AddressGuard((ipaddress.ip_network("0.0.0.0/0"), ipaddress.ip_network("::/0")))
_REFUSALS = {"excluded": "--exclude names it", "address_refused": "it is not public, and no --allow-net covers it"}


@dataclass(frozen=True)
class Connections:
    """What the clients of one process share."""

    worker: Worker
    guarded: ConnectionPool
    exempt: ConnectionPool
    artifacts: ArtifactCache
    at_once: int
    gates: dict[str, tuple[OriginGate, asyncio.Semaphore]] = field(default_factory=dict)


@asynccontextmanager
async def open_connections(worker: Worker, cache: Path, workers: int = 1) -> AsyncIterator[Connections]:
    network, tls = worker.settings, worker.tls
    # Trust the system's certificates too, as the user's own npm and pip do.
    tls.load_default_certs()

    async def look_up(host: str) -> list[str]:
        if network.nameserver:
            return (await worker.resolver.addresses(host))[0]
        found = await asyncio.get_running_loop().getaddrinfo(host, 0, type=SOCK_STREAM, flags=AI_ADDRCONFIG)
        return [str(address[0]) for *_, address in found]

    artifacts = ArtifactCache(cache / "artifacts")
    at_once = max(1, min(REQUESTS_AT_ONCE, network.limits.requests_at_once_per_address // workers))
    with (
        closing(ConnectionPool(look_up, network.guard, tls)) as guarded,
        closing(ConnectionPool(look_up, _ANY_ADDRESS, tls)) as exempt,
    ):
        yield Connections(worker, guarded, exempt, artifacts, at_once)
    artifacts.prune()


class RegistryClient(Client):
    """Only hops to the origin of a request's `server` skip the address guard, and get the login in its address.

    A call raises GapError if it gets no whole answer, or a 429 or 5xx after the retries. Other statuses are returned.
    """

    max_redirects = 5

    def __init__(self, connections: Connections) -> None:
        super().__init__(connections.worker, ServiceRetries(RETRY_WAITS))
        self._shared = connections
        self.asked: list[int] = []
        """The `seq` of each exchange that this client made."""

    def branch(self) -> Self:
        """Returns a client that records into the same exchanges, but keeps its own list of requests in `asked`."""
        branch = copy(self)
        branch.asked = []
        return branch

    async def get(self, url: str, probe: str, **options: Any) -> HttpResponse:
        request = replace(HttpRequest(url, probe, cap=DOCUMENT_CAP, seconds=REQUEST_SECONDS, whole=True), **options)
        response = await self.fetch(request)
        if response.gap == "redirect_failed":
            why = "is the last of too many redirects" if normal_url(response.url) else "is no http or https URL"
            raise GapError("bad_answer", f"{shown_url(response.url)[:200]!r} {why}.")
        if response.gap or (final := response.exchanges[-1]).is_busy or final.truncated:
            raise _failure(response.exchanges[-1], request.cap)
        return response

    async def post(self, url: str, probe: str, content: object, **options: Any) -> HttpResponse:
        """Sends `content` as JSON."""
        headers, body = {"Content-Type": "application/json"}, json.dumps(content).encode()
        return await self.get(url, probe, method="POST", headers=headers, body=body, **options)

    async def save(self, url: str, probe: str, file: IO[bytes], etag: str, **options: Any) -> str | None:
        """Writes a large body to a file, and returns its ETag or "". Returns None if the given `etag` is
        still current.
        """
        headers = {"Accept-Encoding": "identity"} | ({"If-None-Match": etag} if etag else {})
        response = await self.get(url, probe, file=file, headers=headers, **{"cap": ARTIFACT_CAP} | options)
        if etag and response.status == 304:
            return None
        file.flush()
        new_etag = response.require_ok().headers.get("etag", "")
        return new_etag if re.fullmatch(r"[ -~]+", new_etag) else ""

    async def download(
        self, url: str, probe: str, *, digest: str | None, immutable: bool = False, **options: Any
    ) -> Artifact:
        """Downloads into the cache, and returns the read-only file. `digest` is ALGORITHM:HEX.

        A cached file is used without a request if it matches the digest, or if its URL is `immutable`.
        """
        cache = self._shared.artifacts
        place = cache.place(digest, url)
        cached = await asyncio.to_thread(cache.find, place, digest)
        if cached and (digest or immutable):
            return cached
        tag = place.with_suffix(".etag")
        with NamedTemporaryFile(dir=cache.folder, prefix="partial-", delete=False) as file:
            try:
                etag = await self.save(url, probe, file, tag.read_text() if cached and tag.exists() else "", **options)
                if cached and etag is None:
                    return cached
                artifact = cache.keep(await asyncio.to_thread(measure, Path(file.name), digest), place)
            finally:
                Path(file.name).unlink(missing_ok=True)
        tag.unlink(missing_ok=True)
        if etag and not (digest or immutable):
            tag.write_text(etag)
        return artifact

    async def _admit(self, request: HttpRequest, exchange: Exchange) -> None:
        exchange.url = shown_url(request.url)
        if not _is_configured(request):
            exchange.error = "excluded" if self._worker.settings.guard.excludes_host(host_of(request.url)) else None
        elif basic_login(request.server) and not request.credentials:
            exchange.request_headers.append(("Authorization", REDACTED))

    def _access(self, request: HttpRequest) -> OriginAccess:
        shared, at_once = self._shared, self._shared.at_once
        pacing = shared.gates.setdefault(origin_of(request.url), (OriginGate(at_once), asyncio.Semaphore(at_once)))
        if _is_configured(request):
            return OriginAccess(shared.exempt, *pacing, basic_login(request.server))
        return OriginAccess(shared.guarded, *pacing)

    def _seconds_for(self, request: HttpRequest) -> float:
        return request.seconds

    def _record(self, exchange: Exchange) -> None:
        super()._record(exchange)
        self.asked.append(exchange.seq)

    def _finish(self, transfer: Transfer) -> None:
        """Removes the signatures of signed URLs from what is stored."""
        exchange = transfer.exchange
        exchange.sent = exchange.error != "address_refused"
        exchange.error_detail = exchange.error_detail and exchange.error_detail.partition("?")[0]
        exchange.response_headers = [(name, shown_url(value)) for name, value in exchange.response_headers]


def with_client(action: Callable[[RegistryClient], Awaitable[None]], network: NetworkSettings) -> None:
    """Makes requests that belong to no scan, such as those for a registry's listing."""

    async def run() -> None:
        with TemporaryDirectory() as cache:
            async with open_worker(network) as worker, open_connections(worker, Path(cache)) as connections:
                await action(RegistryClient(connections))

    run_interruptibly(run())


def basic_login(server: str | None) -> dict[str, str]:
    """The header for the user and password in a configured address, if it has any."""
    address = URL(server or "")
    login = f"{address.user or ''}:{address.password or ''}"
    return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"} if login != ":" else {}


def _is_configured(request: HttpRequest) -> bool:
    server = normal_url(request.server or "")
    return server is not None and origin_of(server) == origin_of(request.url)


def _failure(exchange: Exchange, cap: int) -> GapError:
    if exchange.error in _REFUSALS:
        return GapError(exchange.error, f"{origin_of(exchange.url)} was not asked: {_REFUSALS[exchange.error]}.")
    if exchange.status == 429 or exchange.error == "retry_after":
        return GapError("rate_limited", f"{origin_of(exchange.url)} limits the rate of our requests.")
    if exchange.error:
        return GapError("unreachable", f"{exchange.url} gave no whole answer ({exchange.error}).")
    if exchange.is_busy:
        return GapError("server_error", f"{exchange.url} answered {exchange.status}.")
    return GapError("too_large", f"{exchange.url} is over {cap // 2**20} MiB.")
