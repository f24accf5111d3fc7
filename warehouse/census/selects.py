"""Puts the census's views and macros together."""

from collections.abc import Sequence

from warehouse.census import adoption, blocking, ceilings, change, counting, tables
from warehouse.census.grouping import GROUPING_MACROS, Scored
from warehouse.census.statistics import WILSON_MACROS
from warehouse.columns import Table
from warehouse.sql import literal


def census_macros() -> dict[str, str]:
    """Each one's name and parameters, with its body."""
    return WILSON_MACROS | GROUPING_MACROS | {counting.STANDINGS_MACRO: literal(counting.standings_sql())}


def census_selects(scored: Sequence[Scored]) -> dict[Table, list[str]]:
    """For each view, selects to unite. Takes each rubric that has scores."""
    selects = {
        tables.CRAWLERS: [blocking.crawlers_sql()],
        tables.CENSUS: [counting.census_sql(scored)],
        tables.GROUP_MEMBERS: [counting.group_members_sql(scored)],
        tables.CEILINGS: [ceilings.ceilings_sql(scored)],
        tables.OUTCOME_COUNTS: [ceilings.outcome_counts_sql(*each) for each in scored],
        tables.LOST_POINTS: [ceilings.lost_points_sql()],
        tables.ADOPTION: list(map(adoption.adoption_sql, scored)),
        tables.CRAWLER_POLICY: [blocking.crawler_policy_sql()],
        tables.CRAWLER_BLOCKING: [blocking.crawler_blocking_sql()],
        tables.PANEL: [change.panel_sql()],
        tables.ADOPTION_CHANGE: list(map(change.adoption_change_sql, scored)),
        tables.POLICY_CHANGES: [change.policy_changes_sql()],
        tables.BLOCKING_CHANGE: [change.blocking_change_sql()],
    }
    return {view: each if scored or view is tables.CRAWLERS else [] for view, each in selects.items()}
