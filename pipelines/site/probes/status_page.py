"""The status page that a site links to."""

import re
from itertools import islice

from pipelines.formats.feeds import FEED_TYPES, parse_feed
from pipelines.formats.homepage import link_elements
from pipelines.formats.html import parse_html
from pipelines.formats.links import Link, parse_link_header
from pipelines.observations import Ask, ask_for_page
from pipelines.site.probe import Probe, document_facts
from pipelines.site.probes.apis import catalog, catalog_targets
from pipelines.site.probes.feeds import linked_feeds
from pipelines.site.reading import Reading, Search, first_gap, search
from pipelines.site.site import Site
from pipelines.urls import host_of, registrable_domain
from warehouse.store.columns import TIME

_STATUS_HINT = re.compile(r"status|uptime", re.IGNORECASE)
_STATUS_URL = re.compile(
    r"https?://(?:status\.|[\w-]+status\.|uptime\.|[\w.-]+\.(?:statuspage\.io|instatus\.com|status\.io)/"
    r"|[^/]+/(?:system-|service-)?status(?:\.html?)?/?$)"
)


def _read_links(markup: str) -> list[Link]:
    tree = parse_html(markup)
    anchors = (node.attributes["href"] or "" for node in tree.css('a[href$=".atom"], a[href$=".rss"]'))
    return [*link_elements(tree), *(Link(href, ("alternate",), FEED_TYPES[0]) for href in islice(anchors, 5))]


def read_status(site: Site) -> Reading:
    pointers = [*site.linked(lambda link: "status" in link.rels), *catalog_targets(site, "status")]
    anchors = [url for url in site.anchors(_STATUS_HINT) if _STATUS_URL.match(url)]
    domain = registrable_domain(host_of(site.origin))
    pointers += sorted(anchors, key=lambda url: registrable_domain(host_of(url)) != domain)
    answers = site.answers(ask_for_page(url, "status") for url in list(dict.fromkeys(pointers))[:2])
    result = Search(
        found=[(None, answer) for answer in answers if site.holds_document(answer)],
        tried=answers or [site.home],
        first_gap=first_gap(site.markup_gap, catalog(site).gap, *(answer.gap for answer in answers)),
    )
    if not result.found:
        return result.reading()
    page = result.answer.final
    links = parse_link_header(page.headers.get("link", ""))
    links += site.log.parse_markup(page, _read_links) if site.log.is_html(page) else []
    feeds = site.resolve((link.href for link in links if link.type in FEED_TYPES), page.url)
    # A feed that the homepage links to as well is the site's own, and says nothing of incidents.
    of_the_site = linked_feeds(site)
    beside = [url for url in feeds if host_of(url) == host_of(page.url) and url not in of_the_site]
    feed = search(site, parse_feed, [Ask(url, "status") for url in beside[:1]] or [result.answer.ask])
    return result.reading(*feed.evidence, newest_entry=feed.document.newest if feed.document else None)


STATUS = Probe(
    document_facts("status", "a linked status page", newest_entry=(TIME, "Time of the newest entry in its feed.")),
    read_status,
)
