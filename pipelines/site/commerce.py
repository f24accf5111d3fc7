"""Facts of product feeds, and of commerce and payment protocols."""

import re

from pipelines.formats.feeds import count_products
from pipelines.formats.payments import (
    UcpProfile,
    has_payment_challenge,
    is_x402_challenge,
    parse_acp,
    parse_ucp,
    parse_x402_discovery,
)
from pipelines.observations import Ask
from pipelines.site.agents import a2a_card
from pipelines.site.apis import openapi
from pipelines.site.content import linked_feeds
from pipelines.site.discovery import is_product_sitemap, sitemaps
from pipelines.site.plan import fixed
from pipelines.site.reading import Reading, first_gap, own_first, search
from pipelines.site.responses import Response
from pipelines.site.site import Site, remembered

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
        site, count_products, [*fixed(site, "products"), *(Ask(url, "products") for url in linked)], by_platform
    )
    maps = sitemaps(site).search
    result.found += [(each.entries, answer) for each, answer in maps.found if is_product_sitemap(answer.ask.url)]
    result.note_gap(maps.first_gap)
    return result.reading(items=result.document)


@remembered
def _ucp(site: Site) -> tuple[UcpProfile | None, Reading]:
    result = search(site, parse_ucp, fixed(site, "ucp"))
    if (profile := result.document) is None:
        return None, result.reading()
    redirected = ["an address without a redirect"] if len(result.answer.hops) > 1 else []
    return profile, result.reading(defects=profile.defects + redirected)


def read_ucp(site: Site) -> Reading:
    return _ucp(site)[1]


def read_acp(site: Site) -> Reading:
    result = search(site, parse_acp, fixed(site, "acp"))
    return result.reading(defects=result.document)


def read_ap2(site: Site) -> Reading:
    card, (profile, ucp) = a2a_card(site), _ucp(site)
    declaring = [answer for each, answer in card.found if each.declares_ap2]
    declaring += ucp.evidence if profile and profile.declares_ap2 else []
    return _sources(declaring, [*card.evidence, *ucp.evidence], first_gap(card.gap, ucp.gap))


def _sources(found: list[Response], tried: list[Response], gap: str | None) -> Reading:
    return Reading(
        {"sources": list(dict.fromkeys(answer.ask.url for answer in found))}, found or tried, None if found else gap
    )


def _payment_demands(site: Site) -> list[Response]:
    demands = [each for each in site.log.exchanges if each.status == 402 and site.is_own(each.url)]
    return [Response(Ask(each.url, each.probe), [each], None) for each in demands]


def read_x402(site: Site) -> Reading:
    discovery = search(site, parse_x402_discovery, fixed(site, "x402"))
    challenges = [
        demand
        for demand in _payment_demands(site)
        if is_x402_challenge(demand.final.headers.get("payment-required", ""), demand.final.read_body())
    ]
    return _sources([*(answer for _, answer in discovery.found), *challenges], discovery.tried, discovery.gap)


def read_mpp(site: Site) -> Reading:
    described = openapi(site)
    found = [answer for document, answer in described.found if document.has_payment_info]
    found += [
        each for each in _payment_demands(site) if has_payment_challenge(each.final.headers.get("www-authenticate", ""))
    ]
    return _sources(found, described.evidence, described.gap)
