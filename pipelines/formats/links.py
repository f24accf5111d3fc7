"""Typed links: the Link header (RFC 8288) and its HTML twin."""

import re
from typing import NamedTuple

_PARAMETER = r"""\s*+;\s*+([\w*.-]++)\s*+(?:=\s*+(?:"((?:[^"\\]|\\.)*+)"|([^;,]*+)))?+"""
_LINK = re.compile(rf"<([^<>]*+)>((?:{_PARAMETER})*+)")
_MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")


class Link(NamedTuple):
    href: str
    rels: tuple[str, ...]
    type: str


def make_link(href: str, rel: str, media_type: str) -> Link:
    rels = rel.lower().split()
    media_type = media_type.partition(";")[0].strip().lower()
    if "alternate" in rels and media_type in _MARKDOWN_TYPES:
        rels.append("markdown-alternate")
    return Link(href.strip(), tuple(rels), media_type)


def parse_link_header(value: str) -> list[Link]:
    links = []
    for match in _LINK.finditer(value):
        parameters: dict[str, str] = {}
        for name, quoted, bare in re.findall(_PARAMETER, match[2]):
            parameters.setdefault(name.lower(), quoted or bare.strip())
        # An anchor makes the link a statement about another resource.
        if parameters.get("anchor", "") in ("", "/"):
            links.append(make_link(match[1], parameters.get("rel", ""), parameters.get("type", "")))
    return links
