"""Runs a compiled rubric over stored facts."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import chain
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import UsageError
from warehouse.rubric.compiler import CompiledRubric, compile_rubric, select_through
from warehouse.rubric.fingerprints import with_fingerprints
from warehouse.rubric.formula import column
from warehouse.rubric.model import Rubric
from warehouse.rubric.reads import REQUEST_COLUMNS, with_reads
from warehouse.sql import first_line, open_sealed_database, stream
from warehouse.store.attempts import superseded_ids, without
from warehouse.store.manifest import DataFile
from warehouse.store.parts import RowStream, select
from warehouse.store.store import Store
from warehouse.store.sweep_folder import FileWriter, SweepFolder
from warehouse.store.tables import BODIES, REQUESTS, SCAN_ATTEMPTS, SCORES

_BATCH_ROWS = 2048


def run_query(query: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Streams batches through one query, since planning it costs as much as scoring many thousand scans."""
    failures: list[Exception] = []

    def watched() -> Iterator[pa.RecordBatch]:
        try:
            yield from batches
        except Exception as error:
            # DuckDB would return this exception as text only, so keep it.
            failures.append(error)
            raise

    with open_sealed_database() as database:
        database.register("input", pa.RecordBatchReader.from_batches(schema, watched()))
        try:
            yield from stream(database, query, _BATCH_ROWS)
        except (duckdb.Error, OSError, pa.ArrowException) as error:
            if failures:
                raise failures[0] from None
            raise UsageError(f"The rubric's SQL could not run ({first_line(error)}); correct it.") from error


def score_inputs(
    compiled: CompiledRubric, schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Rows of a file of scores, for batches with at least the columns of the rubric's `input_schema`."""
    for batch in _ahead(run_query(compiled.query(), schema, _ahead(iter(batches), 1)), 3):
        yield with_fingerprints(compiled.rubric, batch)
    # What follows is mostly DuckDB's work, which cannot use the memory that Arrow keeps.
    pa.default_memory_pool().release_unused()


def _ahead(batches: Iterator[pa.RecordBatch], count: int) -> Iterator[pa.RecordBatch]:
    """Has a thread make the next batches meanwhile, so that reading, scoring and writing use several cores."""
    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, batches, None) for _ in range(count))
        while (batch := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, batches, None))
            yield batch


def apply_formula(rubric: Rubric, outcomes: pa.RecordBatch) -> list[dict[str, Any]]:
    """Runs only the query's second half, on rows with the columns that `Formula` reads."""
    formula = compile_rubric(rubric).formula
    results = ["score", "score_max", "ceiling", "grade", "level", "confidence"]
    results += [column("dimension", name) for name in rubric.dimensions]
    results += [column("worth", name) for name in rubric.checks]
    query = select_through("input", [*formula.steps(), *formula.worth_after_steps()], results)
    return [row for batch in run_query(query, outcomes.schema, [outcomes]) for row in batch.to_pylist()]


def score_batches(
    rubric: Rubric, folders: Sequence[SweepFolder], extractor_versions: Mapping[str, int | None]
) -> Iterator[pa.RecordBatch]:
    """Scores the sweeps in order, from the facts of the extractor version given by a sweep's name, or its newest."""
    compiled = compile_rubric(rubric)
    inputs = (batch for each in folders for batch in _counted_inputs(compiled, each, extractor_versions.get(each.name)))
    return score_inputs(compiled, compiled.input_schema(), inputs)


def score_sweeps(
    store: Store,
    folders: Sequence[SweepFolder],
    rubric: Rubric,
    advance: Callable[[int], None] = lambda _: None,
    *,
    same_facts: bool = True,
) -> None:
    """Replaces each sweep's scores under this rubric, in one commit for each sweep.

    With `same_facts`, a rubric that has scored a sweep reads the facts that it read then, so its results stay the same.
    """
    store.keep_rubric(rubric)
    versions = {folder.name: scored_version(folder, rubric) for folder in folders if same_facts}
    batches = score_batches(rubric, folders, versions)
    if (first := next(batches, None)) is None:
        return
    schema = first.schema
    scores = RowStream(chain([first], batches), schema)
    for folder in folders:
        superseded = len(superseded_ids(folder, rubric.of))
        if count := folder.scans(rubric.of) - superseded:
            with folder.writing():
                writer = FileWriter(
                    folder,
                    SCORES.name,
                    schema,
                    rubric=rubric.id,
                    rubric_hash=rubric.content_hash,
                    scored_at=datetime.now(UTC).isoformat(),
                    superseded=superseded or None,
                )
                file = writer.write_all(_counted(scores.batches(count), advance))
                folder.commit([file], remove=[old for old in folder.files(SCORES.name) if old.rubric == rubric.id])
    # Lets the query end, and close its database.
    next(batches, None)


def scored_version(folder: SweepFolder, rubric: Rubric) -> int | None:
    """The oldest extractor behind a sweep's scores under this content of the rubric."""
    files = (file for file in folder.files(SCORES.name) if file.rubric_hash == rubric.content_hash)
    batches = (batch for file in files for batch in folder.batches(file, select(SCORES, ["extractor_version"]), 2**17))
    return min((pc.min(batch["extractor_version"]).as_py() for batch in batches), default=None)


def _counted(batches: Iterable[pa.RecordBatch], advance: Callable[[int], None]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch
        advance(len(batch))


def _counted_inputs(
    compiled: CompiledRubric, folder: SweepFolder, extractor_version: int | None
) -> Iterator[pa.RecordBatch]:
    names, superseded = compiled.input_schema().names, superseded_ids(folder)
    for scans in folder.scan_files(compiled.rubric.of):
        for rows in _inputs(compiled, folder, folder.facts(scans.group, extractor_version)):
            yield from without(rows.select(names), superseded).to_batches()


def _inputs(compiled: CompiledRubric, folder: SweepFolder, facts_file: DataFile) -> Iterator[pa.Table]:
    names = {*compiled.input_schema().names, *(("part_id", "scan_paths", "scan_state") if compiled.reads else ())}
    scans_schema = select(SCAN_ATTEMPTS, names)
    facts_schema = select(compiled.rubric.of.facts, names - set(scans_schema.names))
    scans = RowStream.of(folder, facts_file.group, SCAN_ATTEMPTS, scans_schema)
    facts = RowStream(folder.batches(facts_file, facts_schema), facts_schema)

    if not compiled.reads:
        while len(rows := scans.take(_BATCH_ROWS)):
            yield facts.beside(rows)
        return
    requests = RowStream.of(folder, facts_file.group, REQUESTS, select(REQUESTS, REQUEST_COLUMNS))
    needs_bodies = any(map(compiled.needs_text, compiled.reads))
    bodies = RowStream.of(folder, facts_file.group, BODIES, BODIES.schema) if needs_bodies else None
    for part_id, rows in scans.parts():
        part_bodies = bodies.take_part(part_id) if bodies else BODIES.schema.empty_table()
        yield from with_reads(compiled, facts.beside(rows), requests.take_part(part_id), part_bodies)
        # Free the bodies before the next part's are read.
        del part_bodies
