"""The API catalog of RFC 9727."""

from typing import NamedTuple

from pipelines.formats.shapes import items, load_json, mapping, mappings, text

# A service-doc link alone does not show an API, since catalogs of data files have them too.
API_RELATIONS = ("item", "service-desc", "api-catalog")


class CatalogLink(NamedTuple):
    rel: str
    href: str
    title: str


def parse_api_catalog(body: bytes) -> list[CatalogLink] | None:
    """Returns each link, and each anchor as a link of its own. In RFC 9264, a member's name is the relation."""
    linkset = mapping(load_json(body)).get("linkset")
    if not isinstance(linkset, list):
        return None
    links = []
    for context in mappings(linkset):
        links.append(CatalogLink("anchor", text(context.get("anchor")), ""))
        for rel, targets in context.items():
            for target in mappings(items(targets)) if rel != "links" else ():
                links.append(CatalogLink(rel.lower(), text(target.get("href")), text(target.get("title"))))
    return [link for link in links if link.href]
