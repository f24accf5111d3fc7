"""What a stored response's headers and body mean as text."""

from collections.abc import Iterable

from w3lib.encoding import html_to_unicode


def joined_headers(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Headers by lower-case name, with repeats joined by commas."""
    joined: dict[str, str] = {}
    for name, value in pairs:
        key = name.lower()
        joined[key] = f"{joined[key]}, {value}" if key in joined else value
    return joined


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def text_of(body: bytes, content_type: str) -> str:
    return html_to_unicode(content_type, body)[1]
