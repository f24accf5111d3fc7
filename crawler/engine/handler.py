"""Makes one HTTP request with aiohttp, within limits, as Scrapy's download handler. Failures are observations."""

import math
import re
import ssl
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import IO

import aiohttp
from aiohttp.connector import Connection
from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from yarl import URL

from crawler.engine.bodies import BodySpool, UndecodableError, decode
from crawler.engine.clock import FairClock
from crawler.engine.guard import AddressGuard, RefusedAddressError
from crawler.engine.lenient_http import LenientRequest
from crawler.engine.resolver import KnownAddresses, is_out_of_resources
from pipelines.formats.shapes import clipped
from pipelines.observations import BODY_CAP, REDACTED, REDIRECTS, Exchange
from pipelines.urls import without_credentials

TRANSFER = "transfer"
_WIRE_IN_MEMORY = 128 * 1024
_MAX_HEADER_BYTES = 128 * 1024
# A large file may take long, as long as it keeps coming at this rate.
_SLOWEST_BYTES_PER_SECOND = 100_000
_COOKIE_HEADERS = ("set-cookie", "set-cookie2")
_CREDENTIAL_HEADER = re.compile(
    r"authorization|authentication-info|cookie|api-?key|secret|(?<!-)token$|(?:auth|access|csrf|xsrf|session|security|id)-token|session-id"
)


@dataclass(frozen=True)
class HttpRequest:
    url: str
    probe: str
    """What the request is for. It is stored with the exchange."""
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Headers whose values are never stored, and which a redirect to another origin drops."""
    server: str | None = field(default=None, repr=False)
    """The address that the user configured for this service, which a client may trust more than others."""
    body: bytes = b""
    """It is not stored, and is sent again after a retry or any redirect but a 303."""
    cap: int = BODY_CAP
    seconds: float = math.inf
    """A time limit. The client's own limit applies if it is shorter."""
    whole: bool = False
    """Only the final response's whole body is of use. It gets more time for as long as it keeps coming."""
    keep: bool = True
    """Whether to store the response's body."""
    file: IO[bytes] | None = None
    """Receives the body as it was sent, which is then neither decoded nor stored."""
    on_chunk: Callable[[Exchange, bytes], bool] | None = None
    """Called with no bytes after the headers, then with each piece of the body as sent. Returns True to stop."""


@dataclass
class Transfer:
    """One try of one request. `download` fills in `exchange`, `location` and `body`."""

    request: HttpRequest
    headers: dict[str, str]
    """As sent, with credentials."""
    exchange: Exchange
    session: aiohttp.ClientSession
    spool: BodySpool
    clock: FairClock
    seconds: float = 0
    location: str | None = None
    """Where a redirect leads. The stored header may have secrets removed."""
    body: bytes = b""
    """Set only for a body that is not stored."""


class _PeerResponse(aiohttp.ClientResponse):
    """Notes the peer's address, which aiohttp forgets once a short body is in."""

    peer: str | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        peer = connection.transport and connection.transport.get_extra_info("peername")
        self.peer = peer[0] if peer else None
        return await super().start(connection)


async def _without_hidden_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp repeats a GET after these errors, and that request would be neither stored nor counted."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError(str(error)) from error


def open_session(
    addresses: KnownAddresses, guard: AddressGuard, tls: ssl.SSLContext, *, keeps_cookies: bool = False
) -> aiohttp.ClientSession:
    """Connects only to addresses that the guard allows, and never redirects, retries or decodes on its own."""
    connector = aiohttp.TCPConnector(
        resolver=addresses, use_dns_cache=False, socket_factory=guard.open_socket, ssl=tls, limit=0
    )
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False) if keeps_cookies else aiohttp.DummyCookieJar(),
        request_class=LenientRequest,
        auto_decompress=False,
        response_class=_PeerResponse,
        middlewares=(_without_hidden_retry,),
        timeout=aiohttp.ClientTimeout(),
        read_bufsize=64 * 1024,
        # Real Content-Security-Policy headers exceed the default of 8 KB.
        max_field_size=32 * 1024,
        max_headers=200,
    )


class DirectDownloader(Downloader):
    """Hands each request straight to its handler.

    Scrapy's own downloader keeps a queue for each host long after its scan has ended. Pacing replaces those queues.
    """

    def fetch(self, request: Request) -> "Deferred[Response | Request]":  # type: ignore[override]
        return deferred_from_coro(self.handlers.download_request_async(request))


class TransferHandler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        await download(transfer := request.meta[TRANSFER])
        return Response(request.url, status=transfer.exchange.status or 0)


async def download(transfer: Transfer) -> None:
    """Records a failure in the exchange. Raises only if this machine is out of files, memory or disk."""
    request, exchange, started = transfer.request, transfer.exchange, transfer.clock.now()
    with nullcontext(request.file) if request.file else SpooledTemporaryFile(_WIRE_IN_MEMORY) as wire:
        wire.seek(0)
        wire.truncate()
        try:
            await _receive(transfer, wire, started)
        except (OSError, ValueError, aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            if is_out_of_resources(error):
                raise
            exchange.error = _gap_for(error, answered=exchange.status is not None)
            exchange.error_detail = clipped(str(error) or type(error).__name__, 300)
        exchange.elapsed_ms = round(1000 * (transfer.clock.now() - started))
        is_final = not (exchange.error or exchange.truncated or exchange.is_busy or transfer.location)
        if wire.tell() and not request.file and (is_final or not request.whole):
            wire.seek(0)
            _decode_body(transfer, wire.read())


async def _receive(transfer: Transfer, wire: IO[bytes], started: float) -> None:
    request, exchange, clock = transfer.request, transfer.exchange, transfer.clock
    url, data = URL(request.url, encoded=True), request.body or None
    async with clock.timeout(transfer.seconds):
        response = await transfer.session.request(
            request.method, url, headers=transfer.headers, data=data, allow_redirects=False
        )
    async with response:
        if sum(len(name) + len(value) for name, value in response.raw_headers) > _MAX_HEADER_BYTES:
            raise ValueError(f"over {_MAX_HEADER_BYTES} bytes of headers")
        exchange.status = response.status
        exchange.ip = getattr(response, "peer", None)
        exchange.response_headers = [_stored_header(name, value) for name, value in response.raw_headers]
        exchange.session_id = response.headers.get("Mcp-Session-Id")
        transfer.location = response.headers.get("Location") if response.status in REDIRECTS else None
        should_stop = request.on_chunk or (lambda *_: False)
        is_too_long = request.whole and (response.content_length or 0) > request.cap
        exchange.truncated = is_too_long or should_stop(exchange, b"")
        while not exchange.truncated:
            earned = wire.tell() / _SLOWEST_BYTES_PER_SECOND if request.whole else 0
            async with clock.timeout(transfer.seconds + min(0, started + earned - clock.now())):
                if not (chunk := await response.content.readany()):
                    break
            wire.write(chunk)
            exchange.truncated = should_stop(exchange, chunk) or wire.tell() > request.cap


def _decode_body(transfer: Transfer, wire: bytes) -> None:
    request, exchange, cap = transfer.request, transfer.exchange, transfer.request.cap
    try:
        body, ended = decode(wire[:cap], exchange.headers.get("content-encoding", ""), cap)
    except UndecodableError as error:
        exchange.error = exchange.error or "undecodable"
        exchange.error_detail = exchange.error_detail or str(error)[:300]
        body, ended = wire[:cap], True
    exchange.truncated |= len(body) > cap
    if not (ended or exchange.truncated or exchange.error):
        exchange.error = "cut_short"
    if not request.keep:
        transfer.body = body[:cap]
    elif body and not (request.whole and (exchange.error or exchange.truncated)):
        exchange.body_sha256, exchange.read_body = transfer.spool.keep(body[:cap])
        exchange.body_bytes = min(len(body), cap)


def _stored_header(raw_name: bytes, raw_value: bytes) -> tuple[str, str]:
    name, value = raw_name.decode("latin-1"), raw_value.decode(errors="replace").strip()
    if name.lower() in _COOKIE_HEADERS:
        cookie, equals, _ = value.partition(";")[0].partition("=")
        return name, f"{cookie}={REDACTED}" if equals else REDACTED
    if _CREDENTIAL_HEADER.search(name.lower()):
        return name, REDACTED
    return name, without_credentials(value) if "@" in value else value


def _gap_for(error: Exception, *, answered: bool) -> str:
    if isinstance(error, TimeoutError):
        return "timeout"
    if answered:
        return "cut_short"
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "invalid_certificate"
    if isinstance(error, aiohttp.ClientSSLError):
        return "tls_error"
    if isinstance(error, aiohttp.ClientConnectorError):
        if isinstance(error.os_error, RefusedAddressError):
            return "address_refused"
        return "connection_error" if isinstance(error.os_error, ConnectionResetError) else "connection_refused"
    return "connection_error"
