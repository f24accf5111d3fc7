"""Reads humans.txt, in which a site names the people behind it."""

import re

from sweepmark.plugins import TEXTS, Probe, Reading, Site, document_facts, search


def parse_sections(body: bytes) -> list[str] | None:
    """The names of its sections, such as /* TEAM */. None if it has none."""
    names = re.findall(r"^ */\* *([A-Za-z ]{1,40}?) *\*/\s*?$", body.decode(errors="replace"), re.MULTILINE)
    return [name.lower() for name in names] or None


def read_humans(site: Site) -> Reading:
    found = search(site, parse_sections, HUMANS.asks(site))
    return found.reading(sections=found.document)


HUMANS = Probe(
    document_facts("humans", "a humans.txt", sections=(TEXTS, "The names of its sections, in lower case.")),
    read_humans,
    paths=("/humans.txt",),
)
