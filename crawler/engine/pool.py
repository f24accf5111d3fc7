"""Opens connections to addresses that the guard allows, and keeps connections and cookies between requests."""

import asyncio
import re
import socket
import ssl
from collections.abc import Awaitable, Callable, Mapping
from time import monotonic
from typing import TYPE_CHECKING, Any

import aiohappyeyeballs
from yarl import URL

from crawler.engine.connection import Connection
from crawler.engine.guard import AddressGuard
from crawler.engine.response_head import ResponseHead
from pipelines.urls import host_of, is_address, path_of

if TYPE_CHECKING:
    from aiohttp import CookieJar

_IDLE_SECONDS = 15
# RFC 8305 recommends this delay before the next address is tried in parallel.
_NEXT_ADDRESS_SECONDS = 0.25
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class ConnectionPool:
    def __init__(
        self,
        look_up: Callable[[str], Awaitable[list[str]]],
        guard: AddressGuard,
        tls: ssl.SSLContext,
        *,
        keeps_cookies: bool = False,
    ) -> None:
        """`look_up` gives the addresses of a name. No other resolver is asked."""
        self._look_up = look_up
        self._guard = guard
        self._tls = tls
        self._keeps_cookies = keeps_cookies
        self._cookies: CookieJar | None = None
        self._idle: dict[str, list[tuple[Connection, float]]] = {}
        """The idle connections of each origin, oldest first, each with the time at which it expires."""

    def idle(self, origin: str) -> Connection | None:
        waiting = self._idle.get(origin)
        while waiting:
            connection, expires = waiting.pop()
            if connection.is_open and monotonic() < expires:
                return connection
            connection.close()
        return None

    async def connect(self, origin: str) -> Connection:
        """Tries each address of the host. If all fail, it raises the OSError of the last one."""
        self._close_expired(monotonic())
        host, port = host_of(origin + "/"), URL(origin, encoded=True).port
        if not (addresses := [host] if is_address(host) else await self._look_up(host)):
            raise OSError(f"{host} has no address")
        untried: list[Any] = [
            (
                socket.AF_INET6 if ":" in each else socket.AF_INET,
                socket.SOCK_STREAM,
                socket.IPPROTO_TCP,
                "",
                (each, port),
            )
            for each in addresses
        ]
        tls: dict[str, Any] = {"ssl": self._tls, "server_hostname": host} if origin.startswith("https:") else {}
        while True:
            try:
                connected = await aiohappyeyeballs.start_connection(
                    untried, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS, socket_factory=self._guard.open_socket
                )
                return (await asyncio.get_running_loop().create_connection(Connection, sock=connected, **tls))[1]
            except OSError:
                aiohappyeyeballs.pop_addr_infos_interleave(untried)
                if not untried:
                    raise

    def release(self, origin: str, connection: Connection) -> None:
        connection.finish()
        if connection.is_open:
            self._idle.setdefault(origin, []).append((connection, monotonic() + _IDLE_SECONDS))

    def close(self) -> None:
        self._close_expired(float("inf"))

    def message(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> bytes:
        """Returns the bytes of a request, with the cookies for its URL. Raises ValueError if a header holds a control
        character, which could inject another header.
        """
        fields = {"Host": url.split("/", 3)[2], **headers}
        if self._cookies and (cookies := self._cookies.filter_cookies(URL(url, encoded=True))):
            pairs = [f"{name}={cookie.coded_value}" for name, cookie in sorted(cookies.items())]
            fields["Cookie"] = "; ".join(filter(None, [fields.get("Cookie"), *pairs]))
        if body or method not in ("GET", "HEAD", "OPTIONS"):
            fields["Content-Length"] = str(len(body))
        lines = [f"{method} {path_of(url)} HTTP/1.1", *map(": ".join, fields.items()), "", ""]
        if not (unbroken := "".join(lines)).isprintable() and _CONTROL_CHARACTER.search(unbroken):
            raise ValueError("a header of the request holds a control character")
        return "\r\n".join(lines).encode(errors="surrogateescape") + body

    def take_cookies(self, url: str, head: ResponseHead) -> None:
        if self._keeps_cookies and (values := head.values(b"set-cookie")):
            # aiohttp is slow to import, and many scans meet no cookie.
            from aiohttp import CookieJar

            self._cookies = self._cookies or CookieJar(unsafe=True, quote_cookie=False)
            texts = [value.decode(errors="surrogateescape") for value in values]
            self._cookies.update_cookies_from_headers(texts, URL(url, encoded=True))

    def _close_expired(self, now: float) -> None:
        for origin, waiting in list(self._idle.items()):
            while waiting and waiting[0][1] <= now:
                waiting.pop(0)[0].close()
            if not waiting:
                del self._idle[origin]
