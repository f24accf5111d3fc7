"""Rebuilds a sweep's facts from its stored observations."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from pipelines.part_writer import facts_tags
from pipelines.process_pool import in_processes
from warehouse.kind import TargetKind
from warehouse.registry import kind_named
from warehouse.store.columns import Table
from warehouse.store.manifest import DataFile
from warehouse.store.parts import RowStream, select
from warehouse.store.store import Store
from warehouse.store.sweep_folder import FileWriter, SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS

SCAN_COLUMNS = select(SCAN_ATTEMPTS, ("scan_id", "sweep", "part_id", "target", "target_id", "probe_plan"))
SCANS_PER_TASK = 200
"""Parts are taken together until they have this many scans, which is a few seconds of work."""
_ROW_GROUP_BYTES = 16 * 2**20

_Rows = dict[str, pa.Table]
"""New rows, by the name of their table."""


class _Task(NamedTuple):
    """Adjacent parts of one group of files, which can be extracted without reading those before them."""

    group: str | None
    fact_groups: set[str]
    starts: list[int]
    """Their first row in the file of scans, and in that of each table that the extractor reads."""
    part_ids: list[str]


def reextract(
    folder: SweepFolder, kind: TargetKind, advance: Callable[[int], None], *, everything: bool = False, workers: int = 1
) -> None:
    """Redoes the groups of facts whose code has changed, or all, in one commit. Facts of older extractors stay."""
    Store.holding(folder).declare(kind)
    new: list[DataFile] = []
    with folder.writing():
        plan: dict[DataFile, list[_Task]] = {}
        for scans in folder.scan_files(kind):
            newest = folder.facts(scans.group)
            if groups := kind.outdated_groups(None if everything else newest):
                plan[newest] = _tasks(folder, kind, scans.group, groups)
            else:
                advance(scans.rows)
        with _extracting(folder, kind, [task for tasks in plan.values() for task in tasks], workers) as results:
            for facts, tasks in plan.items():
                new += _write_group(folder, kind, facts, tasks[0].fact_groups, islice(results, len(tasks)), advance)
        old = [
            file
            for made in new
            for file in folder.files(made.table, made.group)
            if file.extractor_version == made.extractor_version
        ]
        if new:
            folder.commit(new, remove=old)


def _tasks(folder: SweepFolder, kind: TargetKind, group: str | None, fact_groups: set[str]) -> list[_Task]:
    tables = (SCAN_ATTEMPTS, *kind.extractor(fact_groups).tables)
    scans, *others = (RowStream.of(folder, group, table, select(table, ["part_id"])) for table in tables)
    tasks = [_Task(group, fact_groups, starts := [0] * len(tables), [])]
    for part_id, rows in scans.parts():
        if starts[0] - tasks[-1].starts[0] >= SCANS_PER_TASK:
            tasks.append(_Task(group, fact_groups, starts, []))
        tasks[-1].part_ids.append(part_id)
        part = [rows, *(stream.take_part(part_id) for stream in others)]
        starts = [start + len(its_rows) for start, its_rows in zip(starts, part, strict=True)]
    return tasks


def _extracting(
    folder: SweepFolder, kind: TargetKind, tasks: list[_Task], workers: int
) -> AbstractContextManager[Iterator[_Rows]]:
    """A process takes a second to start, so a small sweep gets none."""
    if (workers := min(workers, len(tasks), folder.scans(kind) // SCANS_PER_TASK)) <= 1:
        return nullcontext(map(partial(_extract, folder, kind), tasks))
    return in_processes(partial(_extract_by_name, Store.holding(folder), folder.name, kind.name), tasks, workers)


def _extract_by_name(store: Store, sweep: str, kind: str, task: _Task) -> _Rows:
    return _extract(store.folder(sweep), kind_named(kind), task)


def _extract(folder: SweepFolder, kind: TargetKind, task: _Task) -> _Rows:
    extractor = kind.extractor(task.fact_groups)
    read = [(SCAN_ATTEMPTS, SCAN_COLUMNS), *((table, table.schema) for table in extractor.tables)]
    streams = [RowStream.of(folder, task.group, *each, start) for each, start in zip(read, task.starts, strict=True)]
    pieces = {table: [table.schema.empty_table()] for table in (kind.facts, *extractor.derived)}
    for part_id in task.part_ids:
        rows = extractor.rows_of_part(*(stream.take_part(part_id) for stream in streams))
        for table, held in pieces.items():
            held.append(pa.Table.from_pylist(list(rows.get(table.name, ())), table.schema))
    return {table.name: pa.concat_tables(held).combine_chunks() for table, held in pieces.items()}


def _write_group(
    folder: SweepFolder,
    kind: TargetKind,
    facts: DataFile,
    groups: set[str],
    results: Iterable[_Rows],
    advance: Callable[[int], None],
) -> list[DataFile]:
    """The other groups are copied from `facts`, including those of a plugin that has been removed."""
    kept_schema = select(kind.facts, (name for name, group in kind.group_of_fact.items() if group not in groups))
    kept = RowStream(folder.batches(facts, kept_schema), kept_schema)
    kept_probes = [each for each in (facts.probes or "").split() if each.partition("@")[0] not in groups]
    tags = {kind.facts: facts_tags(kind, kept_probes)}
    tags |= {table: dict[str, Any]() for table in kind.extractor(groups).derived}
    writers = {table: FileWriter(folder, table.name, table.schema, group=facts.group, **tags[table]) for table in tags}
    held: dict[Table, list[pa.Table]] = {table: [] for table in writers}
    for rows in results:
        for table, pieces in held.items():
            piece = rows[table.name]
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
        advance(len(rows[kind.facts.name]))
    return [
        writer.write_all(batch for piece in held[table] for batch in piece.to_batches())
        for table, writer in writers.items()
    ]
