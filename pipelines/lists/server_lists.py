"""The packages and endpoints that server.json documents name, alone or in the listing of an MCP registry."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from urllib.parse import quote

from pipelines.endpoint.remotes import REMOTE_LABEL, name_remote, remote_entry
from pipelines.endpoint.targets import without_keys
from pipelines.formats.shapes import Json, clipped, mapping, mappings, text
from pipelines.package.signed_urls import shown_url
from pipelines.package.targets import name_package, purl_of
from warehouse.kind import InvalidTargetError, Naming

ENTRY_LABEL = "server_package"
_OFFICIAL = "io.modelcontextprotocol.registry/official"
_MAX_LABEL_CHARS = 200
_MAX_ENTRY_CHARS = 200_000
_IMAGE = re.compile(r"(?:https?://)?(?P<name>[^@]+?)(?::(?P<tag>\w[\w.-]*))?(?:@(?P<digest>.+))?")


def servers_in(document: Json) -> list[Json]:
    """The items of a registry's page, one such item, or a bare server.json."""
    return mappings(document["servers"]) if "servers" in document else [document]


def server_rows(items: Iterable[Json], *, latest_only: bool) -> Iterator[Json]:
    """A row of `targets` for each package and remote, and one of `rejected_lines` for each entry that gives none.

    `latest_only` is for a registry's listing.
    """
    lines, versions = count(1), dict[str, str]()
    for item in items:
        server, official = mapping(item.get("server")) or item, mapping(mapping(item.get("_meta")).get(_OFFICIAL))
        # One package may be listed once for each transport, and the first of duplicates counts.
        packages, remotes = sorted(mappings(server.get("packages")), key=_is_not_stdio), mappings(server.get("remotes"))
        about = {
            "server": server.get("name"),
            "server_version": server.get("version"),
            "status": official.get("status"),
        }
        labels = {name: clipped(text(value), _MAX_LABEL_CHARS) for name, value in about.items() if text(value)}
        reasons = {
            "was deleted from the registry": official.get("status") == "deleted",
            "is not the server's latest version": latest_only and official.get("isLatest") is False,
            "lists no package and no remote": not (packages or remotes),
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            yield _rejected(next(lines), server, text(server.get("version")), reason)
            continue
        for package in packages:
            try:
                entry, naming = _entry(package | {"repository": server.get("repository")}), _naming(package)
            except InvalidTargetError as error:
                yield _rejected(next(lines), server, text(package.get("identifier")), str(error))
                continue
            # In a registry's listing a package stays one target as its versions go by, so that sweeps can be compared.
            if latest_only and versions.setdefault(naming.host, naming.target_id) == naming.target_id:
                naming = naming._replace(target_id=naming.host)
            yield naming._asdict() | {"line": next(lines), "labels": labels | {ENTRY_LABEL: entry}}
        for remote in remotes:
            try:
                naming = name_remote(remote, is_listed=latest_only)
            except InvalidTargetError:
                yield _rejected(
                    next(lines), server, without_keys(text(remote.get("url"))), "is not an http or https URL"
                )
                continue
            entry = remote_entry(remote, server, is_listed=latest_only)
            yield naming._asdict() | {"line": next(lines), "labels": labels | {REMOTE_LABEL: entry}}


def _rejected(line: int, server: Json, what: str, reason: str) -> Json:
    shown = shown_url(f"{text(server.get('name'))}: {what}")
    return {"line": line, "text": clipped(shown, _MAX_LABEL_CHARS), "reason": reason}


def _is_not_stdio(package: Json) -> bool:
    return text(mapping(package.get("transport")).get("type")) not in ("stdio", "")


def _entry(package: Json) -> str:
    """Returns the entry as JSON, without logins in URLs or the values of secret inputs. --env supplies those."""
    try:
        entry = json.dumps(json.loads(json.dumps(package), object_hook=_without_secret))
    except RecursionError:
        raise InvalidTargetError("has an entry that is nested too deeply") from None
    if len(entry) > _MAX_ENTRY_CHARS:
        raise InvalidTargetError("has an entry of over 200,000 characters")
    return re.sub(r'(?<=://)[^/?#\s"\\]*@', "", entry)


def _without_secret(member: Json) -> Json:
    if member.get("isSecret"):
        for key in ("value", "default"):
            if not any(f"{{{name}}}" in text(member.get(key)) for name in mapping(member.get("variables"))):
                member.pop(key, None)
    return member


def _naming(package: Json) -> Naming:
    ecosystem, identifier, version = (text(package.get(key)) for key in ("registryType", "identifier", "version"))
    if not identifier.isprintable() or not version.isprintable() or not identifier:
        raise InvalidTargetError("has no valid identifier and version")
    if (ecosystem := ecosystem.lower()) in ("npm", "pypi", "nuget", "cargo"):
        return name_package(purl_of(ecosystem, identifier, version))
    if ecosystem == "oci" and (image := _IMAGE.fullmatch(identifier)):
        # Early entries gave the registry and the tag apart.
        host = text(package.get("registryBaseUrl")).partition("://")[2].strip("/")
        name = image["name"] if not host or image["name"].startswith(f"{host}/") else f"{host}/{image['name']}"
        return name_package(purl_of("oci", name.lower(), image["digest"] or image["tag"] or version))
    if ecosystem == "mcpb":
        # Refuse anything but a URL, since a registry's entry must not name a file on this machine.
        if not identifier.lower().startswith(("http://", "https://")):
            raise InvalidTargetError("is not an http or https URL")
        return name_package(
            f"{identifier.partition('#')[0]}#sha256={quote(text(package.get('fileSha256')), errors='replace')}"
        )
    raise InvalidTargetError("has no registryType of npm, pypi, nuget, oci, mcpb or cargo")
