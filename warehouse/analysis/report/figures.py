"""Runs the queries of a report."""

import io
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import duckdb

from warehouse.analysis.census import stages, tables
from warehouse.analysis.census.blocking import counting_rubrics
from warehouse.analysis.census.ceilings import peers_stage
from warehouse.analysis.census.change import comparing
from warehouse.analysis.census.choices import grouping_statement
from warehouse.analysis.census.stages import keep_rows
from warehouse.analysis.report.queries import change_queries, figure_queries, trend_query, vendor_queries
from warehouse.analysis.report.subjects import Subject
from warehouse.errors import UsageError
from warehouse.kind import Row
from warehouse.site.crawlers import crawler_list
from warehouse.sql import literal
from warehouse.store.columns import Table
from warehouse.store.exporting import rows_by_name, write_csv
from warehouse.store.store import Store
from warehouse.store.tables import DIMENSION_SCORES, LATEST_SCORES, OUTCOMES, PROFILE_SIGNALS
from warehouse.store.views import all_views, connect

MAX_GROUPS = 10_000
# Below this size, planning a query on one core takes longer than running it. Above it, running two at once would only
# take more memory.
_SMALL_SWEEP = 50_000
_FROM_PEERS = (tables.OUTCOME_COUNTS, tables.LOST_POINTS, tables.CEILINGS)


@dataclass(frozen=True)
class Figure:
    stem: str
    """The path of its files, less .sql or .csv."""
    sql: str
    csv: str
    rows: list[Row]


def report_views() -> list[Table]:
    """Creates the views that a report needs, without the slow ones that no figure reads."""
    return [view for view in all_views() if view not in (OUTCOMES, DIMENSION_SCORES, PROFILE_SIGNALS, LATEST_SCORES)]


def most_blocked(crawlers: list[Row]) -> Row:
    """Returns the most blocked crawler. In a tie, it is the first in the list of crawlers."""
    tokens = [crawler.token for crawler in crawler_list().crawlers]
    return min(crawlers, key=lambda row: (-row["blocked"], tokens.index(row["crawler"])))


def run_figures(store: Store, all_sweeps: duckdb.DuckDBPyConnection, subject: Subject) -> dict[str, Figure]:
    threads = 2 if subject.manifest["planned"] < _SMALL_SWEEP else 1
    with connect(store, report_views(), subject.trend[-2:]) as views, ThreadPoolExecutor(threads) as pool:

        def run(queries: dict[str, str], source: duckdb.DuckDBPyConnection = views) -> dict[str, Figure]:
            stems = (f"data/{subject.rubric.kind}-{name}" for name in queries)
            return dict(zip(queries, pool.map(partial(_figure, source), stems, queries.values()), strict=True))

        # DuckDB does not know the sizes of our files, and joins them best in the order in which they are written.
        views.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
        _keep_shared_rows(views, subject, pool)
        figures = run(figure_queries(subject))
        further = change_queries(subject) if len(subject.trend) > 1 else {}
        if "crawlers" in figures and figures["crawlers"].rows:
            further |= vendor_queries(subject, most_blocked(figures["crawlers"].rows)["crawler"])
        figures |= run(further)
        if len(subject.trend) > 1:
            figures |= run({"trend": trend_query(subject)}, views if len(subject.trend) == 2 else all_sweeps)
    return figures


def _cursor(views: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """Returns a cursor with its own variables, all unset."""
    return views.cursor().execute("SET enable_progress_bar = false")


def _figure(views: duckdb.DuckDBPyConnection, stem: str, sql: str) -> Figure:
    with _cursor(views) as cursor:
        *settings, query = (statement.query for statement in cursor.extract_statements(sql))
        cursor.execute(";".join([*settings, f"CREATE TEMP TABLE figure AS {query}"]))
        csv = io.StringIO()
        write_csv(cursor.execute("FROM figure"), csv)
        return Figure(stem, f"{sql}\n", csv.getvalue(), rows_by_name(cursor.execute("FROM figure")))


def _keep_shared_rows(views: duckdb.DuckDBPyConnection, subject: Subject, pool: Executor) -> None:
    """Reads the store once, by group, for each query that several figures share. Totals are sums over the groups."""
    of_rubric, of_sweep = f"rubric = {literal(subject.rubric.id)}", f"sweep = {literal(subject.sweep)}"
    of_both, has_panel = f"{of_sweep} AND {of_rubric}", len(subject.trend) > 1
    settings = grouping_statement(subject.by) + (comparing(*subject.trend[-2:]) if has_panel else "")

    def keep(condition: str, *sources: stages.Stage | Table) -> None:
        with _cursor(views).execute(settings) as cursor:
            for source in sources:
                keep_rows(cursor, source, condition)

    counting = views.execute(f"{settings} SELECT rubric FROM {counting_rubrics()} WHERE {of_sweep}").fetchall()
    rubrics = {subject.rubric.id, *(rubric for (rubric,) in counting)}
    keep(f"rubric IN ({', '.join(map(literal, sorted(rubrics)))})", stages.STANDINGS, tables.GROUP_MEMBERS)
    ((groups,),) = views.execute(f"SELECT count(DISTINCT ecosystem) FROM group_members WHERE {of_sweep}").fetchall()
    if groups > MAX_GROUPS:
        raise UsageError(
            f"Grouping by {subject.by} makes {groups:,} groups, and a report takes {MAX_GROUPS:,}; "
            "give --by something coarser."
        )
    # No figure reads the group of this view, so it need not be worked out.
    views.execute(f"CREATE OR REPLACE VIEW census AS SELECT * EXCLUDE (ecosystem) FROM {stages.STANDINGS}")
    # In each job, a source is worked out from those before it.
    jobs = [pool.submit(keep, of_both, peers_stage(subject.rubric), *_FROM_PEERS)]
    if has_panel:
        jobs.append(pool.submit(keep, of_rubric, tables.PANEL, stages.CHECK_PAIRS, stages.POLICY_PAIRS))
    jobs += [pool.submit(keep, of_both, stages.CHECK_TALLIES), pool.submit(keep, of_sweep, stages.POLICY_TALLIES)]
    for job in jobs:
        job.result()
