"""Turns the outcomes of one package scan into what its verdict and its SARIF log are made of."""

from collections.abc import Iterator

from warehouse.gaps import GAPS, READ, package_gap_owner
from warehouse.mcp.verdicts import Assessor, add_outcomes, capture_findings, unlisted_gaps
from warehouse.rubric.loading import shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.verdicts.checklist import Json
from warehouse.verdicts.issuing import Assessed, Found, Unobserved, observed_at, verdict_rules

# These checks only cap the score, for findings that known-cves and build-provenance already report.
_ONLY_CAPS = ("severe-advisories", "attested-artifact")


def package_checks() -> Rubric:
    """The rubric whose outcomes a verdict is made of, whichever one gave the score."""
    return shipped_rubric(str(verdict_rules("package").rubric))


def assess_package(scan: Json, outcomes: list[Json]) -> Assessed | None:
    """`scan` has the columns of scan_attempts and package_facts. What could not be read at all gets no verdict."""
    if scan["package_state"] != READ and not scan["malware_found"]:
        return None
    name, digest = scan["package_purl"] or scan["target_id"], scan["artifact_sha256"]
    if scan["package_is_local"]:
        # A file can claim any name and version, so its verdict must not be mistaken for that of a published release.
        name += f"{'&' if '?' in name else '?'}checksum=sha256:{digest}"
    source = observed_at(scan) + (f" The artifact is sha256:{digest}." if digest else "")
    assessed = Assessed(name, verdict_rules("package"), source)
    assessed.metrics = {
        "compliance": {"tools": scan["tools_count"]},
        "security": {"dependencies": scan["tree_packages"]},
        "load": {each: scan[f"load_{each}"] for each in ("requests", "errors", "median_ms", "max_ms")},
    }
    judged = [each for each in outcomes if each["id"] not in _ONLY_CAPS]
    return add_outcomes(assessed, scan, judged, _findings, _seen_in_part)


def _findings(outcome: Json, scan: Json) -> Iterator[Found]:
    check, reason = outcome["id"], outcome["reason"]
    # An advisory against the package itself counts even if no tree resolved, unless it comes from an unverified SBOM.
    if check == "known-cves" and (scan["tree_source"] != "sbom" or scan["tree_is_signed"]):
        yield from map(_advisory_found, scan["advisories_found"] or ())
    elif reason not in ("partial_tree", "opaque_hook"):
        yield from capture_findings(outcome, scan)
    if check == "install-scripts":
        for hook in (each for each in scan["hooks_found"] or () if each["kind"] == "opaque"):
            yield Found(check, "opaque_hook", f"Code runs at install or start-up. {hook['name']}: {hook['command']}")
        for hook in (each for each in scan["dependency_hooks_found"] or () if each["kind"] == "opaque"):
            where = f"{hook['package']} {hook['version']} runs code at install or start-up"
            yield Found(check, "dependency_hooks", f"{where}. {hook['name']}: {hook['command']}")


def _advisory_found(advisory: Json) -> Found:
    path = f" (by way of {' > '.join(advisory['path'])})" if not advisory["is_direct"] else ""
    fix = f"It is fixed in {advisory['fixed']}." if advisory["fixed"] else "It has no fix."
    is_rated = advisory["fixed"] or advisory["severity"] == "critical"
    cause = (advisory["severity"] or "unrated") if is_rated else "no_fix"
    return Found(
        "known-cves", cause, f"{advisory['id']} affects {advisory['package']} {advisory['version']}{path}. {fix}"
    )


def _gap_within(check: str, gap: str) -> Unobserved:
    return Unobserved(check, gap, package_gap_owner(gap), f"Read in part: {GAPS[gap].meaning}.", in_part=True)


def _seen_in_part(outcome: Json, scan: Json) -> Iterator[Unobserved]:
    """The rubric scores the part of these checks that was seen. A verdict reports the rest as a gap."""
    check, unchecked = outcome["id"], scan["tree_unresolved"] or scan["advisories_unchecked"]
    if outcome["reason"] == "partial_tree":
        yield Unobserved(check, "partial_tree", "scanner", outcome["detail"], in_part=True)
    elif (check in ("malware", "known-cves") and unchecked) or (check == "install-scripts" and scan["tree_unresolved"]):
        reason = "Some packages of the tree did not resolve, or the source of advisories does not cover them."
        yield Unobserved(check, "partial_tree", "scanner", reason, in_part=True)
    elif check == "install-scripts":
        states = (scan["hooks_state"], scan["dependency_hooks_state"] or "older_scan")
        yield from (_gap_within(check, gap) for gap in dict.fromkeys(states) if gap != READ)
    yield from unlisted_gaps(outcome, scan)


ASSESSOR = Assessor(package_checks, assess_package, "package_state")
