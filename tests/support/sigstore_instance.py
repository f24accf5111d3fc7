"""A Sigstore of the tests' own: a certificate authority and two logs, with the trusted root that names them."""

import hashlib
import json
import struct
from base64 import b64decode, b64encode
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat import asn1
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

GITHUB_ACTIONS = "https://token.actions.githubusercontent.com"
SLSA = "https://slsa.dev/provenance/v1"
CYCLONEDX = "https://cyclonedx.org/bom"
SPDX = "https://spdx.dev/Document"
_IN_TOTO = "application/vnd.in-toto+json"
_SIGNED_AT = datetime(2025, 6, 1, tzinfo=UTC)
_USES = "digital_signature content_commitment key_encipherment data_encipherment key_agreement key_cert_sign crl_sign encipher_only decipher_only"


def statement(digest, predicate_type=SLSA, predicate=None):
    """`digest` is ALGORITHM:HEX."""
    subject = {"name": "artifact", "digest": dict([digest.split(":")])}
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [subject],
        "predicateType": predicate_type,
        "predicate": predicate or {},
    }


def as_cosign_layer(bundle):
    """The envelope and the annotations under which cosign 2 keeps the same signature."""
    material = bundle["verificationMaterial"]
    (entry,) = material["tlogEntries"]
    certificate = x509.load_der_x509_certificate(b64decode(material["certificate"]["rawBytes"]))
    promise = {"SignedEntryTimestamp": entry["inclusionPromise"]["signedEntryTimestamp"], "Payload": _promised(entry)}
    return bundle["dsseEnvelope"], {
        "dev.sigstore.cosign/certificate": certificate.public_bytes(Encoding.PEM).decode(),
        "dev.sigstore.cosign/bundle": json.dumps(promise),
    }


def as_pep_740(bundle):
    material, envelope = bundle["verificationMaterial"], bundle["dsseEnvelope"]
    attestation = {
        "version": 1,
        "verification_material": {
            "certificate": material["certificate"]["rawBytes"],
            "transparency_entries": material["tlogEntries"],
        },
        "envelope": {"statement": envelope["payload"], "signature": envelope["signatures"][0]["sig"]},
    }
    return {"version": 1, "attestation_bundles": [{"attestations": [attestation]}]}


class SigstoreInstance:
    def __init__(self, folder):
        self._authority, self._ct_log, self._log = _new_key(), _new_key(), _new_key()
        self._name = x509.Name.from_rfc4514_string("CN=Test authority")
        root = (
            self._certificate(self._authority, self._name, "key_cert_sign")
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .sign(self._authority, hashes.SHA256())
        )
        valid = {"validFor": {"start": "2025-01-01T00:00:00Z"}}

        def log(key):
            public = {"rawBytes": _text(_public(key)), "keyDetails": "PKIX_ECDSA_P256_SHA_256", **valid}
            return {
                "baseUrl": "https://log.test",
                "hashAlgorithm": "SHA2_256",
                "publicKey": public,
                "logId": {"keyId": _text(_key_id(key))},
            }

        chain = {"certificates": [{"rawBytes": _text(root.public_bytes(Encoding.DER))}]}
        trusted = {
            "mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
            "certificateAuthorities": [
                {
                    "subject": {"organization": "Test", "commonName": "Test"},
                    "uri": "https://authority.test",
                    "certChain": chain,
                    **valid,
                }
            ],
            "tlogs": [log(self._log)],
            "ctlogs": [log(self._ct_log)],
            "timestampAuthorities": [],
        }
        self.trusted_root = folder / "trusted_root.json"
        self.trusted_root.write_text(json.dumps(trusted))

    def sign(self, content, repository, issuer=GITHUB_ACTIONS):
        """The bundle that a workflow of the repository would get for the statement."""
        key, payload = _new_key(), json.dumps(content).encode()
        certificate = self._issue(key, repository, issuer)
        signature = _text(_sign(key, b"DSSEv1 %d %b %d %b" % (len(_IN_TOTO), _IN_TOTO.encode(), len(payload), payload)))
        envelope = {"payload": _text(payload), "payloadType": _IN_TOTO, "signatures": [{"sig": signature}]}
        logged = {
            "envelopeHash": {"algorithm": "sha256", "value": hashlib.sha256(_canonical(envelope)).hexdigest()},
            "payloadHash": {"algorithm": "sha256", "value": hashlib.sha256(payload).hexdigest()},
            "signatures": [{"signature": signature, "verifier": _text(certificate.public_bytes(Encoding.PEM))}],
        }
        material = {
            "certificate": {"rawBytes": _text(certificate.public_bytes(Encoding.DER))},
            "tlogEntries": [self._entry(_canonical({"apiVersion": "0.0.1", "kind": "dsse", "spec": logged}))],
        }
        return {
            "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
            "verificationMaterial": material,
            "dsseEnvelope": envelope,
        }

    def sign_as_npm_10(self, content, repository, logged_content=None):
        """A bundle of version 0.2, with a log entry of the kind intoto. That may be of `logged_content` instead."""
        bundle = self.sign(content, repository)
        logged = self.sign(logged_content, repository) if logged_content else bundle
        spec = json.loads(b64decode(logged["verificationMaterial"]["tlogEntries"][0]["canonicalizedBody"]))["spec"]
        signatures = [{"publicKey": each["verifier"], "sig": _text(each["signature"].encode())} for each in spec["signatures"]]  # fmt: skip
        envelope = {"payloadType": _IN_TOTO, "signatures": signatures}
        described = {"envelope": envelope, "hash": spec["envelopeHash"], "payloadHash": spec["payloadHash"]}
        entry = self._entry(_canonical({"apiVersion": "0.0.2", "kind": "intoto", "spec": {"content": described}}))
        material = {
            "x509CertificateChain": {"certificates": [bundle["verificationMaterial"]["certificate"]]},
            "tlogEntries": [entry | {"kindVersion": {"kind": "intoto", "version": "0.0.2"}}],
            "timestampVerificationData": {"rfc3161Timestamps": []},
        }
        bundle["dsseEnvelope"]["signatures"][0]["keyid"] = ""
        return bundle | {"mediaType": "application/vnd.dev.sigstore.bundle+json;version=0.2", "verificationMaterial": material}  # fmt: skip

    def _certificate(self, key, subject, use):
        span = _SIGNED_AT - timedelta(minutes=5), _SIGNED_AT + timedelta(minutes=5)
        return (
            x509.CertificateBuilder(self._name, subject, key.public_key(), x509.random_serial_number(), *span)
            .add_extension(x509.KeyUsage(**{name: name == use for name in _USES.split()}), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        )

    def _issue(self, key, repository, issuer):
        workflow = f"{repository}/.github/workflows/release.yml@refs/heads/main"
        builder = (
            self._certificate(key, x509.Name([]), "digital_signature")
            .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CODE_SIGNING]), critical=False)
            .add_extension(
                x509.AuthorityKeyIdentifier.from_issuer_public_key(self._authority.public_key()), critical=False
            )
            .add_extension(x509.SubjectAlternativeName([x509.UniformResourceIdentifier(workflow)]), critical=True)
        )
        for number, claim in {8: issuer, 12: repository, 18: workflow}.items():
            builder = builder.add_extension(_extension(f"57264.1.{number}", claim), critical=False)
        # The certificate log signs the certificate as it is without the log's own timestamp (RFC 6962, 3.2).
        unstamped = builder.sign(self._authority, hashes.SHA256()).tbs_certificate_bytes
        moment = struct.pack("!Q", int(_SIGNED_AT.timestamp()) * 1000)
        stamped = b"\0\0" + moment + b"\0\1" + _key_id(self._authority) + _sized(unstamped, 3) + b"\0\0"
        stamp = b"\0" + _key_id(self._ct_log) + moment + b"\0\0\4\3" + _sized(_sign(self._ct_log, stamped))
        builder = builder.add_extension(_extension("11129.2.4.2", _sized(_sized(stamp))), critical=False)
        return builder.sign(self._authority, hashes.SHA256())

    def _entry(self, body):
        """In a log of one entry, whose root is that entry's hash."""
        root = _text(hashlib.sha256(b"\0" + body).digest())
        note = f"log.test - 1\n1\n{root}\n"
        checkpoint = f"{note}\n— log.test {_text(_key_id(self._log)[:4] + _sign(self._log, note.encode()))}\n"
        entry = {
            "logIndex": "1",
            "logId": {"keyId": _text(_key_id(self._log))},
            "kindVersion": {"kind": "dsse", "version": "0.0.1"},
            "integratedTime": str(int(_SIGNED_AT.timestamp())),
            "inclusionProof": {
                "logIndex": "0",
                "rootHash": root,
                "treeSize": "1",
                "hashes": [],
                "checkpoint": {"envelope": checkpoint},
            },
            "canonicalizedBody": _text(body),
        }
        return entry | {
            "inclusionPromise": {"signedEntryTimestamp": _text(_sign(self._log, _canonical(_promised(entry))))}
        }


def _promised(entry):
    return {
        "body": entry["canonicalizedBody"],
        "integratedTime": int(entry["integratedTime"]),
        "logID": b64decode(entry["logId"]["keyId"]).hex(),
        "logIndex": int(entry["logIndex"]),
    }


def _extension(number, value):
    return x509.UnrecognizedExtension(x509.ObjectIdentifier(f"1.3.6.1.4.1.{number}"), asn1.encode_der(value))


def _new_key():
    return ec.generate_private_key(ec.SECP256R1())


def _public(key):
    return key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


def _key_id(key):
    return hashlib.sha256(_public(key)).digest()


def _sign(key, content):
    return key.sign(content, ec.ECDSA(hashes.SHA256()))


def _sized(content, width=2):
    return len(content).to_bytes(width) + content


def _canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def _text(content):
    return b64encode(content).decode()
