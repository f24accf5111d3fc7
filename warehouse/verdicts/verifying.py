"""Verifies an envelope from its first byte to the verifier's own threshold. It needs no store and no network."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import rfc8785

from warehouse.errors import UsageError
from warehouse.strict_json import load_strictly, read_bounded
from warehouse.verdicts.admission import Admission, Standing
from warehouse.verdicts.assessment import SCORECARD_VERDICT, check_assessment
from warehouse.verdicts.binding import Binding
from warehouse.verdicts.checklist import Checklist, Rejected, Step, demand, quoted
from warehouse.verdicts.dsse import Statement, open_envelope
from warehouse.verdicts.exports import SWEEP_EXPORT, check_export
from warehouse.verdicts.keys import load_trust_anchor
from warehouse.verdicts.substrate_gate import check_substrate_gate

PREDICATE_TYPES = (SCORECARD_VERDICT, SWEEP_EXPORT)
_NO_VERDICT_PROVES = [
    "that the target is safe: a verdict says nothing of what its coverage leaves out",
    "that the checks were run as stated: the layers are the signer's own account",
]
_NOT_PROVED = {
    "A": _NO_VERDICT_PROVES,
    "B": [
        *_NO_VERDICT_PROVES,
        "that the corpus held real exploits, or that the named engine is the one that ran",
        "that a model which was resident at a catch caused it",
    ],
    None: ["that the measurements were right, or that the sweep was run as its manifest says"],
}


@dataclass
class Verified:
    """The result of a verification, which is true only if the envelope is accepted. Fields are filled in only from a
    valid statement.
    """

    accepted: bool = False
    valid: bool = False
    """It passed every step before the verifier's own threshold."""
    failed_step: str | None = None
    subject: str | None = None
    key_id: str | None = None
    predicate_type: str | None = None
    profile: str | None = None
    standing: Standing | None = None
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    not_proved: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.accepted


def is_envelope(content: bytes) -> bool:
    """Tells an envelope, even a broken one, from a scan record."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return b'"payloadType"' in content
    members = document.keys() if isinstance(document, dict) else set()
    if "fingerprint" in members and "payload" not in members:
        return False
    return bool(members & {"payload", "signatures", "predicateType"})


def digest_of_policy(path: Path | None) -> str | None:
    """Profile B pins its catch policy by the SHA-256 of the policy's RFC 8785 form."""
    if path is None:
        return None
    try:
        with path.open("rb") as file:
            return hashlib.sha256(rfc8785.dumps(load_strictly(read_bounded(file)))).hexdigest()
    except ValueError as error:
        raise UsageError(f"{path} has no RFC 8785 form ({error}); give --catch-policy the policy as JSON.") from None


def verify_envelope(
    content: bytes, folder: Path | None, trust: Path | None, admission: Admission, binding: Binding
) -> Verified:
    """`folder` holds the envelope's file, and so the files of an export that it signs."""
    anchor = load_trust_anchor(trust) if trust else None
    checklist = Checklist()
    verified = Verified(steps=checklist.steps, warnings=checklist.warnings)
    try:
        statement, key_id = open_envelope(content, anchor, checklist)
        known = statement.predicate_type in PREDICATE_TYPES
        demand(known, "type", f"Statements of the type {quoted(statement.predicate_type)} are not known here.")
        demand(len(statement.subject) == 1, "type", f"It has {len(statement.subject)} subjects, not one.")
        if statement.predicate_type == SWEEP_EXPORT:
            checklist.passed("type", "It signs the export of a sweep.")
            verified.subject = check_export(statement, folder, checklist)
        else:
            checklist.passed("type", "It is a scorecard verdict on one subject.")
            verified.profile, verified.standing = _check_verdict(statement, admission, checklist)
            verified.subject = statement.subject[0].name
        verified.valid, verified.key_id, verified.predicate_type = True, key_id, statement.predicate_type
        verified.not_proved += _NOT_PROVED[verified.profile]
        if verified.profile == "A" and not binding.artifact_sha256:
            verified.not_proved.append("that the file which you install is the one assessed: --artifact checks that")
        _admit(statement, verified, admission, binding, checklist)
        verified.accepted = True
    except Rejected as rejection:
        checklist.steps.append(Step(rejection.step, "failed", rejection.reason))
        verified.failed_step = rejection.step
    return verified


def _check_verdict(statement: Statement, admission: Admission, checklist: Checklist) -> tuple[str, Standing]:
    is_a, is_b = "ar4si_tier" in statement.predicate, "cve_results" in statement.predicate
    markers = "both ar4si_tier and" if is_a else "neither ar4si_tier nor"
    demand(is_a != is_b, "discriminator", f"It has {markers} cve_results, so it is of no profile.")
    profile, check = ("A", check_assessment) if is_a else ("B", check_substrate_gate)
    checklist.passed("discriminator", f"It is of Profile {profile}.")
    return profile, check(statement.subject[0], statement.predicate, admission, checklist)


def _admit(
    statement: Statement, verified: Verified, admission: Admission, binding: Binding, checklist: Checklist
) -> None:
    """Rejects a statement if an option does not apply to it, so that one type cannot stand in for another."""
    if verified.standing is None:
        return demand(not (admission.is_asked or binding.is_asked), "admission", "An export has no verdict to admit.")
    binding.apply(statement, str(verified.profile), verified.standing, checklist)
    if verified.profile == "A":
        is_bound = admission.image_digest or admission.catch_policy_digest
        demand(not is_bound, "A8", "Profile A binds no image and no catch policy; that takes another attestation.")
        return admission.apply(verified.standing, "A8", checklist)
    pinned = statement.predicate["catch_policy_digest"].lower()
    demand(admission.catch_policy_digest in (None, pinned), "B9", "It was run under another catch policy.")
    return admission.apply(verified.standing, "B9", checklist)
