"""The feed and the search description that the homepage links to."""

from pipelines.formats.feeds import FEED_TYPES, has_search_template, parse_feed
from pipelines.site.probe import Probe, document_facts
from pipelines.site.reading import Reading, search_linked
from pipelines.site.site import Site
from warehouse.store.columns import INTEGER


def linked_feeds(site: Site) -> list[str]:
    return site.linked(lambda link: "alternate" in link.rels and link.type in FEED_TYPES)


def read_feed(site: Site) -> Reading:
    result = search_linked(site, parse_feed, linked_feeds(site), "feed").prefer(lambda feed: not feed.entries)
    return result.reading(entries=result.document.entries if result.document else None)


def read_opensearch(site: Site) -> Reading:
    declared = site.linked(lambda link: "search" in link.rels and "opensearchdescription" in link.type)
    return search_linked(site, has_search_template, declared[:1], "opensearch").reading()


FEED = Probe(document_facts("feed", "a linked feed", entries=(INTEGER, "Entries read.")), read_feed)


OPENSEARCH = Probe(document_facts("opensearch", "a linked OpenSearch description"), read_opensearch)
