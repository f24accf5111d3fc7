"""Reads untrusted JSON and XML without assuming their shape."""

import json
import re
from typing import Any

from lxml import etree

Json = dict[str, Any]

_HTML_START = re.compile(
    rb"\s*(?:(?:<!--(?s:.*?)-->|<\?xml[^>]*>)\s*)*+"
    rb"<(?:!doctype\s+html|html|head|body|title|meta|script|link|style|frameset)[\s>/]",
    re.IGNORECASE,
)


def without_bom(body: bytes) -> bytes:
    return body.removeprefix(b"\xef\xbb\xbf")


def utf8(body: bytes) -> str:
    return body.decode("utf-8-sig", "replace")


def storable(words: str) -> str:
    """Replaces lone surrogates, which JSON and error messages can hold and Parquet cannot."""
    return words.encode(errors="replace").decode()


def clipped(words: str, characters: int = 500) -> str:
    """Untrusted text, cut to a length and safe to store."""
    return storable(words[:characters])


def lines(text: str) -> list[str]:
    """Splits at CR, LF and CRLF alone, unlike str.splitlines."""
    return re.split(r"\r\n|\r|\n", text)


def looks_like_html(body: bytes) -> bool:
    return _HTML_START.match(without_bom(body[:8192])) is not None


def load_json(body: bytes | str) -> Any:
    """Returns None if the body is not JSON, or is nested deeper than the interpreter's recursion limit."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def is_json(body: bytes) -> bool:
    """Whether it is a JSON object or array."""
    return without_bom(body[:1024]).lstrip()[:1] in (b"{", b"[") and load_json(body) is not None


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mappings(value: Any) -> list[Json]:
    return [item for item in items(value) if isinstance(item, dict)]


def one_or_many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def is_web_url(value: Any) -> bool:
    return re.fullmatch(r"https?://[^\s{}<>/]+(?:/[^\s{}<>]*)?", text(value), re.IGNORECASE) is not None


def lacking(**present: object) -> list[str]:
    """The names whose values are empty."""
    return [name for name, value in present.items() if not value]


def load_xml(body: bytes, *, recover: bool = False) -> Any:
    """The root element, or None. No entity is expanded and nothing is fetched."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, recover=recover, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(body, parser)
    except (etree.XMLSyntaxError, ValueError):
        return None


def xml_name(element: Any) -> tuple[str, str]:
    """Returns an element's namespace and local name."""
    namespace, _, local = str(element.tag).rpartition("}")
    return namespace.removeprefix("{"), local
