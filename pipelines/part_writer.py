"""Gathers finished scans into parts, and commits each part whole."""

from collections.abc import Callable, Collection, Iterable, Mapping
from time import monotonic
from typing import Any, Protocol

import pyarrow as pa

from pipelines.observations import Scan
from warehouse.kind import TargetKind
from warehouse.store.sweep_folder import FileWriter, SweepFolder, new_id
from warehouse.store.tables import BODIES, REQUESTS, SCAN_ATTEMPTS

PART_SCANS = 1000
PART_SECONDS = 20
# Replay holds one part's bodies and headers at a time, so this bounds its memory.
PART_BYTES = 48 * 2**20
_BODY_BATCH_BYTES = 4 * 2**20
# A batch is compressed as one. It takes a whole scan up to this size, so that near-copies of a page cost about one.
_LARGEST_BODY_BATCH = 32 * 2**20
_ROW_BATCH_SCANS = 50
_EXCHANGE_FIELDS = [name for name in REQUESTS.schema.names if name not in ("scan_id", "sweep", "part_id")]


class ItemWriter(Protocol):
    folder: SweepFolder

    def add(self, item: Any, /) -> None: ...

    def commit_if_due(self) -> None: ...

    def commit(self) -> None: ...


def facts_tags(kind: TargetKind, kept_probes: Iterable[str] = ()) -> dict[str, Any]:
    """What a manifest says of a file of facts that today's code has made."""
    probes = " ".join(sorted({*kind.probe_versions, *kept_probes}))
    return {"extractor_version": kind.extractor_version, "probes": probes or None}


class _Part:
    def __init__(self, folder: SweepFolder, kind: TargetKind) -> None:
        self.id = new_id()
        self.opened = monotonic()
        self.scans = 0
        self.size = 0
        self.kind = kind
        self.tables = [table for table in kind.part_tables if table is not BODIES]
        self.bodies = FileWriter(folder, BODIES.name, BODIES.schema, group=self.id)
        self.batches: dict[str, list[pa.RecordBatch]] = {table.name: [] for table in self.tables}
        self._rows: dict[str, list[dict[str, Any]]] = {table.name: [] for table in self.tables}
        self._digests: set[str] = set()
        self._body_rows: list[dict[str, Any]] = []
        self._body_bytes = 0

    def add(self, scan: Scan) -> None:
        keys = {"scan_id": scan.row["scan_id"], "sweep": scan.row["sweep"], "part_id": self.id}
        self._rows[SCAN_ATTEMPTS.name].append(scan.row | keys)
        self._rows[self.kind.facts.name].append(scan.facts | keys | {"extractor_version": self.kind.extractor_version})
        for table, rows in scan.further_rows.items():
            self._rows[table] += [row | keys for row in rows]
        for exchange in scan.exchanges:
            fields = vars(exchange)
            self._rows[REQUESTS.name].append({name: fields[name] for name in _EXCHANGE_FIELDS} | keys)
            if exchange.body_sha256 and exchange.body_sha256 not in self._digests:
                self._digests.add(exchange.body_sha256)
                self._body_rows.append(keys | {"body_sha256": exchange.body_sha256, "body": exchange.read_body()})
                self._body_bytes += exchange.body_bytes
                self.size += exchange.body_bytes
                if self._body_bytes >= _LARGEST_BODY_BATCH:
                    self.flush_bodies()
        if self._body_bytes >= _BODY_BATCH_BYTES:
            self.flush_bodies()
        self.scans += 1
        if self.scans % _ROW_BATCH_SCANS == 0:
            self.flush_rows()

    def flush_bodies(self) -> None:
        self.bodies.write(pa.RecordBatch.from_pylist(self._body_rows, BODIES.schema))
        self._body_rows, self._body_bytes = [], 0

    def flush_rows(self) -> None:
        """Converts the gathered rows to Arrow, where they take a tenth of the memory."""
        for table in self.tables:
            self.batches[table.name].append(pa.RecordBatch.from_pylist(self._rows[table.name], table.schema))
            self.size += self.batches[table.name][-1].nbytes
            self._rows[table.name] = []


class PartWriter:
    def __init__(
        self,
        folder: SweepFolder,
        kind: TargetKind,
        shards: Collection[int],
        on_scan: Callable[[], None],
        read_before: Mapping[int, int] | None = None,
    ) -> None:
        """`read_before` says, by line of the list, how much a target's best attempt so far has read."""
        self.folder = folder
        self._kind = kind
        self._read_before = read_before or {}
        self._shards = shards
        self._on_scan = on_scan
        self._part: _Part | None = None

    def add(self, scan: Scan) -> None:
        read_before = self._read_before.get(scan.row["line"])
        # An imported scan says so itself.
        scan.row.setdefault("read_less", read_before is not None and self._kind.amount_read(scan.facts) < read_before)
        # A part that an error leaves half made is dropped, and a resume scans its targets again.
        part, self._part = self._part or _Part(self.folder, self._kind), None
        part.add(scan)
        self._part = part
        scan.release()
        self._on_scan()
        self.commit_if_due()

    def commit_if_due(self) -> None:
        part = self._part
        if part and (part.scans >= PART_SCANS or part.size >= PART_BYTES or monotonic() - part.opened >= PART_SECONDS):
            self.commit()

    def commit(self) -> None:
        part, self._part = self._part, None
        if part is None:
            return
        part.flush_bodies()
        part.flush_rows()
        files = [part.bodies.close()]
        for table in part.tables:
            rows = pa.Table.from_batches(part.batches[table.name])
            tags = facts_tags(self._kind) if table == self._kind.facts else {}
            files.append(self.folder.write(table, rows, group=part.id, **tags))
        self.folder.commit(files, shards=self._shards)


class PartPipeline:
    """The Scrapy item pipeline that hands each item to its spider's ItemWriter."""

    def __init__(self, crawler: Any) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Any) -> "PartPipeline":
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        spider = self._crawler.spider
        try:
            if not spider.failure:
                spider.parts.add(item)
        except Exception as error:
            spider.fail(error)
        return item
