"""Reads WARC files record by record. FastWARC stops at the first damage, so this finds the next record after it."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from fastwarc.warc import ArchiveIterator, HeaderMap, WarcRecord

from warehouse.errors import UsageError

_GZIP = b"\x1f\x8b\x08"
_VERSION = re.compile(rb"WARC/\d\.\d+\r\n")
_MEMBER_STARTS = re.compile(re.escape(_GZIP))
_STARTS = re.compile(_MEMBER_STARTS.pattern + b"|" + _VERSION.pattern)
_CHUNK = 2**16
_KNOWN_DIGESTS = ("sha1:", "sha256:", "sha512:", "md5:")
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_HTTP_HEADER = re.compile(rb"^([!-9;-~]+)[ \t]*:(.*(?:\n[ \t].*)*)", re.MULTILINE)
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9A-Fa-f]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")


class ArchiveRecord(NamedTuple):
    headers: HeaderMap
    block: bytes
    """If the block is longer than the reader's limit, this is only its start."""
    length: int
    position: int

    @property
    def type(self) -> str:
        return (self.headers.get("WARC-Type") or "").lower()


@dataclass
class Damage:
    records: int = 0
    skipped_bytes: int = 0
    """Damage that hides several records counts as one record, so this shows how much was lost."""


def require_warc(path: Path) -> None:
    """Refuses a file in which no record begins, such as an archive of another format."""
    with path.open("rb") as file:
        if file.read(4) == b"PK\x03\x04":
            raise UsageError(f"{path} is a ZIP or WACZ file; unpack it, and give the WARC files or the store in it.")
    if next(read_records(path, 0, Damage()), None) is None:
        raise UsageError(f"{path} has no whole WARC record; give a WARC file, or the folder of a store.")


def read_records(path: Path, limit: int, damage: Damage) -> Iterator[ArchiveRecord]:
    """Yields the records that are intact, and counts the others in `damage`."""
    size, start = path.stat().st_size, 0
    with path.open("rb") as file:
        # gzip stores random bytes uncompressed, so a damaged member may show the first line of its record as plain
        # text. In a gzip file, only the start of a member is therefore searched for.
        starts = _MEMBER_STARTS if file.read(len(_GZIP)) == _GZIP else _STARTS
        while start < size:
            file.seek(start)
            # Damage in a record can show only when the next one is read, so each is held back until then.
            held, failed = None, False
            try:
                for each in ArchiveIterator(file, parse_http=False):
                    if held:
                        yield held
                        held = None
                    start = each.stream_pos
                    if (held := _whole(each, limit)) is None:
                        raise OSError
            except OSError as error:
                if error.errno:
                    raise
                failed = True
            if held and ((end := _end_of(file, held)) or not failed):
                yield held
                # In a file that is compressed as a whole, or not by gzip, the end of a record is not known.
                start = end or size
            if start < size:
                resume = _next_start(file, starts, start + 1, size)
                damage.records += 1
                damage.skipped_bytes += resume - start
                start = resume


def _whole(record: WarcRecord, limit: int) -> ArchiveRecord | None:
    headers, length = record.headers, record.content_length
    has_digest = (headers.get("WARC-Block-Digest") or "").startswith(_KNOWN_DIGESTS)
    # Some writers give a revisit the digest of the record that it refers to.
    if has_digest and length <= limit and headers.get("WARC-Type") != "revisit" and not record.verify_block_digest():
        return None
    block = record.reader.read(min(length, limit))
    if len(block) + record.consume() < length or not ("Content-Length" in headers and "WARC-Type" in headers):
        return None
    return ArchiveRecord(headers, block, length, record.stream_pos)


def _end_of(file: BinaryIO, record: ArchiveRecord) -> int | None:
    """Returns where the next record should begin, or None if this one does not end where its length says."""
    file.seek(record.position)
    if (head := file.read(_CHUNK)).startswith(_GZIP):
        return _end_of_member(file, record)
    if not _VERSION.match(head):
        return None
    end = file.seek(record.position + head.find(b"\r\n\r\n") + 4 + record.length)
    after = file.read(_CHUNK)
    gap = len(after) - len(after.lstrip(b"\r\n"))
    return end + gap if gap >= 4 or gap == len(after) or _VERSION.match(after, gap) else None


def _end_of_member(file: BinaryIO, record: ArchiveRecord) -> int | None:
    file.seek(record.position)
    inflater, head, size = zlib.decompressobj(31), b"", 0
    try:
        while not inflater.eof and (data := inflater.unconsumed_tail or file.read(_CHUNK)):
            size += len(piece := inflater.decompress(data, 16 * _CHUNK))
            head += piece[: _CHUNK - len(head)]
            if size > record.length + _CHUNK:
                return None
    except zlib.error:
        return None
    is_whole = inflater.eof and 0 <= size - head.find(b"\r\n\r\n") - 4 - record.length <= 4
    return file.tell() - len(inflater.unused_data) if is_whole else None


def _next_start(file: BinaryIO, starts: re.Pattern[bytes], position: int, size: int) -> int:
    """Returns where the next record begins, or else the end of the file."""
    while position < size:
        file.seek(position)
        window = file.read(2 * _CHUNK)
        for match in starts.finditer(window, 0, _CHUNK + 16):
            if match[0] != _GZIP or _inflates_to_a_record(window[match.start() : match.start() + 1024]):
                return position + match.start()
        position += _CHUNK
    return size


def _inflates_to_a_record(data: bytes) -> bool:
    try:
        return zlib.decompressobj(31).decompress(data, 5) == b"WARC/"
    except zlib.error:
        return False


def split_message(block: bytes) -> tuple[bytes, bytes]:
    """Splits an HTTP message into its head and its payload."""
    end = _END_OF_HEAD.search(block)
    return (block[: end.start()], block[end.end() :]) if end else (block, b"")


def header_fields(head: bytes) -> list[tuple[bytes, bytes]]:
    fields = _HTTP_HEADER.findall(head.partition(b"\n")[2])
    return [(name, re.sub(rb"\r?\n[ \t]+", b" ", value).strip()) for name, value in fields]


def dechunked(payload: bytes) -> tuple[bytes, bool]:
    """Decodes a chunked payload, and says whether it was complete. A payload that is not chunked is returned as it is,
    since many archives store it decoded but keep the header.
    """
    pieces, position = list[bytes](), 0
    while match := _CHUNK_SIZE.match(payload, position):
        if not (size := int(match[1], 16)):
            return b"".join(pieces), True
        pieces.append(payload[match.end() : (position := match.end() + size)])
    return (b"".join(pieces), False) if pieces else (payload, True)
