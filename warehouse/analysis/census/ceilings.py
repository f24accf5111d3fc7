"""Ceilings and lost points, which come from the rubric's own formula."""

from collections.abc import Sequence

from warehouse.analysis.census.counting import COUNTED
from warehouse.analysis.census.grouping import Scored
from warehouse.analysis.census.stages import Stage
from warehouse.analysis.census.statistics import rate_columns
from warehouse.gaps import SETUP_GAPS
from warehouse.rubric.codes import (
    KIND_SHIFT,
    OUT_OF_SCOPE_BIT,
    POINTS_MASK,
    OutcomeKind,
    encode,
    gap_code,
    kind_sql,
    outcome_columns_sql,
)
from warehouse.rubric.compiler import select_through
from warehouse.rubric.formula import Formula, column
from warehouse.rubric.model import Check, Rubric
from warehouse.sql import literal

_GROUP = "sweep, rubric, ecosystem"
_FULL = encode(OutcomeKind.PASS, 1000)
_LOST = "coalesce(worth, 0) * (1 - points)"
# A mean of scores to one decimal is within this of the mean of the exact ones.
_ROUNDING = 0.0501


def peers_stage(rubric: Rubric) -> Stage:
    return Stage(f"peers_{rubric.content_hash[:16]}")


def peers_sql(scored: Scored) -> str:
    """Groups the members of an ecosystem by the set of checks that count, since those give each check the
    same worth.
    """
    rubric, source = scored
    codes = {name: column("check", name) for name in rubric.checks}
    # A scored target is not blocked, so its code is past that of a gap only if it does not count.
    selected = [
        f"{code} & {OUT_OF_SCOPE_BIT | 7 << KIND_SHIFT} <= {encode(OutcomeKind.NOT_MEASURED)} "
        f"AS {column('counted', name)}"
        for name, code in codes.items()
    ]
    # DuckDB plans each histogram() as a join of its own, and takes half a minute to order sixty of them.
    selected += [f"list_histogram(list({code})) AS {column('tally', name)}" for name, code in codes.items()]
    profile = "profile"
    if not rubric.of.has_profiles:
        # This kind's rubric has one profile, which its scores do not name.
        profile = literal(next(iter(rubric.profiles)))
        # Under a cap, a gain depends on all of a package's outcomes, so only packages with the same outcomes are
        # grouped.
        is_capped = " OR ".join(f"{kind_sql(codes[name])} = {OutcomeKind.FAIL}" for name in _caps(rubric)) or "false"
        selected.append(f"if({is_capped}, [{', '.join(codes.values())}], NULL) AS capped")
    return f"""SELECT sweep, rubric, members.ecosystem, is_repeat, registry, {profile} AS profile, {", ".join(selected)}
        FROM {source} JOIN group_members AS members USING (sweep, rubric, scan_id)
        WHERE standing = 'scored' GROUP BY ALL"""


def _caps(rubric: Rubric) -> dict[str, float]:
    return {name: check.caps_score for name, check in rubric.checks.items() if check.caps_score is not None}


def _formula(rubric: Rubric) -> Formula:
    """Leaves out scopes and ranges: stored outcomes have had their scopes applied, and a report's made-up targets have
    no range.
    """
    return Formula(rubric.model_copy(update={"max_range": None}), dict.fromkeys(rubric.checks, "true"))


def _formula_over(peers: str, codes: dict[str, str], steps: list[list[str]], selected: list[str]) -> str:
    """Runs steps of the formula on a made-up target for each row of peers, whose counted checks end as `codes` say."""
    inputs = ["NULL::BOOLEAN AS commercial", "NULL::VARCHAR AS blocked_reason"] + [
        f"if({column('counted', name)}, {code}, {encode(OutcomeKind.OUT_OF_SCOPE)}) AS {column('observed', name)}"
        for name, code in codes.items()
    ]
    return f"({select_through(peers, [inputs, *steps], selected)})"


def _is_uncovered(check: Check) -> str:
    return f"registry IN [{', '.join(map(literal, check.not_covered))}]::VARCHAR[]"


def _reachable(rubric: Rubric) -> str:
    lacking = ", ".join(str(gap_code(gap, rubric.of)) for gap in sorted(SETUP_GAPS))
    seen, codes = [], {}
    for name, check in rubric.checks.items():
        outcomes, best, lacked = f"map_keys({column('tally', name)})", column("best", name), column("lacked", name)
        seen.append(f"list_max([code & {POINTS_MASK} FOR code IN {outcomes}]) AS {best}")
        codes[name] = f"{encode(OutcomeKind.WARN)} + max({best}) OVER members"
        if not rubric.of.has_profiles:
            seen.append(f"list_has_any({outcomes}, [{lacking}]) AS {lacked}")
            closed = " OR ".join(
                f"bool_or({lacked}) OVER {among} AND max({best}) OVER {among} = 0" for among in ("members", "everyone")
            )
            codes[name] = f"""CASE WHEN supposing = 'composite' THEN {codes[name]}
                WHEN {_is_uncovered(check)} OR supposing = 'configured' AND ({closed})
                THEN {encode(OutcomeKind.NOT_MEASURED)} ELSE {_FULL} END"""
    ceilings = ["structural", "configured", "composite"]
    wanted = ["composite"] if rubric.of.has_profiles else ceilings
    supposed = f"""(SELECT *, {", ".join(f"{sql} AS {column('supposed', name)}" for name, sql in codes.items())}
        FROM (SELECT *, {", ".join(seen)} FROM {peers_stage(rubric)}), unnest({wanted}) AS ceilings(supposing)
        WINDOW members AS (PARTITION BY {_GROUP}), everyone AS (PARTITION BY sweep, rubric))"""
    scores = _formula_over(
        supposed,
        {name: column("supposed", name) for name in codes},
        _formula(rubric).steps(),
        [_GROUP, "supposing", "score"],
    )
    highest = ", ".join(f"max(score) FILTER (supposing = '{name}') AS {name}" for name in ceilings)
    return f"SELECT sweep, rubric, ecosystem, {highest} FROM {scores} GROUP BY ALL"


def ceilings_sql(scored: Sequence[Scored]) -> str:
    reachable = [_reachable(each.rubric) for each in scored]
    return f"""SELECT observed.*, structural, configured, composite FROM (
            SELECT *, {rate_columns("captured", "scored", "capture_")}
            FROM (
                SELECT sweep, rubric, ecosystem, sum(listed)::BIGINT AS listed, count(*) FILTER ({COUNTED}) AS targets,
                    count(score) AS scored, max(score) AS best,
                    round(quantile_cont(score, 0.9), 2) AS p90, round(median(score), 2) AS median,
                    round(avg(score::DECIMAL(4, 1)), 2) AS mean, sum((captured AND score IS NOT NULL)::INTEGER)
                        FILTER (registry IS NOT NULL)::BIGINT AS captured
                FROM group_members GROUP BY ALL)
        ) AS observed LEFT JOIN ({" UNION ALL ".join(reachable)}) AS reachable
        ON observed.sweep = reachable.sweep AND observed.rubric = reachable.rubric
            AND observed.ecosystem IS NOT DISTINCT FROM reachable.ecosystem"""


def outcome_counts_sql(rubric: Rubric) -> str:
    checks = rubric.checks
    lists = {
        "check_id": map(literal, checks),
        "dimension": (literal(check.dimension) for check in checks.values()),
        "reasons": (f"[{', '.join(literal(rule.reason) for rule in check.rules)}]" for check in checks.values()),
        "worth": (column("worth", name) for name in checks),
        "tally": (column("tally", name) for name in checks),
    }
    peers, gain = [_GROUP, "is_repeat"], f"{_LOST} * targets"
    if not rubric.of.has_profiles:
        lists["cap"] = (f"{_caps(rubric).get(name, 'NULL')}::DOUBLE" for name in checks)
        lists["is_uncovered"] = map(_is_uncovered, checks.values())
        peers += ["registry", "capped"]
        gain = _capped_gain(", ".join(peers))
    judged = _formula_over(
        str(peers_stage(rubric)),
        dict.fromkeys(checks, str(_FULL)),
        _formula(rubric).worth_steps(),
        [*peers, *(column(prefix, name) for prefix in ("tally", "worth") for name in checks)],
    )
    unnested = ", ".join(f"unnest([{', '.join(each)}]) AS {name}" for name, each in lists.items())
    by_check = f"SELECT {', '.join(peers)}, {unnested} FROM {judged}"
    by_code = f"SELECT *, unnest(map_keys(tally)) AS code, unnest(map_values(tally)) AS targets FROM ({by_check})"
    decoded = f"SELECT *, {outcome_columns_sql('code', 'reasons')} FROM ({by_code})"
    # Decimals give the same sum in any order, so the query gives the same figures on every run.
    return f"""SELECT sweep, rubric, ecosystem, check_id, dimension, status, na_reason, gap_owner, reason, observed,
            is_repeat, sum(targets)::BIGINT AS targets,
            sum(({_LOST} * targets)::DECIMAL(18, 6))::DOUBLE AS points_lost,
            sum(gain::DECIMAL(18, 6))::DOUBLE AS points_to_gain
        FROM (SELECT *, {gain} AS gain FROM ({decoded})) GROUP BY ALL"""


def _capped_gain(peers: str) -> str:
    """Where no cap applies, least() ignores the NULLs and `earned` cancels out."""
    earned = f"sum(worth * points) OVER (PARTITION BY {peers})"
    cap = f"min(cap) FILTER (status = 'fail') OVER (PARTITION BY {peers}"
    other_checks = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW"
    after = f"least({earned} + if(is_uncovered, 0, {_LOST}), {cap} {other_checks}))"
    return f"({after} - least({earned}, {cap}))) * targets"


def lost_points_sql() -> str:
    return f"""WITH lost AS (
            SELECT sweep, rubric, ecosystem, dimension, gap_owner, sum(points_lost::DECIMAL(18, 6)) AS total
            FROM outcome_counts GROUP BY ALL
        ), means AS (
            SELECT sweep, rubric, ecosystem, count(*) AS scored, avg(score::DECIMAL(4, 1)) AS mean
            FROM group_members WHERE standing = 'scored' GROUP BY ALL
        ), shares AS (
            SELECT lost.* EXCLUDE (total), scored, mean, total FROM lost JOIN means
            ON lost.sweep = means.sweep AND lost.rubric = means.rubric
                AND lost.ecosystem IS NOT DISTINCT FROM means.ecosystem
        )
        SELECT * EXCLUDE (mean, total), round(total / scored, 3) AS points FROM shares WHERE total > 0
        UNION ALL BY NAME
        SELECT sweep, rubric, ecosystem, scored, round(100 - mean - sum(total) / scored, 3) AS points
        FROM shares GROUP BY sweep, rubric, ecosystem, scored, mean HAVING points > {_ROUNDING}"""
