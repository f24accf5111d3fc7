"""security.txt, by RFC 9116."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from pipelines.formats.shapes import lines, looks_like_html, utf8

_SIGNED = "-----BEGIN PGP SIGNED MESSAGE-----"
_SIGNATURE = "-----BEGIN PGP SIGNATURE-----"
_SIGNATURE_END = "-----END PGP SIGNATURE-----"
_FIELD = re.compile(r"(?:- )?([A-Za-z][\w-]*):\s*(.*)")
_KNOWN_FIELDS = {"acknowledgments", "canonical", "contact", "encryption", "expires", "hiring", "policy"}
_URI = re.compile(r"[a-z][a-z0-9+.-]*:\s?\S+", re.IGNORECASE)
_BARE_CONTACT = re.compile(r"[^\s@]+@[^\s@]+|\+?[\d ()-]{6,}")
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)", re.ASCII)


@dataclass(frozen=True)
class SecurityTxt:
    contacts: int
    bare_contacts: int
    expires_fields: int
    expires: datetime | None
    armour: str
    endpoints: list[str]


def parse_security_txt(body: bytes) -> SecurityTxt | None:
    if looks_like_html(body):
        return None
    rows = [row.strip() for row in lines(utf8(body))]
    signed_rows = rows[: rows.index(_SIGNATURE)] if _SIGNATURE in rows else rows
    fields = [(match[1].lower(), match[2]) for match in map(_FIELD.fullmatch, signed_rows) if match]
    if _KNOWN_FIELDS.isdisjoint(name for name, _ in fields):
        return None
    contacts = [value for name, value in fields if name == "contact"]
    expiries = [value for name, value in fields if name == "expires"]
    return SecurityTxt(
        contacts=sum(bool(_URI.match(contact)) for contact in contacts),
        bare_contacts=sum(not _URI.match(contact) and bool(_BARE_CONTACT.fullmatch(contact)) for contact in contacts),
        expires_fields=len(expiries),
        expires=_time(expiries[0]) if expiries else None,
        armour=_armour(body, rows),
        endpoints=[value for name, value in fields if name in ("contact", "policy") and value.startswith("http")],
    )


def _time(value: str) -> datetime | None:
    value = value.upper()
    try:
        # RFC 3339 allows a leap second, and datetime does not.
        return (
            datetime.fromisoformat(value.replace(":60", ":59")).astimezone(UTC) if _RFC_3339.fullmatch(value) else None
        )
    except (ValueError, OverflowError):
        return None


def _armour(body: bytes, rows: list[str]) -> str:
    marks = [rows.index(mark) if mark in rows else -1 for mark in (_SIGNED, _SIGNATURE, _SIGNATURE_END)]
    if max(marks) < 0:
        return "none"
    start, signature, end = marks
    if not 0 <= start < signature < end or "" not in rows[start:signature]:
        return "broken"
    headers = rows[start + 1 : rows.index("", start)]
    if not headers or not all(row.lower().startswith("hash:") for row in headers) or not any(rows[signature + 1 : end]):
        return "broken"
    return "whole" if body.startswith(f"{_SIGNED}\r\n".encode()) else "loose"
