"""The views over a store: in memory for `connect`, and in warehouse.duckdb for any DuckDB client."""

import glob
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from warehouse.analysis.census.grouping import Scored
from warehouse.analysis.census.selects import census_macros, census_selects
from warehouse.analysis.census.tables import CENSUS_VIEWS
from warehouse.errors import UsageError
from warehouse.reasons import REASONS
from warehouse.registry import KINDS
from warehouse.rubric.codes import outcome_columns_sql
from warehouse.rubric.formula import column
from warehouse.rubric.loading import shipped_ids
from warehouse.rubric.model import Rubric
from warehouse.site.tables import RENDERS
from warehouse.sql import first_line, identifier, literal, open_database
from warehouse.store import tables
from warehouse.store.columns import FLAG, INTEGER, NUMBER, Table, sql_type
from warehouse.store.files import locked, scratch_beside, sync
from warehouse.store.store import Store
from warehouse.store.sweep_folder import DataFile

WAREHOUSE_FILE = "warehouse.duckdb"
_PARQUET_END = b"PAR1"
_KEYS = "scan_id, sweep, target, host, ecosystem, rubric"
_PART_TABLES = dict.fromkeys(table for kind in KINDS.values() for table in kind.part_tables)
_STORED_TABLES = (tables.SWEEPS, tables.TARGETS, tables.REPEATED_LINES, tables.REJECTED_LINES, *_PART_TABLES, RENDERS)
VIEWS = (
    *_STORED_TABLES,
    *(tables.SCANS, tables.SCORES, tables.LATEST_SCORES, tables.OUTCOMES),
    *(tables.DIMENSION_SCORES, tables.PROFILE_SIGNALS, tables.CHECKS, tables.REASONS),
    *CENSUS_VIEWS,
)
# The census's views hold the rubric's formula, which is slow to bind. Each comment on a column copies the query of its
# view, and facts have hundreds.
_BY_MACRO = (*CENSUS_VIEWS, *(kind.facts for kind in KINDS.values()))
_Files = list[tuple[str, DataFile]]


def connect(
    store: Store, only: Iterable[Table] = VIEWS, sweep: str | list[str] | None = None, group: str | None = None
) -> duckdb.DuckDBPyConnection:
    """Views of what is committed now, in all sweeps or in some, and there in all parts or in one group of files.

    Their paths are absolute, so the working directory plays no part.
    """
    connection = open_database()
    _create_views(
        connection,
        store,
        f"{store.root}/",
        set(only),
        [sweep] if isinstance(sweep, str) and sweep else sweep or (),
        group,
    )
    return connection


def connect_with_scores(store: Store, sweeps: Sequence[str], scored: Scored) -> duckdb.DuckDBPyConnection:
    """Views of some sweeps, with these scores in the place of those that the store holds."""
    connection = open_database()
    _create_views(connection, store, f"{store.root}/", set(VIEWS), sweeps, instead=scored)
    return connection


def write_warehouse(store: Store) -> None:
    """Replaces warehouse.duckdb. Whoever has the old file open keeps it, and blocks nothing."""
    try:
        _replace_warehouse(store, store.root / WAREHOUSE_FILE)
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(f"{WAREHOUSE_FILE} could not be written ({first_line(error)})") from None


def _replace_warehouse(store: Store, path: Path) -> None:
    with locked(store.root / "locks" / "warehouse"), scratch_beside(path) as scratch, TemporaryDirectory() as links:
        for left_by_a_killed_run in store.root.glob(".writing-*.duckdb*"):
            left_by_a_killed_run.unlink()
        # The search path splits at commas and expands wildcards, and the store's own path may hold either.
        Path(links, "sweeps").symlink_to(store.root / "sweeps")
        with open_database(str(scratch)) as connection:
            connection.execute(f"SET file_search_path = {literal(links)}")
            _create_views(connection, store, "", set(VIEWS))
            for view in VIEWS:
                _comment(connection, view)
        sync(scratch)
        # A log left by a client of the old file must not be replayed into the new one.
        path.with_name(f"{WAREHOUSE_FILE}.wal").unlink(missing_ok=True)
        scratch.replace(path)


def _create_views(
    connection: duckdb.DuckDBPyConnection,
    store: Store,
    prefix: str,
    wanted: set[Table],
    sweeps: Sequence[str] = (),
    group: str | None = None,
    instead: Scored | None = None,
) -> None:
    """Another command may replace a file just after we listed it, so a failure is final only if nothing changed."""
    failed = None
    while True:
        folders = list(map(store.sweep, dict.fromkeys(sweeps))) or store.sweeps()
        files = [(folder.name, file) for folder in folders for file in folder.all_files(group)]
        try:
            _check_whole(store, files, {view.name for view in wanted})
            scored = [instead] if instead else _scored(store, files, prefix)
            counted = [] if wanted.isdisjoint(CENSUS_VIEWS) else scored
            macros = census_macros(counted).items()
            connection.execute("; ".join(f"CREATE OR REPLACE MACRO {name} AS {sql}" for name, sql in macros))
            for view, selects in (_selects(store, files, prefix, scored) | census_selects(counted)).items():
                if view in wanted:
                    _create_view(connection, view, selects)
            return
        except (OSError, duckdb.IOException, duckdb.InvalidInputException) as error:
            if files == failed:
                raise UsageError(f"The store cannot be read ({first_line(error)}); restore it from a copy.") from None
            failed = files


def _create_view(connection: duckdb.DuckDBPyConnection, view: Table, selects: list[str]) -> None:
    if view not in _BY_MACRO:
        query = _typed(view, selects)
        connection.execute(
            f"CREATE OR REPLACE VIEW {view.name} AS {_with_listing(query) if view is tables.OUTCOMES else query}"
        )
        return
    # The view is bound to no rows, and gets its query after.
    macro = f"_{view.name}_sql()"
    connection.execute(f"CREATE OR REPLACE MACRO {macro} AS {literal(_typed(view, []))}")
    connection.execute(f"CREATE OR REPLACE VIEW {view.name} AS FROM query({macro})")
    connection.execute(f"CREATE OR REPLACE MACRO {macro} AS {literal(_typed(view, selects))}")


def _check_whole(store: Store, files: _Files, table_names: set[str]) -> None:
    """Finds a missing or cut file by its last bytes. To parse each footer would take a hundred times as long."""
    for path in (f"{store.root}/sweeps/{sweep}/{file.path}" for sweep, file in files if file.table in table_names):
        with open(path, "rb", buffering=0) as parquet:  # noqa: PTH123 - a Path for each file doubles the time
            parquet.seek(max(0, parquet.seek(0, os.SEEK_END) - len(_PARQUET_END)))
            if parquet.read() != _PARQUET_END:
                raise OSError(f"{path} is cut short")


def _scored(store: Store, files: _Files, prefix: str) -> list[Scored]:
    paths: dict[str, list[str]] = defaultdict(list)
    for sweep, file in files:
        if file.rubric_hash:
            paths[file.rubric_hash].append(f"{prefix}sweeps/{sweep}/{file.path}")
    rubrics = {store.rubric(content_hash): scores for content_hash, scores in paths.items()}
    return [Scored(rubric, parquet_sql(scores, scores_schema(rubric))) for rubric, scores in rubrics.items()]


def _selects(store: Store, files: _Files, prefix: str, scored: list[Scored]) -> dict[Table, list[str]]:
    paths: dict[str, list[str]] = defaultdict(list)
    for sweep, file in files:
        paths[file.table].append(f"{prefix}sweeps/{sweep}/{file.path}")

    def per_rubric(select: Callable[[Rubric, str], str]) -> list[str]:
        return [select(rubric, source) for rubric, source in scored]

    shipped = f"[{', '.join(map(literal, shipped_ids()))}]"
    held_back = f"[{', '.join(literal(sweep) for sweep, file in files if file.held_back)}]::VARCHAR[]"
    explained = ", ".join(f"({', '.join(map(literal, (name, *each)))})" for name, each in REASONS.items())
    score_columns = ", ".join(map(identifier, tables.SCORES.schema.names))
    selects = {
        table: [f"FROM {parquet_sql(paths[table.name], table.schema)}"] if paths[table.name] else []
        for table in _STORED_TABLES
    }
    selects |= {
        tables.SCANS: [
            """FROM scan_attempts AS attempts WHERE read_less IS NOT true AND NOT EXISTS (
                FROM scan_attempts AS later WHERE later.attempt > 1 AND later.attempt > attempts.attempt
                AND later.read_less IS NOT true
                AND later.sweep = attempts.sweep AND later.target_id = attempts.target_id)"""
        ],
        tables.SCORES: per_rubric(lambda _, source: f"SELECT {score_columns} FROM {source}"),
        tables.LATEST_SCORES: [
            f"""FROM scores WHERE rubric IN {shipped} AND NOT list_contains({held_back}, sweep)
            QUALIFY row_number() OVER (
                PARTITION BY target_id ORDER BY list_position({shipped}, rubric) DESC, scanned_at DESC, scan_id DESC
            ) = 1"""
        ],
        tables.OUTCOMES: per_rubric(_outcomes),
        tables.DIMENSION_SCORES: per_rubric(_dimension_scores),
        tables.PROFILE_SIGNALS: [_signals(rubric, source) for rubric, source in scored if rubric.signals],
        tables.REASONS: [f"FROM (VALUES {explained}) AS reasons(reason, meaning, remedy)"],
        tables.CHECKS: list(map(_checks, store.newest_rubrics(file for _, file in files if file.rubric_hash))),
    }
    return selects


def scores_schema(rubric: Rubric) -> pa.Schema:
    """The columns of a file of scores."""
    wide = (
        ("check", rubric.checks, INTEGER),
        ("dimension", rubric.dimensions, NUMBER),
        ("signal", rubric.signals, FLAG),
    )
    fields = [(f"{prefix}:{name}", arrow_type) for prefix, names, arrow_type in wide for name in names]
    return pa.schema([*tables.SCORES.schema, *fields])


def parquet_sql(paths: Iterable[str | Path], schema: pa.Schema | None = None) -> str:
    """With a schema, DuckDB opens no file before it reads it, and a column that a file lacks is NULL."""
    # DuckDB takes each path as a pattern.
    patterns = (literal(glob.escape(str(path))) for path in paths)
    fields = ", ".join(
        f"{literal(each.name)}: {{name: {literal(each.name)}, type: '{sql_type(each.type)}', default_value: NULL}}"
        for each in schema or ()
    )
    columns = f"schema = MAP {{{fields}}}" if fields else "union_by_name = true"
    return f"read_parquet([{', '.join(patterns)}], {columns}, hive_partitioning = false)"


def _typed(view: Table, selects: list[str]) -> str:
    """Starts with an empty row of the declared types, so that no type is guessed and no files are needed."""
    nulls = ", ".join(f"NULL::{sql_type(each.type)} AS {identifier(each.name)}" for each in view.columns)
    return " UNION ALL BY NAME ".join(f"({select})" for select in (f"SELECT {nulls} WHERE false", *selects))


def _outcomes(rubric: Rubric, source: str) -> str:
    # Over one materialised scan, a filter on check_id drops the other branches and the columns that they read.
    branches = (
        f"SELECT {_KEYS}, target_id, {literal(name)} AS check_id, {column('check', name)} AS code, "
        f"[{', '.join(literal(rule.reason) for rule in check.rules)}] AS reasons FROM wide"
        for name, check in rubric.checks.items()
    )
    return f"""WITH wide AS MATERIALIZED (FROM {source})
        SELECT {_KEYS}, target_id, check_id, {outcome_columns_sql("code", "reasons")}
        FROM ({" UNION ALL ".join(branches)})"""


def _with_listing(query: str) -> str:
    """DuckDB drops this join where no query needs it, as long as it is outermost and on a grouped key."""
    names = ("rank", "rank_bucket", "labels")
    return f"""SELECT scored.* REPLACE ({", ".join(f"listing.{name} AS {name}" for name in names)})
        FROM ({query}) AS scored LEFT JOIN (
            SELECT scan_id, {", ".join(f"any_value({name}) AS {name}" for name in names)}
            FROM scan_attempts GROUP BY scan_id) AS listing USING (scan_id)"""


def _dimension_scores(rubric: Rubric, source: str) -> str:
    names = ", ".join(map(literal, rubric.dimensions))
    scores = ", ".join(column("dimension", name) for name in rubric.dimensions)
    return f"SELECT {_KEYS}, unnest([{names}]) AS dimension, unnest([{scores}]) AS score FROM {source}"


def _signals(rubric: Rubric, source: str) -> str:
    signals = ", ".join(
        f"CASE WHEN {column('signal', name)} THEN "
        f"{{signal: {literal(name)}, profile: {literal(signal.profile)}, weight: {signal.weight}::DOUBLE}} END"
        for name, signal in rubric.signals.items()
    )
    fired = f"list_filter([{signals}], lambda signal: signal IS NOT NULL)"
    return f"SELECT {_KEYS}, unnest({fired}, recursive := true) FROM {source}"


def _checks(rubric: Rubric) -> str:
    rows = (
        f"({', '.join(map(literal, (rubric.id, name, check.dimension, check.tier)))}, {check.weight}::DOUBLE, "
        f"{literal(rubric.scope_name(check))}, {literal(check.rationale)})"
        for name, check in rubric.checks.items()
    )
    return f"FROM (VALUES {', '.join(rows)}) AS checks({', '.join(each.name for each in tables.CHECKS.columns)})"


def _comment(connection: duckdb.DuckDBPyConnection, view: Table) -> None:
    comments = [f"COMMENT ON VIEW {view.name} IS {literal(view.description)}"]
    comments += [
        f"COMMENT ON COLUMN {view.name}.{identifier(c.name)} IS {literal(c.description)}" for c in view.columns
    ]
    connection.execute(f"BEGIN; {'; '.join(comments)}; COMMIT")
