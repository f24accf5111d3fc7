"""Runs the queries of a report."""

import io
from dataclasses import dataclass

import duckdb

from warehouse.census import stages, tables
from warehouse.census.blocking import counting_rubrics
from warehouse.census.change import comparing
from warehouse.census.choices import grouping_statement
from warehouse.census.grouping import BY_VARIABLE
from warehouse.census.stages import keep_rows
from warehouse.crawlers import crawler_list
from warehouse.errors import UsageError
from warehouse.exporting import write_csv
from warehouse.report.queries import change_queries, figure_queries, trend_query, vendor_queries
from warehouse.report.subjects import Row, Subject
from warehouse.sql import literal
from warehouse.store import Store
from warehouse.tables import DIMENSION_SCORES, LATEST_SCORES, OUTCOMES, PROFILE_SIGNALS
from warehouse.views import VIEWS, connect

MAX_GROUPS = 10_000
# These are slow to create, and no figure reads them.
REPORT_NEEDS = [view for view in VIEWS if view not in (OUTCOMES, DIMENSION_SCORES, PROFILE_SIGNALS, LATEST_SCORES)]


@dataclass(frozen=True)
class Figure:
    stem: str
    """The path of its files, less .sql or .csv."""
    sql: str
    csv: str
    rows: list[Row]


def most_blocked(crawlers: list[Row]) -> Row:
    """Of equals, the first in the list of crawlers."""
    tokens = [crawler.token for crawler in crawler_list().crawlers]
    return min(crawlers, key=lambda row: (-row["blocked"], tokens.index(row["crawler"])))


def run_figures(store: Store, all_sweeps: duckdb.DuckDBPyConnection, subject: Subject) -> dict[str, Figure]:
    def run(views: duckdb.DuckDBPyConnection, queries: dict[str, str]) -> dict[str, Figure]:
        return {name: _figure(views, f"data/{subject.rubric.kind}-{name}", sql) for name, sql in queries.items()}

    with connect(store, REPORT_NEEDS, subject.trend[-2:]) as views:
        _keep_shared_rows(views, subject)
        figures = run(views, figure_queries(subject))
        if "crawlers" in figures and figures["crawlers"].rows:
            figures |= run(views, vendor_queries(subject, most_blocked(figures["crawlers"].rows)["crawler"]))
        if len(subject.trend) > 1:
            figures |= run(views, change_queries(subject))
            figures |= run(views if len(subject.trend) == 2 else all_sweeps, {"trend": trend_query(subject)})
    return figures


def _figure(views: duckdb.DuckDBPyConnection, stem: str, sql: str) -> Figure:
    *settings, query = (statement.query for statement in views.extract_statements(sql))
    views.execute(";".join([f"RESET VARIABLE {BY_VARIABLE}", *settings]))
    views.execute(f"CREATE OR REPLACE TABLE figure AS {query}")
    csv = io.StringIO()
    write_csv(views.execute("FROM figure"), csv)
    names = [each[0] for each in views.execute("FROM figure").description]
    return Figure(stem, f"{sql}\n", csv.getvalue(), [dict(zip(names, row, strict=True)) for row in views.fetchall()])


def _keep_shared_rows(views: duckdb.DuckDBPyConnection, subject: Subject) -> None:
    """Goes over the store once for each thing that several figures read, in groups. Totals are sums of those."""
    of_rubric, of_sweep = f"rubric = {literal(subject.rubric.id)}", f"sweep = {literal(subject.sweep)}"
    views.execute(grouping_statement(subject.by))
    counting = views.execute(f"SELECT rubric FROM {counting_rubrics()} WHERE {of_sweep}").fetchall()
    rubrics = {subject.rubric.id, *(rubric for (rubric,) in counting)}
    keep_rows(views, stages.STANDINGS, f"rubric IN ({', '.join(map(literal, sorted(rubrics)))})")
    keep_rows(views, tables.GROUP_MEMBERS)
    ((groups,),) = views.execute(f"SELECT count(DISTINCT ecosystem) FROM group_members WHERE {of_sweep}").fetchall()
    if groups > MAX_GROUPS:
        raise UsageError(
            f"Grouping by {subject.by} makes {groups:,} groups, and a report takes {MAX_GROUPS:,}; "
            "give --by something coarser."
        )
    for source in (stages.CHECK_TALLIES, tables.CEILINGS, tables.OUTCOME_COUNTS, tables.LOST_POINTS):
        keep_rows(views, source, f"{of_sweep} AND {of_rubric}")
    keep_rows(views, stages.POLICY_TALLIES, of_sweep)
    # No figure reads the group of this view, so it need not be worked out.
    views.execute(f"CREATE OR REPLACE VIEW census AS SELECT * EXCLUDE (ecosystem) FROM {stages.STANDINGS}")
    if len(subject.trend) > 1:
        views.execute(comparing(*subject.trend[-2:]))
        for source in (tables.PANEL, stages.CHECK_PAIRS, stages.POLICY_PAIRS):
            keep_rows(views, source, of_rubric)
