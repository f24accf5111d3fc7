"""A scan's row of scores with what a record adds: each check's worth, and the values in its sentences."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import duckdb
import pyarrow as pa

from warehouse.records.text import Row
from warehouse.rubric.codes import Kind, decode, encode
from warehouse.rubric.compiler import CompiledRubric
from warehouse.rubric.formula import column
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import apply_formula, run_query
from warehouse.rubric.worth import package_worth
from warehouse.sql import open_database
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.views import parquet_sql, scores_schema

ROWS_AT_ONCE = 256


def score_scans(compiled: CompiledRubric, scans: pa.Table) -> Iterator[Row]:
    return _run(compiled, compiled.query(also=[*compiled.formula.worth_columns(), *_values(compiled)]), scans)


def stored_score(folder: SweepFolder, compiled: CompiledRubric, scan: pa.Table) -> Row | None:
    """The same for one scan, if its sweep was scored so. To plan the query again would be most of a record's cost."""
    rubric = compiled.rubric
    if (file := folder.whole_scores(rubric.content_hash)) is None:
        return None
    query = f"FROM {parquet_sql([folder.path / file.path], scores_schema(rubric))} WHERE scan_id = ?"
    rows: list[Row] = []
    # A rescoring may have just replaced the file.
    with open_database() as database, suppress(duckdb.IOException):
        rows = database.sql(query, params=scan["scan_id"].to_pylist()).to_arrow_table().to_pylist()
    if not rows or (scored := rows[0])["extractor_version"] != scan["extractor_version"][0].as_py():
        return None
    if rubric.kind == "package":
        scored |= {f"worth:{name}": worth for name, worth in package_worth(rubric).items()}
    elif scored["score"] is not None:
        observed = {name: decode(scored[f"check:{name}"], check).observed for name, check in rubric.checks.items()}
        uncounted = frozenset(name for name, kind in observed.items() if kind > Kind.NOT_MEASURED)
        scored |= _worth(rubric, uncounted)[scored["profile"], scored["commercial"]]
    (values,) = _run(compiled, f"SELECT {', '.join(['scan_id', *_values(compiled)])} FROM {compiled.source}", scan)
    return scored | values


@lru_cache(maxsize=64)
def _worth(rubric: Rubric, uncounted: frozenset[str]) -> dict[tuple[str, bool], Row]:
    """By profile and commercial signal. Beyond those, worth depends only on which checks would not count in scope."""
    codes = {
        f"observed:{name}": encode(Kind.OUT_OF_SCOPE if name in uncounted else Kind.FAIL) for name in rubric.checks
    }
    sites = [(profile, commercial) for profile in rubric.profiles for commercial in (False, True)]
    rows = [{"host": "", "profile": p, "commercial": c, "blocked_reason": None} | codes for p, c in sites]
    scored = apply_formula(rubric, pa.RecordBatch.from_pylist(rows))
    return {
        site: {f"worth:{name}": row[f"worth:{name}"] for name in rubric.checks}
        for site, row in zip(sites, scored, strict=True)
    }


def _values(compiled: CompiledRubric) -> list[str]:
    return [
        f"TRY({expression.sql}) AS {column('value', name, str(position))}"
        for name, placeholders in compiled.placeholders.items()
        for position, expression in enumerate(placeholders.values())
    ]


def _run(compiled: CompiledRubric, query: str, scans: pa.Table) -> Iterator[Row]:
    schema = compiled.input_schema(everything=True)
    for batch in run_query(query, schema, scans.select(schema.names).cast(schema).to_batches()):
        for start in range(0, len(batch), ROWS_AT_ONCE):
            yield from batch.slice(start, ROWS_AT_ONCE).to_pylist()
