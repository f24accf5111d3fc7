"""Made-up facts of packages, with the points that the specification of package@1.0 gives them."""

from datetime import timedelta
from fractions import Fraction

from tests.support.package_rows import ATTESTATION, DEPENDENCY, SCANNED_AT, unread
from warehouse.package.facts import FACT_GROUPS

WEIGHTS = {
    30: {"malware": 8, "known-cves": 8, "install-scripts": 4, "dependency-health": 2},
    20: {"build-provenance": 8, "source-repository": 4, "security-policy": 2, "license": 2},
    18: {"instruction-clarity": 4, "token-footprint": 4, "prompt-resource-descriptions": 2, "usage-examples": 2},
    14: {"surface-stability": 1},
    8: {"tool-descriptions": 4, "parameter-docs": 4, "output-schemas": 2},
    6: {"injection-markers": 4, "destructive-annotations": 2, "manipulation": 2},
    4: {"protocol-revision": 1},
}
WORTH = {n: Fraction(total * w, sum(each.values())) for total, each in WEIGHTS.items() for n, w in each.items()}
MALWARE = {"malware_found": [{"id": "MAL-2026-1", "package": "left", "version": "1.0.0"}]}
PARTIAL = {"tree_unresolved": ["right@^9"]}
SIGNED = {"package_ecosystem": "oci", "tree_source": "sbom", "tree_is_signed": True}
NO_REPOSITORY = {"package_repository": None, "repository_is_public": None, "policy_url": None}
PRIVATE = {"repository_is_public": False, "policy_url": None}
NO_TOOLS = {f"tools_{name}": 0 for name in ("count", "parameters", "with_parameters", "with_examples", "tokens")}
FIRST_SCAN = unread("no_judge", "judge") | unread("no_baseline", "stability")
NO_SANDBOX = unread("sandbox_missing", "capture", "tools", "markers", "stability", "judge")
UNKNOWN = unread("no_such_package", *(group.name for group in FACT_GROUPS))


def advisories(*severities, fixed="9.0.0", is_direct=True):
    return {"advisories_found": [{"severity": each, "fixed": fixed, "is_direct": is_direct} for each in severities]}


def hooks(*kinds):
    return {"hooks_found": [{"name": "install", "command": "x", "kind": kind} for kind in kinds]}


def dependencies(*changes):
    return {"health_dependencies": [DEPENDENCY | each for each in changes]}


def attested(*changes):
    return {"provenance_attestations": [ATTESTATION | each for each in changes]}


def broken(count):
    return {"stability_breaks": [{"tool": "a", "change": "removed"}] * count}


THREE_YEARS_AGO = SCANNED_AT.replace(year=SCANNED_AT.year - 3)
# For each signal: changes to a perfect package, and the points or the owner of the gap.
CASES = {
    "malware": [
        (MALWARE, 0),
        (PARTIAL, 0.5),
        (unread("no_malware_list", "malware"), "scanner"),
        (unread("unresolved", "tree"), "scanner"),
        ({"package_ecosystem": "nuget"}, 1),
        ({"package_ecosystem": "mcpb"}, "ecosystem"),
        (SIGNED | unread("no_malware_list", "malware"), "ecosystem"),
        ({"package_ecosystem": "mcpb"} | MALWARE, 0),
    ],
    "known-cves": [
        *((advisories(each), points) for each, points in (("critical", 0.4), ("high", 0.7), ("low", 0.97))),
        (advisories("medium", None), 0.8),
        (advisories("critical", "low", is_direct=False), 0.685),
        (advisories("critical", "critical"), 0),
        (advisories("critical", "high", "medium"), 0),
        (advisories("critical", fixed=None), 1),
        (PARTIAL, 0.5),
        (PARTIAL | advisories("low"), 0.5),
        (PARTIAL | advisories("critical"), 0.4),
        (SIGNED | advisories("high"), 0.7),
        (SIGNED | {"advisories_unchecked": 1}, 0.5),
        (SIGNED | {"tree_is_signed": False} | advisories("high"), "publisher"),
        (SIGNED | {"tree_is_signed": None}, "scanner"),
        (unread("no_sbom", "tree", "advisories"), "publisher"),
        (unread("no_advisories", "advisories"), "scanner"),
    ],
    "install-scripts": [
        (hooks("native_build"), 1),
        (hooks("native_build", "opaque"), 0.5),
        (hooks("opaque", "dropper"), 0),
        ({"hooks_state": "archive_too_many_entries"}, "scanner"),
        ({"hooks_state": "archive_too_many_entries"} | hooks("opaque"), 0.5),
        ({"hooks_state": "archive_link"} | hooks("dropper"), 0),
    ],
    "dependency-health": [
        (dependencies(), 1),
        (dependencies({}, {}, {}, {"is_deprecated": True}), 0.75),
        (dependencies({"has_repository": False}), 0),
        (dependencies({"last_release_at": THREE_YEARS_AGO}), 1),
        (dependencies({}, {"last_release_at": THREE_YEARS_AGO - timedelta(days=1)}), 0.5),
        (dependencies({}, {}, {}, {"is_deprecated": True}) | PARTIAL, 0.5),
        (dependencies({}, {"last_release_at": None}), 0.5),
        ({"health_unanswered": 1}, 0.5),
        (dependencies() | {"health_unanswered": 3}, "scanner"),
        (SIGNED, "ecosystem"),
    ],
    "build-provenance": [
        (attested(), 0),
        (attested({"issuer": "https://gitlab.com", "predicate_type": "https://x.example/attestations/publish/v1"}), 1),
        (attested({"signature": "invalid"}, {}), 1),
        (attested({"repository_matches": False}), 0),
        (attested({"digest_matches": False}), 0),
        (attested({"digest_matches": False}, {"repository_matches": False}), 0),
        (attested({"signature": "invalid"}), 0),
        (attested({"issuer": "https://accounts.example"}), 0),
        (attested({"predicate_type": "https://spdx.dev/Document"}), 0),
        (attested({"signature": "unsupported"}), "scanner"),
        (unread("attestations_hidden", "provenance"), "scanner"),
        (attested() | {"package_ecosystem": "nuget"}, "ecosystem"),
    ],
    "source-repository": [(NO_REPOSITORY, 0), (PRIVATE, "publisher"), (unread("timeout", "repository"), "scanner")],
    "security-policy": [
        ({"policy_url": None}, 0),
        (NO_REPOSITORY, "publisher"),
        (PRIVATE, "publisher"),
        (unread("unsupported_forge", "policy"), "scanner"),
    ],
    "license": [
        ({"package_license": "See the file", "package_license_is_spdx": False}, 0.5),
        ({"package_license": None, "package_license_is_spdx": None}, 0),
    ],
    "instruction-clarity": [
        ({"judge_clarity": 3}, 0.75),
        ({"judge_clarity": 0}, 0),
        (unread("judge_unparsable", "judge"), "scanner"),
    ],
    "token-footprint": [({"tools_tokens": n}, p) for n, p in ((4000, 1), (11_000, 0.75), (18_000, 0.5), (32_000, 0))],
    "prompt-resource-descriptions": [
        ({"tools_prompts": 1, "tools_resources": 3, "tools_undescribed_others": ["a"]}, 0.75),
        ({"tools_prompts": 1, "tools_undescribed_others": ["a"]}, 0),
        (NO_TOOLS | {"tools_prompts": 2}, 1),
        ({"tools_unlisted": ["resources/list"]}, "scanner"),
    ],
    "usage-examples": [
        ({"tools_with_examples": 1}, 0.25),
        ({"tools_with_examples": 0}, 0),
        ({"tools_with_parameters": 0, "tools_with_examples": 0}, 1),
    ],
    "surface-stability": [
        (broken(1), 0.75),
        (broken(4), 0),
        ({"stability_added": ["new"]}, 1),
        ({"stability_baseline_version": "2.0.0"}, 1),
        ({"stability_baseline_version": "2.0.0"} | broken(1), "scanner"),
        ({"stability_baseline_version": "2.0.0", "stability_added": ["new"]}, "scanner"),
        (FIRST_SCAN, "history"),
    ],
    "tool-descriptions": [({"tools_undescribed": ["a"]}, 0.75), ({"tools_undescribed": list("abcd")}, 0)],
    "parameter-docs": [
        ({"tools_undescribed_parameters": list("abc")}, 0.7),
        ({"tools_undescribed_parameters": list("abcdefghij")}, 0),
        ({"tools_parameters": 0}, 1),
    ],
    "output-schemas": [({"tools_with_output_schema": 3}, 0.75), ({"tools_with_output_schema": 0}, 0)],
    "injection-markers": [({"markers_found": [{"kind": "exfiltration", "place": "tool a"}]}, 0)],
    "destructive-annotations": [
        ({"tools_irreversible": ["a"]}, 1),
        ({"tools_irreversible": list("abc"), "tools_unannotated": ["a"]}, 0.667),
        ({"tools_irreversible": ["a"], "tools_unannotated": ["a"]}, 0),
    ],
    "manipulation": [({"judge_manipulative": True}, 0), (FIRST_SCAN, "scanner")],
    "protocol-revision": [
        *(({"capture_revision": r}, p) for r, p in (("2025-11-25", 0.8), ("2025-06-18", 0.6), ("2025-03-26", 0.4))),
        ({"capture_revision": "2024-11-05", "tools_ui_templates": 2}, 0.3),
        ({"tools_ui_templates": 1}, 1),
        ({"capture_revision": "1999-01-01"}, 0),
        (unread("server_flooded", "tools"), 1),
    ],
}
WHOLES = {
    "perfect": {},
    "first scan": FIRST_SCAN,
    "no sandbox": NO_SANDBOX,
    "no tools": NO_TOOLS,
    "malware": MALWARE,
    "private": PRIVATE,
    "unknown": UNKNOWN,
    "removed malware": UNKNOWN | MALWARE | {"malware_state": "read"},
    "never collected": unread(None, "judge"),
}
ALL_CHANGES = [*(changes for cases in CASES.values() for changes, _ in cases), *WHOLES.values()]
