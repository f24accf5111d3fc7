"""The cases in which a site's check could pass, but could not fail. A rate of adoption leaves them out."""

import re
from collections.abc import Iterable

from warehouse.gaps import READ
from warehouse.rubric.model import Check, Rubric, Rule
from warehouse.sql import literal

# A reader stops once it finds its document. To call the document absent, it must also have read the homepage's markup.
_ABSENT_ONLY_WITH_MARKUP = frozenset("twin feed opensearch rsl policy docs status sandbox".split())
_ABSENT_ONLY_WITH_ROBOTS = frozenset("signal sitemap products rsl policy".split())
# These do not depend on how the site answers for a path that it lacks.
_NOT_AT_A_PATH = frozenset("scan home markup control robots signal dns negotiation schema".split())
_HIDES_A_MISS = "('forbidden', 'challenge', 'login', 'gate', 'other_site', 'server_error', 'redirect_failed')"


def facts_named(rubric: Rubric, rules: Iterable[Rule]) -> set[str]:
    """Finds the facts that rules name by searching their text, since compiling the rubric takes longer than opening a
    store.
    """
    words: set[str] = set()
    waiting = [f"{rule.when} {rule.points}" for rule in rules]
    while waiting:
        new = set(re.findall(r"\w+", re.sub(r"'[^']*'", "", waiting.pop()).lower())) - words
        words |= new
        waiting += [rubric.values[word] for word in new if word in rubric.values]
    return words & rubric.of.group_of_fact.keys()


def blind_spots(rubric: Rubric, check: Check) -> list[str]:
    """Conditions over site_facts, under each of which a site without the thing would get an na, and not a fail."""
    facts = facts_named(rubric, check.rules)
    groups = {*(rubric.of.group_of_fact[fact] for fact in facts), *check.depends_on}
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
