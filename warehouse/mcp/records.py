"""What the record of any MCP server has: the capture, its tools, and what changed."""

from collections.abc import Iterator

from warehouse.gaps import READ
from warehouse.kind import Row
from warehouse.records.text import MAX_LINE

MAX_ROWS = 1000
TOOL_ROWS = (
    f"ORDER BY position LIMIT {MAX_ROWS}",
    f"""left(name, {MAX_LINE}) AS name, left(description, {MAX_LINE}) AS description, tokens, parameters,
        described_parameters AS "describedParameters", has_example AS "hasExample",
        has_output_schema AS "hasOutputSchema", capabilities""",
)
PROBLEM_ROWS = (
    "AND gap IS NOT NULL ORDER BY name",
    f"name AS step, gap, left(TRY(content ->> 'detail'), {MAX_LINE}) AS detail",
)


def capture_fields(facts: Row, tools: list[Row]) -> Row:
    capture = {
        "handshake": facts["capture_handshake"],
        "revision": facts["capture_revision"],
        **{name: facts[f"tools_{name}"] for name in ("tokens", "prompts", "resources")},
        "tools": facts["tools_count"],
    }
    changes = {"since": facts["stability_baseline_version"], "found": facts["changes_found"]}
    return {
        "capture": capture if facts["tools_state"] == READ else None,
        "tools": tools,
        "changes": None if facts["changes_found"] is None else changes,
    }


def capture_lines(groups: list[str], facts: Row) -> Iterator[str]:
    """Yields lines of evidence from the fact groups that a check reads."""
    for group in ("markers", "cautions", "changes"):
        for each in facts[f"{group}_found"] or () if group in groups else ():
            yield change_line(each) if group == "changes" else f"{each['place']}: {each['excerpt']}"


def change_line(change: Row) -> str:
    values = (f"{label}: {change[key]}" for key, label in (("before", "was"), ("after", "now")) if change[key])
    return "; ".join((f"{change['place']}: {change['change']}", *values))
