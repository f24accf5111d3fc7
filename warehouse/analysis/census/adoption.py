"""Each check's own denominator: the origins where it was read, and where a failure could have been seen too."""

import re
from collections.abc import Iterable
from functools import partial

from warehouse.analysis.census.counting import IS_RATED
from warehouse.analysis.census.grouping import Scored, grouped_if_asked
from warehouse.analysis.census.stages import CHECK_TALLIES, STANDINGS
from warehouse.analysis.census.statistics import rate_columns
from warehouse.gaps import READ
from warehouse.rubric.codes import KIND_SHIFT, Kind
from warehouse.rubric.formula import column
from warehouse.rubric.model import Check, Rubric, Rule
from warehouse.site.facts import GROUP_OF_FACT
from warehouse.sql import literal

# Added to the Kind of a result where a failure could not have been seen.
_ONE_SIDED = 8
# A reader stops looking once it finds its document. To call the document absent it needs these too.
_ABSENT_ONLY_WITH_MARKUP = frozenset("twin feed opensearch rsl policy docs status sandbox".split())
_ABSENT_ONLY_WITH_ROBOTS = frozenset("signal sitemap products rsl policy".split())
# These do not depend on how the site answers for a path that it lacks.
_NOT_AT_A_PATH = frozenset("scan home markup control robots signal dns negotiation schema".split())
_HIDES_A_MISS = "('forbidden', 'challenge', 'login', 'gate', 'other_site', 'server_error', 'redirect_failed')"


def facts_named(rubric: Rubric, rules: Iterable[Rule]) -> set[str]:
    """By their words. Compiling the rubric would tell too, but takes longer than opening a store."""
    words: set[str] = set()
    waiting = [f"{rule.when} {rule.points}" for rule in rules]
    while waiting:
        new = set(re.findall(r"\w+", re.sub(r"'[^']*'", "", waiting.pop()).lower())) - words
        words |= new
        waiting += [rubric.values[word] for word in new if word in rubric.values]
    return words & GROUP_OF_FACT.keys()


def _blind_spots(rubric: Rubric, check: Check) -> list[str]:
    """Conditions over site_facts, under each of which a site without the thing would get an na, and not a fail."""
    facts = facts_named(rubric, check.rules)
    groups = {*(GROUP_OF_FACT[fact] for fact in facts), *check.depends_on}
    # A rule that gives a result by a state decides by itself what an unread group means.
    decided = facts_named(rubric, (rule for rule in check.rules if rule.status != "na"))
    at_a_path = groups - _NOT_AT_A_PATH or set(check.reads.values()) - {"/", "/robots.txt"}
    states = [f"{group}_state" for group in sorted(groups) if f"{group}_state" not in decided]
    if groups & _ABSENT_ONLY_WITH_MARKUP:
        states.append("coalesce(markup_state, home_state)")
    if groups & _ABSENT_ONLY_WITH_ROBOTS:
        states.append("robots_state")
    if "signal" in groups:
        states.append("if(extractor_version = 1, home_state, NULL)")
    conditions = [f"{state} <> {literal(READ)}" for state in states]
    if at_a_path:
        conditions.append(f"control_state IN {_HIDES_A_MISS}")
    if "twin_html_md_asked" in facts:
        conditions.append("sweep IN (SELECT sweep FROM site_facts WHERE NOT twin_html_md_asked)")
    return conditions


def _in_place(value: str) -> str:
    """The same value. DuckDB moves no work across an unnest but filters, which a materialised WITH would stop too."""
    return f"unnest([{value}])"


def results_sql(scored: Scored, condition: str = "true") -> str:
    """For each scan and check, a number that is the Kind observed if it enters the check's rate, and else larger."""
    rubric, source = scored
    spots = {
        name: _blind_spots(rubric, check) if rubric.kind == "site" else [] for name, check in rubric.checks.items()
    }
    # As bits of one number, so that few columns go through the join.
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
        FROM ({branches}) WHERE result <= {Kind.FAIL}"""


def tallies_sql(scored: Scored) -> str:
    """Each check's results in each group. Summed without the repeats, they are the whole sweep's."""
    keys = "sweep, rubric, ecosystem, is_repeat"
    checks = scored.rubric.checks
    counted = {"passed": f"= {Kind.PASS}", "partial": f"= {Kind.WARN}", "failed": f"= {Kind.FAIL}"}
    counted["one_sided"] = f"BETWEEN {_ONE_SIDED} AND {_ONE_SIDED + Kind.FAIL}"
    sums = (
        f"count_if({column('result', name)} {test}) AS {column(count, name)}"
        for name in checks
        for count, test in counted.items()
    )
    lists = {"check_id": map(literal, checks), "dimension": (literal(check.dimension) for check in checks.values())}
    lists |= {count: map(partial(column, count), checks) for count in counted}
    unnested = (f"unnest([{', '.join(each)}]) AS {name}" for name, each in lists.items())
    # Left to itself, DuckDB may count below the join, with a row of counts for each scan.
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
