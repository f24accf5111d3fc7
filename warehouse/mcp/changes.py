"""What a diff adds for MCP servers: each change to their tools, prompts, resources or instructions."""

import re

import duckdb

from warehouse.analysis.diff.sides import Side
from warehouse.sql import literal
from warehouse.store.parts import select
from warehouse.store.views import parquet_sql

_FACTS = ["scan_id", "surface_state", "surface_parts", "surface_unlisted"]
# A list that either side could not read whole is not compared.
_PARTS = """
    SELECT target_id, place, map(list(member), list(digest)) AS members FROM (
        SELECT target_id, a.surface_unlisted || b.surface_unlisted AS unlisted,
            unnest({side}.surface_parts, recursive := true)
        FROM both_sides WHERE a.surface_state = 'read' AND b.surface_state = 'read'
            AND a.surface_parts <> b.surface_parts
    ) WHERE split_part(place, ' ', 1) NOT IN unlisted GROUP BY ALL"""
_CHANGES = f"""
    WITH was AS ({_PARTS.format(side="a")}), now AS ({_PARTS.format(side="b")})
    SELECT target_id, place || ': ' || unnest(CASE
        WHEN was.members IS NULL THEN ['added']
        WHEN now.members IS NULL THEN ['removed']
        ELSE [member || ' changed' FOR member IN list_distinct(map_keys(was.members) || map_keys(now.members))
            IF was.members[member] IS DISTINCT FROM now.members[member]] END) AS change
    FROM was FULL JOIN now USING (target_id, place)"""


def add_surface_changes(database: duckdb.DuckDBPyConnection, sides: dict[Side, str], further: str) -> None:
    """Adds rows to `changes` for what the server changed, whether or not it moved a score.

    `further` selects the target_id and change of more rows from both_sides, whose columns a and b hold the facts.
    """
    names = [*_FACTS, *re.findall(r"\b[ab]\.(\w+)", further)]
    before, after = (_facts(side, scores, names) for side, scores in sides.items())
    database.execute(
        f"CREATE TEMP VIEW both_sides AS SELECT target_id, a, b FROM {before} AS a JOIN {after} AS b USING (target_id)"
    )
    database.execute(f"""
        INSERT INTO changes BY NAME
        SELECT target_id, host, {literal(next(iter(sides)).rubric.kind)} AS cause, change, score_before, score_after
        FROM ({_CHANGES} UNION ALL {further}) JOIN pairs USING (target_id)""")


def _facts(side: Side, scores: str, names: list[str]) -> str:
    folder, kind = side.folder, side.rubric.of
    paths = [folder.address(folder.facts(scans.group)) for scans in folder.scan_files(kind)]
    facts = parquet_sql(paths, select(kind.facts, names))
    return f"(SELECT target_id, facts.* FROM {scores} JOIN {facts} AS facts USING (scan_id))"
