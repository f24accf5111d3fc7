"""The HTTP client of a package scan. Every exchange goes through Scrapy and becomes a row of `requests`."""

import asyncio
import json
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

import aiohttp
from scrapy import Request
from yarl import URL

from crawler.engine.bodies import ACCEPT_ENCODING, BodySpool, UndecodableError, decode
from crawler.engine.handler import TRANSFER
from crawler.engine.pacing import OriginGate, retry_after_seconds
from crawler.package.artifacts import Artifact, ArtifactCache, measure
from crawler.package.responses import Response, failure
from crawler.package.transfer import FileTransfer, Progress
from crawler.site.fetcher import Worker
from pipelines.observations import Exchange
from pipelines.package.observations import GapError
from pipelines.package.signed_urls import shown_url
from pipelines.urls import host_of, normal_url, origin_of

DOCUMENT_CAP = 16 * 2**20
ARTIFACT_CAP = 512 * 2**20
REQUESTS_AT_ONCE = 8
REQUEST_SECONDS = 30
RETRY_WAITS = (0.5, 2.0)
LONGEST_PAUSE_SECONDS = 60
_MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING_ERRORS = ("timeout", "cut_short", "connection_error", "connection_refused")


@dataclass(frozen=True)
class Connections:
    """What the clients of one process share."""

    worker: Worker
    guarded: aiohttp.ClientSession
    exempt: aiohttp.ClientSession
    artifacts: ArtifactCache
    at_once: int
    gates: dict[str, tuple[OriginGate, asyncio.Semaphore]] = field(default_factory=dict)


class _Call(NamedTuple):
    method: str
    probe: str
    server: str | None
    headers: Mapping[str, str]
    body: bytes
    cap: int
    seconds: float
    progress: Progress | None = None


class Client:
    """`server` is the configured address that a call is made for. Only hops to its origin pass the address guard.

    With no whole answer, or a 429 or 5xx after the retries, a call raises GapError. Other statuses are returned.
    """

    def __init__(self, connections: Connections, spool: BodySpool) -> None:
        self.exchanges: list[Exchange] = []
        self._shared = connections
        self._spool = spool
        self.asked: list[int] = []

    def branch(self) -> "Client":
        """One that adds to the same exchanges, and knows which of them are its own."""
        branch = Client(self._shared, self._spool)
        branch.exchanges = self.exchanges
        return branch

    async def get(
        self,
        url: str,
        probe: str,
        *,
        server: str | None = None,
        headers: Mapping[str, str] | None = None,
        cap: int = DOCUMENT_CAP,
        keep: bool = True,
        seconds: float | None = None,
    ) -> Response:
        """Without `keep` the body is not stored: for tokens, and for bulk that an observation sums up."""
        call = _Call("GET", probe, server, headers or {}, b"", cap, seconds or REQUEST_SECONDS)
        return await self._document(url, call, keep)

    async def post(
        self,
        url: str,
        probe: str,
        content: object,
        *,
        server: str | None = None,
        headers: Mapping[str, str] | None = None,
        cap: int = DOCUMENT_CAP,
        keep: bool = True,
        seconds: float = REQUEST_SECONDS,
    ) -> Response:
        """Sends `content` as JSON, which is not stored. It may be sent more than once."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        call = _Call("POST", probe, server, headers, json.dumps(content).encode(), cap, seconds)
        return await self._document(url, call, keep)

    async def download(
        self,
        url: str,
        probe: str,
        *,
        digest: str | None,
        server: str | None = None,
        headers: Mapping[str, str] | None = None,
        cap: int = ARTIFACT_CAP,
        immutable: bool = False,
    ) -> Artifact:
        """A read-only file in the cache. `digest` is ALGORITHM:HEX.

        A cached file is not asked for at all if it has the digest, or if its URL is `immutable`.
        """
        cache = self._shared.artifacts
        place = cache.place(digest, url)
        cached = await asyncio.to_thread(cache.find, place, digest)
        if cached and (digest or immutable):
            return cached
        tag = place.with_suffix(".etag")
        headers = {"Accept-Encoding": "identity", **(headers or {})}
        if cached and tag.exists():
            headers["If-None-Match"] = tag.read_text()
        with NamedTemporaryFile(dir=cache.folder, prefix="partial-", delete=False) as wire:
            try:
                final, exchange = await self._follow(
                    url, _Call("GET", probe, server, headers, b"", cap, REQUEST_SECONDS), wire
                )
                if cached and exchange.status == 304:
                    return cached
                Response(final, exchange.status or 0, {}, b"").require_ok()
                wire.flush()
                artifact = cache.keep(await asyncio.to_thread(measure, Path(wire.name), digest), place)
            finally:
                Path(wire.name).unlink(missing_ok=True)
        tag.unlink(missing_ok=True)
        if not (digest or immutable) and re.fullmatch(r"[ -~]+", etag := exchange.headers.get("etag", "")):
            tag.write_text(etag)
        return artifact

    async def save(
        self, url: str, probe: str, file: IO[bytes], *, server: str, etag: str, cap: int, progress: Progress
    ) -> Response:
        """Writes a large body to a file of the caller's. The status is 304 if the server still has the same `etag`."""
        headers = {"Accept-Encoding": "identity"} | ({"If-None-Match": etag} if etag else {})
        call = _Call("GET", probe, server, headers, b"", cap, REQUEST_SECONDS, progress)
        final, exchange = await self._follow(url, call, file)
        answer = Response(final, exchange.status or 0, exchange.headers, b"")
        return answer if etag and answer.status == 304 else answer.require_ok()

    async def _document(self, url: str, call: _Call, keep: bool) -> Response:
        wire = BytesIO()
        final, exchange = await self._follow(url, call, wire)
        try:
            body, ended = decode(wire.getvalue(), exchange.headers.get("content-encoding", ""), call.cap)
        except UndecodableError as error:
            exchange.error, exchange.error_detail = "undecodable", str(error)[:300]
            raise failure(exchange, call.cap) from None
        exchange.truncated = len(body) > call.cap
        exchange.error = None if ended or exchange.truncated else "cut_short"
        if exchange.truncated or exchange.error:
            raise failure(exchange, call.cap)
        if keep and body:
            exchange.body_sha256, exchange.read_body = self._spool.keep(body)
            exchange.body_bytes = len(body)
        return Response(final, exchange.status or 0, exchange.headers, body)

    async def _follow(self, reference: str, call: _Call, wire: IO[bytes]) -> tuple[str, Exchange]:
        url = None
        for _ in range(_MAX_REDIRECTS + 1):
            previous, url = url, _absolute(reference, url)
            if previous and origin_of(previous) != origin_of(url):
                call = call._replace(headers={k: v for k, v in call.headers.items() if k.lower() != "authorization"})
            exchange, location = await self._ask_with_retries(url, call, wire)
            if exchange.status not in _REDIRECTS or not location:
                return url, exchange
            reference = location
        raise GapError("bad_answer", f"{shown_url(reference)} is the last of too many redirects.")

    async def _ask_with_retries(self, url: str, call: _Call, wire: IO[bytes]) -> tuple[Exchange, str | None]:
        at_once = self._shared.at_once
        gate, slots = self._shared.gates.setdefault(origin_of(url), (OriginGate(at_once), asyncio.Semaphore(at_once)))
        for wait in (*RETRY_WAITS, None):
            async with gate.turn(slots):
                exchange, location = await self._ask(url, call, wire, refusal="retry_after" if gate.closed else None)
            is_busy = exchange.status == 429 or (exchange.status or 0) >= 500
            if not (is_busy or exchange.error or exchange.truncated):
                return exchange, location
            pause = retry_after_seconds(exchange.headers) if is_busy else None
            if pause and pause > LONGEST_PAUSE_SECONDS:
                gate.closed = True
                asyncio.get_running_loop().call_later(min(pause, 3600), setattr, gate, "closed", False)
            elif pause:
                gate.pause(pause)
            if wait is None or gate.closed or not (is_busy or exchange.error in _PASSING_ERRORS):
                break
            await asyncio.sleep(wait if pause is None else 0)
        raise failure(exchange, call.cap)

    async def _ask(self, url: str, call: _Call, wire: IO[bytes], refusal: str | None) -> tuple[Exchange, str | None]:
        shared = self._shared
        is_exempt = call.server is not None and origin_of(_absolute(call.server, None)) == origin_of(url)
        headers = {"User-Agent": shared.worker.user_agent, "Accept": "*/*", "Accept-Encoding": ACCEPT_ENCODING}
        headers |= basic_login(call.server) if is_exempt else {}
        headers |= call.headers
        stored = [(name, "[redacted]" if name.lower() == "authorization" else value) for name, value in headers.items()]
        exchange = Exchange(shown_url(url), call.probe, stored, call.method, seq=len(self.exchanges))
        self.asked.append(exchange.seq)
        self.exchanges.append(exchange)
        if not is_exempt and shared.worker.settings.guard.excludes_host(host_of(url)):
            refusal = "excluded"
        if refusal:
            exchange.error = refusal
            return exchange, None
        wire.seek(0)
        wire.truncate()
        session = shared.exempt if is_exempt else shared.guarded
        transfer = FileTransfer(
            url, headers, exchange, session, shared.worker.clock, wire, call.cap, call.seconds, call.progress
        )
        meta = {TRANSFER: transfer, "verbatim_url": True}
        try:
            await shared.worker.download(Request(url, method=call.method, body=call.body, meta=meta))
        except asyncio.CancelledError:
            exchange.sent, exchange.error = True, "deadline"
            raise
        exchange.sent = exchange.error != "address_refused"
        exchange.response_headers = [(name, shown_url(value)) for name, value in exchange.response_headers]
        return exchange, transfer.location


def basic_login(server: str | None) -> dict[str, str]:
    """The header for the user and password in a configured address, if it has any."""
    address = URL(server or "")
    login = f"{address.user or ''}:{address.password or ''}"
    return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"} if login != ":" else {}


def _absolute(reference: str, base: str | None) -> str:
    """In normal form, but a path and query that are already encoded stay as they are, since they may be signed."""
    if (url := normal_url(reference, base)) is None:
        raise GapError("bad_answer", f"{shown_url(reference)[:200]!r} is no http or https URL.")
    verbatim = re.fullmatch(r"https?://[^/?#\\]+(/[!-\"$-~]*)(?:#.*)?", reference)
    return origin_of(url) + verbatim[1] if verbatim else url
