"""RSS, Atom and JSON feeds, product feeds, and OpenSearch descriptions."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from pipelines.formats.shapes import (
    items,
    lines,
    load_json,
    load_xml,
    looks_like_html,
    mapping,
    mappings,
    text,
    utf8,
    without_bom,
    xml_name,
)

FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
_DATES = ("{*}updated", "{*}published", "{*}pubDate", "{*}date")
_PRODUCT_NAMESPACES = (b"http://base.google.com/ns/1.0", b"http://jadedpixel.com/-/spec/shopify")


@dataclass(frozen=True)
class Feed:
    entries: int
    newest: datetime | None


def parse_feed(body: bytes) -> Feed | None:
    content = mapping(load_json(body))
    if "jsonfeed.org" in text(content.get("version")) and isinstance(content.get("items"), list):
        posts = mappings(content["items"])
        times = [_time(text(each.get("date_modified") or each.get("date_published"))) for each in posts]
        return Feed(len(posts), max(filter(None, times), default=None))
    # feedparser is not used: it takes over 20 s on 60 KB of blank lines, and only entries and their dates are needed.
    root = None if content or looks_like_html(body) else load_xml(without_bom(body).lstrip(), recover=True)
    if root is None or not (xml_name(root)[1] == "feed" or root.find("{*}channel") is not None):
        return None
    entries = list(root.iter("{*}item", "{*}entry"))
    stamps = [each.text or "" for entry in entries for each in entry.iterchildren(*_DATES)]
    return Feed(len(entries), max(filter(None, map(_time, stamps)), default=None))


def _time(value: str) -> datetime | None:
    """Atom and JSON Feed write RFC 3339, and RSS writes RFC 822."""
    value = value.strip()[:100]
    try:
        time = datetime.fromisoformat(value.upper()) if value[:4].isdigit() else parsedate_to_datetime(value)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def count_products(body: bytes) -> int | None:
    """Counts the items in a Shopify, WooCommerce, JSON Lines, Google XML or delimited feed. Returns None for other
    documents.
    """
    if looks_like_html(body):
        return None
    if any(namespace in body[:4096] for namespace in _PRODUCT_NAMESPACES):
        root = load_xml(body.strip(), recover=True)
        return None if root is None else sum(1 for _ in root.iter("item", "{*}entry")) or None
    content = load_json(body)
    rows = [line for line in lines(utf8(body)) if line.strip()] if content is None else []
    if rows and {"id", "title", "price"} <= set(re.split(r"[\t,;]", rows[0].lower().replace('"', ""))):
        return len(rows) - 1 or None
    listed = items(content) or items(mapping(content).get("products")) or [load_json(row) for row in rows[:1000]]
    return sum(map(_is_product, mappings(listed))) or None


def _is_product(entry: dict[str, object]) -> bool:
    named = text(entry.get("title")) or text(entry.get("name"))
    return bool(named) and any(key in entry for key in ("id", "handle", "sku", "variants", "price", "prices"))


def has_search_template(body: bytes) -> bool | None:
    root = load_xml(body.strip())
    if root is None or xml_name(root)[1] != "OpenSearchDescription":
        return None
    return any("{searchTerms" in url.get("template", "") for url in root.iterfind("{*}Url")) or None
