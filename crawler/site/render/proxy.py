"""The loopback proxy that a page must use. It never tunnels: it reads each request, and has the scan's
fetcher make it.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache

import trustme

from crawler.engine.tasks import cancel
from pipelines.observations import Exchange

Relay = Callable[[str, str, dict[str, str]], Awaitable[Exchange | None]]
"""Takes a method, a URL and headers by lower-case name. Returns the answer, or None to refuse."""

# Headers that the browser does not get: hop-by-hop and encoding headers, cookies, and those that open connections.
_WITHHELD = frozenset(
    """
    connection keep-alive transfer-encoding content-length content-encoding upgrade set-cookie set-cookie2
    alt-svc nel report-to reporting-endpoints
    """.split()
)


@asynccontextmanager
async def open_proxy(relay: Relay) -> AsyncIterator[str]:
    """Gives the proxy's URL. An error that `relay` raises is raised here, on leaving."""
    running: set[asyncio.Task[None]] = set()
    errors: list[BaseException] = []

    def ended(task: asyncio.Task[None]) -> None:
        running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            errors.append(error)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        running.add(task := asyncio.create_task(_serve(relay, reader, writer)))
        task.add_done_callback(ended)

    server = await asyncio.start_server(accept, "127.0.0.1", 0)
    try:
        yield "http://{}:{}".format(*server.sockets[0].getsockname())
    finally:
        server.close()
        await cancel(running)
    if errors:
        raise errors[0]


async def _serve(relay: Relay, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Serves one request for each connection. It refuses by closing the connection, which a page cannot mistake for a
    response.
    """
    try:
        if (request := await _read_request(reader, writer)) and (exchange := await relay(*request)):
            with suppress(OSError, RuntimeError):
                writer.write(_response(exchange))
                await writer.drain()
    finally:
        writer.close()


async def _read_request(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[str, str, dict[str, str]] | None:
    try:
        method, target, headers = await _read_head(reader)
        if method != "CONNECT":
            return method, target, headers
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        try:
            await writer.start_tls(_certificate())
        except ssl.SSLError:
            # A plain WebSocket, or WebRTC's relay.
            return method, f"http://{target}/", headers
        method, path, headers = await _read_head(reader)
        return method, f"https://{target}{path}", headers
    except (OSError, ValueError, EOFError, asyncio.LimitOverrunError):
        return None


async def _read_head(reader: asyncio.StreamReader) -> tuple[str, str, dict[str, str]]:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
    method, target, _ = first.split(" ")
    return method, target, {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}


def _response(exchange: Exchange) -> bytes:
    body = exchange.read_body()
    headers = [(name, value) for name, value in exchange.response_headers if name.lower() not in _WITHHELD]
    lines = [
        f"{name}: {value}\r\n" for name, value in (*headers, ("Content-Length", len(body)), ("Connection", "close"))
    ]
    return f"HTTP/1.1 {exchange.status} \r\n{''.join(lines)}\r\n".encode() + body


@cache
def _certificate() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("proxy.invalid").configure_cert(context)
    return context
