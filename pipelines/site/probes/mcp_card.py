"""The MCP server card, and whether its remotes are running."""

import ipaddress
import re

from pipelines.formats.agent_cards import McpCard, parse_mcp_card
from pipelines.formats.shapes import load_json, looks_like_html, mapping
from pipelines.observations import Ask
from pipelines.site.probe import Probe, document_facts
from pipelines.site.probes.ai_catalog import ai_catalog
from pipelines.site.reading import Reading, Search, first_gap, own_first, search
from pipelines.site.responses import Response
from pipelines.site.site import Site, remembered
from pipelines.urls import host_of, is_address, is_localhost, normal_url
from warehouse.store.columns import INTEGER, TEXT, TEXTS, records_of

MAX_REMOTES = 2
RESOURCE_METADATA = re.compile(r"""resource_metadata\s*=\s*"?([^\s",]+)""", re.IGNORECASE)
# These errors are findings, not gaps: no agent on the internet could reach a server there.
_NOTHING_THERE = ("no_such_host", "address_refused", "connection_refused")


@remembered
def _card(site: Site) -> Search[McpCard]:
    catalogs = ai_catalog(site).found
    named = [url for catalog, answer in catalogs for url in site.resolve(catalog.card_urls, answer.final.url)]
    first = [*(MCP.ask(url) for url in own_first(site, named)[:2]), *MCP.asks(site)]
    result = search(site, parse_mcp_card, first, MCP.fallback_asks(site))
    result.found += [(card, answer) for catalog, answer in catalogs for card in catalog.inline_cards]
    result.note_gap("request_cap" if len(named) > 2 else None)
    return result.prefer(lambda card: not card.transports)


@remembered
def _remotes(site: Site) -> dict[str, str]:
    """The transport of each of the card's remotes, by URL."""
    result, remotes = _card(site), {}
    for transport in result.document.transports[:20] if result.document else ():
        if transport.url:
            url = None if "{" in transport.url else normal_url(transport.url, result.answer.final.url)
            remotes[url or transport.url] = transport.kind
    return remotes


def _is_local(url: str) -> bool:
    host = host_of(url)
    return is_localhost(host) or (is_address(host) and not ipaddress.ip_address(host).is_global)


def _local_remotes(site: Site) -> list[str]:
    """Returns the remotes that name the reader's own machine or network. They are never requested."""
    urls = (url for url in _remotes(site) if normal_url(url) == url)
    return [] if _is_local(f"{site.origin}/") else list(filter(_is_local, urls))


@remembered
def remote_answers(site: Site) -> list[Response]:
    remotes, local = _remotes(site), _local_remotes(site)
    urls = own_first(site, (url for url in remotes if normal_url(url) == url and url not in local))[:MAX_REMOTES]
    # Without text/event-stream in Accept, a streamable-http server refuses the GET instead of opening a stream.
    accepts = {url: "text/event-stream" if remotes[url] == "sse" else "application/json" for url in urls}
    return site.answers(Ask(url, "mcp_remote", accept, skip_stream=True) for url, accept in accepts.items())


def _is_json_rpc(body: bytes) -> bool:
    message = mapping(load_json(body))
    return message.get("jsonrpc") == "2.0" and "error" in message


def _is_plain_text(body: bytes) -> bool:
    return body.lstrip()[:1] not in (b"", b"<", b"{", b"[")


def _sign_of_life(site: Site, answer: Response) -> str:
    if answer.status == 401 and RESOURCE_METADATA.search(answer.final.headers.get("www-authenticate", "")):
        return "resource_metadata"
    if answer.gap in _NOTHING_THERE and not site.is_own(answer.final.url):
        return "unreachable"
    if answer.gap and not (answer.gap == "forbidden" and answer.status == 401):
        return "gap"
    if answer.status == 400 and site.log.parse(answer.final, _is_json_rpc):
        return "json_rpc"
    like_control = answer.status in (400, 405, 406) and answer.status == site.control_beside(answer.final.url).status
    is_page = answer.ok and (answer.final.url == site.home.final.url or site.log.parse(answer.final, looks_like_html))
    return "catch_all" if like_control or is_page or site.is_catch_all(answer) else "plain"


def _is_running(site: Site, answer: Response, sign: str) -> bool:
    """Whether it answers a GET as an MCP endpoint would, which a static file does not."""
    if sign != "plain":
        return sign in ("resource_metadata", "json_rpc")
    if answer.ok:
        return answer.final.media_type == "text/event-stream" or site.log.parse(answer.final, _is_json_rpc)
    if answer.status == 400:
        return site.log.parse(answer.final, _is_plain_text)
    return answer.status in (405, 406) and _remotes(site)[answer.ask.url] == "streamable-http"


def read_mcp(site: Site) -> Reading:
    result, remotes, answers = _card(site), _remotes(site), remote_answers(site)
    if (card := result.document) is None:
        return result.reading()
    signs = [(answer, _sign_of_life(site, answer)) for answer in answers]
    reading = result.reading(
        *answers,
        name=card.name,
        transports=sorted({transport.kind for transport in card.transports}),
        remotes=[
            {"url": answer.ask.url, "transport": remotes[answer.ask.url], "status": answer.status, "sign": sign}
            for answer, sign in signs
        ],
        running=[answer.ask.url for answer, sign in signs if _is_running(site, answer, sign)],
        local=_local_remotes(site),
        unrequested=[url for url in remotes if all(url != answer.ask.url for answer in answers)],
    )
    reading.gap = first_gap(*(answer.gap for answer, sign in signs if sign == "gap"))
    return reading


MCP = Probe(
    document_facts(
        "mcp",
        "an MCP server card with a name",
        name=(TEXT, "The server's name."),
        transports=(TEXTS, "The MCP transports that it offers."),
        remotes=(
            records_of(url=TEXT, transport=TEXT, status=INTEGER, sign=TEXT),
            "Requested remotes. sign is gap, unreachable, catch_all (a web page too), resource_metadata, json_rpc "
            "or plain.",
        ),
        running=(TEXTS, "Those that answer a GET as an MCP endpoint would."),
        local=(TEXTS, "Remotes on localhost or a private address, which are not requested."),
        unrequested=(TEXTS, "Remotes that were not requested."),
    ),
    read_mcp,
    paths=("/.well-known/mcp/server-card.json", "/.well-known/mcp.json", "/mcp/server-card"),
    fallbacks=("/.well-known/mcp-server-card", "/.well-known/mcp/server-card", "/.well-known/mcp/server-cards.json"),
    accept="application/mcp-server-card+json, application/json;q=0.9, */*;q=0.8",
)
