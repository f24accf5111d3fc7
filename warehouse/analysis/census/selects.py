"""Puts the census's views and macros together."""

from collections.abc import Sequence

from warehouse.analysis.census import adoption, blocking, ceilings, change, counting, tables
from warehouse.analysis.census.grouping import GROUPING_MACROS, Scored
from warehouse.analysis.census.stages import CHECK_PAIRS, CHECK_TALLIES, POLICY_PAIRS, POLICY_TALLIES, STANDINGS
from warehouse.analysis.census.statistics import WILSON_MACROS
from warehouse.sql import literal
from warehouse.store.columns import Table


def census_macros(scored: Sequence[Scored]) -> dict[str, str]:
    """Returns each macro's signature and body. Without scores, it returns only those that a summary needs."""
    stages = {STANDINGS: counting.standings_sql()}
    stages |= {ceilings.peers_stage(each.rubric): ceilings.peers_sql(each) for each in scored}
    if scored:
        stages[CHECK_TALLIES] = " UNION ALL ".join(f"({adoption.tallies_sql(each)})" for each in scored)
        stages[POLICY_TALLIES] = blocking.policy_tallies_sql()
        stages[CHECK_PAIRS] = " UNION ALL ".join(f"({change.check_pairs_sql(each)})" for each in scored)
        stages[POLICY_PAIRS] = change.policy_pairs_sql()
    functions = WILSON_MACROS | GROUPING_MACROS | change.CHANGE_MACROS
    return functions | {stage.macro: literal(sql) for stage, sql in stages.items()}


def census_selects(scored: Sequence[Scored]) -> dict[Table, list[str]]:
    """Returns, for each view, the selects to unite: one for each rubric that has scores."""
    without_scores = {view: list[str]() for view in tables.CENSUS_VIEWS} | {tables.CRAWLERS: [blocking.crawlers_sql()]}
    if not scored:
        return without_scores
    return without_scores | {
        tables.CENSUS: [counting.census_sql(scored)],
        tables.GROUP_MEMBERS: [counting.group_members_sql(scored)],
        tables.CEILINGS: [ceilings.ceilings_sql(scored)],
        tables.OUTCOME_COUNTS: [ceilings.outcome_counts_sql(each.rubric) for each in scored],
        tables.LOST_POINTS: [ceilings.lost_points_sql()],
        tables.ADOPTION: [adoption.adoption_sql()],
        tables.RATED_OUTCOMES: list(map(adoption.rated_outcomes_sql, scored)),
        tables.CRAWLER_POLICY: [blocking.crawler_policy_sql()],
        tables.CRAWLER_BLOCKING: [blocking.crawler_blocking_sql()],
        tables.PANEL: [change.panel_sql()],
        tables.ADOPTION_CHANGE: [change.adoption_change_sql()],
        tables.POLICY_CHANGES: [change.policy_changes_sql()],
        tables.BLOCKING_CHANGE: [change.blocking_change_sql()],
    }
