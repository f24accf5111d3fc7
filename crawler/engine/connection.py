"""One HTTP/1.1 connection, with llhttp to find where a body ends.

aiohttp's client costs several times as much for a short request, refuses heads that browsers accept, and repeats
requests on its own.
"""

import asyncio
import re
from typing import cast

from httptools import HttpParserError, HttpResponseParser

from crawler.engine.response_head import ResponseHead

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_LONGEST_HEAD = 256 * 1024
_MOST_UNREAD = 256 * 1024
_WITHOUT_BODY = (101, 204, 304)


class BrokenResponseError(Exception):
    """The server sent something other than HTTP, or hung up too soon."""


class IncomingResponse:
    """A response as it arrives. The methods named `on_` are the parser's callbacks."""

    head: ResponseHead

    def __init__(self, *, expects_body: bool) -> None:
        self.status: int | None = None
        """This is set once the head has arrived."""
        self.is_complete = False
        self.keeps_alive = False
        self.chunks: list[bytes] = []
        self._expects_body = expects_body
        self._held = b""
        self._parser: HttpResponseParser | None = None

    def feed(self, data: bytes) -> None:
        while self.status is None and data:
            data = self._feed_head(data)
        if data and self.is_complete:
            self.keeps_alive = False
        elif data and self._parser:
            self._parser.feed_data(data)

    def release(self) -> None:
        """The parser and this object refer to each other, so they would otherwise wait for the garbage collector."""
        self._parser = None

    def _feed_head(self, data: bytes) -> bytes:
        """Returns what follows the head."""
        searched = max(0, len(self._held) - 2)
        self._held = held = (self._held + data).lstrip()
        if not b"HTTP/".startswith(held[:5]):
            raise ValueError(f"not HTTP: {held[:40]!r}")
        if not (end := _END_OF_HEAD.search(held, searched, _LONGEST_HEAD)):
            if len(held) >= _LONGEST_HEAD:
                raise ValueError(f"over {_LONGEST_HEAD} bytes of headers")
            return b""
        self.head, self._held = ResponseHead(held[: end.start()]), b""
        self._parser = parser = HttpResponseParser(self)
        parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )
        try:
            parser.feed_data(self.head.framing())
        except HttpParserError:
            # llhttp stops at a switch of protocols.
            if parser.get_status_code() != 101:
                raise
        if 100 <= (status := parser.get_status_code()) < 200 and status != 101:
            self.is_complete = False
        else:
            self.status = status
            self.is_complete |= status in _WITHOUT_BODY or not self._expects_body
            self.keeps_alive &= status != 101
        return held[end.end() :]

    def on_message_begin(self) -> None:
        self.keeps_alive = False

    def on_headers_complete(self) -> None:
        self.keeps_alive = not self.is_complete and self._parser is not None and self._parser.should_keep_alive()

    def on_body(self, chunk: bytes) -> None:
        if not self.is_complete:
            self.chunks.append(chunk)

    def on_message_complete(self) -> None:
        self.is_complete = True


class Connection(asyncio.Protocol):
    """Carries one request at a time: `send`, then `read` until it gives no bytes, then `finish`."""

    _transport: asyncio.Transport

    def __init__(self) -> None:
        self.peer: str | None = None
        self._response: IncomingResponse | None = None
        self._failure: str | None = None
        self._arrival: asyncio.Future[None] | None = None
        self._unread = 0

    @property
    def is_open(self) -> bool:
        return self._failure is None

    async def send(self, request: bytes, *, expects_body: bool) -> IncomingResponse:
        """Returns once the head of the response is in."""
        self._response = response = IncomingResponse(expects_body=expects_body)
        if self.is_open and not self._transport.is_closing():
            self._transport.write(request)
        while response.status is None:
            await self._wait()
        return response

    async def read(self, response: IncomingResponse) -> bytes:
        """Returns the bytes of the body that arrived since the last call, not yet decoded, or none at its end."""
        while not (response.chunks or response.is_complete):
            await self._wait()
        chunks, response.chunks = response.chunks, []
        return b"".join(chunks)

    def finish(self) -> None:
        """Closes the connection, unless it can carry another request."""
        response, self._response = self._response, None
        if response:
            response.release()
        if response and response.is_complete and response.keeps_alive:
            self._resume()
        else:
            self.close()

    def close(self, reason: str = "The connection was closed") -> None:
        if self.is_open:
            self._failure = reason
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.peer = (transport.get_extra_info("peername") or [None])[0]

    def data_received(self, data: bytes) -> None:
        if not self.is_open:
            return
        try:
            if self._response:
                self._response.feed(data)
            elif data.strip():
                self.close("The server sent data that was not asked for")
        except (ValueError, HttpParserError) as error:
            self.close(str(error))
        self._unread += len(data)
        if self._unread - len(data) <= _MOST_UNREAD < self._unread and self.is_open:
            self._transport.pause_reading()
        self._wake()

    def connection_lost(self, exc: Exception | None) -> None:
        if self.is_open and (response := self._response) and response.status is not None:
            response.is_complete |= response.head.ends_with_connection
        self._failure = self._failure or str(exc or "") or "The server closed the connection"
        self._wake()

    async def _wait(self) -> None:
        if self._failure:
            raise BrokenResponseError(self._failure)
        self._resume()
        self._arrival = asyncio.get_running_loop().create_future()
        await self._arrival

    def _wake(self) -> None:
        if self._arrival and not self._arrival.done():
            self._arrival.set_result(None)

    def _resume(self) -> None:
        was_paused, self._unread = self._unread > _MOST_UNREAD, 0
        if was_paused and self.is_open:
            self._transport.resume_reading()
