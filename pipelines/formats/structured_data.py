"""schema.org items from JSON-LD and microdata, flattened to one list with references resolved."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pipelines.formats.html import HtmlTree, parse_html
from pipelines.formats.shapes import Json, load_json, one_or_many, text

_MAX_ITEMS = 5000
_MAX_VALUES = 200
_MAX_MICRODATA_NODES = 5000
_VOCABULARY = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)", re.IGNORECASE)
_WRAPPING = re.compile(
    r'("(?:[^"\\]|\\.)*+"?)|/\*.*?(?:\*/|\Z)|//[^\n]*+|<!--.*?(?:-->|(?=[{\[])|\Z)|-->|<!\[CDATA\[|\]\]>', re.S
)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[}\]])', re.S)
_URL_ATTRIBUTES = ("content", "href", "src", "datetime", "value", "data")


@dataclass(eq=False)
class Item:
    types: set[str] = field(default_factory=set)
    properties: dict[str, list["Item | str"]] = field(default_factory=dict)
    id: str = ""
    lenient: bool = False

    def children(self, *names: str) -> list["Item"]:
        return [value for name in names for value in self.properties.get(name, ()) if isinstance(value, Item)]

    def texts(self, *names: str) -> list[str]:
        return [value for name in names for value in self.properties.get(name, ()) if isinstance(value, str)]

    def has(self, *names: str) -> bool:
        """Whether a property holds text, a reference, or an item that says something."""
        values = (value for name in names for value in self.properties.get(name, ()))
        return any(isinstance(value, str) or value.properties or value.id for value in values)

    def add(self, name: str, value: "Item | str") -> None:
        if value and len(values := self.properties.setdefault(short_name(name), [])) < _MAX_VALUES:
            values.append(value)


@dataclass
class StructuredData:
    items: list[Item] = field(default_factory=list)
    """Those with a schema.org type."""
    broken_blocks: int = 0
    is_cut: bool = False


def short_name(term: str) -> str:
    return _VOCABULARY.sub("", term.strip()) if ":" in term else term.strip()


def read_structured_data(markup: str) -> StructuredData:
    lowered = markup.lower()
    return structured_data(parse_html(markup)) if "ld+json" in lowered or "itemscope" in lowered else StructuredData()


def structured_data(tree: HtmlTree) -> StructuredData:
    graph = _Graph()
    broken = 0
    for node in tree.css('script[type^="application/ld+json" i]'):
        source = node.text().strip().removeprefix("\ufeff")
        if source in ("", "null"):
            continue
        if (content := load_json(source)) is not None:
            graph.add(content, lenient=False)
        else:
            broken += 1
            graph.add(_load_leniently(source), lenient=True)
    return StructuredData([item for item in (*graph.items, *_microdata(tree)) if item.types], broken, tree.is_cut)


def _load_leniently(source: str) -> Any:
    """Reads past comments, CDATA marks, trailing commas, raw line breaks and whatever follows the value."""
    cleaned = _TRAILING_COMMA.sub(lambda m: m[1] or "", _WRAPPING.sub(lambda m: m[1] or "", source))
    try:
        return json.JSONDecoder(strict=False).raw_decode(cleaned.strip())[0]
    except (ValueError, RecursionError):
        return None


class _Graph:
    """Nodes that share an @id are one item, across all the blocks of a page."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self._by_id: dict[str, Item] = {}

    def add(self, content: Any, *, lenient: bool) -> None:
        pending: list[tuple[Any, Item | None, str, bool | None]] = [(content, None, "", None)]
        while pending and len(self.items) < _MAX_ITEMS:
            value, parent, name, in_schema = pending.pop()
            if isinstance(value, dict) and (literal := value.get("@value", value.get("@list"))) is not None:
                value = literal
            if isinstance(value, list):
                pending += [(each, parent, name, in_schema) for each in reversed(value[:_MAX_ITEMS])]
            elif isinstance(value, dict):
                if "@context" in value:
                    in_schema = in_schema or "schema.org" in str(value["@context"]).lower()
                item = self._item(value, in_schema, lenient)
                if parent is not None:
                    parent.add(name, item)
                for key, child in reversed(value.items()):
                    if key in ("@graph", "@included") or not key.startswith("@"):
                        pending.append((child, None if key.startswith("@") else item, key, in_schema))
            elif parent is not None and value is not None:
                parent.add(name, str(value).strip()[:2000])

    def _item(self, node: Json, in_schema: bool | None, lenient: bool) -> Item:
        """`in_schema` is None if there is no @context. Only a lenient reader then treats bare types as schema.org
        types.
        """
        identifier = text(node.get("@id"))
        item = self._by_id.get(identifier)
        if item is None:
            item = Item(id=identifier)
            self.items.append(item)
            if identifier:
                self._by_id[identifier] = item
        for term in map(text, one_or_many(node.get("@type"))):
            qualified = term.lower().startswith("http") and _VOCABULARY.match(term) is not None
            if re.fullmatch(r"\w{1,64}", name := short_name(term)) and (qualified or in_schema is not False):
                item.types.add(name[0].upper() + name[1:])
                item.lenient = lenient or not (qualified or in_schema)
        return item


def _microdata(tree: LexborHTMLParser) -> Iterator[Item]:
    scopes: dict[int, Item] = {}
    for node in tree.css(":is([itemscope], [itemprop])")[:_MAX_MICRODATA_NODES]:
        attributes = node.attributes
        value: Item | str = ""
        if "itemscope" in attributes:
            types = (attributes.get("itemtype") or "").split()
            value = Item({short_name(t) for t in types if _VOCABULARY.match(t)}, id=attributes.get("itemid") or "")
            scopes[node.mem_id] = value
            yield value
        if (names := attributes.get("itemprop")) and (owner := _owner(node, scopes)):
            value = value or next(filter(None, map(attributes.get, _URL_ATTRIBUTES)), "") or node.text()[:2000]
            for name in names.split():
                owner.add(name, value.strip() if isinstance(value, str) else value)


def _owner(node: LexborNode, scopes: dict[int, Item]) -> Item | None:
    ancestor = node.parent
    while ancestor is not None and ancestor.mem_id not in scopes:
        ancestor = ancestor.parent
    return None if ancestor is None else scopes[ancestor.mem_id]
