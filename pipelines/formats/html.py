"""HTML as a tree, and the text that a reader without JavaScript gets from it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import filterfalse

from selectolax.lexbor import LexborHTMLParser

KEPT_TEXT = 100_000
# A page with fewer words than this has no real content.
FEW_WORDS = 60
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f"
UNSPACED_RUN = re.compile(f"[{_UNSPACED}\U00020000-\U0003134f]+")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

_TAG = re.compile(r"<!--|<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+")
_SELF_ENDING = frozenset(
    """
    area base br col dd dt embed hr img input li link meta option p param path source td th tr track use wbr
    """.split()
)
_FORMATTING = frozenset(
    ["a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"]
)
# The lookahead only saves time, by turning the commonest tags away at their first character.
_FORMATTING_START = re.compile(f"<(?=[^/adlp])(?i:{'|'.join(sorted(_FORMATTING - {'a'}))})(?![a-zA-Z])")
_ALWAYS_AFFORDABLE_TAGS = 2500
_MOST_TAGS_ESTIMATED = 20_000
_MAX_WORK = 100_000_000
_MAX_ATTRIBUTES = 2000


@dataclass(frozen=True)
class PageText:
    title: str
    text: str
    """The start of the readable text, with single spaces."""
    words: int
    markup_chars: int
    is_cut: bool = False


def count_words(text: str) -> int:
    """A word has a letter or digit. In scripts written without spaces, two characters are a word."""
    spaced = text if text.isascii() else UNSPACED_RUN.sub(" ", text)
    unspaced = 0 if spaced == text else sum(map(len, UNSPACED_RUN.findall(text)))
    tokens = spaced.split()
    mixed = list(filterfalse(str.isalnum, tokens))
    return len(tokens) - sum(1 for _ in filterfalse(_LETTER_OR_DIGIT.search, mixed)) + unspaced // 2


class HtmlTree(LexborHTMLParser):
    is_cut = False
    """Parsing stopped before the end of the markup."""


def parse_html(markup: str) -> HtmlTree:
    length = _affordable_length(markup)
    tree = HtmlTree(markup[:length], scripting=True)
    tree.is_cut = length < len(markup)
    return tree


def _affordable_length(markup: str) -> int:
    """Where to stop reading a page that is built to be slow.

    The HTML algorithm walks the open elements for each tag, and copies unclosed formatting elements into each new
    block. Both grow with the square of the size: 2 MiB of <div> takes minutes.
    """
    if markup.count("<") <= _ALWAYS_AFFORDABLE_TAGS and markup.count(" ") <= 20 * _MAX_ATTRIBUTES:
        return len(markup)
    if _is_surely_affordable(markup):
        return len(markup)
    open_tags: Counter[str] = Counter()
    cost_per_tag = work = position = 0
    while match := _TAG.search(markup, position):
        position = match.end()
        name = (match[2] or "").lower()
        if not name or (name in ("script", "style") and not match[1]):
            end = re.compile(f"</{name}" if name else "-->", re.IGNORECASE).search(markup, position)
            position = end.end() if end else len(markup)
            continue
        work += cost_per_tag
        if work > _MAX_WORK or (len(match[0]) > _MAX_ATTRIBUTES and _has_too_many_attributes(match[0])):
            return match.start()
        if name in _SELF_ENDING or (match[1] and not open_tags[name]):
            continue
        change = -1 if match[1] else 1
        open_tags[name] += change
        cost_per_tag += change * (100 if name in _FORMATTING and name != "a" else 1)
    return len(markup)


def _is_surely_affordable(markup: str) -> bool:
    """A quick upper bound, which takes no element to be closed. Most real pages are below it."""
    if (tags := markup.count("<")) > _MOST_TAGS_ESTIMATED:
        return False
    if tags * (tags - markup.count("</") + 100 * len(_FORMATTING_START.findall(markup))) > _MAX_WORK:
        return False
    long_tags = (each.partition(">")[0] for each in markup.split("<") if len(each) >= _MAX_ATTRIBUTES)
    return not any(_has_too_many_attributes(f"<{tag}") for tag in long_tags if len(tag) >= _MAX_ATTRIBUTES)


def _has_too_many_attributes(tag: str) -> bool:
    return len(re.sub(r""""[^"]*+"?|'[^']*+'?""", "", tag).split()) > _MAX_ATTRIBUTES


def take_text(tree: HtmlTree, markup_chars: int) -> PageText:
    """Returns the page's text. It removes scripts and other unread elements from the tree, so call it last."""
    title = tree.css_first("title:not(svg title)")
    tree.strip_tags(["script", "style", "template", "noscript"])
    text = " ".join(tree.body.text(separator=" ").split()) if tree.body else ""
    return PageText(
        " ".join(title.text().split()) if title else "", text[:KEPT_TEXT], count_words(text), markup_chars, tree.is_cut
    )


def read_text(markup: str) -> PageText:
    return take_text(parse_html(markup), len(markup))
