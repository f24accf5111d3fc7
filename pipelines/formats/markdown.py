"""Markdown documents, llms.txt among them."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from pipelines.formats.shapes import is_json, looks_like_html, utf8

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

OUTLINE_BYTES = 32 * 1024
_LLMS_BYTES = 128 * 1024
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:[\w-]+:.*\n)(?:.*\n)*?---[ \t]*\n")
_BASE_URL = re.compile(
    r"^[-*>#_ \t]{0,9}base url[*_]{0,2}:[*_ \t<`]{0,9}((?:https?://|/)[^\s<>`*]*)", re.IGNORECASE | re.MULTILINE
)
_MARKED_UP = ("heading_open", "bullet_list_open", "ordered_list_open", "blockquote_open", "fence")


@dataclass(frozen=True)
class Outline:
    headings: list[str]
    has_markup: bool
    """It has a heading, list, quote, fence or link, which plain prose would not."""
    text: str


@dataclass(frozen=True)
class LlmsTxt:
    h1_first: bool
    has_summary: bool
    links: list[str]
    base_url: str
    """What a "Base URL:" line says that the links are relative to."""
    skeleton: str
    """A hash that files made from one template share."""


@cache
def _parser(*disabled: str) -> "MarkdownIt":
    # Every command loads the probes, and few of them parse anything.
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(disabled)


def _source(body: bytes, length: int) -> str | None:
    start = body[:length]
    if looks_like_html(start) or b"\0" in start or is_json(body):
        return None
    return _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", utf8(start)))


def parse_outline(body: bytes) -> Outline | None:
    """Returns None unless the body is text that is neither HTML nor JSON."""
    source = _source(body, OUTLINE_BYTES)
    tokens = _parser("inline").parse(source) if source else []
    if all(token.type == "html_block" for token in tokens):
        return None
    headings = [tokens[n + 1].content for n, token in enumerate(tokens) if token.type == "heading_open"]
    text = " ".join(token.content for token in tokens if token.type == "inline")
    has_markup = "](" in text or any(token.type in _MARKED_UP for token in tokens)
    return Outline([heading for heading in headings if heading], has_markup, text)


def parse_headed(body: bytes) -> Outline | None:
    outline = parse_outline(body)
    return outline if outline and outline.headings else None


def parse_llms_txt(body: bytes) -> LlmsTxt | None:
    """Returns None unless the body is Markdown with an H1."""
    source = _source(body, _LLMS_BYTES)
    tokens = _parser().parse(source) if source else []
    blocks = [token for token in tokens if token.level == 0 and token.nesting >= 0]
    title = next((n for n, token in enumerate(blocks) if token.tag == "h1"), None)
    if title is None:
        return None
    # Later lines that start with # are often meant as comments, so they do not begin a section.
    marks = (token for token in blocks[title + 1 :] if token.type in ("heading_open", "blockquote_open"))
    after_title = (token for token in marks if token.tag != "h1")
    first_after: Token | None = next(after_title, None)
    links = [str(c.attrs["href"]) for token in tokens for c in token.children or () if c.type == "link_open"]
    has_summary = first_after is not None and first_after.type == "blockquote_open"
    base = _BASE_URL.search(source or "")
    return LlmsTxt(title == 0, has_summary, links, base[1] if base else "", _skeleton(tokens))


def _skeleton(tokens: list["Token"]) -> str:
    """Keeps the order of the blocks and the text of the H2s, less the site's name and any numbers."""
    parts, name = [], ""
    for position, token in enumerate(tokens):
        if token.level or token.nesting < 0:
            continue
        text = tokens[position + 1].content.casefold() if token.type == "heading_open" else ""
        name = name or (text if token.tag == "h1" else "")
        kept = re.sub(r"\d+", "", text.replace(name, "")) if token.tag == "h2" else ""
        parts.append(f"{token.tag or token.type} {kept}")
    outline = "\n".join(part for part, _ in groupby(parts))
    return hashlib.sha256(outline.encode(errors="replace")).hexdigest()[:8]
