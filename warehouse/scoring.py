"""Runs a compiled rubric over stored facts."""

from collections.abc import Callable, Iterable, Iterator

import duckdb
import pyarrow as pa

from warehouse.errors import UsageError
from warehouse.parts import RowStream, select
from warehouse.reads import REQUEST_COLUMNS, with_reads
from warehouse.rubric.compiler import CompiledRubric, compile_rubric
from warehouse.rubric.model import Rubric
from warehouse.sql import first_line, open_sealed_database
from warehouse.store import Store
from warehouse.sweep_folder import DataFile, FileWriter, SweepFolder
from warehouse.tables import BODIES, REQUESTS, SCAN_ATTEMPTS, SCORES, SITE_FACTS

_BATCH_ROWS = 8192
_OUTPUT_ROWS = 61_440


def run_query(query: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Streams batches through one query, since planning it costs as much as scoring many thousand scans."""
    failures: list[Exception] = []

    def watched() -> Iterator[pa.RecordBatch]:
        try:
            yield from batches
        except Exception as error:
            # DuckDB would hand this back as text only.
            failures.append(error)
            raise

    with open_sealed_database() as database:
        database.register("input", pa.RecordBatchReader.from_batches(schema, watched()))
        try:
            yield from database.sql(query).to_arrow_reader(_OUTPUT_ROWS)
        except (duckdb.Error, OSError, pa.ArrowException) as error:
            if failures:
                raise failures[0] from None
            raise UsageError(f"The rubric's SQL could not run ({first_line(error)}); correct it.") from error


def score_sweep(
    store: Store, folder: SweepFolder, rubric: Rubric, advance: Callable[[int], None] = lambda _: None
) -> None:
    """Replaces the sweep's scores under this rubric, in one commit."""
    store.keep_rubric(rubric)
    compiled = compile_rubric(rubric)
    inputs = (batch for scans in folder.files(SCAN_ATTEMPTS.name) for batch in _inputs(compiled, folder, scans))
    with folder.writing():
        writer = None
        for batch in run_query(compiled.query(), compiled.input_schema(), inputs):
            tags = {"rubric": rubric.id, "rubric_hash": rubric.content_hash}
            writer = writer or FileWriter(folder, SCORES.name, batch.schema, **tags)
            writer.write(batch)
            advance(len(batch))
        if writer:
            folder.commit([writer.close()], remove=[f for f in folder.files(SCORES.name) if f.rubric == rubric.id])


def _inputs(compiled: CompiledRubric, folder: SweepFolder, scans_file: DataFile) -> Iterator[pa.RecordBatch]:
    schema = compiled.input_schema()
    names = {*schema.names, *(("part_id", "scan_paths", "scan_state") if compiled.reads else ())}
    scans_schema = select(SCAN_ATTEMPTS, names)
    facts_schema = select(SITE_FACTS, names - set(scans_schema.names))
    scans = RowStream.of(folder, scans_file.group, SCAN_ATTEMPTS, scans_schema)
    facts = RowStream(folder.batches(folder.newest_facts(scans_file.group), facts_schema), facts_schema)

    def with_facts(rows: pa.Table) -> pa.Table:
        columns = [*rows.columns, *facts.take(len(rows)).columns]
        return pa.Table.from_arrays(columns, [*scans_schema.names, *facts_schema.names])

    if not compiled.reads:
        while len(rows := scans.take(_BATCH_ROWS)):
            yield from with_facts(rows).select(schema.names).to_batches()
        return
    requests = RowStream.of(folder, scans_file.group, REQUESTS, select(REQUESTS, REQUEST_COLUMNS))
    needs_bodies = any(map(compiled.needs_text, compiled.reads))
    bodies = RowStream.of(folder, scans_file.group, BODIES, BODIES.schema)
    for part_id, rows in scans.parts():
        part_bodies = bodies.take_part(part_id) if needs_bodies else BODIES.schema.empty_table()
        for piece in with_reads(compiled, with_facts(rows), requests.take_part(part_id), part_bodies):
            yield from piece.select(schema.names).to_batches()
