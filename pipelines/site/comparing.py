"""Tells whether two responses are the same page."""

import re
from html import unescape
from itertools import chain
from urllib.parse import unquote

from pipelines.formats.html import read_text
from pipelines.formats.shapes import looks_like_html, utf8
from pipelines.observations import Exchange
from pipelines.site.responses import ExchangeLog
from pipelines.urls import path_of

_COMPARED_CHARS = 16_384
_SAMPLED_CHARS = 500
_WORD = re.compile(r"[^\W_]+")
_VARYING = re.compile(r"(?<![\w-])[^\W\d]*+(?:-[^\W\d]*+)*+\d[\w-]*+")


def are_identical(first: Exchange, second: Exchange) -> bool:
    return first.key == second.key or first.body_sha256 == second.body_sha256


def read_alike(log: ExchangeLog, first: Exchange, second: Exchange) -> bool:
    """Whether two responses have the same text, apart from an echoed path, nonces and times."""
    if are_identical(first, second):
        return True
    if abs(first.body_bytes - second.body_bytes) > 512 + first.body_bytes // 10:
        return False
    if log.parse(first, looks_like_html) != log.parse(second, looks_like_html):
        return False
    echoed = set(_WORD.findall(unquote(f"{path_of(first.url)} {path_of(second.url)}").lower()))
    # A catch-all page answers some forty requests of a scan. Comparing its markup saves parsing each copy.
    second_text = _opening_text(log, second)
    has_words = bool(_steady_words(second_text[:_SAMPLED_CHARS], echoed))
    if has_words and log.parse(first, looks_like_html) and _have_same_markup(first, second, echoed):
        return True
    texts = _opening_text(log, first), second_text
    if texts[0] == texts[1]:
        return bool(texts[0].strip())
    words = [_steady_words(text, echoed) for text in texts]
    # Texts that were cut end at different places, perhaps within a word.
    length = max(0, min(map(len, words)) - 1) if len(texts[0]) == _COMPARED_CHARS else None
    return words[0][:length] == words[1][:length] != []


def _steady_words(text: str, echoed: set[str]) -> list[str]:
    """The words of a text in lower case, without those of the requested paths and those that hold a digit."""
    return [word for word in _WORD.findall(_VARYING.sub("", text)) if word not in echoed]


def _have_same_markup(first: Exchange, second: Exchange, echoed: set[str]) -> bool:
    """Whether the pages differ only in a few tags and texts, and there by no steady word."""
    ones, others = (each.read_body().replace(b">", b"><").split(b"<") for each in (first, second))
    if len(ones) != len(others):
        return False
    differing = [(one, other) for one, other in zip(ones, others, strict=True) if one != other]
    every = b"".join(chain.from_iterable(differing))
    if len(every) > _COMPARED_CHARS or not every.isascii():
        return False

    def meaning(piece: bytes) -> tuple[bool, list[str]]:
        return piece.endswith(b">"), _steady_words(unescape(piece.decode()).lower(), echoed)

    return all(meaning(one) == meaning(other) for one, other in differing)


def _opening_text(log: ExchangeLog, exchange: Exchange) -> str:
    if not log.parse(exchange, looks_like_html):
        return utf8(exchange.read_body()[: 4 * _COMPARED_CHARS]).lower()[:_COMPARED_CHARS]
    page = log.parse_markup(exchange, read_text)
    return f"{page.title} {page.text}".lower()[:_COMPARED_CHARS]
