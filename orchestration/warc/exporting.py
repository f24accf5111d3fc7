"""Writes a sweep as WARC 1.1.

Each exchange that was sent is a request record, and each answer a response record. After those of a scan, one metadata
record has its rows as JSON. That carries what HTTP messages cannot: failures, refusals, DNS answers and observations.
"""

import gzip
import hashlib
import io
import json
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from http.client import responses as reason_phrases
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from fastwarc.warc import WarcRecord, WarcRecordType

from orchestration.progress import Stage
from pipelines.urls import origin_of, path_of
from warehouse.files import scratch_beside, sync
from warehouse.kind import Row, TargetKind
from warehouse.rubric.loading import shipped_ids
from warehouse.store.columns import Table
from warehouse.store.exporting import plain
from warehouse.store.parts import RowStream
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import (
    BODIES,
    LISTED_COLUMNS,
    REJECTED_LINES,
    REPEATED_LINES,
    REQUESTS,
    SCAN_ATTEMPTS,
    SCORES,
)

SWEEP_FIELD = "sweepmark-sweep"
"""The field of the warcinfo record that has the sweep's description."""
FORMAT = 1
# These headers describe the body as it was sent, but the body is stored decoded. So they are renamed, in the same way
# as Common Crawl does.
_WIRE_HEADERS = ("content-encoding", "transfer-encoding", "content-length")
_TRUNCATED_BY = {"timeout": "time", "deadline": "time", "cut_short": "disconnect"}
_ROWS_A_RECORD = 1000


def tables_outside_scans(kinds: Iterable[TargetKind]) -> list[Table]:
    return [REJECTED_LINES, REPEATED_LINES, *dict.fromkeys(table for kind in kinds for table in kind.later_tables)]


class _Writer:
    """Writes WARC records. The output depends only on the sweep, so every export of a sweep has the same bytes."""

    def __init__(self, file: IO[bytes], sweep: Row, *, compress: bool) -> None:
        self._file, self._compress, self._records = file, compress, 0
        self._namespace = uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(plain(sweep)))
        self.date: datetime = sweep["started_at"]
        self.responses = 0

    def record(
        self, record_type: WarcRecordType, fields: Mapping[str, Any], head: bytes, payload: bytes | None = None
    ) -> str | None:
        """Writes one record and returns its id. Only an HTTP message has a payload."""
        self._records += 1
        record = WarcRecord()
        record.init_headers(record_type, f"uuid:{uuid.uuid5(self._namespace, str(self._records))}".encode())
        for name, value in {"WARC-Date": f"{self.date:%Y-%m-%dT%H:%M:%S.%fZ}", **fields}.items():
            if value:
                record.headers[name] = value
        record.set_bytes_content(head + (payload or b""))
        digest = None if payload is None else hashlib.sha1(payload, usedforsecurity=False).digest()
        record.write(written := io.BytesIO(), checksum_data=True, payload_digest=digest)
        self._file.write(gzip.compress(written.getvalue(), 6, mtime=0) if self._compress else written.getvalue())
        return record.record_id

    def rows(self, tables: Mapping[str, list[Row]], url: str | None = None) -> None:
        fields = {"WARC-Target-URI": url, "Content-Type": "application/json"}
        self.record(WarcRecordType.metadata, fields, json.dumps(tables, default=plain, separators=(",", ":")).encode())

    def exchange(self, request: Row, body: bytes) -> None:
        url, status, response_id = request["url"], request["status"], None
        fields = {"WARC-Target-URI": url, "WARC-IP-Address": request["ip"]}
        if status is not None:
            headers = [
                ("X-Crawler-" * (each["name"].lower() in _WIRE_HEADERS) + each["name"], each["value"])
                for each in request["response_headers"]
            ]
            head = _head(
                f"HTTP/1.1 {status} {reason_phrases.get(status, '')}", [*headers, ("Content-Length", len(body))]
            )
            own = {"Content-Type": "application/http; msgtype=response", "WARC-Truncated": _why_truncated(request)}
            response_id = self.record(WarcRecordType.response, fields | own, head, body)
            self.responses += 1
        if request["sent"]:
            sent = [("Host", origin_of(url).partition("//")[2]), *map(dict.values, request["request_headers"])]
            own = {"Content-Type": "application/http; msgtype=request", "WARC-Concurrent-To": response_id}
            self.record(
                WarcRecordType.request, fields | own, _head(f"{request['method']} {path_of(url)} HTTP/1.1", sent), b""
            )


def _head(first_line: str, headers: Iterable[Any]) -> bytes:
    lines = [first_line, *(f"{name}: {value}" for name, value in headers)]
    return "".join(re.sub(r"[\r\n]", " ", line) + "\r\n" for line in (*lines, "")).encode()


def _why_truncated(request: Row) -> str | None:
    """Returns the value of WARC-Truncated. A download, such as a package's archive, gets one as it is not stored."""
    announced = (each["value"] for each in request["response_headers"] if each["name"].lower() == "content-length")
    is_not_stored = not request["body_sha256"] and request["method"] != "HEAD" and next(announced, "0") != "0"
    if request["truncated"]:
        return "length"
    return _TRUNCATED_BY.get(request["error"], "unspecified" if request["error"] or is_not_stored else None)


def write_warc(store: Store, sweep: str, out: Path, stage: Stage) -> int:
    """The file appears whole or not at all. Returns the number of responses in it."""
    folder = store.sweep(sweep)
    with folder.writing(), scratch_beside(out) as scratch:
        folder.refresh()
        description, advance = folder.description(), stage("Exporting", 0, folder.scans())
        rubrics = sorted({str(file.rubric) for file in folder.files(SCORES.name)}.intersection(shipped_ids()))
        with scratch.open("wb") as file:
            writer = _Writer(file, description, compress=out.suffix.lower() == ".gz")
            info = {
                "software": f"sweepmark/{version('sweepmark')}",
                "format": "WARC File Format 1.1",
                "isPartOf": sweep,
                "robots": description["robots_policy"],
                "http-header-user-agent": description["user_agent"],
                SWEEP_FIELD: json.dumps({"format": FORMAT, "sweep": plain(description), "rubrics": rubrics}),
            }
            lines = "".join(f"{name}: {value}\r\n" for name, value in info.items() if value)
            writer.record(WarcRecordType.warcinfo, {"Content-Type": "application/warc-fields"}, lines.encode())
            for table in tables_outside_scans(folder.kinds):
                for each in folder.files(table.name):
                    for batch in folder.batches(each, table.schema, _ROWS_A_RECORD):
                        writer.rows({table.name: batch.to_pylist(maps_as_pydicts="strict")})
            for tables, bodies in _scans(folder):
                for scan in tables.get(SCAN_ATTEMPTS.name, ()):
                    writer.date = scan["scanned_at"]
                    if folder.is_single_scan and folder.kinds[0].takes_listed_labels:
                        # A single scan copies these columns from a list, and that list is not part of the export.
                        scan |= dict.fromkeys(LISTED_COLUMNS)
                    advance(1)
                for request in (requests := tables[REQUESTS.name]):
                    writer.exchange(request, bodies[request["body_sha256"]].as_py() if request["body_sha256"] else b"")
                writer.rows(tables, requests[0]["url"] if requests else None)
        sync(scratch)
        scratch.replace(out)
    return writer.responses


def _scans(folder: SweepFolder) -> Iterator[tuple[dict[str, list[Row]], dict[str, pa.Scalar]]]:
    """Yields the rows of each scan by table, with the bodies of its part. The pages of a registry's listing are yielded
    as if they were one scan.
    """
    for group in (file.group for file in folder.files(REQUESTS.name)):
        bodies = RowStream.of(folder, group, BODIES, BODIES.schema)
        kind = next((each for each in folder.kinds if folder.files(each.facts.name, group)), None)
        first, *others = (SCAN_ATTEMPTS, REQUESTS, *kind.further_tables) if kind else (REQUESTS,)
        streams = {
            each: RowStream.of(folder, group, each, each.schema) for each in others if folder.files(each.name, group)
        }
        for part_id, rows in RowStream.of(folder, group, first, first.schema).parts():
            part = bodies.take_part(part_id)
            body_of = dict(zip(part["body_sha256"].to_pylist(), part["body"], strict=True))
            tables = {first: rows} | {table: stream.take_part(part_id) for table, stream in streams.items()}
            spans = {table: _spans(each) for table, each in tables.items()}
            for scan_id in spans[first]:
                yield (
                    {
                        table.name: each.slice(*spans[table].get(scan_id, (0, 0)))
                        .drop_columns(["sweep", "part_id", "scan_id"])
                        .to_pylist(maps_as_pydicts="strict")
                        for table, each in tables.items()
                    },
                    body_of,
                )


def _spans(rows: pa.Table) -> dict[str | None, list[int]]:
    """Returns, for each scan, the position of its first row and the number of its rows."""
    spans: dict[str | None, list[int]] = {}
    for position, scan_id in enumerate(rows["scan_id"].to_pylist()):
        spans.setdefault(scan_id, [position, 0])[1] += 1
    return spans
