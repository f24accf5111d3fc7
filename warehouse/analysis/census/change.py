"""What changed on the panel of two sweeps, which are named by the variables sweep_before and sweep_after."""

from warehouse.analysis.census.adoption import results_sql
from warehouse.analysis.census.blocking import POLICIES, access_sql, named_sql
from warehouse.analysis.census.grouping import Scored, grouped_if_asked
from warehouse.analysis.census.stages import CHECK_PAIRS, POLICY_PAIRS, STANDINGS
from warehouse.analysis.census.statistics import with_paired_figures
from warehouse.rubric.codes import OutcomeKind
from warehouse.rubric.formula import column
from warehouse.sql import literal

_SIDES = ("before", "after")
_SWEEPS = ", ".join(f"getvariable('sweep_{side}')::VARCHAR AS sweep_{side}" for side in _SIDES)
# Each way of matching is tried on the origins that the earlier ones left unmatched.
_MATCH_BY = (
    "origin",
    "target_id",
    "(site_name(target_id), row_number() OVER (PARTITION BY rubric, site_name(target_id) ORDER BY target_id))",
)
CHANGE_MACROS = {"site_name(address)": r"regexp_replace(address, '^(https?://)?(www\.)?', '')"}


def comparing(before: str, after: str) -> str:
    """Returns the SQL statements that choose the two sweeps."""
    return f"SET VARIABLE sweep_before = {literal(before)};\nSET VARIABLE sweep_after = {literal(after)};\n"


def _is_of(side: str) -> str:
    return f"sweep = getvariable('sweep_{side}')::VARCHAR"


def panel_sql() -> str:
    tables = [
        f"""listed_{side} AS MATERIALIZED (
            SELECT rubric, scan_id AS scan_{side}, target_id, host, origin, standing, is_vacant, score,
                coalesce(blocked_reason, 'nothing_counted') AS reason FROM {STANDINGS} WHERE {_is_of(side)}),
        {side}_0 AS NOT MATERIALIZED (FROM listed_{side} WHERE standing <> 'same_origin')"""
        for side in _SIDES
    ]
    for step, key in enumerate(_MATCH_BY):
        keyed = (f"(SELECT rubric, scan_{side}, {key} AS key FROM {side}_{step})" for side in _SIDES)
        tables.append(
            f"""matched_{step} AS MATERIALIZED (
                SELECT rubric, scan_before, scan_after FROM {" JOIN ".join(keyed)} USING (rubric, key))"""
        )
        tables += [
            f"{side}_{step + 1} AS MATERIALIZED "
            f"(FROM {side}_{step} ANTI JOIN matched_{step} USING (rubric, scan_{side}))"
            for side in _SIDES
        ]
    pairs = [f"FROM matched_{step}" for step in range(len(_MATCH_BY))]
    pairs += [f"SELECT rubric, scan_{side} FROM {side}_{len(_MATCH_BY)}" for side in _SIDES]

    def why_unscored(side: str, other: str) -> str:
        is_listed = f"{other}.target_id IN (SELECT target_id FROM listed_{side} WHERE standing = 'same_origin')"
        return f"""CASE WHEN scan_{side} IS NOT NULL THEN {side}.reason
            WHEN {is_listed} THEN 'same_origin' ELSE 'not_in_sweep' END"""

    return f"""WITH {", ".join(tables)}
        SELECT {_SWEEPS}, rubric, coalesce(after.target_id, before.target_id) AS target_id,
            coalesce(after.host, before.host) AS host, scan_before, scan_after,
            before.score AS score_before, after.score AS score_after,
            CASE WHEN before.score IS NULL THEN if(after.score IS NULL, 'unscored', 'joined')
                ELSE if(after.score IS NULL, 'left', 'stayed') END AS membership,
            CASE WHEN after.score IS NULL THEN {why_unscored("after", "before")}
                WHEN before.score IS NULL THEN {why_unscored("before", "after")} END AS reason,
            coalesce(before.is_vacant, false) OR coalesce(after.is_vacant, false) AS is_vacant
        FROM ({" UNION ALL BY NAME ".join(f"({each})" for each in pairs)})
        LEFT JOIN before_0 AS before USING (rubric, scan_before) LEFT JOIN after_0 AS after USING (rubric, scan_after)
        WHERE rubric IN (SELECT rubric FROM listed_before INTERSECT SELECT rubric FROM listed_after)"""


# A site keeps its group from the earlier sweep, since sites that left the panel have no other.
_PAIRS = f"""(SELECT rubric, scan_before, scan_after, ecosystem, is_repeat FROM panel JOIN (
        SELECT rubric, scan_id AS scan_before, ecosystem, is_repeat FROM group_members WHERE {_is_of("before")}
    ) USING (rubric, scan_before) WHERE NOT is_vacant)"""


def _counts(was: str, is_now: str, prefix: str = "") -> str:
    cells = {"kept": f"{was} AND {is_now}", "gained": f"NOT {was} AND {is_now}", "lost": f"{was} AND NOT {is_now}"}
    return ", ".join(f"sum(if({cell}, alike, 0))::BIGINT AS {prefix}{name}" for name, cell in cells.items())


def check_pairs_sql(scored: Scored) -> str:
    """Counts the origins of each group by their result of a check before and after."""
    checks = scored.rubric.checks
    sides = " ".join(
        f"JOIN ({results_sql(scored, _is_of(side))}) AS {side} "
        f"ON {side}.rubric = pairs.rubric AND {side}.scan_id = scan_{side}"
        for side in _SIDES
    )
    results = ", ".join(
        f"unnest([{', '.join(f'{side}.' + column('result', name) for name in checks)}]) AS was_{side}"
        for side in _SIDES
    )
    return f"""SELECT {literal(scored.rubric.id)} AS rubric, [{", ".join(map(literal, checks))}][position] AS check_id,
            * EXCLUDE (position)
        FROM (
            SELECT *, count(*) AS alike FROM (
                SELECT ecosystem, is_repeat, unnest({list(range(1, len(checks) + 1))}) AS position, {results}
                FROM {_PAIRS} AS pairs {sides})
            WHERE was_before <= {OutcomeKind.FAIL} AND was_after <= {OutcomeKind.FAIL} GROUP BY ALL)"""


def adoption_change_sql() -> str:
    passed, published = (
        [f"(was_{side} <= {kind})" for side in _SIDES] for kind in (OutcomeKind.PASS, OutcomeKind.WARN)
    )
    counts = f"""SELECT {_SWEEPS}, rubric, ecosystem, check_id, sum(alike)::BIGINT AS panel,
            {_counts(*passed)}, {_counts(published[0], published[1], "published_")}
        FROM {grouped_if_asked(CHECK_PAIRS)} GROUP BY rubric, ecosystem, check_id"""
    return with_paired_figures(with_paired_figures(counts), "published_")


def _with_policies(pairs: str) -> str:
    sides = (
        f"JOIN (SELECT scan_id AS scan_{side}, policy AS policy_{side} FROM {POLICIES} WHERE {_is_of(side)}) "
        f"USING (scan_{side})"
        for side in _SIDES
    )
    return f"{pairs} {' '.join(sides)}"


def policy_changes_sql() -> str:
    sides = ", ".join(
        f"{access_sql(f'policy_{side}')} AS access_{side}, {named_sql(f'policy_{side}')} AS named_{side}"
        for side in _SIDES
    )
    return f"""FROM (
            SELECT sweep_before, sweep_after, rubric, target_id, host, scan_before, scan_after, crawler, {sides}
            FROM (FROM {_with_policies("panel")} WHERE NOT is_vacant AND policy_before <> policy_after), crawlers
        ) WHERE access_before <> access_after"""


def policy_pairs_sql() -> str:
    return f"""SELECT rubric, ecosystem, is_repeat, policy_before, policy_after, count(*) AS alike
        FROM {_with_policies(_PAIRS)} GROUP BY ALL"""


def blocking_change_sql() -> str:
    was, is_now = (f"({access_sql(f'policy_{side}')} = 'blocked')" for side in _SIDES)
    return with_paired_figures(f"""
        SELECT {_SWEEPS}, rubric, ecosystem, crawler, sum(alike)::BIGINT AS panel, {_counts(was, is_now)},
            sum(if(({access_sql("policy_before")}) <> ({access_sql("policy_after")}), alike, 0))::BIGINT AS changed
        FROM {grouped_if_asked(POLICY_PAIRS)}, crawlers GROUP BY rubric, ecosystem, crawler""")
