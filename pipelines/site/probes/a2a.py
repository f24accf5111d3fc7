"""The A2A agent card."""

from pipelines.formats.agent_cards import (
    A2aCard,
    parse_a2a_card,
)
from pipelines.site.probe import DEFECTS, Probe, document_facts
from pipelines.site.reading import Reading, Search, search
from pipelines.site.site import Site, remembered
from warehouse.store.columns import TEXT


@remembered
def a2a_card(site: Site) -> Search[A2aCard]:
    return search(site, parse_a2a_card, A2A.asks(site)).prefer(lambda card: len(card.defects))


def read_a2a(site: Site) -> Reading:
    result = a2a_card(site)
    return result.reading(version=card.version, defects=card.defects) if (card := result.document) else result.reading()


A2A = Probe(
    document_facts("a2a", "an A2A agent card", version=(TEXT, "The shape that it is nearest to."), defects=DEFECTS),
    read_a2a,
    paths=("/.well-known/agent-card.json", "/.well-known/agent.json"),
)
