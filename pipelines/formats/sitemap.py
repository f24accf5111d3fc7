"""Sitemaps in every form that sitemaps.org accepts: XML, text, RSS and Atom, plain or gzip."""

import re
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from email.utils import parsedate
from typing import Any

from pipelines.formats.shapes import is_web_url, lines, load_xml, looks_like_html, utf8, without_bom, xml_name
from pipelines.observations import BODY_CAP

_KEPT_URLS = 2000
_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
_NEWS_NAMESPACE = b"http://www.google.com/schemas/sitemap-news/"
_W3C_DATETIME = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:T(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?)?)?",
    re.ASCII,
)


@dataclass
class Sitemap:
    form: str = "xml"
    gzipped: bool = False
    cut: bool = False
    """It inflates past the cap."""
    malformed: bool = False
    defects: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    """The first of them, since many scans hold their sitemaps at once."""
    origins: Counter[str] = field(default_factory=Counter)
    """How many URLs start with each scheme and authority, as written."""
    dated_urls: int = 0
    children: list[str] = field(default_factory=list)
    has_news: bool = False

    @property
    def entries(self) -> int:
        return self.origins.total()


def parse_sitemap(body: bytes, is_wanted: Callable[[str], bool] | None = None) -> Sitemap:
    """A body that is not a sitemap gives a result without URLs or children. `is_wanted` picks entries by their URL."""
    sitemap = Sitemap(gzipped=body.startswith(b"\x1f\x8b"))
    if sitemap.gzipped:
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, BODY_CAP)
        except zlib.error:
            return sitemap
        sitemap.cut = len(body) == BODY_CAP
    if looks_like_html(body):
        return sitemap
    root = load_xml(body)
    if root is None and b"<" in body[:4096]:
        start = body.index(b"<")
        root = load_xml(body[start:], recover=True)
        sitemap.malformed = True
        if without_bom(body[:start]) and body.startswith(b"<?xml", start):
            sitemap.defects.append("text before the XML declaration")
    if root is not None and is_wanted:
        _drop_entries(root, is_wanted)
    if root is None:
        _read_text(sitemap, body)
    elif xml_name(root)[1] in ("urlset", "sitemapindex"):
        _read_xml(sitemap, root)
        sitemap.has_news = _NEWS_NAMESPACE in body and root.find(".//{*}news") is not None
    elif xml_name(root)[1] in ("rss", "feed"):
        _read_feed(sitemap, root)
    if is_wanted:
        sitemap.urls = list(filter(is_wanted, sitemap.urls))
    sitemap.origins.update("" if url[0] == "/" else "/".join(url.split("/", 3)[:3]) for url in sitemap.urls)
    del sitemap.urls[_KEPT_URLS:], sitemap.children[_KEPT_URLS:]
    return sitemap


def _drop_entries(root: Any, is_wanted: Callable[[str], bool]) -> None:
    """Removes the entries that are not wanted, so that their dates are not counted."""
    for entry in list(root.iter("{*}url", "item", "{*}entry")):
        addresses = ((each.get("href") or each.text or "").strip() for each in entry.iterchildren("{*}loc", "{*}link"))
        if not is_wanted(next(addresses, "")):
            entry.clear()


def _read_text(sitemap: Sitemap, body: bytes) -> None:
    entries = [line.strip() for line in lines(utf8(body)) if line.strip()]
    urls = [entry for entry in entries if is_web_url(entry)]
    if len(urls) * 2 > len(entries):
        sitemap.form, sitemap.urls, sitemap.malformed = "text", urls, False


def _read_xml(sitemap: Sitemap, root: Any) -> None:
    namespace, kind = xml_name(root)
    if namespace != _NAMESPACE:
        sitemap.defects.append("wrong namespace")
    prefix = f"{{{namespace}}}" if namespace else ""
    # An image extension has a loc too, but in its own namespace.
    locations = [(element.text or "").strip() for element in root.iter(f"{prefix}loc")]
    absolute = [location for location in locations if location[:8].lower().startswith(("https://", "http://"))]
    if not absolute and (absolute := [location for location in locations if location.startswith("/")]):
        sitemap.defects.append("relative loc")
    if kind == "sitemapindex":
        sitemap.children = absolute
        return
    sitemap.urls = absolute
    dates = [(element.text or "").strip() for element in root.iter(f"{prefix}lastmod")]
    valid = {each for each in set(dates) if _is_w3c_datetime(each)}
    sitemap.dated_urls = min(len(absolute), sum(each in valid for each in dates))


def _read_feed(sitemap: Sitemap, root: Any) -> None:
    sitemap.form = "feed"
    for entry in root.iter("item", "{*}entry"):
        links = ((link.get("href") or link.text or "").strip() for link in entry.iterfind("{*}link"))
        if url := next(filter(is_web_url, links), None):
            sitemap.urls.append(url)
            updated = entry.findtext("{*}updated", "").strip()
            sitemap.dated_urls += _is_w3c_datetime(updated) or parsedate(entry.findtext("pubDate", "")) is not None


def _is_w3c_datetime(value: str) -> bool:
    match = _W3C_DATETIME.fullmatch(value)
    try:
        return bool(match and date(int(match[1]), int(match[2] or 1), int(match[3] or 1)))
    except ValueError:
        return False
