"""The one rule by which a sweep is counted: an origin counts once, and once in each group that lists it."""

from collections.abc import Sequence

from warehouse.census.grouping import Scored, grouped
from warehouse.census.stages import STANDINGS
from warehouse.gaps import READ
from warehouse.sql import literal
from warehouse.tables import SCAN_ATTEMPTS, SCORES, SITE_FACTS

STANDINGS_NEED = (SCORES, SCAN_ATTEMPTS, SITE_FACTS)
COUNTED = "standing IN ('scored', 'not_measured')"
IS_RATED = f"{COUNTED} AND NOT is_vacant"
_VACANT = "('parked', 'placeholder')"
# Many sites land on one identity provider, consent host or parking page, and are still many sites.
_SHARED_LANDINGS = "('login', 'gate', 'parked', 'placeholder')"
_LISTING = ("rank", "rank_bucket", "ecosystem", "labels")
_OF_THE_SCAN = "sweep, rubric, scan_id, target_id, host, score, score_max, grade, level, blocked_reason"
_MEMBER = "sweep, rubric, scan_id, host, standing, is_vacant, score, grade, level, blocked_reason, registry, captured"


def standings_sql() -> str:
    """A row for each score, with the scan that counts for its origin.

    A site that kept us from its homepage has no final_origin. Its origin is the one whose robots.txt did so.
    """
    landing = "coalesce(home_kind, blocked_reason)"
    # Few origins are shared, so only those are sorted.
    return f"""WITH landings AS MATERIALIZED (
            SELECT {_OF_THE_SCAN}, extractor_version, profile, line, {", ".join(_LISTING)},
                coalesce({landing} IN {_VACANT}, false) AS is_vacant,
                CASE WHEN kind = 'package' OR blocked_reason = 'excluded' OR {landing} IN {_SHARED_LANDINGS}
                    THEN NULL ELSE coalesce(final_origin, replace(robots_url, '/robots.txt', '')) END AS origin
            FROM scores
            JOIN (SELECT sweep, scan_id, kind, final_origin, line, rank, rank_bucket, labels FROM scan_attempts)
                USING (sweep, scan_id)
            LEFT JOIN (SELECT sweep, scan_id, extractor_version, home_kind, robots_url FROM site_facts
                WHERE home_state <> {literal(READ)}) USING (sweep, scan_id, extractor_version)
        ), shared AS (
            SELECT sweep, rubric, origin, first(scan_id
                ORDER BY score IS NULL, NOT contains(origin || ':', '//' || host || ':'), line) AS first_scan
            FROM landings WHERE hash(sweep, rubric, origin) IN (
                SELECT hash(sweep, rubric, origin) FROM landings WHERE origin IS NOT NULL
                GROUP BY 1 HAVING count(*) > 1)
            GROUP BY ALL
        )
        SELECT * EXCLUDE (line, first_scan), coalesce(first_scan, scan_id) AS counted_as,
            CASE WHEN blocked_reason = 'excluded' THEN 'excluded' WHEN first_scan <> scan_id THEN 'same_origin'
                WHEN score IS NULL THEN 'not_measured' ELSE 'scored' END AS standing
        FROM landings LEFT JOIN shared USING (sweep, rubric, origin)"""


def census_sql(scored: Sequence[Scored]) -> str:
    selected = (
        f"{_OF_THE_SCAN}, standing, is_vacant, origin, extractor_version, rank, rank_bucket, labels, registry, captured"
    )
    return f"SELECT {selected}, group_name AS ecosystem FROM ({grouped(str(STANDINGS), scored)})"


def group_members_sql(scored: Sequence[Scored]) -> str:
    """A further line that leads to an origin adds it to that line's group, if the line has one."""
    listing = ", ".join(_LISTING)
    return f"""WITH standings AS MATERIALIZED (FROM {STANDINGS}), further AS MATERIALIZED (
            SELECT sweep, rubric, counted_as AS scan_id, {listing} FROM standings WHERE standing = 'same_origin'
            UNION ALL
            SELECT sweep, rubric, counted_as, {listing}
            FROM repeated_lines
            JOIN (SELECT sweep, rubric, target_id, counted_as FROM standings) USING (sweep, target_id)
        ), listings AS (
            SELECT *, false AS is_repeat FROM standings WHERE standing <> 'same_origin'
            UNION ALL BY NAME
            SELECT *, true AS is_repeat
            FROM (SELECT * EXCLUDE ({listing}) FROM standings) JOIN further USING (sweep, rubric, scan_id)
        ), members AS MATERIALIZED (
            SELECT {_MEMBER}, group_name AS ecosystem, is_repeat, scan_id IN (SELECT scan_id FROM further) AS has_further
            FROM ({grouped("listings", scored)})
        )
        SELECT {_MEMBER}, ecosystem, 1::BIGINT AS listed, is_repeat FROM members WHERE NOT has_further
        UNION ALL
        SELECT {_MEMBER}, ecosystem, count(*), bool_and(is_repeat) FROM members WHERE has_further
        GROUP BY ALL HAVING ecosystem IS NOT NULL OR NOT bool_and(is_repeat)"""
