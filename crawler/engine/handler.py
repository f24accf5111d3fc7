"""Makes one HTTP request within limits, as Scrapy's download handler. Failures are observations."""

import math
import re
import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

from crawler.engine.bodies import BodySpool, UndecodableError, WireBuffer, decode
from crawler.engine.clock import FairClock
from crawler.engine.connection import BrokenResponseError
from crawler.engine.guard import RefusedAddressError
from crawler.engine.pool import ConnectionPool
from crawler.engine.resolver import is_out_of_resources
from pipelines.formats.shapes import clipped
from pipelines.observations import BODY_CAP, REDACTED, REDIRECTS, Exchange
from pipelines.urls import origin_of, without_credentials

TRANSFER = "transfer"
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
    pool: ConnectionPool
    spool: BodySpool
    clock: FairClock
    seconds: float = 0
    location: str | None = None
    """Where a redirect leads. The stored header may have secrets removed."""
    body: bytes = b""
    """Set only for a body that is not stored."""


class TransferHandler(BaseDownloadHandler):
    async def download_request(self, request: Request) -> Response:
        await download(transfer := request.meta[TRANSFER])
        return Response(request.url, status=transfer.exchange.status or 0)


async def download(transfer: Transfer) -> None:
    """Records a failure in the exchange. Raises only if this machine is out of files, memory or disk."""
    request, exchange, started = transfer.request, transfer.exchange, transfer.clock.now()
    wire = WireBuffer(request.file)
    try:
        try:
            await _receive(transfer, wire, started)
        except (OSError, ValueError, BrokenResponseError) as error:
            if is_out_of_resources(error):
                raise
            exchange.error = _gap_for(error, answered=exchange.status is not None)
            exchange.error_detail = clipped(str(error) or type(error).__name__, 300)
        exchange.elapsed_ms = round(1000 * (transfer.clock.now() - started))
        if wire.size and not request.file and (not request.whole or _is_final(transfer)):
            _decode_body(transfer, wire.read())
    finally:
        wire.close()


def _is_final(transfer: Transfer) -> bool:
    exchange = transfer.exchange
    return not (exchange.error or exchange.truncated or exchange.is_busy or transfer.location)


async def _receive(transfer: Transfer, wire: WireBuffer, started: float) -> None:
    request, exchange, clock, pool = transfer.request, transfer.exchange, transfer.clock, transfer.pool
    origin, message = origin_of(request.url), pool.message(request.method, request.url, transfer.headers, request.body)
    async with clock.timeout(transfer.seconds) as limit:
        connection = pool.idle(origin) or await pool.connect(origin)
        try:
            response = await connection.send(message, expects_body=request.method != "HEAD")
            head, exchange.status, exchange.ip = response.head, response.status, connection.peer
            exchange.response_headers = [stored_header(name, value) for name, value in head.fields]
            exchange.session_id = head.first(b"mcp-session-id")
            pool.take_cookies(request.url, head)
            transfer.location = head.first(b"location") if response.status in REDIRECTS else None
            should_stop = request.on_chunk or (lambda *_: False)
            is_too_long = request.whole and any(int(each) > request.cap for each in head.values(b"content-length"))
            exchange.truncated = is_too_long or should_stop(exchange, b"")
            while not exchange.truncated and (chunk := await connection.read(response)):
                wire.write(chunk)
                exchange.truncated = should_stop(exchange, chunk) or wire.size > request.cap
                if request.whole:
                    earned = wire.size / _SLOWEST_BYTES_PER_SECOND
                    limit.deadline = transfer.seconds + min(clock.now(), started + earned)
        finally:
            pool.release(origin, connection)


def _decode_body(transfer: Transfer, wire: bytes) -> None:
    request, exchange, cap = transfer.request, transfer.exchange, transfer.request.cap
    coding = exchange.headers.get("content-encoding", "")
    # Many sites send one large page for every miss. Python's hash is keyed, and far cheaper than decoding it again.
    key = (hash(wire), len(wire), coding) if request.keep and not (exchange.error or exchange.truncated) else None
    if (known := transfer.spool.decoded.get(key)) and known[0] <= cap:
        exchange.body_bytes, exchange.body_sha256, exchange.read_body = known
        return
    try:
        body, ended = decode(wire[:cap], coding, cap)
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
        if not (exchange.error or exchange.truncated):
            transfer.spool.decoded[key] = exchange.body_bytes, exchange.body_sha256, exchange.read_body


def stored_header(raw_name: bytes, raw_value: bytes) -> tuple[str, str]:
    (name, is_secret), value = _header_name(raw_name), raw_value.decode(errors="replace").strip()
    if not is_secret:
        return name, without_credentials(value) if "@" in value else value
    cookie, equals, _ = value.partition(";")[0].partition("=")
    return name, f"{cookie}={REDACTED}" if equals and name.lower() in _COOKIE_HEADERS else REDACTED


@lru_cache(maxsize=512)
def _header_name(raw: bytes) -> tuple[str, bool]:
    """Also says whether the header may hold a secret."""
    return raw.decode(), _CREDENTIAL_HEADER.search(raw.decode().lower()) is not None


def _gap_for(error: Exception, *, answered: bool) -> str:
    # One with a number is the system's, and says that no connection could be made.
    if isinstance(error, TimeoutError) and error.errno is None:
        return "timeout"
    if answered:
        return "cut_short"
    if isinstance(error, ssl.SSLError):
        return "invalid_certificate" if isinstance(error, ssl.SSLCertVerificationError) else "tls_error"
    if isinstance(error, RefusedAddressError):
        return "address_refused"
    is_refusal = isinstance(error, OSError) and not isinstance(error, ConnectionResetError)
    return "connection_refused" if is_refusal else "connection_error"
