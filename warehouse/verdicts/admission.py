"""Applies the verifier's own threshold, which is step A8 or B9 of the verdict specification."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from warehouse.errors import UsageError
from warehouse.verdicts.checklist import SHA256, Checklist, Items, StrictModel, demand

WORST_FIRST = ("fail", "degraded", "pass")


class CoverageMap(StrictModel):
    covered_classes: Items[str]
    total_classes: Annotated[int, Field(ge=0)]
    routed_elsewhere: dict[str, str]
    out_of_scope: dict[str, str]
    is_partial: bool

    def check(self, name: str, step: str, checklist: Checklist) -> None:
        covered, total = len(self.covered_classes), self.total_classes
        reason = f"{name} covers {covered} of {total} classes, yet is_partial is {str(self.is_partial).lower()}."
        demand(self.is_partial == (covered < total), step, reason)
        if self.routed_elsewhere.keys() - self.covered_classes:
            checklist.warnings.append(f"{name} routes a class elsewhere that it does not list as covered.")


class LayerFinding(StrictModel):
    check_id: str
    severity: str
    message: str

    def __str__(self) -> str:
        return f"{self.severity} {self.check_id}: {self.message}"


@dataclass(frozen=True)
class LayerResult:
    kind: str
    status: str
    verdict: str
    detail: str | None
    findings: list[str]


@dataclass(frozen=True)
class Standing:
    """The summary of a valid verdict that the threshold is applied to."""

    verdict: str
    """As it was signed."""
    counts_as: str
    """The verdict that the threshold sees, which gaps, immunities or layers can lower."""
    covered: int
    total: int
    out_of_scope: dict[str, str]
    layers: list[LayerResult]
    gaps: list[str]
    immunities: list[str]


def worst(verdicts: Iterable[str]) -> str:
    return min(verdicts, key=WORST_FIRST.index)


@dataclass(frozen=True)
class Admission:
    require: str | None = None
    """None is pass."""
    min_coverage: float | None = None
    immunities_as_gaps: bool = False
    image_digest: str | None = None
    catch_policy_digest: str | None = None
    signature_only: bool = False

    def __post_init__(self) -> None:
        if self.signature_only and self.require:
            raise UsageError("--signature-only admits any verdict, and --require does not; give one of them.")
        if self.require not in (None, "pass", "degraded"):
            raise UsageError(f"{self.require!r} cannot be required; give --require pass or degraded.")
        if self.min_coverage is not None and not 0 <= self.min_coverage <= 1:
            raise UsageError(f"{self.min_coverage:g} is no share; give --min-coverage a number from 0 to 1.")
        if self.image_digest is not None and not re.fullmatch(SHA256, self.image_sha256):
            raise UsageError(f"{self.image_digest!r} is no SHA-256; give --image-digest 64 hex digits.")

    @property
    def image_sha256(self) -> str:
        """The hex digits alone, of a digest that may be spelled name@sha256:digits."""
        return (self.image_digest or "").strip().lower().rpartition("sha256:")[2]

    @property
    def is_asked(self) -> bool:
        """Whether an option is given that only a verdict can satisfy."""
        return self != Admission(signature_only=self.signature_only)

    def apply(self, standing: Standing, step: str, checklist: Checklist) -> None:
        met = []
        if not self.signature_only:
            require = self.require or "pass"
            unchecked = " and ".join(each.step for each in checklist.steps if each.result == "not_checked")
            lowered = f", which counts as {standing.counts_as}" if standing.counts_as != standing.verdict else ""
            reason = f"The verdict is {standing.verdict}{lowered}, and {require} is required."
            demand(worst((standing.counts_as, require)) == require, step, reason)
            demand(not unchecked, step, f"{unchecked} could not be checked, so the statement is not admitted.")
            met.append(f"the verdict is at least {require}")
        if self.min_coverage is not None:
            share = standing.covered / standing.total if standing.total else 0
            reason = f"Coverage is {standing.covered} of {standing.total}, under the required {self.min_coverage:g}."
            demand(share >= self.min_coverage, step, reason)
            met.append(f"coverage is at least {self.min_coverage:g}")
        if self.catch_policy_digest:
            met.append("the catch policy is the expected one")
        if met:
            checklist.passed(step, f"{', and '.join(met).capitalize()}.")
        else:
            checklist.not_applicable(step, "Only validity was asked for, so the verdict plays no part.")
