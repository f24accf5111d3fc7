"""OpenAPI and Swagger documents, in JSON or YAML."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from pipelines.formats.payments import is_payment_info
from pipelines.formats.shapes import Json, lacking, load_json, looks_like_html, mapping, mappings, one_or_many, text

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
# Each pattern starts with a literal, which is many times faster to search for than an alternation.
_VERSION_KEYS = [re.compile(name + rb"""["']?[ \t]{0,20}:""") for name in (b"openapi", b"swagger")]
_KEPT_DEPTH = 8
_MAX_DEPTH = 200
_MAX_MERGED_KEYS = 100


@dataclass(frozen=True)
class OpenApi:
    missing: list[str]
    operations: int
    described_operations: int
    servers: list[str]
    server_notes: list[str]
    """Descriptions of the servers, and the values of their variables."""
    plain_get: str | None
    """The path of a GET without path parameters: a paid one if there is one."""
    has_payment_info: bool


def parse_openapi(body: bytes) -> OpenApi | None:
    if looks_like_html(body) or not any(key.search(body) for key in _VERSION_KEYS):
        return None
    document = mapping(load_json(body) or _load_yaml(body))
    version = document.get("openapi", document.get("swagger"))
    if not isinstance(version, str | float | int) or not re.match(r"[23](\.|$)", str(version)):
        return None
    if not any(isinstance(document.get(key), dict) for key in ("info", "paths", "components", "webhooks")):
        return None
    operations = [
        (path, method, operation)
        for path, item in mapping(document.get("paths")).items()
        for method in _METHODS
        if path.startswith("/") and isinstance(operation := _path_item(document, item).get(method), dict)
    ]
    info = mapping(document.get("info"))
    has_version = text(info.get("version")) or type(info.get("version")) in (int, float)
    present = {"info.title": text(info.get("title")), "info.version": has_version, "an operation": operations}
    gets = [(path, operation) for path, method, operation in operations if method == "get" and "{" not in path]
    gets.sort(key=lambda get: not ("x-payment-info" in get[1] or "402" in mapping(get[1].get("responses"))))
    servers, server_notes = _servers(document)
    return OpenApi(
        missing=lacking(**present),
        operations=len(operations),
        described_operations=sum(_is_described(operation) for _, _, operation in operations),
        servers=servers,
        server_notes=server_notes,
        plain_get=gets[0][0] if gets else None,
        has_payment_info=any(is_payment_info(operation.get("x-payment-info")) for _, _, operation in operations),
    )


def _path_item(document: Json, item: Any) -> Json:
    reference = text(mapping(item).get("$ref"))
    if not reference.startswith("#/"):
        return mapping(item)
    for step in reference[2:].split("/", _KEPT_DEPTH):
        document = mapping(document.get(step.replace("~1", "/").replace("~0", "~")))
    return document


def _is_described(operation: Json) -> bool:
    return bool(
        text(operation.get("operationId")) and (text(operation.get("summary")) or text(operation.get("description")))
    )


def _servers(document: Json) -> tuple[list[str], list[str]]:
    if "swagger" in document:
        host = text(document.get("host"))
        return [(f"//{host}" if host else "") + (text(document.get("basePath")) or "/")], []
    servers = mappings(document.get("servers"))[:50]
    notes = [text(server.get("description")) for server in servers]
    for variable in (
        mapping(each) for server in servers for each in list(mapping(server.get("variables")).values())[:20]
    ):
        notes += map(text, [variable.get("default"), *one_or_many(variable.get("enum"))[:20]])
    return [text(server.get("url")) for server in servers] or ["/"], [note[:500] for note in notes if note]


def _load_yaml(body: bytes) -> Any:
    """Builds only the top levels, from events: a whole document of 16 MiB would take over a gigabyte.

    Scalars stay text, so version 1.0 is not a number. An alias shares its node and is never expanded.
    """
    root: list[Any] = []
    stack: list[list[Any]] = [root]
    anchors: dict[str | None, Any] = {}
    opened: list[str | None] = []
    try:
        for event in yaml.parse(body, yaml.CBaseLoader):
            value: Any
            if isinstance(event, yaml.ScalarEvent):
                value = anchors[event.anchor] = (
                    None if event.implicit[0] and event.value in ("~", "null") else event.value
                )
            elif isinstance(event, yaml.AliasEvent):
                value = anchors.get(event.anchor)
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > _MAX_DEPTH:
                    return None
                stack.append([])
                opened.append(event.anchor)
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                members = stack.pop()
                value = anchors[opened.pop()] = (
                    _pair_up(members) if isinstance(event, yaml.MappingEndEvent) else members
                )
            else:
                continue
            if len(stack) <= _KEPT_DEPTH:
                stack[-1].append(value)
    except yaml.YAMLError:
        return None
    return root[0] if root else None


def _pair_up(members: list[Any]) -> Json:
    pairs = {key: value for key, value in zip(members[::2], members[1::2], strict=False) if isinstance(key, str)}
    for inherited in mappings(one_or_many(pairs.pop("<<", None)))[:10]:
        if len(inherited) <= _MAX_MERGED_KEYS:
            pairs = inherited | pairs
    return pairs
