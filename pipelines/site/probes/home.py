"""The homepage, and the made-up path that serves as a control."""

import re
from typing import Any

from pipelines.formats.homepage import Homepage, says_noindex
from pipelines.formats.html import count_words
from pipelines.formats.vendors import cdn_of, platform_in_headers
from pipelines.observations import NOT_FOUND
from pipelines.site.preview import in_production
from pipelines.site.probe import Probe
from pipelines.site.reading import Reading
from pipelines.site.sections import WHOLE_SITE
from pipelines.site.site import Site
from pipelines.urls import host_of, normal_url, origin_of, registrable_domain
from warehouse.store.columns import FLAG, INTEGER, TEXT, TEXTS, fact_group

_PRICING = "pricing|plans|plans-and-pricing"
_SIGN_UP = "sign[ _-]?up|register|(?:start[ -])?free[ -]trial|create[ -](?:an[ -])?account"
_RETURNS = (
    "(?:shipping-(?:and-)?)?(?:returns?|refunds?)(?:[ _-](?:policy|(?:and|&)?[ _-]?(?:exchanges|refunds|returns)))?"
)
_LINK_TOPICS = {
    "cart": "cart|basket|(?:shopping|view)[ -](?:cart|bag)",
    "pricing": _PRICING,
    "sign-up": _SIGN_UP,
    "returns": _RETURNS,
}
_ANY_TOPIC = re.compile("|".join(_LINK_TOPICS.values()))
_COPY_TOPICS = {
    "sell-on": ("sell on ", "sell with us", "become a seller", "become a vendor", "start selling"),
    "sdk": (" sdk", "api reference", "npm install", "pip install", "client library", "client libraries", "api key"),
    "booking": (
        *("book now", "book online", "book a table", "book a room", "book an appointment", "book your "),
        *("make a reservation", "reserve a table", "schedule an appointment", "request an appointment"),
    ),
}


def read_home(site: Site) -> Reading:
    home, kind, gap = site.home, site.home_kind, site.home.gap
    if kind == "refused" and home.status == 403 and site.section != WHOLE_SITE and site.control.status in NOT_FOUND:
        # nginx and Apache answer 403 for a folder that has no index page. A wall would refuse the made-up path too.
        kind, gap = "no_homepage", None
    facts: dict[str, Any] = {
        "url": site.log.really_at(home.final.url) if home.status else None,
        "status": home.status,
        "kind": kind,
        "cdn": _cdn(site),
    }
    if gap is None:
        facts |= {"is_page": site.homepage is not None, "words": 0}
    if home.ok:
        facts |= _header_facts(site)
        if site.homepage:
            facts |= _page_facts(site, site.homepage)
        elif home.final.media_type.startswith("text/"):
            facts["words"] = count_words(home.final.html_text())
    kept_out = home.hops and home.final.error in ("robots_disallowed", "robots_unreachable", "crawl_delay")
    return Reading(facts, [home, site.robots_at(origin_of(home.final.url))[0]] if kept_out else [home], gap)


def _cdn(site: Site) -> str | None:
    """Names the CDN from the site's own responses. A sign-in host may use another, and robots.txt may be the only
    response.
    """
    hops = [*site.robots_at(site.origin, may_ask=False)[0].hops, *site.home.hops]
    answered = [hop for hop in hops if hop.status and site.is_own(hop.url)]
    return next(filter(None, (cdn_of(hop.headers) for hop in reversed(answered))), None)


def read_markup(site: Site) -> Reading:
    return Reading({}, [site.home], site.markup_gap)


def read_control(site: Site) -> Reading:
    control = site.control
    return Reading({"url": control.ask.url, "status": None if control.gap else control.status}, [control], control.gap)


def _header_facts(site: Site) -> dict[str, Any]:
    headers = site.home.final.headers
    meta = site.homepage.meta if site.homepage else {}
    links = [*site.header_links, *(site.homepage.links if site.homepage else ())]
    hrefs = [link.href for link in links if "canonical" in link.rels and link.href][:20]
    # Two spellings of one URL are one canonical, and absolute if either is.
    canonicals = {url: normal_url(href) for href in sorted(hrefs, key=len) for url in site.resolve([href])}
    domain, named = registrable_domain(host_of(site.origin)), in_production(site.log.preview, canonicals)
    return {
        "validators": [name for name in ("etag", "last-modified") if headers.get(name)],
        "noindex": says_noindex(headers, meta),
        "content_language": headers.get("content-language") or meta.get("content-language", ""),
        "header_rels": sorted({rel for link in site.header_links for rel in link.rels}),
        "canonicals": len(canonicals),
        "relative_canonicals": sum(absolute is None for absolute in canonicals.values()),
        "own_canonicals": sum(registrable_domain(host_of(url)) == domain for url in named),
    }


def _page_facts(site: Site, page: Homepage) -> dict[str, Any]:
    last_segments = {_last_segment(href) for href in page.hrefs}
    topical = list(filter(_ANY_TOPIC.fullmatch, (*last_segments, *page.anchor_texts)))
    copy = page.text.text.lower()
    return {
        "words": page.text.words,
        "markup_chars": page.text.markup_chars,
        "title": page.text.title,
        "has_description": "description" in page.meta,
        "lang": page.lang,
        "lang_well_formed": _is_language_tag(page.lang),
        "has_main": page.has_main,
        "has_h1": page.has_h1,
        "controls": page.controls,
        "named_controls": page.named_controls,
        "element_rels": sorted({rel for link in page.links for rel in link.rels}),
        "tool_forms": page.tool_forms,
        "tool_scripts": page.tool_scripts,
        "platform": page.platform or platform_in_headers(site.home.final.headers),
        "generator": page.generator,
        "link_topics": [topic for topic, words in _LINK_TOPICS.items() if any(re.fullmatch(words, t) for t in topical)],
        "copy_topics": [topic for topic, phrases in _COPY_TOPICS.items() if any(each in copy for each in phrases)],
    }


def _last_segment(href: str) -> str:
    """Returns a link's last path segment without a file ending, or the fragment of a link such as #pricing."""
    path, _, fragment = href.lower().partition("#")
    segment = path.partition("?")[0].rstrip("/").rpartition("/")[2] or fragment
    return segment.removesuffix(".html").removesuffix(".php")


def _is_language_tag(tag: str) -> bool:
    # Every command loads the probes, and this is slow to import.
    from langcodes.tag_parser import LanguageTagError, parse_tag

    # langcodes also takes the underscores of locale names, which BCP 47 does not.
    if not re.fullmatch(r"[A-Za-z0-9-]{2,64}", tag):
        return False
    try:
        return bool(parse_tag(tag))  # type: ignore[no-untyped-call]
    except LanguageTagError:
        return False


HOME = Probe(
    fact_group(
        "home",
        "the homepage",
        url=(TEXT, "The URL on which it landed."),
        status=(INTEGER, "Its final status."),
        kind=(
            TEXT,
            "What it is: site, challenge, refused, login, gate, parked, placeholder, no_homepage, server_error, "
            "javascript_only or unrecognised. NULL without a usable answer, and before extractor version 2.",
        ),
        is_page=(FLAG, "It answered 2xx with HTML."),
        words=(INTEGER, "Readable words."),
        markup_chars=(INTEGER, "Characters of HTML."),
        title=(TEXT, "Its title."),
        has_description=(FLAG, "It has a meta description."),
        lang=(TEXT, "The lang attribute of html."),
        lang_well_formed=(FLAG, "That attribute is a well-formed BCP 47 tag."),
        content_language=(TEXT, "The Content-Language header or its meta equivalent."),
        has_main=(FLAG, "It has a main landmark."),
        has_h1=(FLAG, "It has an h1."),
        controls=(INTEGER, "Links, buttons and fields that are not hidden."),
        named_controls=(INTEGER, "Those with an accessible name."),
        validators=(TEXTS, "Which of etag and last-modified it sends."),
        noindex=(FLAG, "X-Robots-Tag or a robots meta element says noindex."),
        header_rels=(TEXTS, "Relations in Link headers. A Markdown alternate is markdown-alternate."),
        element_rels=(TEXTS, "Relations in link elements, likewise."),
        canonicals=(INTEGER, "Different canonical URLs."),
        relative_canonicals=(INTEGER, "Those that are relative."),
        own_canonicals=(INTEGER, "Those on this registrable domain."),
        tool_forms=(INTEGER, "Forms with toolname and tooldescription."),
        tool_scripts=(INTEGER, "Inline scripts that call registerTool on a model context."),
        platform=(TEXT, "The shop system, site builder or documentation host that its markup or headers show."),
        generator=(TEXT, "Its meta generator, in lower case and without a version. Of several, the platform's."),
        cdn=(TEXT, "The CDN that its headers or those of robots.txt show, also where the site is walled."),
        link_topics=(TEXTS, "Which of cart, pricing, sign-up and returns it links to."),
        copy_topics=(TEXTS, "Which of sell-on, sdk and booking its text speaks of."),
    ),
    read_home,
)


MARKUP = Probe(fact_group("markup", "the homepage's markup, to its end,"), read_markup)


CONTROL = Probe(
    fact_group("control", "the made-up path", url=(TEXT, "The made-up URL."), status=(INTEGER, "Its final status.")),
    read_control,
)
