"""Walks a tool's JSON Schema, which may be of any shape, and may refer to itself."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import unquote

from pipelines.formats.shapes import Json, mapping, mappings, one_or_many, text
from pipelines.observations import REDACTED

_MAX_REFERENCES = 50
_MAX_PATH = 200
_COMBINATORS = ("allOf", "anyOf", "oneOf")
_NESTED = ("items", "prefixItems", "additionalProperties", "then", "else", *_COMBINATORS)
_NUMERIC = """multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems
    minProperties maxProperties""".split()


def referred(schema: Json, root: Json) -> Json | None:
    """Returns what a schema's $ref points to within the same document. Nothing is ever fetched."""
    reference = schema.get("$ref")
    if not (isinstance(reference, str) and re.fullmatch("#(/.{0,1000})?", reference)):
        return None
    node: Any = root
    for step in unquote(reference).split("/")[1:]:
        if isinstance(node, list) and re.fullmatch("[0-9]{1,9}", step) and int(step) < len(node):
            node = node[int(step)]
        else:
            node = mapping(node).get(step.replace("~1", "/").replace("~0", "~"))
    return node if isinstance(node, dict) else None


def subschemas(root: Json) -> Iterator[tuple[str, Json]]:
    """Yields each schema that an argument can meet, with its parameter's path. A shared schema is yielded once."""
    waiting, seen = deque([("", root)]), {id(root)}
    while waiting:
        path, schema = waiting.popleft()
        yield path, schema
        children = [(joined(path, name), child) for name, child in mapping(schema.get("properties")).items()]
        children += [(path, child) for keyword in _NESTED for child in one_or_many(schema.get(keyword))]
        children += [(path, child) for child in mapping(schema.get("patternProperties")).values()]
        for child_path, child in (*children, (path, referred(schema, root))):
            if isinstance(child, dict) and id(child) not in seen:
                seen.add(id(child))
                waiting.append((child_path, child))


def joined(path: str, name: str) -> str:
    return (f"{path}.{name}" if path else name)[:_MAX_PATH]


def is_described(schema: Json, root: Json, known: dict[int, bool], depth: int = 0) -> bool:
    """Whether a schema has a description, directly or through $ref or a combinator. `known` caches shared and recursive
    schemas.
    """
    if id(schema) not in known and depth < _MAX_REFERENCES:
        known[id(schema)] = False
        branches = (branch for keyword in _COMBINATORS for branch in mappings(schema.get(keyword)))
        known[id(schema)] = bool(text(schema.get("description"))) or any(
            is_described(each, root, known, depth + 1) for each in (referred(schema, root), *branches) if each
        )
    return known.get(id(schema), False)


def is_schema(schema: Any) -> bool:
    return isinstance(schema, dict) and bool(_meta_validator().is_valid(schema))


@cache
def _meta_validator() -> Any:
    """Servers write draft 7 or 2020-12, often without saying which, so this takes the keywords of both."""
    import jsonschema
    import jsonschema_rs

    meta = {key: value for key, value in jsonschema.Draft7Validator.META_SCHEMA.items() if key != "$id"}
    known = meta["properties"]
    newer = {"$defs": known["definitions"], "prefixItems": known["allOf"]}
    # A bound that equals a test value was redacted to a string by us, so it is not the server's fault.
    bounds = {keyword: {"anyOf": [known[keyword], {"const": REDACTED}]} for keyword in _NUMERIC}
    # Validating with jsonschema itself took a quarter of all the time spent on a server's lists.
    both = meta | {"properties": known | newer | bounds}
    return jsonschema_rs.Draft7Validator(both, validate_formats=False, offline=True)
