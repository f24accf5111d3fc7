"""The one rule by which a sweep is counted: an origin counts once, and once in each group that lists it.

DuckDB passes no filter into a WITH that is read twice. So these use none, and a query of one sweep reads only that.
"""

from collections.abc import Sequence

import duckdb

from warehouse.analysis.census.grouping import Scored, grouped
from warehouse.analysis.census.stages import STANDINGS
from warehouse.gaps import READ
from warehouse.registry import kind_named, kinds
from warehouse.site.target_ids import AFTER_ORIGIN_SQL
from warehouse.sql import literal
from warehouse.store.columns import Table
from warehouse.store.tables import SCAN_ATTEMPTS, SCORES

COUNTED = "standing IN ('scored', 'not_measured')"
IS_RATED = f"{COUNTED} AND NOT is_vacant"
_VACANT = "('parked', 'placeholder')"
# Many sites land on one identity provider, consent host or parking page, and are still many sites.
_SHARED_LANDINGS = "('login', 'gate', 'parked', 'placeholder')"
_ROBOTS_ORIGIN = """replace(if(regexp_full_match(robots_final_url, 'https?://[^/]+/robots.txt'), robots_final_url,
    robots_url), '/robots.txt', '')"""
_STANDING = """CASE WHEN blocked_reason = 'excluded' THEN 'excluded' WHEN counted_as <> scan_id THEN 'same_origin'
    WHEN score IS NULL THEN 'not_measured' ELSE 'scored' END AS standing"""
_LISTING = ("rank", "rank_bucket", "ecosystem", "labels")
_OF_THE_SCAN = "sweep, rubric, scan_id, target_id, host, score, score_max, grade, level, blocked_reason"
_OF_A_MEMBER = ["host", "standing", "is_vacant", "score", "grade", "level", "blocked_reason", "registry", "captured"]


def standings_tables() -> list[Table]:
    return [SCORES, SCAN_ATTEMPTS, kind_named("site").facts]


def standings_sql(attempts: str = "scan_attempts") -> str:
    """Selects a row for each score, with the scan that counts for its origin.

    A site whose robots.txt kept us from its homepage has no final_origin, so the origin of that robots.txt is used,
    after any redirect to the robots.txt of another origin.
    A section counts on its own, so its path is part of its origin.
    """
    by_origin = ", ".join(literal(name) for name, kind in kinds().items() if kind.counts_by_origin)
    landing = "coalesce(home_kind, blocked_reason)"
    return f"""SELECT *, {_STANDING}
        FROM (
            SELECT * EXCLUDE (line), first(scan_id) OVER (
                PARTITION BY sweep, rubric, coalesce(origin, scan_id)
                ORDER BY score IS NULL, NOT contains(origin || ':', '//' || host || ':'), line
            ) AS counted_as
            FROM (
                SELECT {_OF_THE_SCAN}, extractor_version, profile, line, {", ".join(_LISTING)},
                    coalesce({landing} IN {_VACANT}, false) AS is_vacant,
                    CASE WHEN kind NOT IN ({by_origin}) OR blocked_reason = 'excluded'
                        OR {landing} IN {_SHARED_LANDINGS}
                        THEN NULL ELSE coalesce(final_origin, {_ROBOTS_ORIGIN})
                            || {AFTER_ORIGIN_SQL} END AS origin
                FROM scores
                JOIN (SELECT sweep, scan_id, kind, final_origin, line, rank, rank_bucket, labels FROM {attempts})
                    USING (sweep, scan_id)
                LEFT JOIN (SELECT sweep, scan_id, extractor_version, home_kind, robots_url, robots_final_url
                    FROM site_facts WHERE home_state <> {literal(READ)}) USING (sweep, scan_id, extractor_version)))"""


def scores_with_standings(views: duckdb.DuckDBPyConnection, condition: str) -> str:
    """SQL for the scores of the sweeps that meet a condition, each with its standing.

    Most origins are reached once, so it first finds those that may not be, and sorts only their scans.
    """
    views.execute(f"""CREATE OR REPLACE TABLE contested AS
        SELECT sweep, scan_id, kind, final_origin, line, rank, rank_bucket, labels FROM scan_attempts
        WHERE {condition} AND (final_origin IS NULL OR hash(sweep, final_origin) IN (
            SELECT hash(sweep, final_origin) AS origin FROM (
                SELECT sweep, final_origin FROM scan_attempts
                UNION ALL SELECT sweep, {_ROBOTS_ORIGIN} FROM site_facts WHERE home_state <> {literal(READ)}
            ) WHERE {condition} GROUP BY origin HAVING count(*) > 1));
        CREATE OR REPLACE TABLE outranked AS
        SELECT sweep, rubric, scan_id, counted_as FROM ({standings_sql("contested")}) WHERE counted_as <> scan_id""")
    return f"(SELECT *, {_STANDING} FROM scores LEFT JOIN outranked USING (sweep, rubric, scan_id) WHERE {condition})"


def census_sql(scored: Sequence[Scored]) -> str:
    selected = (
        f"{_OF_THE_SCAN}, standing, is_vacant, origin, extractor_version, rank, rank_bucket, labels, registry, captured"
    )
    return f"SELECT {selected}, group_name AS ecosystem FROM ({grouped(str(STANDINGS), scored)})"


def group_members_sql(scored: Sequence[Scored]) -> str:
    """If several lines of a list lead to one origin, the origin is a member of each line's group."""
    line = f"struct_pack({', '.join(_LISTING)})"
    # An origin with further lines gets a row for each, and a NULL one that stands for its own line.
    further = f"""SELECT sweep, rubric, counted_as AS scan_id,
            unnest([NULL] || flatten(list(list_concat(if(standing = 'same_origin', [{line}], []), repeats)))) AS further
        FROM {STANDINGS}
        LEFT JOIN (SELECT sweep, target_id, list({line}) AS repeats FROM repeated_lines GROUP BY ALL)
            USING (sweep, target_id)
        WHERE standing = 'same_origin' OR repeats IS NOT NULL GROUP BY sweep, rubric, counted_as"""
    of_the_line = ", ".join(f"if(further IS NULL, {name}, further.{name}) AS {name}" for name in _LISTING)
    listings = f"""(SELECT * REPLACE ({of_the_line}), further IS NOT NULL AS is_further
        FROM {STANDINGS} LEFT JOIN ({further}) USING (sweep, rubric, scan_id) WHERE standing <> 'same_origin')"""
    return f"""SELECT sweep, rubric, group_name AS ecosystem, scan_id, count(*) AS listed,
            bool_and(is_further) AS is_repeat, any_value(COLUMNS({_OF_A_MEMBER}))
        FROM ({grouped(listings, scored)}) GROUP BY sweep, rubric, group_name, scan_id
        HAVING group_name IS NOT NULL OR NOT is_repeat"""
