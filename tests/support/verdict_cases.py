"""Made-up facts of packages, with what each layer of a verdict must say of them."""

import pyarrow as pa

from tests.support.package_rows import ATTESTATION, PERFECT, unread
from warehouse.package.findings import ASSESSOR
from warehouse.registry import kind_named
from warehouse.store.tables import SCAN_ATTEMPTS

SCHEMA = pa.unify_schemas([SCAN_ATTEMPTS.schema, kind_named("package").facts.schema])
CAPTURED = ("capture", "tools", "markers", "cautions", "hints", "stability", "changes", "judge", "load")
MALWARE = {"malware_found": [{"id": "MAL-2026-1", "package": "notes", "version": "2.0.0", "path": []}]}
CLEAN, GAPS, BLOCKED, NOT_RUN = "clean", "gaps_present", "blocked", "not_scorable"


def advisory(severity, fixed="2.0.1"):
    found = {"id": "GHSA-1", "package": "left", "version": "1.0.0", "severity": severity, "fixed": fixed}
    return {"advisories_found": [found | {"is_direct": False, "path": ["notes", "middle", "left"]}]}


def hook(kind):
    return {"hooks_found": [{"name": "postinstall", "command": "[a](https://a.test) {0}", "kind": kind}]}


def dependency_hook(kind):
    return {"dependency_hooks_found": [hook(kind)["hooks_found"][0] | {"package": "left", "version": "1.0.0"}]}


# Changes to a perfect package; then what compliance, security, eval and load say; then the findings' severities.
CASES = {
    "perfect": ({}, (CLEAN, CLEAN, CLEAN, CLEAN), {}),
    "outside the layers": (unread("unsupported_forge", "policy") | {"package_license_is_spdx": False}, (CLEAN, CLEAN, CLEAN, CLEAN), {}),
    "older revision": ({"capture_revision": "2024-11-05"}, (CLEAN, CLEAN, CLEAN, CLEAN), {"protocol-revision": "INFO"}),
    "invalid tool": ({"tools_invalid": ["add"]}, (BLOCKED, CLEAN, CLEAN, CLEAN), {"tool-schemas": "HIGH"}),
    "handshake refused": (unread("handshake_refused", *CAPTURED), (BLOCKED, GAPS, NOT_RUN, NOT_RUN), {"handshake": "HIGH"}),
    "crash": (unread("server_crashed", *CAPTURED), (NOT_RUN, GAPS, NOT_RUN, NOT_RUN), {}),
    "no sandbox": (unread("sandbox_missing", *CAPTURED), (NOT_RUN, GAPS, NOT_RUN, NOT_RUN), {}),
    "malware": (MALWARE, (CLEAN, BLOCKED, CLEAN, CLEAN), {"malware": "CRITICAL"}),
    "removed malware": (unread("no_such_package", "package", "tree", "advisories", "hooks", "provenance", *CAPTURED) | MALWARE, (NOT_RUN, BLOCKED, NOT_RUN, NOT_RUN), {"malware": "CRITICAL"}),
    "high advisory": (advisory("high"), (CLEAN, BLOCKED, CLEAN, CLEAN), {"known-cves": "HIGH"}),
    "unrated advisory": (advisory(None), (CLEAN, CLEAN, CLEAN, CLEAN), {"known-cves": "MEDIUM"}),
    "advisory without a fix": (advisory("high", None), (CLEAN, CLEAN, CLEAN, CLEAN), {"known-cves": "INFO"}),
    "critical advisory without a fix": (advisory("critical", None), (CLEAN, BLOCKED, CLEAN, CLEAN), {"known-cves": "CRITICAL"}),
    "compromised": ({"notice_kind": "compromised"}, (CLEAN, BLOCKED, CLEAN, CLEAN), {"release-status": "CRITICAL"}),
    "withdrawn": ({"notice_kind": "withdrawn"}, (CLEAN, BLOCKED, CLEAN, CLEAN), {"release-status": "HIGH"}),
    "republished": ({"republication_changes": [{"place": "file a", "change": "digest changed"}]}, (CLEAN, BLOCKED, CLEAN, CLEAN), {"version-integrity": "HIGH"}),
    "a dependency's dropper": (dependency_hook("dropper"), (CLEAN, BLOCKED, CLEAN, CLEAN), {"install-scripts": "CRITICAL"}),
    "dependencies' hooks not read": (unread("install_failed", "dependency_hooks") | hook("opaque"), (CLEAN, GAPS, CLEAN, CLEAN), {"install-scripts": "MEDIUM"}),
    "local file": (unread("unpublished", "provenance", "notice"), (CLEAN, CLEAN, CLEAN, CLEAN), {}),
    "a mirror": (unread("attestations_hidden", "provenance"), (CLEAN, CLEAN, CLEAN, CLEAN), {}),
    "no list of malware covers it": ({"package_ecosystem": "mcpb"}, (CLEAN, GAPS, CLEAN, CLEAN), {}),
    "the judge is down": (unread("judge_unavailable", "judge"), (CLEAN, CLEAN, GAPS, CLEAN), {}),
    "advisory and no tree": (unread("unresolved", "tree") | advisory("critical"), (CLEAN, BLOCKED, CLEAN, CLEAN), {"known-cves": "CRITICAL"}),
    "advisory in an unsigned SBOM": ({"tree_source": "sbom"} | advisory("critical"), (CLEAN, GAPS, CLEAN, CLEAN), {}),
    "partial tree": ({"tree_unresolved": ["left"]}, (CLEAN, GAPS, CLEAN, CLEAN), {}),
    "advisory in a partial tree": (advisory("low") | {"advisories_unchecked": 1}, (CLEAN, GAPS, CLEAN, CLEAN), {"known-cves": "LOW"}),
    "no advisories": (unread("no_advisories", "advisories"), (CLEAN, GAPS, CLEAN, CLEAN), {}),
    "not covered": ({"package_ecosystem": "nuget"}, (CLEAN, CLEAN, CLEAN, CLEAN), {}),
    "dropper": (hook("dropper"), (CLEAN, BLOCKED, CLEAN, CLEAN), {"install-scripts": "CRITICAL"}),
    "opaque hook": (hook("opaque"), (CLEAN, CLEAN, CLEAN, CLEAN), {"install-scripts": "MEDIUM"}),
    "archive read in part": (hook("opaque") | {"hooks_state": "archive_too_many_entries"}, (CLEAN, GAPS, CLEAN, CLEAN), {"install-scripts": "MEDIUM"}),
    "another file's attestation": ({"provenance_attestations": [ATTESTATION | {"digest_matches": False}]}, (CLEAN, BLOCKED, CLEAN, CLEAN), {"build-provenance": "HIGH"}),
    "marker": ({"markers_found": [{"kind": "exfiltration", "place": "add", "excerpt": "send it"}]}, (CLEAN, BLOCKED, CLEAN, CLEAN), {"injection-markers": "HIGH"}),
    "prompts not listed": ({"tools_unlisted": ["prompts/list"]}, (CLEAN, GAPS, GAPS, CLEAN), {}),
    "tools not listed": (unread("list_failed", *CAPTURED) | {"capture_revision": "2026-07-28"}, (GAPS, GAPS, NOT_RUN, NOT_RUN), {}),
    "no judge": (unread("no_judge", "judge"), (CLEAN, CLEAN, CLEAN, CLEAN), {}),
    "first capture": (unread("no_baseline", "stability", "changes", "republication"), (CLEAN, CLEAN, CLEAN, CLEAN), {}),
    "manipulative": ({"judge_manipulative": True}, (CLEAN, CLEAN, BLOCKED, CLEAN), {"manipulation": "HIGH"}),
    "our own error": (unread("internal_error", "stability"), (CLEAN, CLEAN, "errored", CLEAN), {}),
    "half the burst fails": ({"load_errors": 10}, (CLEAN, CLEAN, CLEAN, CLEAN), {"list-burst": "MEDIUM"}),
    "most of the burst fails": ({"load_errors": 11}, (CLEAN, CLEAN, CLEAN, BLOCKED), {"list-burst": "HIGH"}),
    "slow": ({"load_median_ms": 1001.0}, (CLEAN, CLEAN, CLEAN, CLEAN), {"list-burst": "LOW"}),
}  # fmt: skip


def assess(*changes):
    return [
        assessed for _, assessed in ASSESSOR.of_rows(pa.Table.from_pylist([PERFECT | each for each in changes], SCHEMA))
    ]
