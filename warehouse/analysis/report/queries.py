"""The SQL behind each figure. Readers see it and run it, so it is laid out for them."""

from collections.abc import Iterable

from warehouse.analysis.census.change import comparing
from warehouse.analysis.census.choices import grouping_statement
from warehouse.analysis.census.grouping import split_grouping
from warehouse.analysis.census.statistics import rate_columns
from warehouse.analysis.report.subjects import Subject
from warehouse.analysis.summary import BAND_WIDTH
from warehouse.sql import literal

FIXES_FOR_A_GROUP = 3
# Fewer files with one outline may well be a coincidence.
LEAST_FOR_A_TEMPLATE = 3
LLMS_CHECK = "llms-txt"
_IN_ORDER = "group_order(ecosystem), ecosystem"
_ADOPTION = """measured, passed, partial, rate, low, high,
  published, published_rate, published_low, published_high, one_sided"""
_BLOCKING = """sites, named, blocked, blocked_by_name, partial, rate, low, high,
  named_rate, named_low, named_high, partial_rate, partial_low, partial_high"""
_COMPARED = "sweep_before, sweep_after, rubric"


def _where(subject: Subject) -> str:
    return f"WHERE sweep = {literal(subject.sweep)} AND rubric = {literal(subject.rubric.id)}"


def _by_group(subject: Subject, queries: dict[str, str]) -> dict[str, str]:
    return {name: grouping_statement(subject.by) + query for name, query in queries.items()}


def _shares(keys: str, source: str, within: str = "") -> str:
    return f"""WITH counts AS (
  SELECT {keys}, count(scan_id) AS targets
  FROM {source} GROUP BY ALL
)
SELECT *, sum(targets) OVER ({within}) AS out_of, {rate_columns("targets", "out_of")}
FROM counts ORDER BY"""


def figure_queries(subject: Subject) -> dict[str, str]:
    """Each query needs only this sweep's views. Those by group set ecosystem_by, and the others need it unset."""
    where = _where(subject)
    scored, counted = f"{where} AND standing = 'scored'", f"{where} AND standing IN ('scored', 'not_measured')"
    kind = subject.rubric.of
    fixable = "status IN ('warn', 'fail')" + ("" if kind.has_profiles else " OR gap_owner = 'publisher'")
    gain = f"""sum(if({fixable}, targets, 0)) AS targets, sum(targets) AS out_of,
  round(sum(if({fixable}, points_to_gain, 0)::DECIMAL(18, 6)) / sum(targets), 2) AS mean_gain
FROM outcome_counts {where}"""
    names = split_grouping(subject.by)
    order = _IN_ORDER if "rank" in names or len(names) > 1 else "scored DESC, ecosystem"

    def classes(name: str, values: Iterable[str]) -> str:
        """An empty class has a rate too."""
        every = f"unnest([{', '.join(values)}]) AS classes({name})"
        return f"{_shares(name, f'{every} LEFT JOIN (FROM census {scored}) USING ({name})')} {name}"

    def in_groups(key: str, condition: str) -> str:
        return f"{_shares(f'ecosystem, {key}', f'group_members {condition}', 'PARTITION BY ecosystem')} {_IN_ORDER}, 2"

    def lost(split: str) -> str:
        return f"""SELECT ecosystem, scored, {split}, sum(points::DECIMAL(9, 3))::DOUBLE AS points
FROM lost_points {where}
GROUP BY ecosystem, scored, {split} ORDER BY {order}, {split}"""

    band = f"least(floor(score / {BAND_WIDTH}) * {BAND_WIDTH}, {100 - BAND_WIDTH})::INTEGER AS score_from"
    result = "if(standing = 'scored', 'scored', coalesce(blocked_reason, 'nothing_counted')) AS result"
    is_mixed = subject.planned != subject.manifest["planned"]
    of_kind = f"sweep = {literal(subject.sweep)} AND kind = {literal(kind.name)}"
    planned = f"(SELECT count(*) FROM targets WHERE {of_kind})" if is_mixed else "planned"
    totals = {
        "summary": f"""SELECT count(*) AS scored, max(score) AS best, round(quantile_cont(score, 0.9), 2) AS p90,
  round(median(score), 2) AS median, count(*) FILTER (score_max > score) AS partly_read
FROM census {scored}""",
        "funnel": f"""WITH counts AS (
  SELECT count(*) FILTER (standing <> 'excluded') AS attempted,
    count(*) FILTER (standing IN ('scored', 'not_measured')) AS counted,
    count(*) FILTER (standing = 'scored') AS scored
  FROM census {where}
)
SELECT unnest(['listed', 'valid', 'distinct', 'planned', 'attempted', 'counted', 'scored']) AS stage,
  unnest([listed, listed - rejected, listed - rejected - duplicates, {planned},
    attempted, counted, scored]) AS targets
FROM sweeps, counts WHERE sweep = {literal(subject.sweep)}""",
        "results": f"{_shares(result, f'census {counted}')} targets DESC, result",
        "scores": f"{_shares(band, f'census {scored}')} score_from",
        "grades": classes("grade", map(literal, subject.rubric.grades)),
        "adoption": f"""SELECT dimension, check_id, {_ADOPTION}
FROM adoption {where}
ORDER BY dimension, rate DESC, check_id""",
        "fixes": f"""SELECT check_id,
  {gain} AND NOT is_repeat
GROUP BY check_id HAVING mean_gain > 0 ORDER BY mean_gain DESC, check_id""",
    }
    ceilings = "composite" if kind.has_profiles else "structural, configured"
    groups = {
        "ceilings": f"""SELECT ecosystem, targets, scored, {ceilings},
  best, p90, median, mean, listed
FROM ceilings {where}
ORDER BY {order}""",
        "coverage": f"""SELECT ecosystem, listed, targets, scored, {rate_columns("scored", "targets")}
FROM ceilings {where}
ORDER BY {order}""",
        "lost-by-dimension": lost("dimension"),
        "lost-by-owner": lost("gap_owner"),
        "fixes-by-group": f"""SELECT ecosystem, check_id,
  {gain}
GROUP BY ecosystem, check_id HAVING mean_gain > 0
QUALIFY row_number() OVER (PARTITION BY ecosystem ORDER BY mean_gain DESC, check_id) <= {FIXES_FOR_A_GROUP}
ORDER BY {_IN_ORDER}, mean_gain DESC, check_id""",
        "adoption-by-group": f"""SELECT ecosystem, check_id, {_ADOPTION}
FROM adoption {where}
ORDER BY check_id, {_IN_ORDER}""",
        "results-by-group": in_groups(result, counted),
        "scores-by-group": in_groups(band, scored),
        "grades-by-group": in_groups("grade", scored),
    }
    if subject.rubric.levels:
        totals["levels"] = classes("level", map(str, subject.rubric.levels))
        groups["levels-by-group"] = in_groups("level", scored)
    if kind.has_crawler_policy:
        blocking = f"{_BLOCKING}\nFROM crawler_blocking WHERE sweep = {literal(subject.sweep)}\nORDER BY"
        totals["crawlers"] = f"SELECT crawler, operator, purpose, {blocking} blocked DESC, named DESC, crawler"
        groups["crawlers-by-group"] = f"SELECT ecosystem, crawler, {blocking} crawler, {_IN_ORDER}"
    if not kind.has_profiles:
        totals["gaps"] = f"""SELECT gap_owner, reason, list(DISTINCT dimension ORDER BY dimension) AS dimensions,
  round(sum(points_lost::DECIMAL(18, 6)) / (SELECT count(*) FROM census {scored}), 2) AS mean_points
FROM outcome_counts {where} AND gap_owner IS NOT NULL AND NOT is_repeat
GROUP BY gap_owner, reason ORDER BY mean_points DESC, gap_owner, reason"""
    if kind.census_columns:
        groups["capture"] = f"""SELECT ecosystem, scored, captured, capture_rate, capture_low, capture_high
FROM ceilings {where} AND scored > 0
ORDER BY {order}"""
    return totals | kind.report_queries(subject.sweep, subject.rubric) | _by_group(subject, groups)


def vendor_queries(subject: Subject, crawler: str) -> dict[str, str]:
    queries = {
        "vendors": f"""WITH sites AS (
  SELECT robots_managed_by, home_cdn, home_platform, count(*) AS sites,
    count_if(access = 'blocked') AS blocked, count_if(signal_found) AS signals
  FROM crawler_policy WHERE sweep = {literal(subject.sweep)} AND crawler = {literal(crawler)} GROUP BY ALL
), vendors AS (
  SELECT fact, vendor, sum(sites) AS sites, sum(blocked) AS blocked, sum(signals) AS signals
  FROM sites UNPIVOT INCLUDE NULLS (vendor FOR fact IN (robots_managed_by, home_cdn, home_platform)) GROUP BY ALL
)
SELECT *, {rate_columns("blocked", "sites", "blocked_")},
  {rate_columns("signals", "sites", "signals_")}
FROM vendors ORDER BY fact, vendor IS NULL, sites DESC, vendor"""
    }
    if LLMS_CHECK in subject.rubric.checks:
        queries["generators"] = f"""WITH files AS (
  SELECT llms_generator, count(*) AS files, count_if(observed = 'pass') AS valid
  FROM rated_outcomes JOIN site_facts USING (sweep, scan_id, extractor_version)
  {_where(subject)} AND check_id = '{LLMS_CHECK}' AND observed <> 'fail' GROUP BY ALL
), generators AS (
  SELECT if(llms_generator LIKE 'skeleton:%' AND files < {LEAST_FOR_A_TEMPLATE}, NULL, llms_generator) AS generator,
    sum(files) AS published, sum(valid) AS passed
  FROM files GROUP BY ALL
)
SELECT *, sum(published) OVER () AS out_of, {rate_columns("published", "out_of")},
  {rate_columns("passed", "published", "passed_")}
FROM generators ORDER BY generator IS NULL, published DESC, generator"""
    return queries


def change_queries(subject: Subject) -> dict[str, str]:
    """Returns the queries that compare the sweep with the one before it in its trend."""
    where = f"WHERE rubric = {literal(subject.rubric.id)}"

    def changes(view: str, key: str) -> tuple[str, str]:
        return (
            f"SELECT * EXCLUDE ({_COMPARED}, ecosystem) FROM {view} {where}\nORDER BY change DESC, {key}",
            f"SELECT * EXCLUDE ({_COMPARED}) FROM {view} {where}\nORDER BY {key}, {_IN_ORDER}",
        )

    totals = {
        "panel": f"""SELECT membership, reason, count(*) AS targets FROM panel {where} AND membership <> 'unscored'
GROUP BY ALL ORDER BY membership DESC, targets DESC, reason"""
    }
    groups = {
        "panel-by-group": f"""WITH counts AS (
  SELECT ecosystem, count(*) AS had_score, count_if(membership = 'left') AS left_panel,
    round(avg(score_before::DECIMAL(4, 1)) FILTER (membership = 'stayed'), 2) AS mean_before,
    round(avg(score_after::DECIMAL(4, 1)), 2) AS mean_after
  FROM panel JOIN (SELECT rubric, scan_id AS scan_before, ecosystem FROM group_members) USING (rubric, scan_before)
  {where} AND score_before IS NOT NULL GROUP BY ALL
)
SELECT *, {rate_columns("left_panel", "had_score", "left_")}
FROM counts ORDER BY {_IN_ORDER}"""
    }
    totals["change"], groups["change-by-group"] = changes("adoption_change", "check_id")
    if subject.rubric.of.has_crawler_policy:
        totals["blocking-change"], groups["blocking-change-by-group"] = changes("blocking_change", "crawler")
    queries = totals | _by_group(subject, groups)
    return {name: comparing(*subject.trend[-2:]) + query for name, query in queries.items()}


def trend_query(subject: Subject) -> str:
    """A target of an earlier sweep is matched with one of this sweep in the ways that the panel is."""
    return f"""WITH scored AS (
  SELECT sweep, scan_id, origin, target_id, site_name(target_id) AS name, score FROM census
  WHERE sweep IN ({", ".join(map(literal, subject.trend))})
    AND rubric = {literal(subject.rubric.id)} AND standing = 'scored'
), latest AS (FROM scored WHERE sweep = {literal(subject.sweep)}), matched AS (
  SELECT sweep, coalesce(by_origin, by_target, by_name) AS site,
    arg_min(score, (by_origin IS NULL, by_target IS NULL, scan_id)) AS score
  FROM scored LEFT JOIN (SELECT origin, scan_id AS by_origin FROM latest) USING (origin)
  LEFT JOIN (SELECT target_id, scan_id AS by_target FROM latest) USING (target_id)
  LEFT JOIN (SELECT name, min(scan_id) AS by_name FROM latest GROUP BY name) USING (name)
  WHERE site IS NOT NULL GROUP BY ALL
)
SELECT sweep, started_at::DATE AS started, count(*) AS targets, max(score) AS best,
  round(quantile_cont(score, 0.9), 2) AS p90, round(median(score), 2) AS median,
  round(avg(score::DECIMAL(4, 1)), 2) AS mean
FROM (FROM matched QUALIFY count(*) OVER (PARTITION BY site) = {len(subject.trend)}) JOIN sweeps USING (sweep)
GROUP BY sweep, started_at ORDER BY started_at, sweep"""
