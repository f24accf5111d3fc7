"""Product feeds."""

import re

from pipelines.formats.feeds import count_products
from pipelines.observations import Ask
from pipelines.site.probe import Probe, document_facts
from pipelines.site.probes.feeds import linked_feeds
from pipelines.site.probes.sitemaps import is_product_sitemap, sitemaps
from pipelines.site.reading import Reading, own_first, search
from pipelines.site.site import Site
from warehouse.store.columns import INTEGER

_PLATFORM_FEEDS = {"woocommerce": "/wp-json/wc/store/v1/products", "shopify": "/collections/all.atom"}
_FEED_NAME = re.compile(r"product|merchant|shopping", re.IGNORECASE)


def read_products(site: Site) -> Reading:
    named = site.linked(
        lambda link: "alternate" in link.rels and bool(link.type) and bool(_FEED_NAME.search(link.href))
    )
    linked = own_first(site, linked_feeds(site))[:2] + own_first(site, named)[:1]
    platform_path = _PLATFORM_FEEDS.get(site.homepage.platform or "") if site.homepage else None
    by_platform = [site.ask(platform_path, "products")] if platform_path else []
    result = search(
        site, count_products, [*PRODUCTS.asks(site), *(Ask(url, "products") for url in linked)], by_platform
    )
    maps = sitemaps(site).search
    result.found += [(each.entries, answer) for each, answer in maps.found if is_product_sitemap(answer.ask.url)]
    result.note_gap(maps.first_gap)
    return result.reading(items=result.document)


PRODUCTS = Probe(
    document_facts("products", "a product feed or product sitemap", items=(INTEGER, "Items read.")),
    read_products,
    paths=("/products.json",),
)
