"""The one rule by which a sweep is counted: an origin counts once, and once in each group that lists it."""

from collections.abc import Sequence

from warehouse.census.grouping import Scored, grouped
from warehouse.gaps import READ
from warehouse.sql import literal
from warehouse.tables import SCAN_ATTEMPTS, SCORES, SITE_FACTS

# A macro holds the query, so that it is bound only when it is asked for and a report can put a table in its place.
STANDINGS_MACRO = "_standings_sql()"
STANDINGS = f"query({STANDINGS_MACRO})"
STANDINGS_NEED = (SCORES, SCAN_ATTEMPTS, SITE_FACTS)
COUNTED = "standing IN ('scored', 'not_measured')"
_VACANT = "('parked', 'placeholder')"
# Many sites land on one identity provider, consent host or parking page, and are still many sites.
_SHARED_LANDINGS = "('login', 'gate', 'parked', 'placeholder')"
_LISTING = ("rank", "rank_bucket", "ecosystem", "labels")
_OF_THE_SCAN = "sweep, rubric, scan_id, target_id, host, score, score_max, grade, level, blocked_reason, is_vacant"


def standings_sql() -> str:
    """A row for each score, with the scan that counts for its origin.

    A site that kept us from its homepage has no final_origin. Its origin is the one whose robots.txt did so.
    """
    landing = "coalesce(home_kind, blocked_reason)"
    return f"""SELECT *, CASE WHEN blocked_reason = 'excluded' THEN 'excluded'
            WHEN counted_as <> scan_id THEN 'same_origin'
            WHEN score IS NULL THEN 'not_measured' ELSE 'scored' END AS standing
        FROM (
            SELECT * EXCLUDE (line), first(scan_id) OVER (
                PARTITION BY sweep, rubric, coalesce(origin, scan_id)
                ORDER BY score IS NULL, NOT contains(origin || ':', '//' || host || ':'), line
            ) AS counted_as
            FROM (
                SELECT {_OF_THE_SCAN.removesuffix(", is_vacant")}, extractor_version, profile, line,
                    {", ".join(_LISTING)}, coalesce({landing} IN {_VACANT}, false) AS is_vacant,
                    CASE WHEN kind = 'package' OR blocked_reason = 'excluded' OR {landing} IN {_SHARED_LANDINGS}
                        THEN NULL ELSE coalesce(final_origin, replace(robots_url, '/robots.txt', '')) END AS origin
                FROM scores
                JOIN (SELECT sweep, scan_id, kind, final_origin, line, rank, rank_bucket, labels FROM scan_attempts)
                    USING (sweep, scan_id)
                LEFT JOIN (SELECT sweep, scan_id, extractor_version, home_kind, robots_url FROM site_facts
                    WHERE home_state <> {literal(READ)}) USING (sweep, scan_id, extractor_version)))"""


def census_sql(scored: Sequence[Scored]) -> str:
    selected = f"{_OF_THE_SCAN}, standing, extractor_version, rank, rank_bucket, labels, registry, captured"
    return f"SELECT {selected}, group_name AS ecosystem FROM ({grouped(STANDINGS, scored)})"


def group_members_sql(scored: Sequence[Scored]) -> str:
    listing = ", ".join(_LISTING)
    return f"""WITH standings AS MATERIALIZED (FROM {STANDINGS}), further AS (
            SELECT sweep, rubric, counted_as AS scan_id, {listing} FROM standings WHERE standing = 'same_origin'
            UNION ALL
            SELECT sweep, rubric, counted_as, {listing}
            FROM repeated_lines JOIN (SELECT sweep, rubric, target_id, counted_as FROM standings) USING (sweep, target_id)
        ), listings AS (
            SELECT *, false AS is_repeat FROM standings WHERE standing <> 'same_origin'
            UNION ALL BY NAME
            SELECT *, true AS is_repeat
            FROM (SELECT * EXCLUDE ({listing}) FROM standings) JOIN further USING (sweep, rubric, scan_id)
        )
        SELECT sweep, rubric, group_name AS ecosystem, scan_id, count(*) AS listed, bool_and(is_repeat) AS is_repeat,
            any_value(COLUMNS(['host', 'standing', 'is_vacant', 'score', 'registry', 'captured']))
        FROM ({grouped("listings", scored)}) GROUP BY sweep, rubric, group_name, scan_id"""
