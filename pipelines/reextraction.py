"""Rebuilds a sweep's facts from its stored observations."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from pipelines.part_writer import facts_tags
from warehouse.kind import TargetKind
from warehouse.store.columns import Table
from warehouse.store.parts import RowStream, select
from warehouse.store.store import Store
from warehouse.store.sweep_folder import DataFile, FileWriter, SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS

SCAN_COLUMNS = select(SCAN_ATTEMPTS, ("scan_id", "sweep", "part_id", "target", "target_id", "probe_plan"))
_ROW_GROUP_BYTES = 16 * 2**20


def reextract(
    folder: SweepFolder, kind: TargetKind, advance: Callable[[int], None], *, everything: bool = False
) -> None:
    """Redoes the groups of facts whose code has changed, or all, in one commit. Facts of older extractors stay."""
    Store.holding(folder).declare(kind)
    new: list[DataFile] = []
    old: list[DataFile] = []
    with folder.writing():
        for scans in folder.scan_files(kind):
            newest = folder.facts(scans.group)
            if groups := kind.outdated_groups(None if everything else newest):
                new += (made := _reextract_group(folder, kind, newest, groups, advance))
                replaced = {(file.table, file.extractor_version) for file in made}
                old += [
                    file
                    for table, version in replaced
                    for file in folder.files(table, scans.group)
                    if file.extractor_version == version
                ]
            else:
                advance(scans.rows)
        if new:
            folder.commit(new, remove=old)


def _reextract_group(
    folder: SweepFolder, kind: TargetKind, facts: DataFile, groups: set[str], advance: Callable[[int], None]
) -> list[DataFile]:
    """The other groups are copied from `facts`, those of a plugin that has been removed among them."""
    extractor = kind.extractor(groups)
    streams = [RowStream.of(folder, facts.group, table, table.schema) for table in extractor.tables]
    kept_schema = select(kind.facts, (name for name, group in kind.group_of_fact.items() if group not in groups))
    kept = RowStream(folder.batches(facts, kept_schema), kept_schema)
    kept_probes = [each for each in (facts.probes or "").split() if each.partition("@")[0] not in groups]
    tags = {kind.facts: facts_tags(kind, kept_probes)} | {table: dict[str, Any]() for table in extractor.derived}
    writers = {table: FileWriter(folder, table.name, table.schema, group=facts.group, **tags[table]) for table in tags}
    held: dict[Table, list[pa.Table]] = {table: [] for table in writers}
    for part_id, scans in RowStream.of(folder, facts.group, SCAN_ATTEMPTS, SCAN_COLUMNS).parts():
        rows = extractor.rows_of_part(scans, *(stream.take_part(part_id) for stream in streams))
        for table, pieces in held.items():
            piece = pa.Table.from_pylist(list(rows.get(table.name, ())), table.schema)
            if table == kind.facts:
                columns = {name: piece[name] for name in piece.column_names}
                columns["extractor_version"] = pa.repeat(kind.extractor_version, len(piece))
                if kept_schema:
                    columns |= dict(zip(kept_schema.names, kept.take(len(piece)).columns, strict=True))
                piece = pa.table(columns, table.schema)
            pieces.append(piece)
            if sum(each.nbytes for each in pieces) >= _ROW_GROUP_BYTES:
                writers[table].write(pa.concat_tables(pieces))
                pieces.clear()
        advance(len(scans))
    return [
        writer.write_all(batch for piece in held[table] for batch in piece.to_batches())
        for table, writer in writers.items()
    ]
