"""Reads parts of remote files, for pyarrow and for DuckDB. Buckets and published copies both use this."""

import hashlib
import io
import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from errno import ENOENT
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

import pyarrow as pa
from fsspec import AbstractFileSystem
from obstore.exceptions import BaseError, GenericError
from obstore.store import HTTPStore, S3Store

from warehouse.errors import UsageError
from warehouse.sql import FILE_SYSTEMS
from warehouse.store.snapshot import require_whole
from warehouse.store.storage import Storage
from warehouse.store.sweep_folder import MissingFileError

if TYPE_CHECKING:
    from obstore.store import ClientConfig

_CALLS_AT_ONCE = 16
# pyarrow reads this much to find a footer. A smaller file is fetched whole, in one request.
_TAIL_BYTES = 2**16
_TAILS_KEPT = 256
_CAUSES = {
    "Connection refused": "the connection was refused",
    "dns error": "the server's name was not found",
    "InvalidCertificate": "the server's certificate is not trusted",
}

T = TypeVar("T")


class RemoteError(UsageError):
    """The server could not be reached, or refused."""


def client_options(url: str) -> "ClientConfig":
    # The default allows 30 s for a whole transfer, however large.
    return {
        "allow_http": url.startswith("http://"),
        "timeout": timedelta(hours=6),
        "read_timeout": timedelta(minutes=1),
    }


class RemoteStorage(Storage):
    is_remote = True
    remedy: str
    """What to check when a request fails."""

    def __init__(self, location: str, client: S3Store | HTTPStore, server: str = "") -> None:
        self.location, self.client = location, client
        self._id = hashlib.sha256(f"{server} {location}".encode()).hexdigest()[:16]
        self.size_and_tail = lru_cache(_TAILS_KEPT)(self._size_and_tail)
        _FILE_SYSTEM.storages[self._id] = self
        FILE_SYSTEMS.add(_FILE_SYSTEM)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.location,), {"lease_seconds": self.lease_seconds}

    @cached_property
    def local_folder(self) -> Path:  # type: ignore[override]
        path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sweepmark", self._id)
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return path

    def address(self, key: str) -> str:
        return f"{_FILE_SYSTEM.protocol}://{self._id}/{key}"

    def map(self, call: Callable[[str], T], names: Iterable[str]) -> Iterator[T]:
        if len(names := list(names)) < 2:
            return map(call, names)
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as threads:
            return iter(list(threads.map(call, names)))

    @contextmanager
    def asking(self, key: str) -> Iterator[None]:
        """Turns the library's errors into ours."""
        if _first_process() != os.getpid():
            raise UsageError("A forked process cannot use a remote store once its parent has; start it with spawn.")
        try:
            yield
        except FileNotFoundError:
            raise FileNotFoundError(ENOENT, os.strerror(ENOENT), self.place(key)) from None
        except (BaseError, ValueError) as error:
            raise RemoteError(f"{self.place(key)} cannot be used ({_cause(error)}); {self.remedy}.") from None

    def read(self, key: str) -> bytes | None:
        try:
            with self.asking(key):
                return bytes(self.client.get(key).bytes())
        except FileNotFoundError:
            return None

    def _size_and_tail(self, key: str) -> tuple[int, bytes]:
        with self.asking(key):
            try:
                response = self.client.get(key, options={"range": {"suffix": _TAIL_BYTES}})
            except GenericError as error:
                # A server may refuse any range of an empty file.
                if "416" not in str(error) or self.client.head(key)["size"]:
                    raise
                return 0, b""
            return response.meta["size"], bytes(response.bytes())

    def read_range(self, key: str, start: int, end: int) -> bytes:
        size, tail = self.size_and_tail(key)
        tail_start, head = size - len(tail), b""
        if start < min(end, tail_start):
            with self.asking(key):
                head = bytes(self.client.get_range(key, start=start, end=min(end, tail_start)))
        return head + tail[max(0, start - tail_start) : max(0, end - tail_start)]

    def tail(self, key: str, length: int) -> bytes:
        size, _ = self.size_and_tail(key)
        return self.read_range(key, max(0, size - length), size)

    def open(self, key: str) -> pa.NativeFile:
        return pa.PythonFile(_RemoteFile(self, key), "r")

    def download(self, key: str, to: IO[bytes]) -> None:
        with self.asking(key):
            to.writelines(self.client.get(key).stream())


@cache
def _first_process() -> int:
    """Returns the id of the first process that used obstore. obstore starts threads at its first request, and a fork of
    that process would wait for them for ever.
    """
    return os.getpid()


def _cause(error: Exception) -> str:
    """Returns a short cause. The library's full message dumps its own structures, and may quote a whole error page."""
    if code := re.search(r"<Code>(\w+)</Code>", text := str(error)):
        return code[1]
    known = (cause for sign, cause in _CAUSES.items() if sign in text)
    return next(known, text.partition("\n")[0].rpartition(" - ")[2][:400])


class _RemoteFile(io.RawIOBase):
    """Replaces obstore's reader, which asks for each file's size and reads ahead into columns that no query needs."""

    def __init__(self, storage: RemoteStorage, key: str) -> None:
        self._storage, self._key = storage, key
        self.size, _ = storage.size_and_tail(key)
        # DuckDB seeks and then reads, from several threads.
        self._positions: dict[int, int] = {}

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        thread = threading.get_ident()
        self._positions[thread] = (0, self._positions.get(thread, 0), self.size)[whence] + offset
        return self._positions[thread]

    def read(self, size: int = -1, /) -> bytes:
        start = self.tell()
        try:
            content = self._storage.read_range(self._key, start, self.size if size < 0 else start + size)
        except FileNotFoundError:
            # Unlike a file in a folder, one that is open here can still vanish.
            raise MissingFileError(f"{self._storage.place(self._key)} was replaced; run the query again.") from None
        self.seek(start + len(content))
        return content


class _StoreFileSystem(AbstractFileSystem):  # type: ignore[misc]
    """Lets DuckDB read the remote stores that this process has opened, without an extension to download.

    It has a protocol of its own, which leaves s3:// and https:// to a user who loads httpfs.
    """

    protocol = "sweepmark"
    cachable = False

    def __init__(self) -> None:
        super().__init__()
        self.storages: dict[str, RemoteStorage] = {}

    def _open(self, path: str, *_: Any, **__: Any) -> _RemoteFile:
        name, _slash, key = self._strip_protocol(path).partition("/")
        require_whole(self.storages[name], key)
        return _RemoteFile(self.storages[name], key)

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return {"name": path, "type": "file", "size": self._open(path).size}

    def glob(self, path: str, *_: Any, **__: Any) -> list[str]:
        """Returns the path as it is, since views name each file in full."""
        return [path]

    def isdir(self, _: str) -> bool:
        return False

    def modified(self, _: str) -> datetime:
        """Returns a fixed time, since a stored file never changes."""
        return datetime(2000, 1, 1, tzinfo=UTC)


_FILE_SYSTEM = _StoreFileSystem()
