"""The sample of a site's pages, and the facts of their structured data."""

import re
from collections.abc import Iterator
from itertools import islice

from pipelines.documents.schema_facts import summarise
from pipelines.documents.structured_data import read_structured_data
from pipelines.observations import ACCEPT_HTML, Ask
from pipelines.site.discovery import PRODUCT_SITEMAP, sitemaps
from pipelines.site.reading import Reading, first_gap
from pipelines.site.site import Site
from pipelines.urls import normal_url, path_of

MAX_SAMPLED_PAGES = 3
_CANDIDATE_LINKS = 2000
_TRIES_PER_KIND = 100
_PRODUCT = re.compile(r"/(?:products?|p|dp|items?|itm|listings?|shop|produkte?|produits?|productos?)/[^/?#]")
_ARTICLE = re.compile(r"/(?:blog|news|articles?|posts?|stor(?:y|ies)|20\d\d)/[^/?#]")
# Files that are no pages, and pages that do something when fetched.
_NOT_A_PAGE = re.compile(
    r"\.(?!html?$|php$|aspx?$|jsp$)[a-z][a-z0-9]{1,4}$|add[-_]to[-_]cart"
    r"|/(?:cart|checkout|log-?(?:in|out)|sign-?(?:in|out|up)|register|account|unsubscribe|oauth|cdn-cgi|\.well-known)\b",
    re.IGNORECASE,
)


def sampled_pages(site: Site) -> list[str]:
    """A product, an article and a deep page where there are such, then others. The order of links plays no part."""
    found = sitemaps(site).search.found
    listed = [url for sitemap, _ in found for url in sitemap.urls]
    from_products = [
        url for each, answer in found if PRODUCT_SITEMAP.search(path_of(answer.ask.url)) for url in each.urls[:50]
    ]
    own_host = site.origin.partition("//")[2]
    hrefs = site.homepage.hrefs[:_CANDIDATE_LINKS] if site.homepage else []
    # Resolving every link would cost more than parsing the page, so they are ranked as written.
    written = {
        each.removeprefix(site.origin) for each in (*listed, *hrefs) if "//" not in each or own_host in each.lower()
    }
    deepest = sorted(sorted(written), key=lambda each: ("?" in each, -each.rstrip("/").count("/")))
    chosen: list[str] = []

    def usable(references: Iterator[str]) -> Iterator[str]:
        for url in (url for reference in islice(references, _TRIES_PER_KIND) for url in site.resolve([reference])):
            is_new = url not in chosen and url.partition("?")[0] not in (site.home.final.url, f"{site.origin}/")
            if is_new and site.is_own(url) and not _NOT_A_PAGE.search(path_of(url)) and site.allows(url):
                yield url

    by_path = [each for each in deepest if _PRODUCT.search(f"/{each}")]
    products = [
        *sorted(filter(None, map(normal_url, from_products))),
        *sorted(by_path, key=lambda e: "/product" not in e),
    ]
    chosen += islice(usable(iter(products)), 1)
    chosen += islice(usable(each for each in deepest if _ARTICLE.search(f"/{each}")), 1)
    for url in usable(iter(deepest)):
        if len(chosen) == MAX_SAMPLED_PAGES:
            break
        chosen.append(url)
    return chosen


def read_schema(site: Site) -> Reading:
    if not site.is_open:
        return Reading({}, [site.home], "site_refused")
    answers = site.answers(Ask(url, "page", ACCEPT_HTML) for url in sampled_pages(site))
    pages = [site.homepage.data] if site.homepage else []
    for answer in answers:
        # What a page on another origin says is not this site's.
        if site.holds_document(answer) and site.is_own(answer.final.url) and site.is_html(answer.final):
            pages.append(site.log.parse_markup(answer.final, read_structured_data))
    return Reading(summarise(pages), [site.home, *answers], first_gap(*(answer.gap for answer in answers)))
