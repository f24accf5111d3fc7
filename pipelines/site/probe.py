"""A probe: all that Sweepmark knows about one document of a site."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa

from pipelines.observations import ACCEPT_ANY, BODY_CAP, Ask
from pipelines.site.reading import Reading
from pipelines.site.site import Site
from warehouse.store.columns import FLAG, TEXT, TEXTS, FactGroup, fact_group, records_of

ENDPOINTS = (records_of(url=TEXT, answer=TEXT), "Declared endpoints, with the status or gap of those requested.")
DEFECTS = (TEXTS, "Required members that are missing or malformed.")


@dataclass(frozen=True)
class Probe:
    kind: ClassVar[str] = "site"

    facts: FactGroup
    read: Callable[[Site], Reading]
    """Makes the facts. It runs again after each request that it needs, and later over stored responses."""
    paths: tuple[str, ...] = ()
    """Every scan requests these."""
    fallbacks: tuple[str, ...] = ()
    """The reader requests these only if it has not found the document, which saves requests on most sites that do."""
    accept: str = ACCEPT_ANY
    body_cap: int = BODY_CAP
    version: int = 1
    """Raise it when the same responses give other facts. For a built-in probe, use the next extractor version."""
    reads_whole_scan: bool = False
    """It runs at the end of the scan, and can request nothing."""

    @property
    def name(self) -> str:
        return self.facts.name

    def ask(self, url: str) -> Ask:
        return Ask(url, self.name, self.accept, self.body_cap)

    def asks(self, site: Site) -> list[Ask]:
        return [self.ask(site.origin + path) for path in self.paths]

    def rounds(self, site: Site) -> list[list[Ask]]:
        """Returns the paths to try in each folder, nearest first, for a document that a section may have its own copy
        of.
        """
        return [[self.ask(folder + path) for path in self.paths] for folder in site.folders]

    def fallback_asks(self, site: Site) -> list[Ask]:
        return [self.ask(site.origin + path) for path in self.fallbacks]


def document_facts(name: str, subject: str, /, **facts: tuple[pa.DataType, str]) -> FactGroup:
    """Adds the three facts that `Search.reading` fills in. Each fact is given as its type and its description."""
    return fact_group(
        name,
        subject,
        found=(FLAG, f"A body parsed as {subject}, and is not a catch-all."),
        url=(TEXT, "Where it was asked for."),
        media_type=(TEXT, "Its media type, in lower case. Empty if it has none."),
        **facts,
    )
