"""Reads the stored advisories of a tree: one finding for each package and advisory, aliases merged."""

from collections import defaultdict
from typing import NamedTuple, TypedDict

from pipelines.documents.shapes import Json
from pipelines.packages.advisories_names import Query, package_key
from pipelines.packages.advisories_ranges import first_fix
from pipelines.packages.advisories_records import is_malware, rating
from pipelines.packages.trees import Tree
from warehouse.gaps import READ


class Hit(TypedDict):
    purl: str
    query: list[str]
    """The ecosystem, name and version that were looked up."""
    id: str


class AdvisoriesSeen(TypedDict):
    source: str | None
    state: str
    malware_state: str
    records: dict[str, Json]
    """By id, as they stood, less their prose and what they say of other packages."""
    hits: list[Hit]
    unchecked: list[str]
    """name@version of each package that could not be looked up."""


class Finding(NamedTuple):
    """A row of `advisories`, less the scan."""

    id: str
    aliases: list[str]
    summary: str
    modified: str
    is_malware: bool
    severity: str | None
    cvss: float | None
    package: str
    version: str
    purl: str
    fixed: str | None
    is_direct: bool
    path: list[str]


def read_findings(seen: AdvisoriesSeen, tree: Tree) -> list[Finding]:
    groups = _alias_groups(list(seen["records"].values()))
    hits: dict[str, dict[str, list[Hit]]] = defaultdict(lambda: defaultdict(list))
    for hit in seen["hits"]:
        hits[hit["purl"]][groups[hit["id"]]].append(hit)
    findings = []
    for package in (tree.root, *tree.dependencies):
        for group, its_hits in sorted(hits.pop(package.purl, {}).items()):
            keys = {Query(*hit["query"]).key for hit in its_hits}
            records = [about(seen["records"][name], keys) for name in sorted({hit["id"] for hit in its_hits})]
            names = {name for record in records for name in _names(record)}
            severity, cvss = rating(records)
            blocks = [block for record in records for block in record["affected"]]
            findings.append(
                Finding(
                    id=group,
                    aliases=sorted(names - {group}),
                    summary=next(filter(None, (record["summary"] for record in records)), ""),
                    modified=max(record["modified"] for record in records),
                    is_malware=is_malware(group),
                    severity=severity,
                    cvss=cvss,
                    package=package.name,
                    version=package.version,
                    purl=package.purl,
                    fixed=first_fix(blocks, Query(*its_hits[0]["query"]).version),
                    is_direct=package.is_direct,
                    path=list(package.path),
                )
            )
    return findings


def advisory_facts(seen: AdvisoriesSeen, findings: list[Finding]) -> Json:
    """The `advisories` and `malware` groups. An advisory that touches several packages counts once, at its dearest."""
    dearest: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: (finding.fixed is None, not finding.is_direct)):
        if not finding.is_malware:
            dearest.setdefault(finding.id, finding)
    return {
        "advisories_state": seen["state"],
        "advisories_source": seen["source"],
        "advisories_found": [
            _only(finding, "id", "package", "version", "severity", "fixed", "is_direct", "path")
            for finding in dearest.values()
        ],
        "advisories_unchecked": len(seen["unchecked"]) if seen["state"] == READ else None,
        "malware_state": seen["malware_state"],
        "malware_found": [_only(found, "id", "package", "version", "path") for found in findings if found.is_malware],
    }


def about(record: Json, keys: set[tuple[str, str]]) -> Json:
    """The record, less what it says of other packages."""
    return record | {"affected": [block for block in record["affected"] if package_key(**block["package"]) in keys]}


def _only(finding: Finding, *fields: str) -> Json:
    return {field: getattr(finding, field) for field in fields}


def _names(record: Json) -> list[str]:
    """A distribution's notice and its own record of the same CVE meet only in `upstream`."""
    return [record["id"], *record["aliases"], *record["upstream"]]


def _alias_groups(records: list[Json]) -> dict[str, str]:
    """For each record's id, the id that stands for all that are joined to it by names that they share."""
    sharing = defaultdict(list)
    for record in records:
        for name in _names(record):
            sharing[name].append(record)
    groups: dict[str, str] = {}
    for first in sorted(records, key=lambda record: (not is_malware(record["id"]), record["id"])):
        waiting = [first]
        while waiting:
            record = waiting.pop()
            if record["id"] not in groups:
                groups[record["id"]] = first["id"]
                waiting.extend(other for name in _names(record) for other in sharing.pop(name, []))
    return groups
