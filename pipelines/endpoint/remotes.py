"""Reads an item of `remotes` in a server.json."""

import json
import re

from pipelines.endpoint.targets import PLACEHOLDER, PREFIX, SECRET_NAME, name_endpoint, parse_endpoint
from pipelines.formats.shapes import Json, clipped, items, load_json, mapping, mappings, text
from pipelines.urls import without_credentials
from warehouse.kind import Naming

REMOTE_LABEL = "server_remote"
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]{1,100}", re.ASCII)
HEADER_VALUE = re.compile(r"[\t -~]{1,16384}")
OWN_HEADERS = re.compile(
    r"host|accept(-encoding)?|content-.*|transfer-encoding|connection|upgrade|expect|te|mcp-(session-id|protocol-version|method)",
    re.IGNORECASE,
)
"""The headers that HTTP or the transport sets."""
_NOT_A_STRANGERS = re.compile(r"user-agent|origin|from|forwarded|x-forwarded-.*|x-http-method.*", re.IGNORECASE)
_MAX_HEADERS = 20


def name_remote(remote: Json, *, is_listed: bool) -> Naming:
    """Names a remote. If a registry published its URL, a part that only looks like a secret is kept and requested."""
    url = _filled(text(remote.get("url")), remote)
    target = PREFIX + (f"https://{url}" if PLACEHOLDER.match(url) and "://" not in url else url)
    naming, endpoint = name_endpoint(target), parse_endpoint(target)
    is_public = is_listed and endpoint.url and not SECRET_NAME.search(endpoint.url.partition("?")[2])
    return naming._replace(target=f"{PREFIX}{endpoint.url}") if is_public else naming


def remote_entry(remote: Json, server: Json, *, is_listed: bool) -> str:
    """Returns what a scan needs from the entry, as JSON. Headers that may hold a secret are left out."""
    headers, lacking, declares_key = {}, [], False
    for header in mappings(remote.get("headers"))[:_MAX_HEADERS]:
        name, value = text(header.get("name")), _filled(text(header.get("value")) or _default(header), header, remote)
        if header.get("isSecret") or SECRET_NAME.search(name) or _has_secret_variable(header):
            declares_key = True
        elif value and not PLACEHOLDER.search(value):
            headers[name] = value
        elif header.get("isRequired"):
            lacking.append(clipped(name, 100))
    repository = clipped(without_credentials(text(mapping(server.get("repository")).get("url"))))
    declares_key |= _has_secret_variable(remote)
    entry = {"headers": _sendable(headers), "lacking": lacking, "declares_key": declares_key}
    return json.dumps(entry | {"repository": repository, "is_listed": is_listed})


def listing_of(labels: dict[str, str]) -> Json:
    """Makes the observation `listing`. A label can come from any list, so every value in it is checked."""
    entry = mapping(load_json(labels.get(REMOTE_LABEL, "")))
    return {
        "server": labels.get("server") if entry.get("is_listed") else None,
        "repository": text(entry.get("repository")) or None,
        "declares_key": entry.get("declares_key") is True,
        "lacking": list(map(text, items(entry.get("lacking")))),
        "headers": _sendable(mapping(entry.get("headers"))),
    }


def owns_host(server: str, host: str) -> bool:
    """Returns whether the host is in the domain of the server's namespace: com.example stands for example.com."""
    domain = ".".join(reversed(server.partition("/")[0].lower().split(".")))
    return "." in domain and (host == domain or host.endswith(f".{domain}"))


def _sendable(headers: Json) -> dict[str, str]:
    return {
        name: text(value)
        for name, value in headers.items()
        if HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(text(value))
        if not (OWN_HEADERS.fullmatch(name) or _NOT_A_STRANGERS.fullmatch(name))
    }


def _has_secret_variable(holder: Json) -> bool:
    return any(mapping(each).get("isSecret") for each in mapping(holder.get("variables")).values())


def _default(variable: Json) -> str:
    given = (variable.get("value"), variable.get("default"), *items(variable.get("choices"))[:1])
    values = (str(each) if type(each) is int else text(each) for each in given)
    return "" if variable.get("isSecret") else next(filter(None, values), "")


def _filled(template: str, *holders: Json) -> str:
    def value(match: re.Match[str]) -> str:
        variables = (mapping(mapping(each.get("variables")).get(match[1])) for each in holders)
        return next(filter(None, map(_default, variables)), match[0])[:1000]

    return re.sub(r"\{([^{}]*)\}", value, template, count=20)
