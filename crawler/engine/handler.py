"""Scrapy's downloader and download handler for scans: aiohttp, with caps, and every failure as an observation."""

import re
import ssl
from dataclasses import dataclass
from functools import lru_cache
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
from crawler.engine.resolver import KnownAddresses, is_our_own_trouble
from pipelines.formats.shapes import storable
from pipelines.observations import Ask, Exchange
from pipelines.urls import without_credentials

TRANSFER = "transfer"
_WIRE_IN_MEMORY = 128 * 1024
_MAX_HEADER_BYTES = 128 * 1024
_REDACTED = "[redacted]"
_COOKIE_HEADERS = ("set-cookie", "set-cookie2")
_CREDENTIAL_HEADER = re.compile(
    r"authorization|authentication-info|cookie|api-?key|secret|(?<!-)token$|(?:auth|access|csrf|xsrf|session|security|id)-token|session-id"
)


@dataclass
class Transfer:
    """What a request carries in its meta. The handler fills in `exchange`."""

    ask: Ask
    exchange: Exchange
    session: aiohttp.ClientSession
    spool: BodySpool
    clock: FairClock
    seconds: float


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
    """aiohttp repeats a GET after these errors, which would be a request that no row and no limit accounts for."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError(str(error)) from error


def open_session(
    addresses: KnownAddresses, guard: AddressGuard, tls: ssl.SSLContext, *, keeps_cookies: bool = False
) -> aiohttp.ClientSession:
    """One for each scan, so that its connections, its cookies and whatever else it knows of a host end with it."""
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

    The stock one queues by host, in slots that outlive their sites and whose limits leak. Pacing does that job.
    """

    def fetch(self, request: Request) -> "Deferred[Response | Request]":  # type: ignore[override]
        return deferred_from_coro(self.handlers.download_request_async(request))


class ScanDownloadHandler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        transfer: Transfer = request.meta[TRANSFER]
        exchange = transfer.exchange
        started = transfer.clock.now()
        with SpooledTemporaryFile(_WIRE_IN_MEMORY) as wire:
            try:
                async with transfer.clock.timeout(transfer.seconds):
                    await _download(transfer, wire)
            except (OSError, ValueError, aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
                if is_our_own_trouble(error):
                    raise
                exchange.error = gap_for(error, answered=exchange.status is not None)
                exchange.error_detail = storable(str(error) or type(error).__name__)[:300]
            exchange.elapsed_ms = round(1000 * (transfer.clock.now() - started))
            if wire.tell():
                wire.seek(0)
                _keep_body(transfer, wire.read())
        return Response(request.url, status=exchange.status or 0)


async def _download(transfer: Transfer, wire: IO[bytes]) -> None:
    exchange = transfer.exchange
    url = URL(exchange.url, encoded=True)
    async with transfer.session.get(url, headers=exchange.request_headers, allow_redirects=False) as response:
        if sum(len(name) + len(value) for name, value in response.raw_headers) > _MAX_HEADER_BYTES:
            raise ValueError(f"over {_MAX_HEADER_BYTES} bytes of headers")
        exchange.status = response.status
        exchange.ip = getattr(response, "peer", None)
        exchange.response_headers = [stored_header(name, value) for name, value in response.raw_headers]
        exchange.truncated = transfer.ask.skip_stream and exchange.media_type == "text/event-stream"
        while not exchange.truncated and (chunk := await response.content.readany()):
            wire.write(chunk)
            exchange.truncated = wire.tell() > transfer.ask.body_cap


def _keep_body(transfer: Transfer, wire: bytes) -> None:
    exchange, cap = transfer.exchange, transfer.ask.body_cap
    try:
        body, ended = decode(wire[:cap], exchange.headers.get("content-encoding", ""), cap)
    except UndecodableError as error:
        exchange.error = exchange.error or "undecodable"
        exchange.error_detail = exchange.error_detail or str(error)[:300]
        body, ended = wire[:cap], True
    exchange.truncated |= len(body) > cap
    if not (ended or exchange.truncated or exchange.error):
        exchange.error = "cut_short"
    if body:
        exchange.body_sha256, exchange.read_body = transfer.spool.keep(body[:cap])
        exchange.body_bytes = min(len(body), cap)


@lru_cache(maxsize=256)
def stored_header(raw_name: bytes, raw_value: bytes) -> tuple[str, str]:
    name, value = raw_name.decode("latin-1"), raw_value.decode(errors="replace").strip()
    if name.lower() in _COOKIE_HEADERS:
        cookie, equals, _ = value.partition(";")[0].partition("=")
        return name, f"{cookie}={_REDACTED}" if equals else _REDACTED
    if _CREDENTIAL_HEADER.search(name.lower()):
        return name, _REDACTED
    return name, without_credentials(value) if "@" in value else value


def gap_for(error: Exception, *, answered: bool) -> str:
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
