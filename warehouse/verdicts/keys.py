"""Ed25519 signing keys, and the trust anchor that says which key may sign what."""

import base64
import binascii
import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import ValidationError

from warehouse.errors import UsageError
from warehouse.files import create_exclusively
from warehouse.strict_json import load_strictly, read_bounded
from warehouse.verdicts.checklist import Items, StrictModel, first_fault

KEY_FILE = "signing.key"
TRUST_FILE = "trust.json"
_KEY_BYTES = 32


class _AnchorEntry(StrictModel):
    public_key: str
    authorized_predicates: Items[str] = []  # noqa: RUF012


class _Anchor(StrictModel):
    keys: Items[_AnchorEntry]


@dataclass(frozen=True)
class TrustedKey:
    id: str
    key: Ed25519PublicKey
    predicates: list[str]


def decode_base64(text: str) -> bytes:
    """Decodes Base64 in either alphabet, padded or not, as DSSE's JSON form allows. Raises ValueError."""
    if "+" not in text and "/" not in text:
        text = text.replace("-", "+").replace("_", "/")
    return binascii.a2b_base64(text if text.endswith("=") else text + "=" * (-len(text) % 4), strict_mode=True)


def _base64url(key: Ed25519PublicKey) -> str:
    return base64.urlsafe_b64encode(key.public_bytes_raw()).rstrip(b"=").decode()


def key_id(key: Ed25519PublicKey) -> str:
    """The RFC 7638 thumbprint, in hex."""
    return hashlib.sha256(f'{{"crv":"Ed25519","kty":"OKP","x":"{_base64url(key)}"}}'.encode()).hexdigest()


def generate_key(folder: Path, predicates: Iterable[str]) -> str:
    """Writes a signing key and its trust anchor, and returns the key's id."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; give --out a folder.")
    for name in (KEY_FILE, TRUST_FILE):
        if os.path.lexists(folder / name):
            raise UsageError(f"{folder / name} exists, and is never overwritten; give --out another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    key = Ed25519PrivateKey.generate()
    with open(folder / KEY_FILE, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(key.private_bytes_raw())
        file.flush()
        os.fsync(file.fileno())
    entry = {"public_key": _base64url(key.public_key()), "authorized_predicates": list(predicates)}
    create_exclusively(folder / TRUST_FILE, json.dumps({"keys": [entry]}, indent=2) + "\n")
    return key_id(key.public_key())


def load_signing_key(path: Path) -> Ed25519PrivateKey:
    with path.open("rb") as file:
        seed = file.read(_KEY_BYTES + 1)
    if len(seed) != _KEY_BYTES:
        raise UsageError(f"{path} is no raw {_KEY_BYTES}-byte Ed25519 seed; give the {KEY_FILE} that keygen wrote.")
    return Ed25519PrivateKey.from_private_bytes(seed)


def load_trust_anchor(path: Path) -> list[TrustedKey]:
    try:
        with path.open("rb") as file:
            anchor = _Anchor.model_validate(load_strictly(read_bounded(file)))
        return [_trusted(entry, position) for position, entry in enumerate(anchor.keys)]
    except ValueError as error:
        problem = first_fault(error) if isinstance(error, ValidationError) else error
        raise UsageError(f"{path} is no trust anchor ({problem}); give a file like keygen's {TRUST_FILE}.") from None


def _trusted(entry: _AnchorEntry, position: int) -> TrustedKey:
    try:
        key = Ed25519PublicKey.from_public_bytes(decode_base64(entry.public_key.strip()))
    except ValueError:
        raise ValueError(f"keys.{position}.public_key is not {_KEY_BYTES} bytes in base64url") from None
    return TrustedKey(key_id(key), key, entry.authorized_predicates)
