"""Facts of what a site offers to agents: MCP and A2A cards, skills, AI catalogs and OAuth metadata."""

import re

from pipelines.documents.agent_cards import (
    A2aCard,
    AiCatalog,
    McpCard,
    parse_a2a_card,
    parse_ai_catalog,
    parse_mcp_card,
    parse_skills_index,
)
from pipelines.documents.oauth import (
    OAuthMetadata,
    parse_authorization_server,
    parse_openid_configuration,
    parse_protected_resource,
)
from pipelines.documents.robots import Robots
from pipelines.documents.shapes import load_json, looks_like_html, mapping
from pipelines.observations import Ask
from pipelines.site.access import robots_file
from pipelines.site.answers import Answer
from pipelines.site.plan import ask_for, fallbacks, fixed
from pipelines.site.reading import Reading, Search, declared_endpoints, first_gap, search
from pipelines.site.site import Site, remembered
from pipelines.urls import normal_url, origin_of, path_of

MAX_REMOTES = 2
MAX_ARTIFACTS = 3
_RESOURCE_METADATA = re.compile(r"""resource_metadata\s*=\s*"?([^\s",]+)""", re.IGNORECASE)


def _own(site: Site, urls: list[str]) -> list[str]:
    return [url for url in urls if site.is_own(url)]


@remembered
def _ai_catalog(site: Site) -> Search[AiCatalog]:
    declared = site.linked(lambda link: "ard" in link.rels or "ai-catalog" in link.rels)
    declared += site.resolve((robots_file(site).document or Robots()).values("agentmap"), f"{site.origin}/")
    asks = [*fixed(site, "ard"), *(Ask(url, "ard") for url in _own(site, declared)[:1])]
    return search(site, parse_ai_catalog, asks).prefer(lambda catalog: not catalog.entries)


def read_ard(site: Site) -> Reading:
    result = _ai_catalog(site)
    return result.reading(entries=result.document.entries if result.document else None)


@remembered
def _mcp(site: Site) -> tuple[Search[McpCard], dict[str, str], list[Answer]]:
    """The card, its remotes' transports by URL, and the answers of those requested."""
    catalogs = _ai_catalog(site).found
    named = [url for catalog, answer in catalogs for url in site.resolve(catalog.card_urls, answer.final.url)]
    first = [*(ask_for(url, "mcp") for url in _own(site, named)[:2]), *fixed(site, "mcp")]
    result = search(site, parse_mcp_card, first, fallbacks(site, "mcp"))
    result.found += [(card, answer) for catalog, answer in catalogs for card in catalog.inline_cards]
    result.note_gap("off_origin" if len(_own(site, named)) < len(named) else None)
    result.prefer(lambda card: not card.transports)
    remotes = {}
    for transport in result.document.transports[:20] if result.document else ():
        if transport.url:
            url = None if "{" in transport.url else normal_url(transport.url, result.answer.final.url)
            remotes[url or transport.url] = transport.kind
    callable_urls = [url for url in remotes if "{" not in url and url.startswith(f"{site.origin}/")][:MAX_REMOTES]
    # Without text/event-stream in Accept, a streamable-http server refuses the GET instead of opening a stream.
    accepts = {url: "text/event-stream" if remotes[url] == "sse" else "application/json" for url in callable_urls}
    return (
        result,
        remotes,
        site.answers(Ask(url, "mcp_remote", accept, skip_stream=True) for url, accept in accepts.items()),
    )


def _is_json_rpc(body: bytes) -> bool:
    message = mapping(load_json(body))
    return message.get("jsonrpc") == "2.0" and "error" in message


def _sign_of_life(site: Site, answer: Answer) -> str:
    if answer.status == 401 and _RESOURCE_METADATA.search(answer.final.headers.get("www-authenticate", "")):
        return "resource_metadata"
    if answer.gap and not (answer.status == 401 and answer.gap == "forbidden"):
        return "gap"
    if answer.status == 400 and site.log.parse(answer.final, _is_json_rpc):
        return "json_rpc"
    like_control = answer.status in (405, 406) and answer.status == site.control.status
    is_page = answer.ok and (answer.final.url == site.home.final.url or site.log.parse(answer.final, looks_like_html))
    return "catch_all" if like_control or is_page or site.is_catch_all(answer) else "plain"


def read_mcp(site: Site) -> Reading:
    result, remotes, answers = _mcp(site)
    if (card := result.document) is None:
        return result.reading()
    signs = [_sign_of_life(site, answer) for answer in answers]
    reading = result.reading(
        *answers,
        name=card.name,
        transports=sorted({transport.kind for transport in card.transports}),
        remotes=[
            {"url": answer.ask.url, "transport": remotes[answer.ask.url], "status": answer.status, "sign": sign}
            for answer, sign in zip(answers, signs, strict=True)
        ],
        unrequested=[url for url in remotes if all(url != answer.ask.url for answer in answers)],
    )
    reading.gap = first_gap(*(answer.gap for answer, sign in zip(answers, signs, strict=True) if sign == "gap"))
    return reading


def read_skills(site: Site) -> Reading:
    linked = [Ask(url, "skills") for url in _own(site, site.linked(lambda link: "agent-skills" in link.rels))[:1]]
    result = search(site, parse_skills_index, fixed(site, "skills"), [*linked, *fallbacks(site, "skills")])
    if (index := result.document) is None:
        return result.reading()
    base = result.answer.final.url
    digests = {
        url: skill.sha256 for skill in index.skills[:200] if skill.url for url in site.resolve([skill.url], base)
    }
    answers = site.answers(Ask(url, "skill") for url in _own(site, list(digests))[:MAX_ARTIFACTS])
    present = [answer for answer in answers if site.holds_document(answer)]
    whole = [answer for answer in present if not answer.final.truncated]
    checked = [answer for answer in whole if digests[answer.ask.url]]
    mismatched = [answer for answer in checked if answer.final.body_sha256 != digests[answer.ask.url]]
    missing = [answer for answer in answers if answer.gap is None and answer not in present]
    gaps = [answer.gap for answer in answers if answer.gap] + ["truncated"] * (len(present) - len(whole))
    reading = result.reading(
        *mismatched,
        *answers,
        entries=len(index.skills),
        defects=index.defects,
        matched=len(checked) - len(mismatched),
        mismatched=[path_of(answer.ask.url) for answer in mismatched],
        missing=[path_of(answer.ask.url) for answer in missing],
        unanswered=len(gaps),
    )
    reading.gap = None if mismatched else first_gap(*gaps)
    return reading


@remembered
def a2a_card(site: Site) -> Search[A2aCard]:
    return search(site, parse_a2a_card, fixed(site, "a2a")).prefer(lambda card: len(card.defects))


def read_a2a(site: Site) -> Reading:
    result = a2a_card(site)
    return result.reading(version=card.version, defects=card.defects) if (card := result.document) else result.reading()


def _oauth_defects(metadata: OAuthMetadata, answer: Answer) -> list[str]:
    """Metadata must name the origin that serves it, or a client must not use it."""
    subject = normal_url(metadata.subject)
    is_foreign = subject is not None and origin_of(subject) not in (
        origin_of(answer.ask.url),
        origin_of(answer.final.url),
    )
    return metadata.missing + ([f"this origin as its {metadata.subject_field}"] if is_foreign else [])


def _server_metadata(site: Site, issuer: str) -> Search[OAuthMetadata]:
    path = path_of(issuer).partition("?")[0].rstrip("/")
    inserted = site.ask(f"/.well-known/oauth-authorization-server{path}", "oauth")
    openid = (f"/.well-known/openid-configuration{path}", f"{path}/.well-known/openid-configuration")
    return search(site, parse_authorization_server, [inserted], *([site.ask(each, "oauth")] for each in openid))


def read_oauth(site: Site) -> Reading:
    server_ask, openid_ask, resource_ask = fixed(site, "oauth")
    _, _, remotes = _mcp(site)
    challenges = (answer.final.headers.get("www-authenticate", "") for answer in remotes if answer.hops)
    pointed = _own(site, site.resolve(url for each in challenges for url in _RESOURCE_METADATA.findall(each)))
    pointed += [resource_ask.url + path_of(answer.ask.url).partition("?")[0].rstrip("/") for answer in remotes]
    resource = search(site, parse_protected_resource, [resource_ask], [Ask(url, "oauth") for url in pointed[:1]])
    named = _own(site, site.resolve(resource.document.servers)) if resource.document else []
    of_servers = {issuer: _server_metadata(site, issuer) for issuer in named[:1]}
    searches = [
        search(site, parse_authorization_server, [server_ask]),
        search(site, parse_openid_configuration, [openid_ask]),
    ]
    searches.append(resource)
    result = Search(
        found=sorted((pair for each in searches for pair in each.found), key=lambda pair: len(_oauth_defects(*pair))),
        tried=[answer for each in searches for answer in each.tried],
        first_gap=first_gap(*(each.gap for each in searches)),
    )
    if (metadata := result.document) is None:
        return result.reading()
    return result.reading(
        *(answer for each in of_servers.values() for answer in each.evidence),
        defects=_oauth_defects(metadata, result.answer),
        dangling_servers=[issuer for issuer, each in of_servers.items() if not each.found and not each.gap],
        endpoints=declared_endpoints((url for each, _ in result.found for url in each.endpoints), site.origin),
    )
