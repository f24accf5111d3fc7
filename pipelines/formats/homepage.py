"""All that a scan keeps of a homepage's markup."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from pipelines.formats.accessibility import count_controls
from pipelines.formats.html import PageText, parse_html, take_text
from pipelines.formats.links import Link, make_link
from pipelines.formats.structured_data import StructuredData, structured_data
from pipelines.formats.vendors import generator_name, platform_in_page

_MAX_ANCHORS = 5000
_NOINDEX = re.compile(r"(?:^|[\s,;:])noindex\b|(?:^|,)\s*none\s*(?:,|$)", re.IGNORECASE)
_REGISTERS_TOOL = re.compile(r"\.\s*registerTool\s*\(")


@dataclass(frozen=True)
class Homepage:
    text: PageText
    data: StructuredData
    lang: str
    base: str
    meta: dict[str, str]
    """By lower-case name or http-equiv, repeats joined with commas."""
    links: list[Link]
    hrefs: list[str]
    anchor_texts: list[str]
    has_main: bool
    has_h1: bool
    has_password: bool
    controls: int
    named_controls: int
    tool_forms: int
    tool_scripts: int
    inline_licenses: list[str]
    platform: str | None
    generator: str | None


def link_elements(tree: LexborHTMLParser) -> list[Link]:
    found = (node.attributes for node in tree.css("link[rel][href], a[rel][href]"))
    return [make_link(each["href"] or "", each["rel"] or "", each.get("type") or "") for each in found]


def read_homepage(markup: str) -> Homepage:
    tree = parse_html(markup)
    data = structured_data(tree)
    scripts = [node.text() for node in tree.css("script:not([src])")] if "registerTool" in markup else []
    inline_licenses = [node.text() for node in tree.css('script[type="application/rsl+xml" i]')]
    text = take_text(tree, len(markup))
    meta: dict[str, list[str]] = {}
    for attributes in (node.attributes for node in tree.css("meta[content]")):
        name = attributes.get("name") or attributes.get("http-equiv") or ""
        if content := (attributes["content"] or "").strip():
            meta.setdefault(name.strip().lower(), []).append(content)
    anchors = tree.css("a[href]")[:_MAX_ANCHORS]
    base = tree.css_first("base[href]")
    forms = (node.attributes for node in tree.css("form[toolname][tooldescription]"))
    controls, named_controls = count_controls(tree)
    return Homepage(
        text=text,
        data=data,
        lang=(tree.root.attributes.get("lang") or "").strip() if tree.root else "",
        base=(base.attributes["href"] or "") if base else "",
        meta={name: ", ".join(contents) for name, contents in meta.items()},
        links=link_elements(tree),
        hrefs=list(dict.fromkeys((node.attrs["href"] or "").strip() for node in anchors)),
        anchor_texts=list(dict.fromkeys(node.text()[:200].strip().lower() for node in anchors)),
        has_main=tree.css_first('main, [role="main" i]') is not None,
        has_h1=tree.css_first("h1") is not None,
        has_password=tree.css_first('input[type="password" i]') is not None,
        controls=controls,
        named_controls=named_controls,
        tool_forms=sum(bool((f["toolname"] or "").strip() and (f["tooldescription"] or "").strip()) for f in forms),
        tool_scripts=sum("modelContext" in script and bool(_REGISTERS_TOOL.search(script)) for script in scripts),
        inline_licenses=inline_licenses,
        platform=platform_in_page(markup, meta.get("generator", [])),
        generator=generator_name(meta.get("generator", [])),
    )


def says_noindex(headers: Mapping[str, str], meta: Mapping[str, str]) -> bool:
    directives = (headers.get("x-robots-tag", ""), meta.get("robots", ""), meta.get("googlebot", ""))
    return any(map(_NOINDEX.search, directives))
