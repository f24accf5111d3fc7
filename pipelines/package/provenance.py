"""Reads stored attestations: who signed each, and whether it binds this artifact to the declared repository."""

from typing import Literal, NotRequired, TypedDict

from pipelines.formats.shapes import Json
from pipelines.package.repositories import repository_url

CI_ISSUERS = ("https://token.actions.githubusercontent.com", "https://gitlab.com")


class Signature(TypedDict):
    """The result of verifying a signature. The signer's members are None unless it is verified."""

    status: Literal["verified", "invalid", "unsupported"]
    problem: str | None
    trusted_root: str
    """SHA-256 of the trusted root's file."""
    issuer: str | None
    repository: str | None
    workflow: str | None
    subjects: list[str]
    """The digests that the statement is about, each as algorithm:hex."""


class Attestation(TypedDict):
    predicate_type: str
    signature: Signature
    bundle: Json
    """As it was served."""


class ProvenanceSeen(TypedDict):
    gap: NotRequired[str]
    detail: NotRequired[str]
    digests: list[str]
    """Those of the artifact that we downloaded, each as algorithm:hex."""
    attestations: list[Attestation]


def is_build_predicate(predicate_type: str) -> bool:
    return predicate_type.startswith("https://slsa.dev/provenance/") or predicate_type.endswith(
        "/attestations/publish/v1"
    )


def same_repository(signer: str | None, declared: str | None) -> bool:
    signed, named = repository_url(signer or ""), repository_url(declared or "")
    return signed is not None and named is not None and signed.lower() == named.lower()


def binding(signature: Signature, digests: list[str], repository: str | None) -> Json:
    return {
        "signature": signature["status"],
        "issuer": signature["issuer"],
        "repository": signature["repository"],
        "workflow": signature["workflow"],
        "digest_matches": not set(digests).isdisjoint(signature["subjects"]),
        "repository_matches": same_repository(signature["repository"], repository),
    }


def provenance_facts(seen: ProvenanceSeen, repository: str | None) -> Json:
    """`repository` is the one that the package declares."""
    attestations = [
        {"predicate_type": attestation["predicate_type"]}
        | binding(attestation["signature"], seen["digests"], repository)
        for attestation in seen["attestations"]
    ]
    return {"attestations": attestations}
