"""Decompresses bodies up to a size limit, and keeps a scan's bodies in a temporary file."""

import hashlib
import sys
import zlib
from collections.abc import Callable, Hashable
from functools import partial
from tempfile import TemporaryFile
from typing import IO

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_IN_MEMORY_PER_SCAN = 2**20
_IN_MEMORY_PER_REQUEST = 256 * 1024
_MAX_MEMBERS = 256
_MAX_CODINGS = 3
# Registered codings that we cannot undo. Any other unknown value, such as "UTF-8", is treated as no coding.
_UNSUPPORTED = ("compress", "x-compress", "dcb", "dcz", "aes128gcm", "exi", "pack200-gzip")


class UndecodableError(Exception):
    pass


def decode(wire: bytes, content_encoding: str, cap: int) -> tuple[bytes, bool]:
    """Returns at most cap + 1 bytes, and whether the coded stream came to its end."""
    codings = [name.strip().lower() for name in content_encoding.split(",")]
    decoders = [_DECODERS[name] for name in reversed(codings) if name in _DECODERS]
    if not set(codings).isdisjoint(_UNSUPPORTED) or len(decoders) > _MAX_CODINGS:
        raise UndecodableError(f"unsupported content coding {content_encoding}")
    body, ended = wire, True
    for decoder in decoders:
        if not body:
            break
        try:
            body, ended = decoder(body, cap + 1)
        except (zlib.error, brotli.error, zstd.ZstdError) as error:
            raise UndecodableError(f"not valid {content_encoding}: {error}") from None
    return body[: cap + 1], ended


def _members(
    start: Callable[[], "zlib._Decompress | zstd.ZstdDecompressor"], magic: bytes, data: bytes, limit: int
) -> tuple[bytes, bool]:
    body = b""
    for _ in range(_MAX_MEMBERS):
        decompressor = start()
        body += decompressor.decompress(data, limit - len(body))
        data = decompressor.unused_data
        if not decompressor.eof or len(body) >= limit or not data.startswith(magic):
            return body, decompressor.eof
    return body, False


def _deflate(data: bytes, limit: int) -> tuple[bytes, bool]:
    # RFC 9110 means the zlib format, and notes that some servers send the bare stream.
    is_zlib = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
    decompressor = zlib.decompressobj(15 if is_zlib else -15)
    return decompressor.decompress(data, limit), decompressor.eof


def _brotli(data: bytes, limit: int) -> tuple[bytes, bool]:
    decompressor = brotli.Decompressor()
    return decompressor.process(data, output_buffer_limit=limit), decompressor.is_finished()


_gzip = partial(_members, partial(zlib.decompressobj, 31), b"\x1f\x8b")
_DECODERS: dict[str, Callable[[bytes, int], tuple[bytes, bool]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": partial(_members, zstd.ZstdDecompressor, b"\x28\xb5\x2f\xfd"),
}


class WireBuffer:
    """One body as it is sent: in the given file, or else in memory while it is short and then in a temporary file."""

    def __init__(self, file: IO[bytes] | None) -> None:
        self.size = 0
        self._held = bytearray()
        self._file = self._given = file
        if file:
            file.seek(0)
            file.truncate()

    def write(self, chunk: bytes) -> None:
        self.size += len(chunk)
        self._held += chunk
        if self._file or self.size > _IN_MEMORY_PER_REQUEST:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._file.write(self._held)
            self._held.clear()

    def read(self) -> bytes:
        return _read(self._file, 0, self.size) if self._file else bytes(self._held)

    def close(self) -> None:
        if self._file and not self._given:
            self._file.close()


class BodySpool:
    """Each distinct body of one scan. A site that floods every path fills a temporary file, not memory."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._held: dict[str, bytes] = {}
        self._room = _IN_MEMORY_PER_SCAN
        self._readers: dict[str, Callable[[], bytes]] = {}
        self.decoded: dict[Hashable, tuple[int, str, Callable[[], bytes]]] = {}
        """The size, SHA-256 and reader of each whole body, by a key of its coded form."""

    def keep(self, body: bytes) -> tuple[str, Callable[[], bytes]]:
        """Returns its SHA-256, and a function that reads it back."""
        digest = hashlib.sha256(body).hexdigest()
        if digest not in self._readers and len(body) <= self._room:
            self._room -= len(body)
            self._held[digest] = body
            self._readers[digest] = partial(self._held.__getitem__, digest)
        elif digest not in self._readers:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._readers[digest] = partial(_read, self._file, self._file.seek(0, 2), len(body))
            self._file.write(body)
        return digest, self._readers[digest]

    def close(self) -> None:
        self._held.clear()
        if self._file:
            self._file.close()


def _read(file: IO[bytes], offset: int, length: int) -> bytes:
    file.seek(offset)
    return file.read(length)
