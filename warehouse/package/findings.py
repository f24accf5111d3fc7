"""Turns the outcomes of one package scan into what its verdict and its SARIF log are made of."""

from collections.abc import Iterator

from warehouse.gaps import GAPS, READ, package_gap_owner
from warehouse.rubric.loading import shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.verdicts.checklist import Json
from warehouse.verdicts.issuing import Assessed, Found, Unobserved, marker_found, observed_at, verdict_rules

# They cap the score for findings that known-cves and build-provenance already give.
_ONLY_CAPS = ("severe-advisories", "attested-artifact")
_OF_AN_EMPTY_SERVER = ("no_tools", "nothing_served")
_NOTHING_LISTED = "The server lists no tool, prompt or resource, so there was nothing to assess."


def package_checks() -> Rubric:
    """The rubric whose outcomes a verdict is made of, whichever one gave the score."""
    return shipped_rubric(str(verdict_rules("package").rubric))


def assess_package(scan: Json, outcomes: list[Json]) -> Assessed | None:
    """`scan` has the columns of scan_attempts and package_facts. What could not be read at all gets no verdict."""
    if scan["package_state"] != READ and not scan["malware_found"]:
        return None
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
    lists_nothing = any(outcome["reason"] == "nothing_listed" for outcome in outcomes)
    for outcome in (each for each in outcomes if each["id"] not in _ONLY_CAPS):
        check, reason, found = outcome["id"], outcome["reason"], list(_findings(outcome, scan))
        if lists_nothing and reason in _OF_AN_EMPTY_SERVER:
            found = [each for each in found if each.cause != reason]
            assessed.unobserved.append(Unobserved(check, "nothing_listed", "publisher", _NOTHING_LISTED, bool(found)))
        elif reason == "not_collected" and scan["extractor_version"] < package_checks().extractor_version:
            assessed.unobserved.append(_gap(check, "older_scan", in_part=False))
        elif outcome["status"] == "na":
            assessed.unobserved.append(Unobserved(check, reason, outcome["gapOwner"], outcome["detail"], bool(found)))
        else:
            assessed.unobserved += _seen_in_part(outcome, scan)
        assessed.found += found
    return assessed


def _findings(outcome: Json, scan: Json) -> Iterator[Found]:
    """What was found stands, even where the check as a whole could not be measured."""
    check, reason = outcome["id"], outcome["reason"]
    # An advisory against the package itself stands even if no tree resolved, but not on an unverified SBOM's word.
    if check == "known-cves" and (scan["tree_source"] != "sbom" or scan["tree_is_signed"]):
        yield from map(_advisory_found, scan["advisories_found"] or ())
    elif check == "injection-markers" and (scan["markers_found"] or scan["cautions_found"]):
        yield from (marker_found(**each) for each in scan["markers_found"] or ())
        yield from (marker_found(**each)._replace(cause="cautions_found") for each in scan["cautions_found"] or ())
    elif outcome["status"] in ("warn", "fail") and reason not in ("partial_tree", "opaque_hook"):
        yield Found(check, reason, outcome["detail"])
    if check == "install-scripts":
        for hook in (each for each in scan["hooks_found"] or () if each["kind"] == "opaque"):
            yield Found(check, "opaque_hook", f"Code runs at install or start-up. {hook['name']}: {hook['command']}")
        for hook in (each for each in scan["dependency_hooks_found"] or () if each["kind"] == "opaque"):
            where = f"{hook['package']} {hook['version']} runs code at install or start-up"
            yield Found(check, "dependency_hooks", f"{where}. {hook['name']}: {hook['command']}")
    if check == "surface-stability":
        for each in scan["changes_found"] or ():
            since = f"Since version {scan['stability_baseline_version']}, {each['place']}: {each['change']}."
            yield Found(check, "changed", since + (f" Now: {each['after']}" if each["after"] else ""))


def _advisory_found(advisory: Json) -> Found:
    path = f" (by way of {' > '.join(advisory['path'])})" if not advisory["is_direct"] else ""
    fix = f"It is fixed in {advisory['fixed']}." if advisory["fixed"] else "It has no fix."
    is_rated = advisory["fixed"] or advisory["severity"] == "critical"
    cause = (advisory["severity"] or "unrated") if is_rated else "no_fix"
    return Found(
        "known-cves", cause, f"{advisory['id']} affects {advisory['package']} {advisory['version']}{path}. {fix}"
    )


def _gap(check: str, gap: str, *, in_part: bool) -> Unobserved:
    lead = "Read in part" if in_part else "Not measured"
    return Unobserved(check, gap, package_gap_owner(gap), f"{lead}: {GAPS[gap].meaning}.", in_part)


def _seen_in_part(outcome: Json, scan: Json) -> Iterator[Unobserved]:
    """The rubric scores what was seen of these. In a verdict, the rest is a gap."""
    check, unchecked = outcome["id"], scan["tree_unresolved"] or scan["advisories_unchecked"]
    if outcome["reason"] == "partial_tree":
        yield Unobserved(check, "partial_tree", "scanner", outcome["detail"], in_part=True)
    elif (check in ("malware", "known-cves") and unchecked) or (check == "install-scripts" and scan["tree_unresolved"]):
        reason = "Some packages of the tree did not resolve, or the source of advisories does not cover them."
        yield Unobserved(check, "partial_tree", "scanner", reason, in_part=True)
    elif check == "install-scripts":
        states = (scan["hooks_state"], scan["dependency_hooks_state"] or "older_scan")
        yield from (_gap(check, gap, in_part=True) for gap in dict.fromkeys(states) if gap != READ)
    if check in ("injection-markers", "manipulation") and (unlisted := scan["tools_unlisted"]):
        reason = f"The server did not answer these in full: {', '.join(unlisted)}."
        yield Unobserved(check, "list_failed", "scanner", reason, in_part=True)
