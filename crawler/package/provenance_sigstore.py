"""Verifies signed in-toto statements with Sigstore's library, offline. Who signed is reported, not judged.

The library's public API refuses the log entries that cosign 2 and npm 10 write. Reading those takes its private
members, so the tests of provenance must pass before its version is raised.
"""

import hashlib
import json
import logging
from base64 import b64decode, b64encode
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives.serialization import Encoding
from sigstore.errors import CertValidationError, Error, VerificationError
from sigstore.models import Bundle, TransparencyLogEntry, TrustedRoot
from sigstore.verify import Verifier
from sigstore_models.trustroot import v1 as trust

from pipelines.formats.shapes import Json, load_json, mapping, mappings, utf8
from pipelines.package.provenance import Signature
from warehouse.errors import UsageError

_SHIPPED_ROOT = "_store/https%3A%2F%2Ftuf-repo-cdn.sigstore.dev/trusted_root.json"
_IN_TOTO = "application/vnd.in-toto+json"
_LOG_ENTRIES = (("dsse", "0.0.1"), ("hashedrekord", "0.0.2"), ("intoto", "0.0.2"))
# The library says this only in its last step, once the certificate, the log entry and the signature are verified.
_BODY_OF_ANOTHER_KIND = "invalid DSSE log entry: "
_ISSUER, _REPOSITORY, _WORKFLOW = (f"1.3.6.1.4.1.57264.1.{number}" for number in (8, 12, 18))
# The library refuses an entry without a proof, so it gets this placeholder, which would fail if it were checked.
_NO_PROOF = {"logIndex": "0", "rootHash": "", "treeSize": "1", "hashes": [], "checkpoint": {"envelope": ""}}

# The library warns on stderr about the shape of other people's bundles.
logging.getLogger("sigstore").setLevel(logging.ERROR)


class _AnySigner:
    def verify(self, cert: x509.Certificate) -> None:
        """The signer is stored, and compared with the declared repository when facts are made."""


class _PromisedEntry(TransparencyLogEntry):
    """A log entry with a signed promise of inclusion and no proof, as cosign 2 and early npm write. The promise is
    verified.
    """

    def _verify(self, keyring: Any) -> None:
        self._verify_set(keyring)


class Trust:
    def __init__(self, root_file: bytes) -> None:
        root = trust.TrustedRoot.from_json(utf8(root_file))
        if not root.ctlogs:
            raise ValueError("no certificate could be checked without a certificate log")
        self._verifier = Verifier(trusted_root=TrustedRoot(root))
        self._logs = {log.log_id.key_id for log in root.tlogs}
        self._sha256 = hashlib.sha256(root_file).hexdigest()

    def verify(self, form: str, served: Json) -> tuple[Signature, Json | None]:
        """Returns the outcome, and the statement if it is verified. `form` is bundle, pep740 or cosign."""
        try:
            bundle = _LOADERS[form](served)
        except Exception as error:  # the loaders fail in many ways on JSON of another shape
            return self._outcome("unsupported", f"It is no bundle that the library reads: {error}"), None
        entry = bundle.log_entry._inner
        if (entry.kind_version.kind, entry.kind_version.version) not in _LOG_ENTRIES:
            return self._outcome("unsupported", f"Its log entry is of the kind {entry.kind_version.kind}."), None
        if entry.log_id.key_id not in self._logs:
            return self._outcome("unsupported", "The trusted root does not know its transparency log."), None
        try:
            payload_type, payload = self._verified_payload(bundle)
            claims = {
                extension.oid.dotted_string: asn1.decode_der(str, extension.value.value)
                for extension in bundle.signing_certificate.extensions
                if extension.oid.dotted_string in (_ISSUER, _REPOSITORY, _WORKFLOW)
            }
        except CertValidationError:
            return self._outcome("unsupported", "Its certificate does not lead to the trusted root."), None
        except VerificationError as error:
            return self._outcome("invalid", str(error)), None
        except Exception as error:
            return self._outcome("unsupported", f"The library could not check it: {error}"), None
        if payload_type != _IN_TOTO:
            return self._outcome("unsupported", "What it signs is no in-toto statement."), None
        statement = mapping(load_json(payload))
        signature = self._outcome("verified", None)
        signature["issuer"], signature["repository"] = claims.get(_ISSUER), claims.get(_REPOSITORY)
        signature["workflow"] = claims.get(_WORKFLOW)
        signature["subjects"] = [
            f"{algorithm}:{value}".lower()
            for subject in mappings(statement.get("subject"))
            for algorithm, value in mapping(subject.get("digest")).items()
        ]
        return signature, statement

    def _verified_payload(self, bundle: Bundle) -> tuple[str, bytes]:
        """The library refuses an intoto entry by its label, which nothing signs. Only the entry's body differs."""
        label = bundle.log_entry._inner.kind_version
        if is_intoto := label.kind == "intoto":
            label.kind, label.version = "dsse", "0.0.1"
        try:
            return self._verifier.verify_dsse(bundle, _AnySigner())
        except VerificationError as error:
            if not (is_intoto and str(error).startswith(_BODY_OF_ANOTHER_KIND)):
                raise
        envelope = json.loads(bundle.to_json())["dsseEnvelope"]
        _check_intoto_entry(bundle, envelope)
        return envelope["payloadType"], b64decode(envelope["payload"])

    def _outcome(self, status: Literal["verified", "invalid", "unsupported"], problem: str | None) -> Signature:
        return Signature(
            status=status,
            problem=problem and problem[:300],
            trusted_root=self._sha256,
            issuer=None,
            repository=None,
            workflow=None,
            subjects=[],
        )


@cache
def load_trust(path: Path | None) -> Trust:
    """Loads the trusted root from a file, or else the one that ships with the library."""
    try:
        return Trust((path or files("sigstore").joinpath(_SHIPPED_ROOT)).read_bytes())
    except (OSError, ValueError, Error):
        raise UsageError(f"{path} is no Sigstore trusted root; give --trusted-root a trusted_root.json.") from None


def _check_intoto_entry(bundle: Bundle, envelope: Json) -> None:
    """The log's entry must be of this very payload, signature and certificate. npm 10 writes entries of this kind."""
    body = mapping(load_json(bundle.log_entry._inner.canonicalized_body))
    content = mapping(mapping(body.get("spec")).get("content"))
    logged = mappings(mapping(content.get("envelope")).get("signatures"))
    payload_hash = {"algorithm": "sha256", "value": hashlib.sha256(b64decode(envelope["payload"])).hexdigest()}
    is_same = (
        (body.get("kind"), body.get("apiVersion")) == ("intoto", "0.0.2")
        and content.get("payloadHash") == payload_hash
        and len(logged) == len(envelope["signatures"]) == 1
        # The log encodes the signature in Base64 twice.
        and b64decode(b64decode(logged[0]["sig"])) == b64decode(envelope["signatures"][0]["sig"])
        and x509.load_pem_x509_certificate(b64decode(logged[0]["publicKey"])) == bundle.signing_certificate
    )
    if not is_same:
        raise VerificationError("The log entry is not of this envelope.")


def _from_bundle(served: Json) -> Bundle:
    """Only version 1 of the bundle format allows a log entry with a promise and no proof."""
    entries = mappings(mapping(served.get("verificationMaterial")).get("tlogEntries"))
    has_proof = all(mapping(entry.get("inclusionProof")).get("checkpoint") for entry in entries)
    if served.get("mediaType") == Bundle.BundleType.BUNDLE_0_1 and not has_proof:
        return _by_promise(served)
    return Bundle.from_json(json.dumps(served))


def _by_promise(served: Json) -> Bundle:
    material = served["verificationMaterial"]
    entries = [entry | {"inclusionProof": _NO_PROOF} for entry in material["tlogEntries"]]
    bundle = Bundle.from_json(json.dumps(served | {"verificationMaterial": material | {"tlogEntries": entries}}))
    bundle._log_entry = _PromisedEntry(bundle.log_entry._inner)
    return bundle


def _from_pep_740(served: Json) -> Bundle:
    from pypi_attestations import Attestation

    return Attestation.model_validate(served).to_bundle()


def _from_cosign(served: Json) -> Bundle:
    """The envelope is the layer. The certificate and the log entry are among the layer's annotations."""
    annotations = served["annotations"]
    certificate = x509.load_pem_x509_certificate(annotations["dev.sigstore.cosign/certificate"].encode())
    promise = json.loads(annotations["dev.sigstore.cosign/bundle"])
    logged = promise["Payload"]
    body = json.loads(b64decode(logged["body"]))
    entry = {
        "logIndex": str(logged["logIndex"]),
        "logId": {"keyId": b64encode(bytes.fromhex(logged["logID"])).decode()},
        "kindVersion": {"kind": body["kind"], "version": body["apiVersion"]},
        "integratedTime": str(logged["integratedTime"]),
        "inclusionPromise": {"signedEntryTimestamp": promise["SignedEntryTimestamp"]},
        "canonicalizedBody": logged["body"],
    }
    material = {
        "certificate": {"rawBytes": b64encode(certificate.public_bytes(Encoding.DER)).decode()},
        "tlogEntries": [entry],
    }
    return _by_promise(
        {
            "mediaType": Bundle.BundleType.BUNDLE_0_3,
            "verificationMaterial": material,
            "dsseEnvelope": served["dsseEnvelope"],
        }
    )


_LOADERS = {"bundle": _from_bundle, "pep740": _from_pep_740, "cosign": _from_cosign}
