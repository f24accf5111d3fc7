"""Which AI crawlers each site blocks: today's list of crawlers, applied to the stored facts of robots.txt."""

from warehouse.analysis.census.counting import IS_RATED
from warehouse.analysis.census.grouping import check_name, grouped_if_asked
from warehouse.analysis.census.stages import POLICY_TALLIES, STANDINGS
from warehouse.analysis.census.statistics import rate_columns
from warehouse.analysis.census.tables import VENDOR_FACTS
from warehouse.rubric.loading import shipped_ids
from warehouse.site.crawlers import crawler_list
from warehouse.sql import literal

# robots_blocked is NULL in facts from before extractor version 2, and for a file that was not read.
POLICIES = f"""(SELECT sweep, scan_id, extractor_version AS policy_version, {", ".join(VENDOR_FACTS)},
        {{agents: robots_agents, blocked: robots_blocked, restricted: robots_restricted,
        root_denied: robots_root_denied}} AS policy
    FROM site_facts SEMI JOIN (SELECT sweep, max(extractor_version) AS extractor_version FROM site_facts GROUP BY sweep)
        USING (sweep, extractor_version)
    WHERE robots_blocked IS NOT NULL)"""
_CRAWLER = "crawler, operator, purpose"


def named_sql(policy: str) -> str:
    return f"lower(crawler) IN {policy}.agents"


def _group_that_applies(policy: str) -> str:
    return f"if({named_sql(policy)}, lower(crawler), '*')"


def access_sql(policy: str) -> str:
    return f"""CASE WHEN {_group_that_applies(policy)} IN {policy}.blocked THEN 'blocked'
        WHEN lower(crawler) IN {policy}.restricted THEN 'partial' ELSE 'allowed' END"""


def counting_rubrics() -> str:
    """Chooses a rubric for views that name none: each sweep's newest, or one that has a check that the sweep is grouped
    by.
    """
    shipped = f"[{', '.join(map(literal, shipped_ids()))}]"
    return f"""(FROM (SELECT DISTINCT sweep, rubric FROM scores) QUALIFY row_number() OVER (PARTITION BY sweep ORDER BY
        rubric NOT IN (SELECT rubric FROM checks WHERE check_id IN ({check_name(1)}, {check_name(2)})),
        list_position({shipped}, rubric) DESC NULLS LAST, rubric) = 1)"""


def crawlers_sql() -> str:
    version, crawlers = crawler_list()
    rows = ", ".join(f"({', '.join(map(literal, crawler))})" for crawler in crawlers)
    return f"SELECT *, {literal(version)} AS list_version FROM (VALUES {rows}) AS crawlers({_CRAWLER})"


def crawler_policy_sql() -> str:
    return f"""SELECT sweep, scan_id, host, {_CRAWLER}, {named_sql("policy")} AS named,
            {access_sql("policy")} AS access, policy_version AS extractor_version, {", ".join(VENDOR_FACTS)},
            {_group_that_applies("policy")} NOT IN policy.root_denied AS may_fetch_homepage
        FROM {STANDINGS} SEMI JOIN {counting_rubrics()} USING (sweep, rubric) JOIN {POLICIES} USING (sweep, scan_id),
            crawlers
        WHERE {IS_RATED}"""


def policy_tallies_sql() -> str:
    """How many sites of each group have each policy. Most sites share theirs with many others."""
    return f"""SELECT sweep, ecosystem, is_repeat, policy, count(*) AS alike
        FROM group_members SEMI JOIN {counting_rubrics()} USING (sweep, rubric) JOIN {POLICIES} USING (sweep, scan_id)
        WHERE {IS_RATED} GROUP BY ALL"""


def crawler_blocking_sql() -> str:
    counts = {
        "sites": "true",
        "named": "is_named",
        "blocked": "access = 'blocked'",
        "blocked_by_name": "access = 'blocked' AND is_named",
        "partial": "access = 'partial'",
    }
    sums = ", ".join(f"sum(if({condition}, alike, 0))::BIGINT AS {name}" for name, condition in counts.items())
    return f"""SELECT *, {rate_columns("blocked", "sites")}, {rate_columns("named", "sites", "named_")},
            {rate_columns("partial", "sites", "partial_")}
        FROM (
            SELECT sweep, ecosystem, {_CRAWLER}, {sums}
            FROM (SELECT *, {named_sql("policy")} AS is_named, {access_sql("policy")} AS access
                FROM {grouped_if_asked(POLICY_TALLIES)}, crawlers)
            GROUP BY ALL)"""
