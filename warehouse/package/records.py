"""What a package's record has beyond a site's: the capture, its tools, and findings with their paths."""

from collections.abc import Iterator

from warehouse.kind import Row
from warehouse.mcp.records import MAX_ROWS, PROBLEM_ROWS, TOOL_ROWS, capture_fields, capture_lines, change_line
from warehouse.mcp.tables import TOOLS
from warehouse.package.tables import ADVISORIES, PACKAGE_OBSERVATIONS
from warehouse.records.text import MAX_LINE

_WORST_FIRST = "NOT malware, fixed_in IS NULL, list_position(['critical', 'high', 'medium', NULL, 'low'], severity)"
PACKAGE_ROWS = {
    TOOLS: TOOL_ROWS,
    ADVISORIES: (
        f"ORDER BY {_WORST_FIRST}, advisory_id, name, version LIMIT {MAX_ROWS}",
        f"""advisory_id AS id, aliases, name AS package, version, direct, path, malware, severity,
        fixed_in AS "fixedIn", graded, left(summary, {MAX_LINE}) AS summary""",
    ),
    PACKAGE_OBSERVATIONS: PROBLEM_ROWS,
}
"""For each table, the clauses that pick a record's rows, and the columns under the record's names."""


def package_fields(facts: Row, further: dict[str, list[Row]]) -> Row:
    return {
        "purl": facts["package_purl"] or facts["target_id"],
        "ecosystem": facts["package_ecosystem"],
        "version": facts["package_version"],
        "isLocal": bool(facts["package_is_local"]),
        "artifactSha256": facts["artifact_sha256"],
        "repository": facts["package_repository"],
        "dependencyCount": facts["tree_packages"],
        **capture_fields(facts, further[TOOLS.name]),
        "advisories": further[ADVISORIES.name],
        "dependencyHooks": facts["dependency_hooks_found"] or [],
        "problems": [each for each in further[PACKAGE_OBSERVATIONS.name] if each["detail"]],
    }


def finding_lines(groups: list[str], facts: Row) -> Iterator[str]:
    """Evidence from the fact groups that a check reads."""

    def found(group: str, fact: str = "found") -> list[Row]:
        return facts[f"{group}_{fact}"] or [] if group in groups else []

    for each in found("malware"):
        yield f"{each['id']}: {each['package']} {each['version']}{by_way_of(each['path'])}"
    for each in sorted(found("advisories"), key=lambda advisory: advisory["fixed"] is None):
        fix = f"fixed in {each['fixed']}" if each["fixed"] else "no fix"
        affected = f"{each['package']} {each['version']}{by_way_of(each['path'])}"
        yield f"{each['id']} ({each['severity'] or 'unrated'}, {fix}): {affected}"
    for each in found("hooks"):
        yield f"{each['name']} ({each['kind'].replace('_', ' ')}): {each['command'] or ''}".rstrip(": ")
    for each in found("dependency_hooks"):
        yield dependency_hook_line(each)
    for each in found("provenance", "attestations"):
        signer = " ".join(filter(None, (each["repository"], each["workflow"])))
        yield f"{each['predicate_type'] or 'attestation'} ({each['signature']}) {signer}".rstrip()
    yield from capture_lines(groups, facts)
    yield from map(change_line, found("republication", "changes"))


def dependency_hook_line(hook: Row) -> str:
    return f"{hook['package']} {hook['version']}, {hook['name']} ({hook['kind'].replace('_', ' ')}): {hook['command']}"


def by_way_of(path: list[str] | None) -> str:
    return f", by {' > '.join(path)}" if path and len(path) > 1 else ""
