"""Facts of made-up packages, and their scores by the query that scores sweeps."""

from datetime import UTC, datetime

import pyarrow as pa

from pipelines.package.extraction import EXTRACTOR_VERSION, extract_facts
from warehouse.package.facts import FACT_GROUPS
from warehouse.rubric.codes import decode
from warehouse.rubric.compiler import compile_rubric
from warehouse.rubric.loading import current_rubric
from warehouse.rubric.scoring import score_inputs

SCANNED_AT = datetime(2026, 12, 1, tzinfo=UTC)
ATTESTATION = {
    "predicate_type": "https://slsa.dev/provenance/v1",
    "signature": "verified",
    "issuer": "https://token.actions.githubusercontent.com",
    "repository": "https://forge.example/acme/notes",
    "digest_matches": True,
    "repository_matches": True,
}
DEPENDENCY = {"name": "left", "is_deprecated": False, "last_release_at": SCANNED_AT, "has_repository": True}
_EMPTY = {c.name: [] for group in FACT_GROUPS for c in group.columns() if pa.types.is_list(c.type)}
PERFECT = (
    _EMPTY
    | {f"{group.name}_state": "read" for group in FACT_GROUPS}
    | {"target": "pkg:npm/notes", "target_id": "pkg:npm/notes", "host": "pkg:npm/notes", "scanned_at": SCANNED_AT}
    | {"package_ecosystem": "npm", "package_version": "2.0.0", "package_purl": "pkg:npm/notes@2.0.0"}
    | {"package_repository": ATTESTATION["repository"], "package_license": "MIT", "package_license_is_spdx": True}
    | {"repository_is_public": True, "policy_url": "https://forge.example/acme/notes/SECURITY.md"}
    | {"tree_source": "resolver", "tree_packages": 1, "advisories_unchecked": 0}
    | {"health_dependencies": [DEPENDENCY], "health_unanswered": 0, "provenance_attestations": [ATTESTATION]}
    | {"capture_revision": "2026-07-28", "tools_count": 4, "tools_tokens": 900, "tools_parameters": 10}
    | {"tools_with_parameters": 4, "tools_with_examples": 2, "tools_with_output_schema": 4, "tools_ui_templates": 0}
    | {"tools_prompts": 0, "tools_resources": 0, "stability_baseline_version": "1.0.0", "stability_baseline_tools": 4}
    | {"judge_model": "small", "judge_clarity": 4, "judge_manipulative": False}
    | {"peers_packages": 0, "changes_is_same_version": False, "republication_texts_compared": True}
    | {"load_requests": 20, "load_errors": 0, "load_median_ms": 1.0, "load_max_ms": 2.5}
    | {"extractor_version": EXTRACTOR_VERSION}
)


def unread(gap, *groups):
    """Changes that empty these groups, and give them a gap."""
    columns = (column.name for group in FACT_GROUPS if group.name in groups for column in group.columns())
    return {name: gap if name.endswith("_state") else None for name in columns if name != "package_ecosystem"}


def facts_from(*groups, **observations):
    """Changes that give these groups the facts that are read from the observations."""
    release = {"ecosystem": "npm", "name": "app", "version": "1.0.0", "local": False, "manifest": {}}
    release["files"] = [{"digests": {}, "size": 1}]
    facts = extract_facts({"release": release, "capture": {}, "advisories": {"gap": "no_advisories"}} | observations)
    return {name: facts.get(name) for name in unread(None, *groups)}


def scored(*changes, rubric=None):
    """For each set of changes to the perfect package, its row of scores, with `outcomes` by check."""
    rubric = rubric or current_rubric("package")
    compiled = compile_rubric(rubric)
    schema = compiled.input_schema()
    batch = pa.RecordBatch.from_pylist([PERFECT | each for each in changes], schema)
    rows = [row for result in score_inputs(compiled, schema, [batch]) for row in result.to_pylist()]
    return [row | {"outcomes": {n: decode(row[f"check:{n}"], c) for n, c in rubric.checks.items()}} for row in rows]
