"""Reads the stored advisories of a tree: one finding for each package and advisory, aliases merged."""

from collections import defaultdict
from typing import NamedTuple, NotRequired, TypedDict

from pipelines.formats.shapes import Json
from pipelines.package.advisories_names import Query, export_of, package_key
from pipelines.package.advisories_ranges import first_fix
from pipelines.package.advisories_records import SEVERITIES, is_malware, rating
from pipelines.package.trees import Dependency, Tree


class Hit(TypedDict):
    purl: str
    query: list[str]
    """The ecosystem, name and version that were looked up."""
    id: str


class AdvisoriesSeen(TypedDict):
    source: str | None
    gap: NotRequired[str]
    detail: NotRequired[str]
    has_malware_list: bool
    records: dict[str, Json]
    """By id, as they stood, less their prose and what they say of other packages."""
    hits: list[Hit]
    unchecked: list[str]
    """name@version of each package for production that could not be looked up."""
    unchecked_for_malware: NotRequired[list[str]]
    """Each package of any kind that the list of malware could not answer for."""


class AdvisoryMatch(NamedTuple):
    id: str
    aliases: list[str]
    package: Dependency
    severity: str | None
    cvss: float | None
    fixed: str | None
    summary: str


def read_findings(seen: AdvisoriesSeen, tree: Tree) -> list[AdvisoryMatch]:
    groups = _alias_groups(list(seen["records"].values()))
    hits: dict[str, dict[str, list[Hit]]] = defaultdict(lambda: defaultdict(list))
    for hit in seen["hits"]:
        hits[hit["purl"]][groups[hit["id"]]].append(hit)
    return [
        _finding(group, package, its_hits, seen["records"])
        for package in (tree.root, *tree.dependencies, *tree.others)
        for group, its_hits in sorted(hits.pop(package.purl, {}).items())
    ]


def _finding(group: str, package: Dependency, hits: list[Hit], by_id: dict[str, Json]) -> AdvisoryMatch:
    queries = [Query(*hit["query"]) for hit in hits]
    records = [about(by_id[name], {query.key for query in queries}) for name in sorted({hit["id"] for hit in hits})]
    aliases = sorted({name for record in records for name in _names(record)} - {group})
    # Use a fix that any one record names, even if the other records do not list it yet.
    sources = [[block for record in records for block in record["affected"]], *(each["affected"] for each in records)]
    fixed = next(filter(None, (first_fix(blocks, queries[0].version) for blocks in sources)), None)
    summary = next(filter(None, (record["summary"] for record in records)), "")
    return AdvisoryMatch(group, aliases, package, *rating(records), fixed, summary)


def advisory_facts(seen: AdvisoriesSeen, findings: list[AdvisoryMatch]) -> Json:
    """An advisory that affects several packages counts once, for the package where it costs most."""
    heaviest: dict[str, AdvisoryMatch] = {}
    for finding in sorted(findings, key=_weight, reverse=True):
        if finding.package.is_production and not is_malware(finding.id):
            heaviest.setdefault(finding.id, finding)
    found = [
        _place(finding) | {"severity": finding.severity, "fixed": finding.fixed, "is_direct": finding.package.is_direct}
        for finding in heaviest.values()
    ]
    return {"source": seen["source"], "found": found, "unchecked": len(seen["unchecked"])}


def _weight(finding: AdvisoryMatch) -> tuple[bool, int, bool]:
    """Orders findings by cost. One step in severity counts at least as much as being a direct dependency."""
    return finding.fixed is not None, SEVERITIES.index(finding.severity or "medium"), finding.package.is_direct


def unchecked_for_malware(seen: AdvisoriesSeen) -> list[str]:
    """A source that lists only malware leaves every package `unchecked` for advisories, though it was checked for
    malware.
    """
    return seen.get("unchecked_for_malware", [] if "gap" in seen else seen["unchecked"])


def malware_facts(findings: list[AdvisoryMatch]) -> Json:
    return {"found": [_place(finding) for finding in findings if is_malware(finding.id)]}


def _place(finding: AdvisoryMatch) -> Json:
    package = finding.package
    return {"id": finding.id, "package": package.name, "version": package.version, "path": list(package.path)}


def advisory_rows(findings: list[AdvisoryMatch], *, graded: bool) -> list[Json]:
    return [
        {
            "advisory_id": finding.id,
            "aliases": finding.aliases,
            "ecosystem": finding.package.ecosystem,
            "name": finding.package.name,
            "version": finding.package.version,
            "direct": finding.package.is_direct,
            "path": list(finding.package.path),
            "malware": is_malware(finding.id),
            "severity": finding.severity,
            "cvss": finding.cvss,
            "fixed_in": finding.fixed,
            "graded": graded and (finding.package.is_production or is_malware(finding.id)),
            "summary": finding.summary,
        }
        for finding in findings
    ]


def about(record: Json, keys: set[tuple[str, str]]) -> Json:
    """Trims a record to one package. What the record says of a distribution applies to each of its releases."""
    blocks = [
        block | {"package": block["package"] | {"ecosystem": ecosystem}}
        for block in record["affected"]
        for ecosystem, name in sorted(keys)
        if package_key(**block["package"]) in ((ecosystem, name), (export_of(ecosystem), name))
    ]
    return record | {"affected": blocks}


def _names(record: Json) -> list[str]:
    """Returns a record's names. A distribution's notice is linked to its record of the same CVE only through
    `upstream`.
    """
    return [record["id"], *record["aliases"], *record["upstream"]]


def _alias_groups(records: list[Json]) -> dict[str, str]:
    """Groups the records that share a name, and maps each record's id to the id of its group."""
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
