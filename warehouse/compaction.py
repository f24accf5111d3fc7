"""Merges a finished sweep's many small files into a few large ones."""

from collections.abc import Iterator

import pyarrow as pa

from warehouse.columns import Table
from warehouse.render_table import RENDERS
from warehouse.sweep_folder import DataFile, FileWriter, SweepFolder, new_id
from warehouse.tables import BODIES, SCAN_ATTEMPTS

SCANS_PER_FILE = 100_000
_ROW_GROUP_BYTES = 48 * 2**20
# Bodies are read a row group at a time, so theirs stay small.
_BODY_ROW_GROUP_BYTES = 4 * 2**20


def compact(folder: SweepFolder) -> None:
    """Rows keep their order and their part_id, so bodies can still be joined one small part at a time."""
    tables = folder.kind.part_tables
    for run in list(_runs_to_merge(folder)):
        group = new_id()
        old = {table.name: [f for scans in run for f in folder.files(table.name, scans.group)] for table in tables}
        merged = [_merge(folder, table, old[table.name], group) for table in tables]
        folder.commit(merged, remove=[file for files in old.values() for file in files])
    if len(renders := folder.files(RENDERS.name)) > 1:
        folder.commit([_merge(folder, RENDERS, renders, None)], remove=renders)


def _runs_to_merge(folder: SweepFolder) -> Iterator[list[DataFile]]:
    by_version: dict[int | None, list[DataFile]] = {}
    for scans in folder.files(SCAN_ATTEMPTS.name):
        facts = folder.files(folder.kind.facts.name, scans.group)
        has_bodies = bool(folder.files(BODIES.name, scans.group))
        if len(facts) == 1 and has_bodies and scans.rows < SCANS_PER_FILE // 2:
            by_version.setdefault(facts[0].extractor_version, []).append(scans)
    for candidates in by_version.values():
        runs: list[list[DataFile]] = [[]]
        for scans in candidates:
            if sum(file.rows for file in runs[-1]) >= SCANS_PER_FILE:
                runs.append([])
            runs[-1].append(scans)
        yield from (run for run in runs if len(run) > 1)


def _merge(folder: SweepFolder, table: Table, files: list[DataFile], group: str | None) -> DataFile:
    writer = FileWriter(folder, table.name, table.schema, group=group, extractor_version=files[0].extractor_version)
    limit = _BODY_ROW_GROUP_BYTES if table is BODIES else _ROW_GROUP_BYTES
    held: list[pa.RecordBatch] = []
    held_bytes = 0
    for file in files:
        for batch in folder.batches(file, table.schema):
            held.append(batch)
            held_bytes += batch.nbytes
            if held_bytes >= limit:
                writer.write(pa.Table.from_batches(held))
                held, held_bytes = [], 0
    writer.write(pa.Table.from_batches(held, table.schema))
    return writer.close()
