"""Reads back a WARC file that Sweepmark exported. Facts are made anew from its observations."""

import json
import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from pathlib import Path

import pyarrow as pa

from crawler.engine.bodies import BodySpool
from crawler.engine.handler import stored_header
from orchestration.planning import keep_listing_requests
from orchestration.progress import Stage
from orchestration.warc.exporting import FORMAT, SWEEP_FIELD, tables_outside_scans
from orchestration.warc.tally import RecordTally
from pipelines.formats.warc import ArchiveRecord, Damage, read_records, split_message
from pipelines.observations import Exchange, Scan
from pipelines.part_writer import PartWriter
from pipelines.reextraction import SCAN_COLUMNS
from warehouse.errors import UsageError
from warehouse.kind import Row, TargetKind
from warehouse.registry import kind_named
from warehouse.store.attempts import scan_id
from warehouse.store.columns import TIME, Table
from warehouse.store.sweep_folder import FileWriter, SweepFolder
from warehouse.store.tables import BODIES, REQUESTS, SCAN_ATTEMPTS, SWEEPS

_BLOCK_LIMIT = 256 * 2**20
_SWEEP_LINE = re.compile(rf"^{SWEEP_FIELD}: (.*)".encode(), re.MULTILINE)
_EXCHANGE_FIELDS = [each.name for each in fields(Exchange) if each.name in REQUESTS.schema.names]
_NOT_WHAT_WE_WROTE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError, pa.ArrowException)


def exported_sweep(record: ArchiveRecord) -> bytes | None:
    """Returns the sweep's description as JSON, if this is the warcinfo record of an export."""
    return match[1] if record.type == "warcinfo" and (match := _SWEEP_LINE.search(record.block)) else None


def is_export(path: Path) -> bool:
    first = next(read_records(path, _BLOCK_LIMIT, Damage()), None)
    return bool(first and exported_sweep(first))


def _typed(table: Table, rows: list[Row]) -> pa.Table:
    """Converts rows from JSON to the table's types. Raises if a value does not fit its column."""
    times = [column.name for column in table.columns if column.type == TIME]
    parsed = [row | {name: datetime.fromisoformat(row[name]) for name in times if row.get(name)} for row in rows]
    return pa.Table.from_pylist(parsed, table.schema)


class ExportReader:
    """Stores the scans of an export in a folder. `description` and `rubrics` are those of the sweep that it held."""

    def __init__(self, path: Path, folder: SweepFolder, tally: RecordTally) -> None:
        self._path, self._folder, self._tally = path, folder, tally
        self._records: Iterator[ArchiveRecord] = read_records(path, _BLOCK_LIMIT, tally.damage)
        tally.other_records += 1
        try:
            head = json.loads(exported_sweep(next(self._records)) or b"")
            if head["format"] > FORMAT:
                raise UsageError(f"A newer release exported {path}; upgrade Sweepmark.")
            (self.description,) = _typed(SWEEPS, [head["sweep"]]).to_pylist(maps_as_pydicts="strict")
            self.rubrics = list(map(str, head["rubrics"]))
            self._kinds = {name: kind_named(name) for name in self.description["kind"].split(",")}
        except _NOT_WHAT_WE_WROTE:
            raise UsageError(f"The first record of {path} is damaged; import a whole copy.") from None
        self._extractors = {kind: kind.extractor(kind.outdated_groups(None)) for kind in self._kinds.values()}

    def store_scans(self, stage: Stage) -> None:
        folder, tally, advance = self._folder, self._tally, stage("Extracting", 0, self.description["planned"])
        parts = {kind: PartWriter(folder, kind, (), lambda: None) for kind in self._extractors}
        outside = {table.name: table for table in tables_outside_scans(self._extractors)}
        writers: dict[Table, FileWriter] = {}
        spool, bodies = BodySpool(), {}
        for record in self._records:
            if exported_sweep(record):
                raise UsageError(f"{self._path} holds several exported sweeps; import each from a file of its own.")
            if record.type == "response":
                tally.readable += 1
                digest, read = spool.keep(split_message(record.block)[1])
                bodies[digest] = read
                continue
            tally.other_records += 1
            if record.type != "metadata":
                continue
            try:
                tables = json.loads(record.block)
                loose = {outside[name]: self._renamed(outside[name], tables[name]) for name in tables.keys() & outside}
                exchanges = [
                    _exchange(row, bodies) for row in _typed(REQUESTS, tables.get(REQUESTS.name, [])).to_pylist()
                ]
                scan = self._scan(tables, exchanges) if SCAN_ATTEMPTS.name in tables else None
            except _NOT_WHAT_WE_WROTE:
                tally.other_records -= 1
                tally.damage.records += 1
                tally.damage.skipped_bytes += record.length
                continue
            for table, rows in loose.items():
                writers[table] = writers.get(table) or FileWriter(folder, table.name, table.schema)
                writers[table].write(rows)
            if scan:
                parts[self._kinds[scan.row["kind"]]].add(scan)
                advance(scan.row["attempt"] == 1)
            elif exchanges:
                folder.commit(keep_listing_requests(folder, exchanges))
            tally.used += sum(each.status is not None for each in exchanges)
            spool.close()
            spool, bodies = BodySpool(), {}
        spool.close()
        for each in parts.values():
            each.commit()
        folder.commit(writer.close() for writer in writers.values())
        # A response without a body is restored from its row even if its record is damaged, so it counts as readable.
        tally.readable = max(tally.readable, tally.used)

    def _renamed(self, table: Table, rows: list[Row]) -> pa.Table:
        """Gives the rows the new sweep's name, also in their scan ids, which begin with that name."""
        name = self._folder.name
        ids = ({"scan_id": f"{name}:{row['scan_id'].partition(':')[2]}"} if "scan_id" in row else {} for row in rows)
        return _typed(table, [row | its_id | {"sweep": name} for row, its_id in zip(rows, ids, strict=True)])

    def _scan(self, tables: dict[str, list[Row]], exchanges: list[Exchange]) -> Scan:
        (row,) = _typed(SCAN_ATTEMPTS, tables[SCAN_ATTEMPTS.name]).to_pylist()
        kind: TargetKind = self._kinds[row["kind"]]
        if None in (row["target_id"], row["host"], row["scanned_at"]) or min(row["line"], row["attempt"]) < 1:
            raise ValueError
        keys = {"sweep": self._folder.name, "scan_id": scan_id(self._folder.name, row["line"], row["attempt"])}
        keys["part_id"] = ""
        stored = {each.body_sha256: each.read_body for each in exchanges if each.body_sha256}
        observed = {
            REQUESTS.name: [vars(each) for each in exchanges],
            BODIES.name: [{"body_sha256": digest, "body": read()} for digest, read in stored.items()],
        }
        extractor = self._extractors[kind]
        inputs = {
            table: _typed(table, [each | keys for each in (tables | observed).get(table.name, ())])
            for table in (*extractor.tables, *kind.further_tables)
        }
        scans = pa.Table.from_pylist([row | keys], SCAN_COLUMNS)
        made = extractor.rows_of_part(scans, *map(inputs.get, extractor.tables))
        further = {
            table.name: list(made.get(table.name, ())) if table in extractor.derived else inputs[table].to_pylist()
            for table in kind.further_tables
        }
        (facts,) = made[kind.facts.name]
        return Scan(row | keys, exchanges, further, facts, lambda: None)


def _exchange(row: Row, bodies: Row) -> Exchange:
    """Restores an exchange from its row. If the record with its body was damaged, it is marked not_collected."""
    for name in ("request_headers", "response_headers"):
        row[name] = [stored_header(each["name"].encode(), each["value"].encode()) for each in row[name]]
    if row["body_sha256"] and row["body_sha256"] not in bodies:
        return Exchange(
            row["url"],
            row["probe"],
            row["request_headers"],
            row["method"],
            row["seq"],
            row["sent"],
            error="not_collected",
            error_detail="Its WARC record was damaged.",
        )
    return Exchange(**{name: row[name] for name in _EXCHANGE_FIELDS}, read_body=bodies.get(row["body_sha256"], bytes))
