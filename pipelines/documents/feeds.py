"""RSS, Atom and JSON feeds, product feeds, and OpenSearch descriptions."""

import io
import re
from dataclasses import dataclass
from datetime import UTC, datetime

import feedparser

from pipelines.documents.shapes import (
    items,
    lines,
    load_json,
    load_xml,
    looks_like_html,
    mapping,
    mappings,
    text,
    utf8,
    xml_name,
)

FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/rdf+xml")
# feedparser is slow, and a feed's newest entries come first.
_FEED_BYTES = 64 * 1024
_PRODUCT_NAMESPACES = (b"http://base.google.com/ns/1.0", b"http://jadedpixel.com/-/spec/shopify")


@dataclass(frozen=True)
class Feed:
    entries: int
    newest: datetime | None


def parse_feed(body: bytes) -> Feed | None:
    content = mapping(load_json(body))
    if "jsonfeed.org" in text(content.get("version")) and isinstance(content.get("items"), list):
        entries = mappings(content["items"])
        times = [_iso_time(text(each.get("date_modified") or each.get("date_published"))) for each in entries]
        return Feed(len(entries), max(filter(None, times), default=None))
    start = body[:_FEED_BYTES]
    if content or looks_like_html(start) or b"<" not in start:
        return None
    # Given bytes rather than a stream, feedparser would try them as a file name.
    stream = io.BytesIO(start.replace(b"<!ENTITY", b"<!-- "))
    parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    if not parsed.get("version"):
        return None
    stamps = [dict.get(each, "updated_parsed") or each.get("published_parsed") for each in parsed.entries]
    times = [_iso_time("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*stamp)) for stamp in stamps if stamp]
    return Feed(len(parsed.entries), max(filter(None, times), default=None))


def _iso_time(value: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(value)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def count_products(body: bytes) -> int | None:
    """Items in a Shopify, WooCommerce, JSON Lines, Google XML or delimited product feed. None if there is none."""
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
