"""In-toto statements in DSSE envelopes: signing one, and opening one under a trust anchor."""

import base64
import json
import re
from typing import Annotated, Any, Literal

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import Field

from warehouse.verdicts.checklist import (
    Checklist,
    Items,
    Json,
    Rejected,
    Sha256,
    StrictModel,
    demand,
    json_object,
    quoted,
    validated,
)
from warehouse.verdicts.keys import TrustedKey, decode_base64, key_id

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
MAX_SIGNATURES = 32
_NAMES_A_KEY = re.compile(r"key(?!_?id)|cert|jwk|x5c|pem", re.IGNORECASE)


class _Signature(StrictModel):
    sig: str
    keyid: str | None = None


class _Envelope(StrictModel):
    payload: str
    payload_type: Annotated[str, Field(alias="payloadType")]
    signatures: Annotated[Items[_Signature], Field(max_length=MAX_SIGNATURES)]


class Digest(StrictModel):
    sha256: Sha256


class ResourceDescriptor(StrictModel):
    name: str
    digest: Digest


class Statement(StrictModel):
    type: Annotated[Literal["https://in-toto.io/Statement/v1"], Field(alias="_type")]
    subject: Items[ResourceDescriptor]
    predicate_type: Annotated[str, Field(alias="predicateType")]
    predicate: Json


def sorted_json(value: Any) -> bytes:
    """Sorted, compact JSON as Python writes it. Unlike RFC 8785, it keeps 1.0 apart from 1."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode()


def pre_image(payload_type: str, payload: bytes) -> bytes:
    encoded = payload_type.encode(errors="surrogatepass")
    return b"DSSEv1 %d %b %d %b" % (len(encoded), encoded, len(payload), payload)


def sign(key: Ed25519PrivateKey, subjects: dict[str, str], predicate_type: str, predicate: Json) -> str:
    """Returns a signed envelope on one line. Ed25519 is deterministic, so the same statement gives the same text."""
    subject = [{"name": name, "digest": {"sha256": digest}} for name, digest in subjects.items()]
    payload = sorted_json(
        {"_type": STATEMENT_TYPE, "subject": subject, "predicateType": predicate_type, "predicate": predicate}
    )
    signature = key.sign(pre_image(PAYLOAD_TYPE, payload))
    signatures = [{"keyid": key_id(key.public_key()), "sig": base64.b64encode(signature).decode()}]
    envelope = {"payloadType": PAYLOAD_TYPE, "payload": base64.b64encode(payload).decode(), "signatures": signatures}
    return sorted_json(envelope).decode()


def open_envelope(content: bytes, anchor: list[TrustedKey] | None, checklist: Checklist) -> tuple[Statement, str]:
    """The statement, and the id of the trusted key that signed it. The payload is not parsed until it is authentic."""
    raw = json_object(content, "envelope", "file")
    demand("payload" in raw or "signatures" in raw, "envelope", "The file is no DSSE envelope, so nothing signs it.")
    envelope = validated(_Envelope, raw, "envelope")
    demand(envelope.signatures, "envelope", "The envelope has no signature.")
    payload = _decoded(envelope.payload, "payload")
    signatures = [_decoded(each.sig, "signature") for each in envelope.signatures]
    checklist.passed("envelope", "It is a well-formed DSSE envelope.")

    if anchor is None:
        raise Rejected("signature", "No trust anchor was given, so no key is trusted; name one with --trust.")
    signers = _signers(pre_image(envelope.payload_type, payload), signatures, anchor)
    if not signers:
        raise Rejected("signature", _why_unsigned(raw, envelope, anchor))
    checklist.passed("signature", "A key of the trust anchor signed it.")

    demand(
        envelope.payload_type == PAYLOAD_TYPE,
        "statement",
        f"The payload type is {quoted(envelope.payload_type)}, not {PAYLOAD_TYPE}.",
    )
    statement = validated(Statement, json_object(payload, "statement", "payload", "utf-8"), "statement")
    checklist.passed("statement", "The payload is an in-toto Statement v1.")

    signer = next((each for each in signers if statement.predicate_type in each.predicates), None)
    if signer is None:
        reason = f"The trust anchor does not authorise key {signers[0].id} for {quoted(statement.predicate_type)}."
        raise Rejected("authority", reason)
    checklist.passed("authority", f"Key {signer.id} is authorised for this predicate type.")
    return statement, signer.id


def _decoded(text: str, what: str) -> bytes:
    try:
        return decode_base64(text)
    except ValueError:
        raise Rejected("envelope", f"The {what} is not valid base64.") from None


def _signers(signed: bytes, signatures: list[bytes], anchor: list[TrustedKey]) -> list[TrustedKey]:
    """A keyid is an unsigned hint that producers spell in many ways, so every trusted key is tried."""

    def made(trusted: TrustedKey, signature: bytes) -> bool:
        try:
            trusted.key.verify(signature, signed)
        except InvalidSignature:
            return False
        return True

    return [each for each in anchor if any(made(each, signature) for signature in signatures)]


def _why_unsigned(raw: Json, envelope: _Envelope, anchor: list[TrustedKey]) -> str:
    if any(each.keyid == trusted.id for each in envelope.signatures for trusted in anchor):
        reason = "The signature does not match the trusted key that it names, so the envelope was altered or forged."
    else:
        reason = "No key of the trust anchor signed it: the key is unknown, or the envelope was altered."
    if any(_NAMES_A_KEY.search(name) for holder in (raw, *raw["signatures"]) for name in holder):
        reason += " A key carried in the envelope is never trusted."
    return reason
