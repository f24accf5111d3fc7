"""Repairs a response's headers before aiohttp parses them, since aiohttp rejects mistakes that browsers accept."""

import asyncio
import re
from typing import Any

import aiohttp
from aiohttp.connector import Connection

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FIELD = re.compile(rb"([!#$%&'*+.^_`|~0-9A-Za-z-]+)[ \t]*:(.*)")
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_INTERIM = re.compile(rb"HTTP/\S+ 1\d\d")
# Past this the parser gets the head as it is, and refuses it for its size.
_LONGEST_HEAD = 256 * 1024


def mend_head(head: bytes) -> bytes:
    """Drops invalid header lines, and resolves conflicting body lengths as RFC 9112 section 6.3 says."""
    status, *lines = re.split(rb"\r?\n", re.sub(rb"\r?\n[ \t]+", b" ", head.strip()))
    matches = (_FIELD.fullmatch(_CONTROL_CHARACTER.sub(b" ", line)) for line in lines)
    fields = [(match[1], match[2]) for match in matches if match]
    names = [name.lower() for name, _ in fields]
    if b"content-length" in names:
        first = names.index(b"content-length")
        given = (value for name, value in fields if name.lower() == b"content-length")
        lengths = {length.strip() for value in given for length in value.split(b",")}
        # Lengths that disagree are left for the parser to refuse.
        if len(lengths) == 1 or b"transfer-encoding" in names:
            settled = [] if b"transfer-encoding" in names else [(fields[first][0], b" " + lengths.pop())]
            fields[first:] = settled + [each for each in fields[first:] if each[0].lower() != b"content-length"]
    return b"\r\n".join([b" ".join(status.split()), *map(b":".join, fields), b"", b""])


class _HeadFilter(asyncio.Protocol):
    """Stands between a connection and aiohttp's protocol until the head of one response has passed."""

    def __init__(self, transport: asyncio.Transport, protocol: asyncio.Protocol) -> None:
        self._transport = transport
        self._protocol = protocol
        self._held = b""

    def data_received(self, data: bytes) -> None:
        searched = max(0, len(self._held) - 2)
        self._held = (self._held + data).lstrip()
        if not b"HTTP/".startswith(self._held[:5]) or searched > _LONGEST_HEAD:
            self._step_aside(self._held)
        elif end := _END_OF_HEAD.search(self._held, searched):
            head, rest, self._held = mend_head(self._held[: end.end()]), self._held[end.end() :], b""
            # Given apart from the body, the head is not lost if the body runs past its Content-Length.
            self._protocol.data_received(head)
            if _INTERIM.match(head):
                self.data_received(rest)
            else:
                self._step_aside(rest)

    def _step_aside(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.set_protocol(self._protocol)
        if data:
            self._protocol.data_received(data)

    def eof_received(self) -> bool | None:
        return self._protocol.eof_received()

    def connection_lost(self, exc: Exception | None) -> None:
        self._protocol.connection_lost(exc)

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()


class LenientRequest(aiohttp.ClientRequest):
    async def send(self, conn: Connection) -> Any:
        if conn.transport is not None and conn.protocol is not None:
            conn.transport.set_protocol(_HeadFilter(conn.transport, conn.protocol))
        return await super().send(conn)
