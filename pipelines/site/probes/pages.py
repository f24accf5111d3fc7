"""A sample of the site's pages, and their structured data."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from pipelines.formats.schema_facts import summarise
from pipelines.formats.structured_data import read_structured_data
from pipelines.observations import ask_for_page
from pipelines.site.preview import in_production
from pipelines.site.probe import Probe
from pipelines.site.probes.sitemaps import is_product_sitemap, sitemaps
from pipelines.site.reading import Reading, first_gap
from pipelines.site.sections import WHOLE_SITE, is_under
from pipelines.site.site import Site, remembered
from pipelines.urls import path_of
from warehouse.store.columns import FLAG, INTEGER, TEXTS, fact_group

MAX_SAMPLED_PAGES = 3
_CANDIDATE_LINKS = 2000
_TRIES_PER_KIND = 100
_PRODUCT = re.compile(r"/(?:products?|p|dp|items?|itm|listings?|shop|produkte?|produits?|productos?)/[^/?#]")
_ARTICLE = re.compile(r"/(?:blog|news|articles?|posts?|stor(?:y|ies)|20\d\d)/[^/?#]")
# Links to files that are not pages, and to pages that do something when fetched.
NOT_A_PAGE = re.compile(
    r"\.(?:pdf|zip|gz|dmg|exe|msi|apk|png|jpe?g|gif|webp|avif|svg|ico|mp[34]|webm|css|json|xml|rss|atom|txt|md|ya?ml|csv"
    r"|docx?|xlsx?|pptx?|ics|sh)(?:\?|$)|add[-_]to[-_]cart|/(?:cart|checkout|log-?(?:in|out)|sign-?(?:in|out|up)"
    r"|register|account|unsubscribe|oauth|cdn-cgi|\.well-known)(?:[/?.]|$)",
    re.IGNORECASE,
)
# Lists of other pages lie deep in a site, but carry none of their structured data.
_ARCHIVE = re.compile(
    r"/(?:[\w-]*(?:categor(?:y|ies)|tags?)|authors?|topics?|archives?|page)/|/20\d\d(?:/\d\d){0,2}/?$"
)


@remembered
def sampled_pages(site: Site) -> list[str]:
    """Chooses a product, an article and a deep page if the site has them, then others. The order of the links does not
    matter.
    """
    found = sitemaps(site).search.found
    hrefs = site.homepage.hrefs[:_CANDIDATE_LINKS] if site.homepage else []
    ranked = _ranked(site, [*hrefs, *(url for sitemap, _ in found for url in sitemap.urls)])
    in_product_maps = [url for each, answer in found if is_product_sitemap(answer.ask.url) for url in each.urls]
    by_path = [each for each in ranked if _PRODUCT.search(f"/{each}") and not _ARCHIVE.search(each)]
    plainly_products = [each for each in by_path if "product" in each]
    chosen: list[str] = []

    def usable(references: Iterable[str]) -> Iterator[str]:
        for url in (url for reference in islice(references, _TRIES_PER_KIND) for url in site.resolve([reference])):
            is_new = url not in chosen and url.partition("?")[0] not in (site.home.final.url, f"{site.folders[0]}/")
            if is_new and site.is_in_section(url) and not NOT_A_PAGE.search(path_of(url)) and site.allows(url):
                yield url

    chosen += islice(usable([*plainly_products[:20], *_ranked(site, in_product_maps)[:20], *by_path]), 1)
    chosen += islice(usable(each for each in ranked if _ARTICLE.search(f"/{each}")), 1)
    for url in usable(ranked):
        chosen.append(url)
        if len(chosen) == MAX_SAMPLED_PAGES:
            break
    return chosen


def _ranked(site: Site, references: Iterable[str]) -> list[str]:
    """Ranks links, deepest first. They are ranked as written, since resolving them all would cost more than parsing the
    page.
    """
    own_host, references = site.origin.partition("//")[2], in_production(site.log.preview, references)
    written = {each.removeprefix(site.origin) for each in references if "//" not in each or own_host in each.lower()}
    if site.section != WHOLE_SITE:
        written = {each for each in written if not each.startswith("/") or is_under(each, site.section)}
    return sorted(
        written, key=lambda each: (bool(_ARCHIVE.search(each)), "?" in each, -each.rstrip("/").count("/"), each)
    )


def read_schema(site: Site) -> Reading:
    if site.home.gap:
        return Reading({}, [site.home], site.closed_gap)
    answers = site.answers(ask_for_page(url, "page") for url in sampled_pages(site))
    pages = [site.homepage.data] if site.homepage else []
    for answer in answers:
        # A page on another origin, or outside the section, earns no credit for this site.
        if site.holds_document(answer) and site.is_in_section(answer.final.url) and site.log.is_html(answer.final):
            pages.append(site.log.parse_markup(answer.final, read_structured_data))
    # A link that redirects to a page which robots.txt forbids is left out of the sample, and is not a gap.
    gaps = [answer.gap for answer in answers if answer.gap != "robots_disallowed"]
    is_cut = any(page.is_cut for page in pages) or any(answer.ok and answer.final.truncated for answer in answers)
    gap = first_gap(*gaps, site.markup_gap, "truncated" if is_cut else None)
    return Reading(summarise(pages), [site.home, *answers], gap)


SCHEMA = Probe(
    fact_group(
        "schema",
        "the pages' structured data",
        pages=(INTEGER, "Pages read, the homepage included."),
        types=(TEXTS, "The schema.org types seen."),
        families=(TEXTS, "The broad types that they fall under, such as Article or LocalBusiness."),
        items=(INTEGER, "Typed items in well-formed JSON-LD or microdata."),
        lenient_items=(INTEGER, "Typed items that only a lenient reader finds."),
        broken_blocks=(INTEGER, "JSON-LD blocks that are not JSON."),
        organization=(TEXTS, "Which of name and url the fullest named Organization or Person has."),
        article=(TEXTS, "Which of headline, author and datePublished the fullest Article has."),
        product=(TEXTS, "Which of name, image, price and currency the fullest Product has."),
        seller=(TEXTS, "Which of name, address and contact the fullest seller or Organization has."),
        shipping=(TEXTS, "Which of rate, destination and time the fullest shipping terms have."),
        inventory=(TEXTS, "Which of availability and date the fullest Product with availability has."),
        breadcrumbs=(INTEGER, "BreadcrumbLists."),
        valid_breadcrumbs=(INTEGER, "Those without defects."),
        linked_breadcrumbs=(INTEGER, "Valid ones whose last entry has an item too."),
        priced_products=(INTEGER, "Products with an offer above zero."),
        sellers=(INTEGER, "Different sellers named in offers."),
        return_policies=(INTEGER, "MerchantReturnPolicy items."),
        complete_return_policies=(INTEGER, "Those that are complete."),
        search_actions=(INTEGER, "SearchActions with a URL template."),
        booking_actions=(INTEGER, "ReserveActions and ScheduleActions with a target."),
        accepts_reservations=(FLAG, "An item accepts reservations."),
        has_opening_hours=(FLAG, "An item states opening hours."),
    ),
    read_schema,
)
