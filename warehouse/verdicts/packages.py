"""Turns the outcomes of package scans into what a verdict or a SARIF log is made of."""

from collections.abc import Iterator

import pyarrow as pa

from warehouse.gaps import GAPS, READ, package_gap_owner
from warehouse.records import outcomes_of
from warehouse.rubric.loading import shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.verdicts.issuing import (
    Assessed,
    Found,
    Unobserved,
    marker_found,
    observed_at,
    verdict_rules,
)
from warehouse.verdicts.steps import Json


def package_checks() -> Rubric:
    return shipped_rubric("verdicts/package-checks")


def assess_packages(scans: pa.Table) -> Iterator[Assessed | None]:
    """`scans` has the columns of scan_attempts and package_facts. What could not be read at all gets no verdict."""
    for scan, outcomes in zip(scans.to_pylist(), outcomes_of(package_checks(), scans), strict=True):
        yield _assess(scan, outcomes) if scan["package_state"] == READ or scan["malware_found"] else None


def _assess(scan: Json, outcomes: list[Json]) -> Assessed:
    name, digest = scan["package_purl"] or scan["target_id"], scan["artifact_sha256"]
    if scan["package_is_local"]:
        # A file can claim any name and version, so its verdict must not pass for that of a published release.
        name += f"{'&' if '?' in name else '?'}checksum=sha256:{digest}"
    source = observed_at(scan) + (f" The artifact is sha256:{digest}." if digest else "")
    assessed = Assessed(name, verdict_rules("package"), source)
    assessed.metrics = {
        "compliance": {"tools": scan["tools_count"]},
        "security": {"dependencies": scan["tree_packages"]},
        "load": {each: scan[f"load_{each}"] for each in ("requests", "errors", "median_ms", "max_ms")},
    }
    for outcome in outcomes:
        check, found = outcome["id"], _findings(outcome, scan)
        assessed.found += found
        if outcome["status"] == "na":
            gap = Unobserved(check, outcome["reason"], outcome["gapOwner"], outcome["detail"], in_part=bool(found))
            assessed.unobserved.append(gap)
        else:
            assessed.unobserved += _seen_in_part(outcome, scan)
    return assessed


def _findings(outcome: Json, scan: Json) -> list[Found]:
    check, reason = outcome["id"], outcome["reason"]
    # An advisory against the package itself stands even if no tree resolved, but not on an unverified SBOM's word.
    if check == "known-cves" and (scan["tree_source"] != "sbom" or scan["tree_is_signed"]):
        return [_advisory_found(each) for each in scan["advisories_found"] or ()]
    if reason == "markers_found":
        return [marker_found(each["kind"], each["place"], each["excerpt"]) for each in scan["markers_found"]]
    is_finding = outcome["status"] in ("warn", "fail") and reason != "partial_tree"
    return [Found(check, reason, outcome["detail"])] if is_finding else []


def _advisory_found(advisory: Json) -> Found:
    path = f" (by way of {' > '.join(advisory['path'])})" if not advisory["is_direct"] else ""
    fix = f"It is fixed in {advisory['fixed']}." if advisory["fixed"] else "It has no fix."
    cause = (advisory["severity"] or "unrated") if advisory["fixed"] else "no_fix"
    return Found(
        "known-cves", cause, f"{advisory['id']} affects {advisory['package']} {advisory['version']}{path}. {fix}"
    )


def _seen_in_part(outcome: Json, scan: Json) -> Iterator[Unobserved]:
    """The rubric scores what was seen of these. In a verdict, the rest is a gap."""
    check, unchecked = outcome["id"], scan["tree_unresolved"] or scan["advisories_unchecked"]
    if outcome["reason"] == "partial_tree":
        yield Unobserved(check, "partial_tree", "scanner", outcome["detail"], in_part=True)
    elif check in ("malware", "known-cves") and unchecked:
        reason = "Some packages of the tree did not resolve, or could not be looked up."
        yield Unobserved(check, "partial_tree", "scanner", reason, in_part=True)
    if check == "install-scripts" and (gap := scan["hooks_state"]) != READ:
        yield Unobserved(check, gap, package_gap_owner(gap), f"Read in part: {GAPS[gap].meaning}.", in_part=True)
    if check in ("injection-markers", "manipulation") and (unlisted := scan["tools_unlisted"]):
        reason = f"The server did not answer these in full: {', '.join(unlisted)}."
        yield Unobserved(check, "list_failed", "scanner", reason, in_part=True)
