"""The SQL behind each figure. Readers see it and run it, so it is laid out for them."""

from collections.abc import Iterable

from warehouse.report.subjects import Subject
from warehouse.report.views import BY_VARIABLE, wilson_sql
from warehouse.sql import literal
from warehouse.summary import BAND_WIDTH

FIXES_FOR_A_GROUP = 3


def grouping_statement(subject: Subject) -> str:
    return "" if subject.by == "ecosystem" else f"SET VARIABLE {BY_VARIABLE} = {literal(subject.by)};\n"


def figure_queries(subject: Subject) -> dict[str, str]:
    """Each needs this sweep's views only, and `grouping_statement` before it."""
    where = f"WHERE sweep = {literal(subject.sweep)} AND rubric = {literal(subject.rubric.id)}"
    scored = f"{where} AND standing = 'scored'"
    counted = f"{where} AND standing IN ('scored', 'not_measured')"
    is_sites = subject.rubric.kind == "site"
    fixable = "status IN ('warn', 'fail')" + ("" if is_sites else " OR gap_owner = 'publisher'")
    gain = f"""sum(if({fixable}, targets, 0)) AS targets, sum(targets) AS out_of,
  round(sum(if({fixable}, points_to_gain, 0)::DECIMAL(18, 6)) / sum(targets), 2) AS mean_gain
FROM outcome_counts {where}"""

    def interval(prefix: str) -> str:
        return f", {prefix}low, {prefix}high" if subject.is_sample else ""

    def shares(selected: str, source: str) -> str:
        low, high = wilson_sql("targets", "out_of")
        ends = f",\n  {low} AS low,\n  {high} AS high" if subject.is_sample else ""
        return f"""WITH counts AS (
  SELECT {selected}, count(scan_id) AS targets
  FROM {source} GROUP BY ALL
)
SELECT *, sum(targets) OVER () AS out_of, round(targets / out_of, 4) AS rate{ends}
FROM counts ORDER BY"""

    def classes(name: str, values: Iterable[str]) -> str:
        """An empty class has a rate too."""
        every = f"unnest([{', '.join(values)}]) AS classes({name})"
        return f"{shares(name, f'{every} LEFT JOIN (FROM census {scored}) USING ({name})')} {name}"

    def lost(split: str) -> str:
        return f"""SELECT ecosystem, scored, {split}, sum(points::DECIMAL(9, 3))::DOUBLE AS points
FROM lost_points {where}
GROUP BY ALL ORDER BY scored DESC, ecosystem, {split}"""

    ceilings = "composite" if is_sites else "structural, configured"
    band = f"least(floor(score / {BAND_WIDTH}) * {BAND_WIDTH}, {100 - BAND_WIDTH})::INTEGER AS score_from"
    result = "if(standing = 'scored', 'scored', coalesce(blocked_reason, 'nothing_counted')) AS result"
    queries = {
        "ceilings": f"""SELECT ecosystem, targets, scored, {ceilings}, best, p90, median, mean
FROM ceilings {where}
ORDER BY scored DESC, ecosystem""",
        "lost-by-dimension": lost("dimension"),
        "lost-by-owner": lost("gap_owner"),
        "fixes": f"""SELECT check_id,
  {gain}
GROUP BY check_id HAVING mean_gain > 0 ORDER BY mean_gain DESC, check_id""",
        "fixes-by-group": f"""SELECT ecosystem, check_id,
  {gain}
GROUP BY ecosystem, check_id HAVING mean_gain > 0
QUALIFY row_number() OVER (PARTITION BY ecosystem ORDER BY mean_gain DESC, check_id) <= {FIXES_FOR_A_GROUP}
ORDER BY out_of DESC, ecosystem, mean_gain DESC, check_id""",
        "funnel": f"""WITH counts AS (
  SELECT count(*) FILTER (standing <> 'excluded') AS attempted,
    count(*) FILTER (standing IN ('scored', 'not_measured')) AS counted,
    count(*) FILTER (standing = 'scored') AS scored
  FROM census {where}
)
SELECT unnest(['listed', 'valid', 'distinct', 'planned', 'attempted', 'counted', 'scored']) AS stage,
  unnest([listed, listed - rejected, listed - rejected - duplicates, planned, attempted, counted, scored]) AS targets
FROM sweeps, counts WHERE sweep = {literal(subject.sweep)}""",
        "results": f"{shares(result, f'census {counted}')} targets DESC, result",
        "summary": f"""SELECT count(*) AS scored, max(score) AS best, round(quantile_cont(score, 0.9), 2) AS p90,
  round(median(score), 2) AS median, count(*) FILTER (score_max > score) AS partly_read
FROM census {scored}""",
        "scores": f"{shares(band, f'census {scored}')} score_from",
        "grades": classes("grade", map(literal, subject.rubric.grades)),
        "adoption": f"""SELECT dimension, check_id, measured, passed, partial, rate{interval("")}
FROM adoption {where}
ORDER BY dimension, rate DESC, check_id""",
    }
    if is_sites:
        return queries | (
            {"levels": classes("level", map(str, subject.rubric.levels))} if subject.rubric.levels else {}
        )
    return queries | {
        "gaps": f"""SELECT gap_owner, reason, list(DISTINCT dimension ORDER BY dimension) AS dimensions,
  round(sum(points_lost::DECIMAL(18, 6)) / (SELECT count(*) FROM census {scored}), 2) AS mean_points
FROM outcome_counts {where} AND gap_owner IS NOT NULL
GROUP BY gap_owner, reason ORDER BY mean_points DESC, gap_owner, reason""",
        "capture": f"""SELECT ecosystem, scored, captured, capture_rate{interval("capture_")}
FROM ceilings {where} AND scored > 0
ORDER BY scored DESC, ecosystem""",
    }


def trend_query(subject: Subject) -> str:
    return f"""WITH panel AS (
  SELECT sweep, score FROM census
  WHERE sweep IN ({", ".join(map(literal, subject.trend))})
    AND rubric = {literal(subject.rubric.id)} AND standing = 'scored'
  QUALIFY count(*) OVER (PARTITION BY target_id) = {len(subject.trend)}
)
SELECT sweep, started_at::DATE AS started, count(*) AS targets, max(score) AS best,
  round(quantile_cont(score, 0.9), 2) AS p90, round(median(score), 2) AS median,
  round(avg(score::DECIMAL(4, 1)), 2) AS mean
FROM panel JOIN sweeps USING (sweep)
GROUP BY sweep, started_at ORDER BY started_at, sweep"""
