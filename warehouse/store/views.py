"""The views over a store: in memory for `connect`, and in warehouse.duckdb for any DuckDB client."""

import glob
import hashlib
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from warehouse.analysis.census.grouping import Scored
from warehouse.analysis.census.selects import census_macros, census_selects
from warehouse.analysis.census.stages import Stage
from warehouse.analysis.census.tables import CENSUS_VIEWS
from warehouse.files import scratch_beside, sync
from warehouse.reasons import REASONS
from warehouse.registry import kinds
from warehouse.rubric.codes import outcome_columns_sql
from warehouse.rubric.formula import column
from warehouse.rubric.loading import shipped_ids
from warehouse.rubric.model import Rubric
from warehouse.sql import first_line, identifier, literal, open_database
from warehouse.store import tables
from warehouse.store.columns import FLAG, INTEGER, NUMBER, Table, sql_type
from warehouse.store.manifest import DataFile
from warehouse.store.snapshot import Snapshot, read_snapshot
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder

WAREHOUSE_FILE = "warehouse.duckdb"
_KEYS = "scan_id, sweep, target, host, ecosystem, rubric"
_OVER_SCANS = (
    *(tables.SCANS, tables.SCORES, tables.LATEST_SCORES, tables.OUTCOMES),
    *(tables.DIMENSION_SCORES, tables.PROFILE_SIGNALS, tables.CHECKS, tables.REASONS),
)

_Files = list[tuple[SweepFolder, DataFile]]


def _stored_tables() -> list[Table]:
    of_parts = dict.fromkeys(table for kind in kinds().values() for table in kind.part_tables)
    later = (table for kind in kinds().values() for table in kind.later_tables)
    return [tables.SWEEPS, tables.TARGETS, tables.REPEATED_LINES, tables.REJECTED_LINES, *of_parts, *later]


def all_views() -> list[Table]:
    return [*_stored_tables(), *_OVER_SCANS, *CENSUS_VIEWS]


def connect(
    store: Store,
    only: Iterable[Table] | None = None,
    sweeps: Iterable[str] = (),
    group: str | None = None,
    scores: Scored | None = None,
) -> duckdb.DuckDBPyConnection:
    """Views of what is committed now, in all sweeps or in some, and there in all parts or in one group of files.

    `scores` take the place of those that the store holds. Paths are absolute, so the working directory plays no part.
    """
    wanted = set(only or all_views())
    queries, macros = read_snapshot(store, lambda snapshot: _definitions(snapshot, None, wanted, group, scores), sweeps)
    # The census's views are slow to bind, and so are the hundreds of columns of facts.
    late = {view: query for view, query in queries.items() if view in CENSUS_VIEWS or view.name.endswith("_facts")}
    statements = [_blank_view(view) for view in late] + _macros(macros, late)
    statements += [f"CREATE VIEW {view.name} AS {query}" for view, query in queries.items() if view not in late]
    return open_database().execute("; ".join(statements))


def with_tables_sql(snapshot: Snapshot, stored: list[Table]) -> str:
    """A WITH clause that names these stored tables. For one small query, that is quicker than `connect`."""
    files = snapshot.files()
    snapshot.check_whole({table.name for table in stored})

    def select(table: Table) -> str:
        paths = [folder.address(file) for folder, file in files if file.table == table.name]
        return f"FROM {table_sql(table, paths)}"

    return "WITH " + ", ".join(f"{table.name} AS NOT MATERIALIZED ({select(table)})" for table in stored)


def write_warehouse(store: Store) -> None:
    """Replaces warehouse.duckdb. Whoever has the old file open keeps it, and blocks nothing."""
    if store.storage.is_remote:
        return
    try:
        _replace_warehouse(store, store.root / WAREHOUSE_FILE)
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(f"{WAREHOUSE_FILE} could not be written ({first_line(error)})") from None


def _replace_warehouse(store: Store, path: Path) -> None:
    with store.storage.lease("warehouse"), scratch_beside(path) as scratch:
        for left_by_a_killed_run in store.root.glob(".writing-*.duckdb*"):
            left_by_a_killed_run.unlink()
        # Paths are relative, so that the store can be moved.
        queries, macros = read_snapshot(store, lambda snapshot: _definitions(snapshot, "", set(all_views())))
        scratch.write_bytes(_blank_warehouse(store, scratch))
        with open_database(str(scratch)) as connection:
            connection.execute(f"BEGIN; {'; '.join(_macros(macros, queries))}; COMMIT")
        sync(scratch)
        # A log left by a client of the old file must not be replayed into the new one.
        path.with_name(f"{WAREHOUSE_FILE}.wal").unlink(missing_ok=True)
        scratch.replace(path)


def _blank_warehouse(store: Store, scratch: Path) -> bytes:
    """A file of views without rows. It is kept, since their comments take longer to write than all else."""
    script = "; ".join(statement for view in all_views() for statement in (_blank_view(view), *_comments(view)))
    digest = hashlib.sha256(f"{duckdb.__version__} {script}".encode()).hexdigest()
    if not (path := store.root / "cache" / f"views-{digest[:16]}.duckdb").exists():
        scratch.write_bytes(_database_made_by(script))
        sync(scratch)
        path.parent.mkdir(exist_ok=True)
        for outdated in path.parent.glob("views-*.duckdb"):
            outdated.unlink()
        shutil.move(scratch, path)
    return path.read_bytes()


@lru_cache(maxsize=1)
def _database_made_by(script: str) -> bytes:
    with TemporaryDirectory() as folder:
        with open_database(str(path := Path(folder, WAREHOUSE_FILE))) as connection:
            connection.execute(f"BEGIN; {script}; COMMIT")
        return path.read_bytes()


def _blank_view(view: Table) -> str:
    """The view reads its query from a macro. It is bound to one without rows, which `_macros` replaces."""
    macro = Stage(view.name).macro
    return f"CREATE MACRO {macro} AS {literal(_typed(view, []))}; CREATE VIEW {view.name} AS FROM query({macro})"


def _macros(macros: dict[str, str], queries: dict[Table, str]) -> list[str]:
    of_views = {Stage(view.name).macro: literal(query) for view, query in queries.items()}
    return [f"CREATE OR REPLACE MACRO {name} AS {sql}" for name, sql in (macros | of_views).items()]


def _definitions(
    snapshot: Snapshot, prefix: str | None, wanted: set[Table], group: str | None = None, instead: Scored | None = None
) -> tuple[dict[Table, str], dict[str, str]]:
    """The query of each wanted view, and the macros that queries may use."""
    store, files = snapshot.store, snapshot.files(group)
    snapshot.check_whole({view.name for view in wanted}, group)
    if wanted.issubset(_stored_tables()):
        files = [(folder, file) for folder, file in files if not file.rubric_hash]
    scored = [instead] if instead else _scored(store, files, prefix)
    counted = [] if wanted.isdisjoint(CENSUS_VIEWS) else scored
    selects = _selects(store, files, prefix, scored) | census_selects(counted)
    queries = {view: _typed(view, its_selects) for view, its_selects in selects.items() if view in wanted}
    if tables.OUTCOMES in queries:
        queries[tables.OUTCOMES] = _with_listing(queries[tables.OUTCOMES])
    return queries, census_macros(counted)


def _path(folder: SweepFolder, file: DataFile, prefix: str | None) -> str:
    return folder.address(file) if prefix is None else f"{prefix}{folder.key(file)}"


def _scored(store: Store, files: _Files, prefix: str | None) -> list[Scored]:
    paths: dict[str, list[str]] = defaultdict(list)
    for folder, file in files:
        if file.rubric_hash:
            paths[file.rubric_hash].append(_path(folder, file, prefix))
    rubrics = {store.rubric(content_hash): scores for content_hash, scores in paths.items()}
    return [Scored(rubric, parquet_sql(scores, scores_schema(rubric))) for rubric, scores in rubrics.items()]


def _selects(store: Store, files: _Files, prefix: str | None, scored: list[Scored]) -> dict[Table, list[str]]:
    paths: dict[str, list[str]] = defaultdict(list)
    for folder, file in files:
        paths[file.table].append(_path(folder, file, prefix))

    def per_rubric(select: Callable[[Rubric, str], str]) -> list[str]:
        return [select(rubric, source) for rubric, source in scored]

    shipped = f"[{', '.join(map(literal, shipped_ids()))}]"
    held_back = f"[{', '.join(literal(folder.name) for folder, file in files if file.held_back)}]::VARCHAR[]"
    explained = ", ".join(f"({', '.join(map(literal, (name, *each)))})" for name, each in REASONS.items())
    score_columns = ", ".join(map(identifier, tables.SCORES.schema.names))
    selects = {
        table: [f"FROM {parquet_sql(paths[table.name], table.schema)}"] if paths[table.name] else []
        for table in _stored_tables()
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


def table_sql(table: Table, paths: list[str]) -> str:
    """What follows FROM to read these files of a table. Without files, it has the table's columns and no rows."""
    return parquet_sql(paths, table.schema) if paths else f"({_empty_select(table)})"


def _empty_select(view: Table) -> str:
    nulls = ", ".join(f"NULL::{sql_type(each.type)} AS {identifier(each.name)}" for each in view.columns)
    return f"SELECT {nulls} WHERE false"


def _typed(view: Table, selects: list[str]) -> str:
    """Starts with the declared types, so that no type is guessed and no files are needed."""
    return " UNION ALL BY NAME ".join(f"({select})" for select in (_empty_select(view), *selects))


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
    """DuckDB can drop this join where no query needs it, as long as it is outermost and on grouped keys.

    It keeps the join under a filter on `host`. So that is a key too, which lets the filter reach both sides.
    """
    names = ("rank", "rank_bucket", "labels")
    return f"""SELECT scored.* REPLACE ({", ".join(f"listing.{name} AS {name}" for name in names)})
        FROM ({query}) AS scored LEFT JOIN (
            SELECT scan_id, host, {", ".join(f"any_value({name}) AS {name}" for name in names)}
            FROM scan_attempts GROUP BY scan_id, host) AS listing USING (scan_id, host)"""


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


def _comments(view: Table) -> Iterator[str]:
    yield f"COMMENT ON VIEW {view.name} IS {literal(view.description)}"
    for each in view.columns:
        yield f"COMMENT ON COLUMN {view.name}.{identifier(each.name)} IS {literal(each.description)}"
