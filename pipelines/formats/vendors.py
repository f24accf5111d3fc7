"""Names the CDN, the platform and the generators behind a site, by the marks in vendors.yaml."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from pipelines.formats.shapes import utf8

_SEARCHED_BYTES = 8 * 1024
_COMMENT = re.compile(r"#[ \t]*([^\r\n]*)")
# A version, a build's hash, or the start of an explanation.
_AFTER_THE_NAME = re.compile(r"[\s/-]+v?\.?\d|\s[0-9a-f]{7,}\b|\s[-\u2013|]\s|[;,(]")
_LONGEST_GENERATOR = 60


@cache
def _marks() -> dict[str, dict[str, Any]]:
    return dict(yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader))


def _by_headers(section: str, headers: Mapping[str, str]) -> str | None:
    for vendor, patterns in _marks()[section].items():
        if any(name in headers and re.search(pattern, headers[name].lower()) for name, pattern in patterns.items()):
            return vendor
    return None


def _by_markup(section: str, markup: str) -> str | None:
    return next((vendor for vendor, marks in _marks()[section].items() if any(mark in markup for mark in marks)), None)


def _by_pattern(section: str, text: str, before: str = "", after: str = "") -> str | None:
    found = (vendor for vendor, mark in _marks()[section].items() if re.search(f"{before}(?:{mark}){after}", text))
    return next(found, None)


def cdn_of(headers: Mapping[str, str]) -> str | None:
    return _by_headers("cdn", headers)


def platform_in_page(markup: str, generators: Sequence[str]) -> str | None:
    named = " ".join(generators).lower()
    for shop, marks in _marks()["shop_markup"].items():
        if shop in named or any(mark in markup for mark in marks):
            return shop
    return _by_pattern("platform_generators", named, r"\b", r"\b") or _by_markup("platform_markup", markup)


def platform_in_headers(headers: Mapping[str, str]) -> str | None:
    return _by_headers("platform_headers", headers)


def generator_name(generators: Sequence[str]) -> str | None:
    """Returns the generator in lower case, without its version. Plugins add their own, so one that names a platform is
    preferred.
    """
    names = (_AFTER_THE_NAME.split(" ".join(each[:200].lower().split()))[0] for each in generators[:20])
    plain = [name.removeprefix("powered by ")[:_LONGEST_GENERATOR].strip() for name in names]
    platforms = (name for name in plain if _by_pattern("platform_generators", name, "^", r"\b"))
    return next(platforms, None) or next(filter(None, plain), None)


def robots_manager(body: bytes) -> str | None:
    return _by_pattern("robots", "\n".join(_COMMENT.findall(_both_ends(body))), "(?m)^")


def llms_marker(body: bytes) -> str | None:
    """Names the generator of an llms.txt. Lines with links are skipped, since they may be articles about a
    generator.
    """
    prose = (line for line in _both_ends(body).splitlines() if not re.match(r"\s*[-*]\s*\[", line))
    return _by_pattern("llms", "\n".join(prose))


def llms_host(headers: Mapping[str, str]) -> str | None:
    return _by_headers("llms_headers", headers)


def _both_ends(body: bytes) -> str:
    is_short = len(body) <= 2 * _SEARCHED_BYTES
    return utf8(body if is_short else body[:_SEARCHED_BYTES] + b"\n" + body[-_SEARCHED_BYTES:]).lower()
