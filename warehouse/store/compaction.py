"""Merges a finished sweep's many small files into a few large ones."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from warehouse.kind import TargetKind
from warehouse.store.columns import Table
from warehouse.store.manifest import DataFile
from warehouse.store.sweep_folder import FileWriter, SweepFolder, new_id
from warehouse.store.tables import BODIES

SCANS_PER_FILE = 100_000
_ROW_GROUP_BYTES = 48 * 2**20
# Bodies are read a row group at a time, so theirs stay small.
_BODY_ROW_GROUP_BYTES = 4 * 2**20


def compact(folder: SweepFolder) -> None:
    """Rows keep their order and their part_id, so bodies can still be joined one small part at a time."""
    for kind, run in [(each, run) for each in folder.kinds for run in _runs_to_merge(folder, each)]:
        group = new_id()
        old = defaultdict(list)
        for table, scans in product(kind.part_tables, run):
            for file in folder.files(table.name, scans.group):
                old[table, file.extractor_version].append(file)
        merged = [_merge(folder, table, files, group) for (table, _), files in old.items()]
        folder.commit(merged, remove=[file for files in old.values() for file in files])
    for table in (table for kind in folder.kinds for table in kind.later_tables):
        if len(files := folder.files(table.name)) > 1:
            folder.commit([_merge(folder, table, files, None)], remove=files)


def _runs_to_merge(folder: SweepFolder, kind: TargetKind) -> Iterator[list[DataFile]]:
    """The files of a group hold the same scans, so only parts with facts of the same extractors can be merged."""
    by_versions = defaultdict(list)
    for scans in folder.scan_files(kind):
        if folder.files(BODIES.name, scans.group) and scans.rows < SCANS_PER_FILE // 2:
            facts = folder.files(kind.facts.name, scans.group)
            by_versions[frozenset((file.extractor_version, file.probes) for file in facts)].append(scans)
    for candidates in by_versions.values():
        runs: list[list[DataFile]] = [[]]
        for scans in candidates:
            if sum(file.rows for file in runs[-1]) >= SCANS_PER_FILE:
                runs.append([])
            runs[-1].append(scans)
        yield from (run for run in runs if len(run) > 1)


def _merge(folder: SweepFolder, table: Table, files: list[DataFile], group: str | None) -> DataFile:
    writer = FileWriter(
        folder,
        table.name,
        table.schema,
        group=group,
        extractor_version=files[0].extractor_version,
        probes=files[0].probes,
    )
    batches = (batch for file in files for batch in folder.batches(file, table.schema))
    return writer.write_all(batches, _BODY_ROW_GROUP_BYTES if table is BODIES else _ROW_GROUP_BYTES)
