"""Keeps the responses of any crawler's WARC files on disk, so that each site's probes can look them up by URL."""

import re
import sqlite3
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import IO, NamedTuple

from crawler.engine.bodies import BodySpool, UndecodableError, decode
from crawler.engine.handler import stored_header
from pipelines.formats.warc import ArchiveRecord, dechunked, header_fields, split_message
from pipelines.observations import ACCEPT_MARKDOWN, Ask, Exchange
from pipelines.urls import normal_url, origin_of, path_of

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MAX_HEAD_BYTES = 128 * 1024
_STATUS = re.compile(rb"HTTP/[\d.]+ +([1-9]\d\d)\b")
# Only these headers of another crawler's request are kept, since any other may hold a secret.
_KEPT_REQUEST_HEADERS = re.compile(
    rb"^(user-agent|accept|accept-encoding|accept-language):(.*)", re.IGNORECASE | re.MULTILINE
)
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE responses (
        url, origin, path, leads_to, date, status, head, offset, size, cut, digest, ip, id, concurrent_to);
    CREATE TABLE requests (id, is_get, is_markdown, headers);
    CREATE TABLE used (response INTEGER PRIMARY KEY)"""
_INDEXES = """
    CREATE INDEX by_url ON responses (url, date);
    CREATE INDEX by_digest ON responses (digest) WHERE offset IS NOT NULL;
    CREATE INDEX by_id ON requests (id);
    UPDATE responses SET (offset, size, cut) = (SELECT offset, size, cut FROM responses AS first
        WHERE first.digest = responses.digest AND first.offset IS NOT NULL) WHERE offset IS NULL"""
# Many sites redirect robots.txt to a homepage. A homepage that was captured for that reason must not decide between
# HTTP and HTTPS, or the robots.txt under the other scheme would go unread.
_IGNORE_LANDINGS = """UPDATE responses SET path = '' WHERE path = '/' AND url IN (SELECT leads_to FROM responses)
    AND origin NOT IN (SELECT origin FROM responses WHERE path = '/robots.txt')"""
# Statuses 206 and 304 are skipped, since a scan sends no range requests and no conditional requests.
_LATEST = """SELECT responses.rowid, date, status, head, offset, size, cut, ip, headers
    FROM responses LEFT JOIN requests ON requests.id IN (responses.id, concurrent_to)
    WHERE url = ? AND offset IS NOT NULL AND status >= 200 AND status NOT IN (206, 304)
        AND coalesce(is_get, true) AND coalesce(is_markdown, false) = ?
    ORDER BY date DESC, responses.rowid DESC LIMIT 1"""
_ORIGINS = """SELECT substr(origin, instr(origin, '//') + 2) AS site, origin, min(date) FROM responses GROUP BY origin
    ORDER BY site, max(path = '/' AND status < 300) DESC, max(path = '/robots.txt') DESC, max(path = '/') DESC,
        origin DESC"""


class ArchivedResponse(NamedTuple):
    exchange: Exchange
    date: datetime


def _id(record: ArchiveRecord, name: str) -> str | None:
    return record.headers.get(name) or None


def _location(head: bytes, url: str) -> str | None:
    values = (value for name, value in header_fields(head) if name.lower() == b"location")
    return normal_url(next(values, b"").decode(errors="replace"), url)


class ArchivedResponses:
    def __init__(self, index: sqlite3.Connection, payloads: IO[bytes]) -> None:
        self._index, self._payloads = index, payloads
        index.executescript(_SCHEMA)

    def add_request(self, record: ArchiveRecord) -> None:
        """Indexes a request record. It may come before or after its response, and either record may name the other."""
        head = split_message(record.block)[0][:_MAX_HEAD_BYTES]
        kept = _KEPT_REQUEST_HEADERS.findall(head)
        is_markdown = any(
            name.lower() == b"accept" and value.strip() == ACCEPT_MARKDOWN.encode() for name, value in kept
        )
        row = head.startswith(b"GET "), is_markdown, b"".join(b"\n%s:%s" % each for each in kept)
        ids = filter(None, (_id(record, "WARC-Record-ID"), _id(record, "WARC-Concurrent-To")))
        self._index.executemany("INSERT INTO requests VALUES (?, ?, ?, ?)", ((each, *row) for each in ids))

    def add_response(self, record: ArchiveRecord, url: str) -> bool:
        """Indexes a response record, or returns False if it has no date or no HTTP head. A revisit record gets the
        payload of the response that has the same digest.
        """
        head, payload = split_message(record.block)
        try:
            date = datetime.fromisoformat(record.headers.get("WARC-Date") or "")
            seconds = date.replace(tzinfo=date.tzinfo or UTC).astimezone(UTC).timestamp()
        except (ValueError, OverflowError):
            return False
        if not (status := _STATUS.match(head)) or len(head) > _MAX_HEAD_BYTES:
            return False
        offset = size = None
        if record.type == "response":
            offset, size = self._payloads.tell(), self._payloads.write(zstd.compress(payload, 1))
        cut = len(record.block) < record.length or any(
            map(record.headers.get, ("WARC-Truncated", "WARC-Segment-Number"))
        )
        named = (_id(record, f"WARC-{name}") for name in ("Payload-Digest", "IP-Address", "Record-ID", "Concurrent-To"))
        path = path_of(url) if path_of(url) in ("/", "/robots.txt") else ""
        leads_to = _location(head, url) if path == "/robots.txt" and status[1].startswith(b"3") else None
        row = (url, origin_of(url), path, leads_to, seconds, int(status[1]), head, offset, size, cut, *named)
        self._index.execute(f"INSERT INTO responses VALUES ({', '.join('?' * len(row))})", row)
        return True

    def finish(self) -> int:
        """Builds the indexes and returns the number of sites. Call it after the last record."""
        self._index.executescript(f"{_INDEXES}; {_IGNORE_LANDINGS}")
        return self._count(f"SELECT count(DISTINCT site) FROM ({_ORIGINS})")

    def sites(self) -> Iterator[tuple[str, datetime]]:
        """For each host and port, yields the origin with the most useful captures, and the date of the first one."""
        for _, rows in groupby(self._index.execute(_ORIGINS), lambda row: row[0]):
            _, origin, date = next(rows)
            yield origin, datetime.fromtimestamp(date, UTC)

    def used(self) -> int:
        return self._count("SELECT count(*) FROM used")

    def revisits_without_payload(self) -> int:
        return self._count("SELECT count(*) FROM responses WHERE offset IS NULL")

    def _count(self, query: str) -> int:
        return int(self._index.execute(query).fetchone()[0])

    def answer(self, ask: Ask, spool: BodySpool) -> ArchivedResponse | None:
        """Returns the latest response to a GET of the URL, as a scan would have stored it."""
        if (row := self._index.execute(_LATEST, ask.key).fetchone()) is None:
            return None
        number, date, status, head, offset, size, cut, ip, sent = row
        self._index.execute("INSERT OR IGNORE INTO used VALUES (?)", [number])
        asked = [stored_header(name.title(), value) for name, value in header_fields(sent or b"")]
        exchange = Exchange(ask.url, ask.probe, asked, sent=True, status=status, truncated=bool(cut), ip=ip)
        exchange.response_headers = [stored_header(*each) for each in header_fields(head)]
        self._payloads.seek(offset)
        if body := _body(exchange, zstd.decompress(self._payloads.read(size)), ask.body_cap):
            exchange.body_sha256, exchange.read_body = spool.keep(body)
            exchange.body_bytes = len(body)
        return ArchivedResponse(exchange, datetime.fromtimestamp(date, UTC))


def _body(exchange: Exchange, payload: bytes, cap: int) -> bytes:
    """Decodes the transfer and content codings, and notes in the exchange if the body is incomplete."""
    coding, announced = exchange.headers.get("content-encoding", "").lower(), exchange.headers.get("content-length", "")
    if "chunked" in exchange.headers.get("transfer-encoding", "").lower():
        payload, is_whole = dechunked(payload)
    else:
        is_whole = not re.fullmatch(r"[0-9]{1,15}", announced) or len(payload) >= int(announced)
    if payload and coding in ("gzip", "x-gzip") and not payload.startswith(b"\x1f\x8b"):
        # The archive stores the body decompressed but kept the headers, as Common Crawl's older files do.
        coding, is_whole = "", True
    try:
        body, ended = decode(payload, coding, cap)
    except UndecodableError as error:
        exchange.error, exchange.error_detail, body, ended = "undecodable", str(error)[:300], payload, True
    exchange.truncated |= len(body) > cap
    if not ((is_whole and ended) or exchange.truncated or exchange.error):
        exchange.error = "cut_short"
    return body[:cap]
