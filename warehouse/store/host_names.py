"""Finds the names of hosts in free text and in the names of files. A forgotten host is known only by its hash, so each
part of the text that could be a host is tested.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from ipaddress import ip_address
from itertools import combinations_with_replacement
from urllib.parse import unquote

import idna

HostTest = Callable[[str], bool]
"""A test that takes a host name or an IP address in normal form."""

REMOVED_NAME = "(name removed)"
"""Replaces a list's name that holds a removed host. NULL would mark the sweep as a single scan."""

_HOST_LIKE = re.compile(r"[\w.-]{3,253}|\[[0-9a-f:]{3,39}\]")
_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[bfnrt])")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")


def names_a_host(text: str | bytes | None, covers: HostTest) -> bool:
    """Searches free text for a host, such as a rejected line of a list, a log or a page of a registry."""
    text = text.decode(errors="replace") if isinstance(text, bytes) else text or ""
    unescaped = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", unquote(text))
    # The text is searched as it stands too, since a percent sign or backslash before a host need not be an escape.
    return _covers_any({word.strip(".[]-_") for word in _HOST_LIKE.findall(f"{text} {unescaped}".lower())}, covers)


def is_named_after_a_host(name: str | None, covers: HostTest) -> bool:
    """Searches the name of a file or a sweep, where nothing marks the ends of a host: crawl-example.com-2024.warc.gz.
    Its dots may have become underscores or hyphens.
    """
    name = (name or "").lower()
    spellings = {name, name.replace("_", "."), re.sub(r"[_-]", ".", name)}
    spans = combinations_with_replacement(_LETTERS_OR_DIGITS.finditer(name), 2)
    return _covers_any({each[first.start() : last.end()] for first, last in spans for each in spellings}, covers)


def _covers_any(words: Iterable[str], covers: HostTest) -> bool:
    return any(map(covers, filter(None, map(_as_host, words))))


def _as_host(word: str) -> str | None:
    """Returns a dotted name or an IP address in normal form, and None for any other word, such as a version."""
    with suppress(ValueError):
        if ":" in word or word.rpartition(".")[2].isdigit():
            return str(ip_address(word))
        if "." in word:
            return word if word.isascii() else idna.encode(word, uts46=True).decode()
    return None
