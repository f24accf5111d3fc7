"""Says where to look for an endpoint's OAuth metadata and server card, and what is wrong with them."""

import re

from pipelines.endpoint.targets import is_same_url
from pipelines.formats.agent_cards import mcp_card
from pipelines.formats.shapes import Json, items, mapping, mappings, text
from pipelines.mcp.captures import Capture
from pipelines.urls import normal_url, origin_of, path_of

_POINTER = re.compile(r"""resource_metadata\s*=\s*"?([^\s",]+)""", re.IGNORECASE)
_RESOURCE, _OPENID = "/.well-known/oauth-protected-resource", "/.well-known/openid-configuration"
_ISSUER_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "registration_endpoint")


def _split(url: str) -> tuple[str, str]:
    return origin_of(url), path_of(url).partition("?")[0].rstrip("/")


def resource_urls(url: str, challenge: str) -> list[str]:
    """Returns where to look for the resource metadata. If the challenge names a URL, a client looks only there."""
    if (pointer := _POINTER.search(challenge)) and (pointed := normal_url(pointer[1], url)):
        return [pointed]
    origin, path = _split(url)
    return list(dict.fromkeys((f"{origin}{_RESOURCE}{path}", f"{origin}{_RESOURCE}")))


def is_resource_metadata(document: Json) -> bool:
    return "resource" in document or "authorization_servers" in document


def issuer_named(resource: Json) -> str | None:
    return next((each for each in map(text, items(resource.get("authorization_servers"))) if normal_url(each)), None)


def resource_defects(document: Json, urls: list[str]) -> list[str]:
    """Lists what the metadata lacks. As in the official clients, a resource also covers the URLs below it."""
    resource = normal_url(text(document.get("resource")))
    covers = resource and any(f"{''.join(_split(url))}/".startswith(f"{''.join(_split(resource))}/") for url in urls)
    return ["this endpoint as its resource"] * (not covers) + ["an authorization server"] * (not issuer_named(document))


def issuer_urls(issuer: str) -> list[str]:
    origin, path = _split(str(normal_url(issuer)))
    paths = (f"/.well-known/oauth-authorization-server{path}", f"{_OPENID}{path}", f"{path}{_OPENID}")
    return [origin + each for each in dict.fromkeys(paths)]


def is_issuer_metadata(document: Json) -> bool:
    return not document.keys().isdisjoint(("issuer", *_ISSUER_ENDPOINTS))


def issuer_defects(document: Json, issuer: str, *, was_named: bool) -> list[str]:
    """Lists what the metadata lacks. An issuer that was guessed from the endpoint's origin may end in a slash."""
    has_issuer = document.get("issuer") in (issuer, issuer if was_named else f"{issuer}/")
    urls = [text(document.get(name)) for name in _ISSUER_ENDPOINTS if name in document or name != _ISSUER_ENDPOINTS[-1]]
    holds = {
        f"{issuer} as its issuer": has_issuer,
        "HTTPS endpoints": all((normal_url(url) or "").startswith("https:") for url in (issuer, *urls)),
        "S256": "S256" in items(document.get("code_challenge_methods_supported")),
    }
    return [what for what, is_so in holds.items() if not is_so]


def card_urls(url: str) -> list[str]:
    origin, path = _split(url)
    return [f"{origin}{path}/server-card", f"{origin}/.well-known/mcp/server-card.json"]


def card_transports(document: Json, card_url: str, urls: list[str]) -> set[str]:
    """Returns the transports under which the card lists one of these URLs."""
    card = mcp_card(document)
    remotes = ((each.kind, normal_url(each.url, card_url)) for each in (card.transports if card else ()) if each.url)
    return {kind for kind, remote in remotes if remote and any(is_same_url(remote, url) for url in urls)}


def is_card_for(urls: list[str], document: Json, card_url: str) -> bool:
    """Returns whether the card is for this endpoint. A card for the whole host may describe another one."""
    if card_url.endswith("/server-card"):
        return mcp_card(document) is not None
    return bool(card_transports(document, card_url, urls))


def card_differences(
    document: Json, card_url: str, urls: list[str], served: Capture, transport: str | None
) -> list[str]:
    """Lists where the card differs from what was served. Names are not compared, since a card has the registry's name
    for the server, while serverInfo may have any name.
    """
    card, transports = mcp_card(document), card_transports(document, card_url, urls)
    version = text(document.get("version")) or text(mapping(document.get("serverInfo")).get("version"))
    tools, tools_served = (
        {text(tool.get("name")) for tool in each} for each in (mappings(document.get("tools")), served.tools)
    )
    differs = {
        "URL": card and not transports and any(each.url and "{" not in each.url for each in card.transports),
        "transport": transport and transports and transport not in transports,
        "version": version and text(served.server_info.get("version")) not in ("", version),
        "tools": tools and not served.problem and tools != tools_served,
    }
    return [what for what, is_so in differs.items() if is_so]
