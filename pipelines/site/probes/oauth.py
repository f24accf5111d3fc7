"""OAuth and OpenID metadata."""

import re

from pipelines.formats.oauth import (
    OAuthMetadata,
    parse_authorization_server,
    parse_openid_configuration,
    parse_protected_resource,
)
from pipelines.observations import Ask
from pipelines.site.probe import DEFECTS, ENDPOINTS, Probe, document_facts
from pipelines.site.probes.mcp_card import RESOURCE_METADATA, remote_answers
from pipelines.site.reading import Reading, Search, declared_endpoints, first_gap, search
from pipelines.site.responses import Response
from pipelines.site.site import Site
from pipelines.urls import normal_url, origin_of, path_of
from warehouse.store.columns import TEXTS

_WELL_KNOWN = re.compile(r"/\.well-known/(?:oauth-authorization-server|openid-configuration)")


def _defects(metadata: OAuthMetadata, answer: Response) -> list[str]:
    """A client must not use metadata that is about something else (RFC 8414 and RFC 9728, section 3.3 of each)."""
    if (subject := normal_url(metadata.subject)) is None:
        return metadata.missing
    if metadata.subject_field == "issuer":
        asked = _WELL_KNOWN.sub("", answer.ask.url, count=1)
        return metadata.missing + ([] if subject.rstrip("/") == asked else [f"{asked} as its issuer"])
    is_foreign = origin_of(subject) not in (origin_of(answer.ask.url), origin_of(answer.final.url))
    return metadata.missing + (["this origin as its resource"] if is_foreign else [])


def _server_metadata(site: Site, issuer: str) -> Search[OAuthMetadata]:
    path = _path_alone(issuer)
    inserted = site.ask(f"/.well-known/oauth-authorization-server{path}", "oauth")
    openid = (f"/.well-known/openid-configuration{path}", f"{path}/.well-known/openid-configuration")
    result = search(site, parse_authorization_server, [inserted], *([site.ask(each, "oauth")] for each in openid))
    result.found = [
        pair for pair in result.found if normal_url(pair[0].subject.rstrip("/")) == normal_url(issuer.rstrip("/"))
    ]
    return result


def _path_alone(url: str) -> str:
    return path_of(url).partition("?")[0].rstrip("/")


def read_oauth(site: Site) -> Reading:
    server_ask, openid_ask, resource_ask = OAUTH.asks(site)
    remotes = [answer for answer in remote_answers(site) if answer.hops]
    challenges = (answer.final.headers.get("www-authenticate", "") for answer in remotes)
    pointed = site.resolve(url for each in challenges for url in RESOURCE_METADATA.findall(each))
    pointed += [resource_ask.url + _path_alone(answer.ask.url) for answer in remotes if site.is_own(answer.ask.url)]
    resource = search(site, parse_protected_resource, [resource_ask], [Ask(url, "oauth") for url in pointed[:1]])
    named = list(filter(site.is_own, site.resolve(resource.document.servers))) if resource.document else []
    of_servers = {issuer: _server_metadata(site, issuer) for issuer in named[:1]}
    searches = [
        search(site, parse_authorization_server, [server_ask]),
        search(site, parse_openid_configuration, [openid_ask]),
        resource,
    ]
    result = Search(
        found=sorted((pair for each in searches for pair in each.found), key=lambda pair: len(_defects(*pair))),
        tried=[answer for each in searches for answer in each.tried],
        first_gap=first_gap(*(each.gap for each in searches)),
    )
    if (metadata := result.document) is None:
        return result.reading()
    return result.reading(
        *(answer for each in of_servers.values() for answer in each.evidence),
        defects=_defects(metadata, result.answer),
        dangling_servers=[issuer for issuer, each in of_servers.items() if not each.found and not each.gap],
        endpoints=declared_endpoints((url for each, _ in result.found for url in each.endpoints), site.origin),
    )


OAUTH = Probe(
    document_facts(
        "oauth",
        "OAuth or OpenID metadata",
        defects=DEFECTS,
        dangling_servers=(TEXTS, "Same-origin authorization servers that were asked for metadata and have none."),
        endpoints=ENDPOINTS,
    ),
    read_oauth,
    paths=(
        "/.well-known/oauth-authorization-server",
        "/.well-known/openid-configuration",
        "/.well-known/oauth-protected-resource",
    ),
)
