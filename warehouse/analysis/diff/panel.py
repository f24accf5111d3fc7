"""What a diff of two sweeps says of their panel. The figures come from the views that a report uses too."""

import duckdb

from warehouse.analysis.census.blocking import POLICIES
from warehouse.analysis.census.choices import grouping_statement
from warehouse.analysis.census.grouping import BY_VARIABLE
from warehouse.kind import Row, TargetKind
from warehouse.store.exporting import rows_by_name

_MOVES = """SELECT reason, count(*) AS targets FROM panel WHERE membership = '{}'
    GROUP BY reason ORDER BY targets DESC, reason"""
_POLICIES = """SELECT crawler, access_before AS before, access_after AS after, count(*) AS targets
    FROM policy_changes GROUP BY ALL ORDER BY targets DESC, crawler, before, after"""
_LEFT_BY_GROUP = """SELECT ecosystem AS "group", count(*) AS scored, count(*) FILTER (membership = 'left') AS "left"
    FROM panel JOIN group_members ON scan_id = scan_before WHERE score_before IS NOT NULL
    GROUP BY ecosystem ORDER BY group_order(ecosystem)"""


def rows_of(database: duckdb.DuckDBPyConnection, query: str) -> list[Row]:
    return rows_by_name(database.execute(query))


def panel_summary(database: duckdb.DuckDBPyConnection, kind: TargetKind, by: str | None) -> Row:
    ((stayed,),) = database.execute("SELECT count(*) FROM panel WHERE membership = 'stayed'").fetchall()
    ((with_policies,),) = database.execute(f"SELECT count(DISTINCT sweep) FROM {POLICIES}").fetchall()
    summary = {
        "stayed": stayed,
        "left": rows_of(database, _MOVES.format("left")),
        "joined": rows_of(database, _MOVES.format("joined")),
        **_changes(database, is_grouped=False),
        "policyChanges": rows_of(database, _POLICIES) if kind.has_crawler_policy and with_policies == 2 else None,
    }
    if by is None:
        return summary
    database.execute(grouping_statement(by))
    groups = {"by": by, "left": rows_of(database, _LEFT_BY_GROUP), **_changes(database, is_grouped=True)}
    database.execute(f"RESET VARIABLE {BY_VARIABLE}")
    return summary | {"groups": groups}


def _changes(database: duckdb.DuckDBPyConnection, *, is_grouped: bool) -> Row:
    def figures(view: str, key: str) -> list[Row]:
        query = f"""SELECT {'ecosystem AS "group", ' * is_grouped}{key} AS id,
            * EXCLUDE (sweep_before, sweep_after, rubric, ecosystem, {key})
            FROM {view} ORDER BY group_order(ecosystem), gained + lost DESC, id"""
        return [{_camel_case(name): value for name, value in row.items()} for row in rows_of(database, query)]

    return {"checks": figures("adoption_change", "check_id"), "crawlers": figures("blocking_change", "crawler")}


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))
