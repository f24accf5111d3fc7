"""The ARD or AI catalog."""

from pipelines.formats.agent_cards import (
    AiCatalog,
    parse_ai_catalog,
)
from pipelines.formats.robots import Robots
from pipelines.observations import Ask
from pipelines.site.probe import Probe, document_facts
from pipelines.site.probes.robots import robots_file
from pipelines.site.reading import Reading, Search, own_first, search
from pipelines.site.site import Site, remembered
from warehouse.store.columns import INTEGER


@remembered
def ai_catalog(site: Site) -> Search[AiCatalog]:
    declared = site.linked(lambda link: "ard" in link.rels or "ai-catalog" in link.rels)
    declared += site.resolve((robots_file(site).document or Robots()).values("agentmap"), f"{site.origin}/")
    asks = [*ARD.asks(site), *(Ask(url, "ard") for url in own_first(site, declared)[:1])]
    return search(site, parse_ai_catalog, asks).prefer(lambda catalog: not catalog.entries)


def read_ard(site: Site) -> Reading:
    result = ai_catalog(site)
    return result.reading(entries=result.document.entries if result.document else None)


ARD = Probe(
    document_facts("ard", "an ARD or AI catalog", entries=(INTEGER, "Entries with an identifier and a URL or data.")),
    read_ard,
    paths=("/.well-known/ard.json", "/.well-known/ai-catalog.json"),
)
