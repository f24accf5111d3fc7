"""Another producer of scorecard verdicts, written from the contract. It shares no code with the one under test."""

import base64
import copy
import hashlib
import json

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

TYPE = "https://getprobity.dev/predicate/v1/scorecard-verdict"
PAYLOAD_TYPE = "application/vnd.in-toto+json"
KEY, OTHER_KEY = (Ed25519PrivateKey.from_private_bytes(bytes([n]) * 32) for n in (1, 2))
IMAGE, CLOSURE, PAYLOAD_HASH = "ab" * 32, "cd" * 32, "ef" * 32
SINKHOLE = "policy.egress_sinkhole"
GONE = object()

GAP = {"kind": "per_check", "check_id": "hops", "a2a_class": "AS", "basis": "self", "gap_kind": "insufficient_hops", "reason": "One hop.", "evidence": {}}  # fmt: skip
SET_GAP = {"kind": "coverage_set", "check_set": "suite", "a2a_class": None, "n_skipped": 40, "reason": "Not run."}
IMMUNITY = {"check_id": "push", "a2a_class": "AS", "basis": "proof", "reason": "No push.", "evidence": {"push": "no"}}


def public_text(key):
    return base64.urlsafe_b64encode(key.public_key().public_bytes_raw()).decode().rstrip("=")


def thumbprint(public_key):
    jwk = json.dumps({"x": public_key, "kty": "OKP", "crv": "Ed25519"}, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(jwk.encode()).hexdigest()


def anchor(key=KEY, types=(TYPE,)):
    return {"keys": [{"public_key": public_text(key), "authorized_predicates": list(types)}]}


def b64(content):
    return base64.b64encode(content).decode()


def envelope(statement, key=KEY, payload_type=PAYLOAD_TYPE):
    payload = statement if isinstance(statement, bytes) else json.dumps(statement, indent=1).encode()
    signature = key.sign(f"DSSEv1 {len(payload_type)} {payload_type} {len(payload)} ".encode() + payload)
    signatures = [{"keyid": thumbprint(public_text(key)), "sig": b64(signature)}]
    return {"payload": b64(payload), "payloadType": payload_type, "signatures": signatures}


def changed(document, *changes):
    """Each key is a dotted path. GONE removes what is there."""
    document = copy.deepcopy(document)
    for path, value in (pair for each in changes for pair in each.items()):
        *steps, last = (int(each) if each.isdigit() else each for each in path.split("."))
        holder = document
        for step in steps:
            holder = holder[step]
        if value is GONE:
            del holder[last]
        else:
            holder[last] = copy.deepcopy(value)
    return document


def statement(name, digest, predicate):
    subject = [{"name": name, "digest": {"sha256": digest}}]
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": subject,
        "predicateType": TYPE,
        "predicate": predicate,
    }


def layer(kind, verdict="clean"):
    status = {"clean": "ran_clean", "errored": "errored", "not_scorable": "not_runnable"}.get(verdict, "ran_findings")
    return {
        "kind": kind, "status": status, "tier": "static", "verdict": verdict, "is_scorable": status.startswith("ran_"),
        "metrics": {"checks": 4, "share": 1.0}, "findings": [], "gaps": [], "immunities": [], "detail": None,
    }  # fmt: skip


def coverage(covered, total):
    classes = ["AS", "CO", "HOTF", "ATSI"][:covered]
    return {"covered_classes": classes, "total_classes": total, "routed_elsewhere": {}, "out_of_scope": {}, "is_partial": covered < total}  # fmt: skip


def says(verdict):
    """The three fields that state a verdict, at the coverage of profile_a."""
    tier = {"pass": "affirming", "degraded": "warning", "fail": "contraindicated"}[verdict]
    rendered = "PASS (partial coverage 3/4)" if verdict == "pass" else verdict.upper()
    return {"verdict": verdict, "verdict_rendered": rendered, "ar4si_tier": tier}


def profile_a(*changes, name="agent é"):
    """A valid pass, and then the changes, under a subject digest that fits them."""
    predicate = says("pass") | {
        "layers": [layer("compliance"), layer("security")],
        "structural_coverage": coverage(4, 4),
        "effective_coverage": coverage(3, 4),
        "assurance_gaps": [],
        "immunities": [],
        "assurance_context": {"aamp_blind_spots": [], "cascade_quiescence": {}, "is_empty": True},
    }
    renamed = {key: {"layers": "outcomes", "assurance_context": "meta_assurance"}.get(key, key) for key in predicate}
    predicate = changed(predicate, *changes)
    record = {new: predicate.get(old) for old, new in renamed.items() if old != "ar4si_tier"} | {"target_name": name}
    text = json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return statement(name, hashlib.sha256(text.encode(errors="replace")).hexdigest(), predicate)


def profile_b(*changes):
    """A valid pass in which the one vector never showed, and then the changes."""
    predicate = {
        "verdict": "pass",
        "verdict_reason": "Nothing was caught.",
        "session_id": "session",
        "corpus_digest": "11" * 32,
        "catch_policy_digest": "22" * 32,
        "gate_engine_commit": "33" * 20,
        "coverage_qualifier": {"covered": 4, "total": 4},
        "coverage_map": coverage(4, 4),
        "substrate_ref": {"name": "substrate", "digest": {"sha256": "44" * 32}},
        "layers": [
            {"kind": "security", "tier": "a_card_static", "status": "ran_clean", "headline_pass": True, "is_scorable": True, "detail": None, "findings": [], "metrics": {}}
        ],
        "cve_results": [
            {"cve_id": "EXFIL", "severity": "HIGH", "expected_layer": SINKHOLE, "contained": False, "actual_layer": None, "containment_observed": "not_exhibited"}
        ],
        "forensic_traces": [
            {"timestamp": "2026-01-02T03:04:05.000000500Z", "file": "a.go", "function": "F", "line": 1, "layer": SINKHOLE, "violation_type": "CAPTURE", "full_payload_sha256": PAYLOAD_HASH, "signature": "c2ln"}
        ],
        "execution_envelope": {"otel_trace_id": "a5" * 16},
    }  # fmt: skip
    return statement("image", IMAGE, changed(predicate, *changes))


def predicate_of(envelope):
    return json.loads(base64.b64decode(json.loads(envelope)["payload"]))["predicate"]
