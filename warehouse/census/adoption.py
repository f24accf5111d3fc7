"""Each check's own denominator: the origins where it was read, and where a failure could have been seen too."""

import re
from collections.abc import Iterable

from warehouse.census.grouping import RATED_MEMBERS, Scored
from warehouse.census.statistics import rate_columns
from warehouse.gaps import READ
from warehouse.rubric.codes import KIND_SHIFT, Kind
from warehouse.rubric.formula import column
from warehouse.rubric.model import Check, Rubric, Rule
from warehouse.site_facts import GROUP_OF_FACT
from warehouse.sql import literal

ONE_SIDED = 3
# A reader stops looking once it finds its document. To call the document absent it needs these too.
_ABSENT_ONLY_WITH_MARKUP = frozenset("twin feed opensearch rsl policy docs status sandbox".split())
_ABSENT_ONLY_WITH_ROBOTS = frozenset("signal sitemap products rsl policy".split())
# These do not depend on how the site answers for a path that it lacks.
_NOT_AT_A_PATH = frozenset("scan home markup control robots signal dns negotiation schema ratelimit".split())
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


def _could_fail(rubric: Rubric, check: Check) -> str:
    """SQL over site_facts: whether a site without the thing would have got a fail, and not an na."""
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
    conditions = [f"coalesce({state} = {literal(READ)}, true)" for state in states]
    if at_a_path:
        conditions.append(f"coalesce(control_state NOT IN {_HIDES_A_MISS}, true)")
    if "twin_html_md_asked" in facts:
        conditions.append("sweep NOT IN (SELECT sweep FROM site_facts WHERE NOT twin_html_md_asked)")
    return " AND ".join(conditions) or "true"


def results_sql(scored: Scored, condition: str = "true") -> str:
    """For each scan and check: the Kind that enters the check's rate, ONE_SIDED, or NULL where it was not read."""
    rubric, source = scored
    is_sites = rubric.kind == "site"
    needs = {name: _could_fail(rubric, check) if is_sites else "true" for name, check in rubric.checks.items()}
    flags = {sql: column("could_fail", str(number)) for number, sql in enumerate(dict.fromkeys(needs.values()))}
    results = []
    for name, sql in needs.items():
        kind = f"(({column('check', name)} >> {KIND_SHIFT}) & 7)"
        result = f"CASE WHEN {kind} > {Kind.FAIL} THEN NULL WHEN {flags[sql]} THEN {kind} ELSE {ONE_SIDED} END"
        results.append(f"({result})::TINYINT AS {column('result', name)}")
    facts = f"""SELECT sweep, scan_id, extractor_version, {", ".join(f"{sql} AS {flag}" for sql, flag in flags.items())}
        FROM {rubric.kind}_facts"""
    return f"""SELECT sweep, rubric, scan_id, {", ".join(results)}
        FROM {source} JOIN ({facts}) USING (sweep, scan_id, extractor_version) WHERE {condition}"""


def adoption_sql(scored: Scored) -> str:
    checks = scored.rubric.checks
    counted = {"passed": Kind.PASS, "partial": Kind.WARN, "failed": Kind.FAIL, "one_sided": ONE_SIDED}
    tallies = (
        f"count(CASE WHEN is_rated AND {column('result', name)} = {result} THEN 1 END) AS {column(count, name)}"
        for name in checks
        for count, result in counted.items()
    )
    # Over one materialised table, a filter on check_id drops the other branches and the columns that they read.
    branches = (
        f"SELECT sweep, rubric, ecosystem, {literal(name)} AS check_id, {literal(check.dimension)} AS dimension, "
        f"{', '.join(f'{column(count, name)} AS {count}' for count in counted)} FROM tallies"
        for name, check in checks.items()
    )
    return f"""WITH tallies AS MATERIALIZED (
            SELECT sweep, rubric, ecosystem, {", ".join(tallies)}
            FROM ({results_sql(scored)}) JOIN {RATED_MEMBERS} USING (sweep, rubric, scan_id) GROUP BY ALL)
        SELECT * EXCLUDE (failed), {rate_columns("passed", "measured")},
            {rate_columns("published", "measured", "published_")}
        FROM (SELECT *, passed + partial AS published, passed + partial + failed AS measured
            FROM ({" UNION ALL ".join(branches)}))"""
