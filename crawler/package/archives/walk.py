"""Walks an untrusted zip or tar. Whatever is too large, or could be read in two ways, raises a GapError."""

import gzip
import re
import stat
import struct
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from pipelines.observations import GapError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FILE, FOLDER, SYMLINK, HARDLINK, DEVICE = "file", "folder", "symlink", "hardlink", "device"
GZIP_MAGIC, ZIP_MAGIC, _ZSTD_MAGIC = b"\x1f\x8b", b"PK", b"\x28\xb5\x2f\xfd"

_NAME_LENGTH = 1024
_NAME_DEPTH = 100
_TAR_HEADER_BYTES = 2**16
_ZIP_DIRECTORY_BYTES = 2**25
_TAR_PADDING_BYTES = 2**24
_UNICODE_PATH_FIELD = 0x7075
_HAS_DESCRIPTOR = 0x08
_DESCRIPTOR_LENGTHS = (12, 16, 20, 24)
_DAMAGE = (
    *(tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, zstd.ZstdError, struct.error),
    *(EOFError, ValueError, OverflowError, RuntimeError, IndexError),
)


class ArchiveBudget:
    """Counts the entries and bytes of an archive, or of all the layers of an image, against their limits."""

    def __init__(self, entries: int = 100_000, size: int = 2 * 2**30) -> None:
        self._max_entries, self._max_size = entries, size
        self._entries = self._size = 0

    def add_entry(self, size: int) -> None:
        self._entries += 1
        self._size += size
        if self._entries > self._max_entries:
            raise GapError("archive_too_many_entries", f"The archive has more than {self._max_entries:,} entries.")
        if self._size > self._max_size:
            limit = f"{self._max_size // 2**20:,} MiB"
            raise GapError("archive_bomb", f"The archive is larger than the limit of {limit} when unpacked.")


class Member(NamedTuple):
    name: str
    """Relative, with no empty, `.` or `..` part."""
    kind: str
    size: int
    open: Callable[[], Any]
    link: str = ""


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise GapError("archive_unreadable", f"The archive cannot be read: {str(error)[:200]!a}.") from error


def magic_of(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4)


def safe_name(name: str) -> str:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if len(name) > _NAME_LENGTH or len(parts) > _NAME_DEPTH:
        raise GapError("archive_unsafe_path", f"The path {name[:100]!a} is too long.")
    if "\0" in name or ".." in re.split(r"[/\\]", name) or re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
        raise GapError("archive_unsafe_path", f"The path {name[:200]!a} leads outside the archive.")
    return "/".join(parts)


def ambiguous(why: str) -> GapError:
    return GapError("archive_ambiguous", f"Two readers could see different files: {why}.")


class _Metered:
    """tarfile and zipfile read a header of any declared length into memory, so headers are read through this."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._left: int | None = None
        self.last_read: bytes = b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def headers(self, size: int) -> Iterator[None]:
        self._left = size
        yield
        self._left = None

    def read(self, size: int = -1) -> bytes:
        if self._left is None:
            return self._stream.read(size)
        self._left -= max(size, 0)
        if self._left < 0:
            raise GapError("archive_bomb", "The archive's headers are larger than the limit.")
        self.last_read = self._stream.read(size if size >= 0 else self._left)
        # Before Python 3.11.10, tarfile takes quadratic time over a run of digits.
        if re.search(rb"\d{300}", self.last_read):
            raise GapError("archive_bomb", "A header of the archive holds a number of 300 digits or more.")
        return self.last_read


def tar_members(file: Path, budget: ArchiveBudget, *, is_layer: bool = False) -> Iterator[Member]:
    """Yields the entries of a tar file. Only an image layer may have paths that start at the root."""
    magic = magic_of(file)
    opener: Any = gzip.open if magic.startswith(GZIP_MAGIC) else zstd.open if magic == _ZSTD_MAGIC else open
    with opener(file, "rb") as stream:
        metered: Any = _Metered(stream)
        with metered.headers(_TAR_HEADER_BYTES):
            tar = tarfile.TarFile(fileobj=metered, encoding="utf-8", errors="replace")
        while True:
            with metered.headers(_TAR_HEADER_BYTES):
                info = tar.next()
            if info is None:
                break
            tar.members.clear()  # type: ignore[attr-defined]
            if info.issparse() or info.size != tarfile.TarInfo.frombuf(metered.last_read, "utf-8", "replace").size:
                raise ambiguous(f"{info.name[:200]!a} has two sizes")
            kind = _tar_kind(info)
            if info.size < 0 or (info.size and kind != FILE):
                raise ambiguous(f"{info.name[:200]!a} has a size that it cannot have")
            budget.add_entry(info.size + info.offset_data - info.offset)
            name = safe_name(info.name.lstrip("/") if is_layer else info.name)
            yield Member(name, kind, info.size, partial(tar.extractfile, info), info.linkname)
        # tarfile stops at the first block that is not a header, but npm reads on and could find more files.
        if not is_layer and (metered.last_read + stream.read(_TAR_PADDING_BYTES)).strip(b"\0"):
            raise ambiguous("there is more after the end of the tar")
        if not is_layer and stream.read(1):
            raise GapError("archive_bomb", f"The tar has more than {_TAR_PADDING_BYTES // 2**20} MiB of padding.")


def _tar_kind(info: tarfile.TarInfo) -> str:
    tests = {FILE: info.isfile, FOLDER: info.isdir, SYMLINK: info.issym, HARDLINK: info.islnk}
    return next((kind for kind, test in tests.items() if test()), DEVICE)


def zip_members(file: Path, budget: ArchiveBudget) -> Iterator[Member]:
    with file.open("rb") as stream:
        metered: Any = _Metered(stream)
        with metered.headers(_ZIP_DIRECTORY_BYTES):
            archive = zipfile.ZipFile(metered)
        infos = sorted(archive.infolist(), key=lambda info: info.header_offset)
        # A reader that streams, as uv does, finds entries in any gap that the directory leaves.
        starts = [info.header_offset for info in infos] + [archive.start_dir]
        if starts[0] != 0:
            raise ambiguous("there is something before the first entry")
        for info, next_start in zip(infos, starts[1:], strict=True):
            budget.add_entry(info.file_size)
            _check_local_header(stream, info, next_start)
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("an entry is neither stored nor deflated")
            name = info.orig_filename
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            kind = SYMLINK if is_link else FOLDER if name.endswith(("/", "\\")) else FILE
            yield Member(safe_name(name), kind, info.file_size, partial(archive.open, info))


def _check_local_header(stream: IO[bytes], info: zipfile.ZipInfo, next_start: int) -> None:
    stream.seek(info.header_offset)
    flags, method, packed_size, name_length, extra_length = struct.unpack("<6xHH8xI4xHH", stream.read(30))
    name = stream.read(name_length).decode("utf-8" if flags & 0x800 else "cp437")
    names = {name, *_unicode_paths(stream.read(extra_length)), *_unicode_paths(info.extra)}
    gap = next_start - stream.tell() - info.compress_size
    fits = gap in _DESCRIPTOR_LENGTHS if flags & _HAS_DESCRIPTOR else gap == 0
    sizes = (info.compress_size, 0xFFFFFFFF, *([0] if flags & _HAS_DESCRIPTOR else []))
    if names != {info.orig_filename} or method != info.compress_type or packed_size not in sizes or not fits:
        raise ambiguous(f"the two headers of {info.orig_filename[:200]!a} disagree")


def _unicode_paths(extra: bytes) -> Iterator[str]:
    start = 0
    while start + 4 <= len(extra):
        field, length = struct.unpack_from("<HH", extra, start)
        if field == _UNICODE_PATH_FIELD:
            yield extra[start + 9 : start + 4 + length].decode("utf-8", "replace")
        start += 4 + length
