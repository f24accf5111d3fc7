"""Each check's own denominator: the origins where it was read, and where a failure could have been seen too."""

from functools import partial

from warehouse.analysis.census.counting import IS_RATED
from warehouse.analysis.census.grouping import Scored, grouped_if_asked
from warehouse.analysis.census.stages import CHECK_TALLIES, STANDINGS
from warehouse.analysis.census.statistics import rate_columns
from warehouse.rubric.codes import KIND_SHIFT, OutcomeKind
from warehouse.rubric.formula import column
from warehouse.sql import literal

# Added to the OutcomeKind of a result where a failure could not have been seen.
_ONE_SIDED = 8


def _in_place(value: str) -> str:
    """Returns the same value through an unnest. DuckDB pushes only filters across an unnest, and a materialised WITH
    would stop those too.
    """
    return f"unnest([{value}])"


def results_sql(scored: Scored, condition: str = "true") -> str:
    """For each scan and check, the OutcomeKind observed if it enters the check's rate, and else a larger number."""
    rubric, source = scored
    spots = {name: rubric.of.blind_spots(rubric, check) for name, check in rubric.checks.items()}
    # Pack the conditions as bits of one number, so that few columns go through the join.
    bits = {sql: 1 << n for n, sql in enumerate(dict.fromkeys(sql for each in spots.values() for sql in each))}
    blind = " + ".join(["0::BIGINT", *(f"coalesce({sql}, false)::BIGINT * {bit}" for sql, bit in bits.items())])
    results = (
        f"((({column('check', name)} >> {KIND_SHIFT}) & 7) "
        f"| (blind & {sum(map(bits.__getitem__, set(each)))} <> 0)::INTEGER * {_ONE_SIDED})::TINYINT"
        f" AS {column('result', name)}"
        for name, each in spots.items()
    )
    facts = f"SELECT sweep, scan_id, extractor_version, {_in_place(blind)} AS blind FROM {rubric.kind}_facts"
    return f"""SELECT sweep, rubric, scan_id, {", ".join(results)}
        FROM {source} JOIN ({facts}) USING (sweep, scan_id, extractor_version) WHERE {condition}"""


def rated_outcomes_sql(scored: Scored) -> str:
    keys = "sweep, rubric, scan_id, host, extractor_version"
    # Over one materialised table, a filter on check_id drops the other branches and the columns that they read.
    branches = " UNION ALL ".join(
        f"SELECT {keys}, {literal(name)} AS check_id, {column('result', name)} AS result FROM results"
        for name in scored.rubric.checks
    )
    return f"""WITH results AS MATERIALIZED (
            FROM ({results_sql(scored)}) JOIN (SELECT {keys} FROM {STANDINGS} WHERE {IS_RATED})
            USING (sweep, rubric, scan_id))
        SELECT {keys}, check_id, ['pass', 'warn', 'fail'][result + 1] AS observed
        FROM ({branches}) WHERE result <= {OutcomeKind.FAIL}"""


def tallies_sql(scored: Scored) -> str:
    """Counts each check's results in each group. Their sum without the repeats is the count for the whole sweep."""
    keys = "sweep, rubric, ecosystem, is_repeat"
    checks = scored.rubric.checks
    counted = {"passed": f"= {OutcomeKind.PASS}", "partial": f"= {OutcomeKind.WARN}", "failed": f"= {OutcomeKind.FAIL}"}
    counted["one_sided"] = f"BETWEEN {_ONE_SIDED} AND {_ONE_SIDED + OutcomeKind.FAIL}"
    sums = (
        f"count_if({column('result', name)} {test}) AS {column(count, name)}"
        for name in checks
        for count, test in counted.items()
    )
    lists = {"check_id": map(literal, checks), "dimension": (literal(check.dimension) for check in checks.values())}
    lists |= {count: map(partial(column, count), checks) for count in counted}
    unnested = (f"unnest([{', '.join(each)}]) AS {name}" for name, each in lists.items())
    # Without this, DuckDB may aggregate before the join, and keep a row of counts for each scan.
    members = f"""SELECT * REPLACE ({_in_place("is_repeat")} AS is_repeat) FROM ({results_sql(scored)})
        JOIN (SELECT {keys}, scan_id FROM group_members WHERE {IS_RATED}) USING (sweep, rubric, scan_id)"""
    return f"SELECT {keys}, {', '.join(unnested)} FROM (SELECT {keys}, {', '.join(sums)} FROM ({members}) GROUP BY ALL)"


def adoption_sql() -> str:
    counts = {name: name for name in ("passed", "partial", "one_sided")}
    counts |= {"published": "passed + partial", "measured": "passed + partial + failed"}
    return f"""SELECT *, {rate_columns("passed", "measured")}, {rate_columns("published", "measured", "published_")}
        FROM (
            SELECT sweep, rubric, ecosystem, check_id, dimension,
                {", ".join(f"sum({sql})::BIGINT AS {name}" for name, sql in counts.items())}
            FROM {grouped_if_asked(CHECK_TALLIES)} AS tallies GROUP BY ALL)"""
