"""Folds what was checked into a Profile A statement, under a file of rules that says which findings block."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC
from functools import cache
from typing import NamedTuple, get_args

import yaml
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import BaseModel, ConfigDict

from warehouse.kind import TargetKind
from warehouse.verdicts.assessment import (
    AR4SI_TIERS,
    SCORABLE,
    SCORECARD_VERDICT,
    LayerKind,
    Severity,
    Tier,
    fold,
    rendered,
    subject_digest,
)
from warehouse.verdicts.checklist import Json
from warehouse.verdicts.dsse import sign

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
MAX_FINDINGS = 100
_MAX_MESSAGE = 500
_OUR_ERRORS = ("internal_error", "rule_error")


class _RulesModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class LayerRules(_RulesModel):
    tier: Tier
    never_run: str | None = None


class CheckRules(_RulesModel):
    layer: LayerKind
    covers: str
    severity: Severity
    causes: dict[str, Severity] = {}


class VerdictRules(_RulesModel):
    id: str
    rubric: str | None = None
    """The shipped rubric whose outcomes are judged."""
    blocks_at: Severity
    layers: dict[LayerKind, LayerRules]
    classes: dict[str, str]
    out_of_scope: dict[str, str]
    optional: dict[str, list[str]] = {}
    """For a class, the gaps that put it out of scope for a target, and so do not make its verdict degraded."""
    checks: dict[str, CheckRules]


class Found(NamedTuple):
    check_id: str
    cause: str
    message: str


class Unobserved(NamedTuple):
    check_id: str
    gap: str
    owner: str
    reason: str
    in_part: bool = False
    """Some of what the check reads was seen."""


@dataclass
class Assessed:
    """What the checks saw of one target. A check that is in neither list was measured, and found nothing."""

    name: str
    rules: VerdictRules
    source: str
    """When, and of what, the observations were made."""
    found: list[Found] = field(default_factory=list)
    unobserved: list[Unobserved] = field(default_factory=list)
    metrics: dict[LayerKind, dict[str, float | None]] = field(default_factory=dict)

    def severity(self, found: Found) -> Severity:
        """A check that belongs to no layer is about a package's quality, and appears only in SARIF."""
        check = self.rules.checks.get(found.check_id)
        return check.causes.get(found.cause, check.severity) if check else "LOW"

    def blocks(self, found: Found) -> bool:
        return SEVERITIES.index(self.severity(found)) >= SEVERITIES.index(self.rules.blocks_at)

    @property
    def measured(self) -> set[str]:
        unseen = (each for each in self.unobserved if not each.in_part or self._is_optional(each))
        return self.rules.checks.keys() - {each.check_id for each in unseen}

    @property
    def gaps(self) -> list[Unobserved]:
        """What the verdict needs, and was not observed."""
        return [each for each in self.unobserved if each.check_id in self.rules.checks and not self._is_optional(each)]

    @property
    def out_of_scope(self) -> dict[str, str]:
        """The optional classes that this target's scan could not assess, and why."""
        return {
            self.rules.checks[each.check_id].covers: message(each.reason)
            for each in self.unobserved
            if self._is_optional(each)
        }

    def _is_optional(self, unobserved: Unobserved) -> bool:
        check = self.rules.checks.get(unobserved.check_id)
        return check is not None and unobserved.gap in self.rules.optional.get(check.covers, ())


class SignedVerdict(NamedTuple):
    verdict: str
    rendering: str
    envelope: str


@cache
def verdict_rules(kind: str) -> VerdictRules:
    return VerdictRules.model_validate(
        yaml.safe_load((TargetKind.rubric_folder / f"verdicts/{kind}.yaml").read_bytes())
    )


def observed_at(scan: Json) -> str:
    return f"Observed at {scan['scanned_at'].astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}."


def marker_found(kind: str, place: str, excerpt: str) -> Found:
    return Found("injection-markers", kind, f"{kind.replace('_', ' ').capitalize()} in {place}: {excerpt}")


def sign_verdict(assessed: Assessed, key: Ed25519PrivateKey) -> SignedVerdict:
    predicate = predicate_of(assessed)
    subject = {assessed.name: subject_digest(assessed.name, predicate)}
    envelope = sign(key, subject, SCORECARD_VERDICT, predicate)
    return SignedVerdict(predicate["verdict"], predicate["verdict_rendered"], envelope)


def predicate_of(assessed: Assessed) -> Json:
    rules = assessed.rules
    layers = [_layer(assessed, kind) for kind in rules.layers]
    verdict = fold(layer["verdict"] for layer in layers)
    effective = _coverage(rules, assessed.measured, assessed.out_of_scope)
    rendering = rendered(verdict, len(effective["covered_classes"]), effective["total_classes"])
    return {
        "verdict": verdict,
        "verdict_rendered": rendering,
        "ar4si_tier": AR4SI_TIERS[verdict],
        "layers": layers,
        "structural_coverage": _coverage(rules, rules.checks, {}),
        "effective_coverage": effective,
        "assurance_gaps": [gap for layer in layers for gap in layer["gaps"]],
        # An immunity needs proof that an attack surface is absent, and we have only the target's own claim.
        "immunities": [],
        "assurance_context": {"aamp_blind_spots": [], "cascade_quiescence": {}, "is_empty": True},
    }


def message(text: str) -> str:
    """Shortens and cleans a target's text, which may be long or hold half of a surrogate pair."""
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= _MAX_MESSAGE else f"{text[: _MAX_MESSAGE - 1]}…"


def _layer(assessed: Assessed, kind: LayerKind) -> Json:
    rules = assessed.rules
    checks = {name for name, check in rules.checks.items() if check.layer == kind}
    found = [each for each in assessed.found if each.check_id in checks]
    found.sort(key=lambda each: -SEVERITIES.index(assessed.severity(each)))
    unobserved = [each for each in assessed.gaps if each.check_id in checks]
    error = next((each for each in unobserved if each.gap in _OUR_ERRORS), None)
    note = None
    if any(map(assessed.blocks, found)):
        status, verdict = "ran_findings", "blocked"
    elif error:
        status, verdict, note = "errored", "errored", error.reason
    elif not checks & assessed.measured:
        status, verdict, note = "not_runnable", "not_scorable", rules.layers[kind].never_run or unobserved[0].reason
    else:
        status, verdict = "ran_findings" if found else "ran_clean", "gaps_present" if unobserved else "clean"
    counts = {"checks": len(checks), "checks_measured": len(checks & assessed.measured), "findings": len(found)}
    return {
        "kind": kind,
        "status": status,
        "tier": rules.layers[kind].tier,
        "verdict": verdict,
        "is_scorable": status in SCORABLE,
        "metrics": counts | {name: n for name, n in assessed.metrics.get(kind, {}).items() if n is not None},
        "findings": [
            {"check_id": each.check_id, "severity": assessed.severity(each), "message": message(each.message)}
            for each in found[:MAX_FINDINGS]
        ],
        "gaps": [_gap(each, rules) for each in unobserved],
        "immunities": [],
        "detail": message(note or f"{assessed.source} Judged by the rules {rules.id}."),
    }


def _gap(unobserved: Unobserved, rules: VerdictRules) -> Json:
    return {
        "kind": "per_check",
        "check_id": unobserved.check_id,
        "a2a_class": rules.checks[unobserved.check_id].covers,
        "basis": "self",
        "gap_kind": "not_observed",
        "reason": message(unobserved.reason),
        "evidence": {"gap": unobserved.gap, "gap_owner": unobserved.owner},
    }


def _coverage(rules: VerdictRules, checks: Iterable[str], also_out_of_scope: dict[str, str]) -> Json:
    covered = sorted({rules.checks[name].covers for name in checks})
    total = len(rules.classes) + len(rules.out_of_scope)
    return {
        "covered_classes": covered,
        "total_classes": total,
        "routed_elsewhere": {},
        "out_of_scope": rules.out_of_scope | also_out_of_scope,
        "is_partial": len(covered) < total,
    }
