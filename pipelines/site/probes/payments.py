"""Commerce and payment protocols: UCP, ACP, AP2, x402 and MPP."""

from pipelines.formats.payments import (
    UcpProfile,
    has_payment_challenge,
    is_x402_challenge,
    parse_acp,
    parse_ucp,
    parse_x402_discovery,
)
from pipelines.observations import Ask
from pipelines.site.probe import DEFECTS, Probe, document_facts
from pipelines.site.probes.a2a import a2a_card
from pipelines.site.probes.apis import openapi
from pipelines.site.reading import Reading, first_gap, search
from pipelines.site.responses import Response
from pipelines.site.site import Site, remembered
from warehouse.store.columns import TEXTS, fact_group


@remembered
def _ucp(site: Site) -> tuple[UcpProfile | None, Reading]:
    result = search(site, parse_ucp, UCP.asks(site))
    if (profile := result.document) is None:
        return None, result.reading()
    redirected = ["an address without a redirect"] if len(result.answer.hops) > 1 else []
    return profile, result.reading(defects=profile.defects + redirected)


def read_ucp(site: Site) -> Reading:
    return _ucp(site)[1]


def read_acp(site: Site) -> Reading:
    result = search(site, parse_acp, ACP.asks(site))
    return result.reading(defects=result.document)


def read_ap2(site: Site) -> Reading:
    card, (profile, ucp) = a2a_card(site), _ucp(site)
    declaring = [answer for each, answer in card.found if each.declares_ap2]
    declaring += ucp.evidence if profile and profile.declares_ap2 else []
    return _sources(declaring, [*card.evidence, *ucp.evidence], first_gap(card.gap, ucp.gap))


def _sources(found: list[Response], tried: list[Response], gap: str | None) -> Reading:
    return Reading(
        {"sources": list(dict.fromkeys(answer.ask.url for answer in found))}, found or tried, None if found else gap
    )


def _payment_demands(site: Site) -> list[Response]:
    demands = [each for each in site.log.exchanges if each.status == 402 and site.is_own(each.url)]
    return [Response(Ask(each.url, each.probe), [each], None) for each in demands]


def read_x402(site: Site) -> Reading:
    discovery = search(site, parse_x402_discovery, X402.asks(site))
    challenges = [
        demand
        for demand in _payment_demands(site)
        if is_x402_challenge(demand.final.headers.get("payment-required", ""), demand.final.read_body())
    ]
    return _sources([*(answer for _, answer in discovery.found), *challenges], discovery.tried, discovery.gap)


def read_mpp(site: Site) -> Reading:
    described = openapi(site)
    found = [answer for document, answer in described.found if document.has_payment_info]
    found += [
        each for each in _payment_demands(site) if has_payment_challenge(each.final.headers.get("www-authenticate", ""))
    ]
    return _sources(found, described.evidence, described.gap)


UCP = Probe(document_facts("ucp", "a UCP profile", defects=DEFECTS), read_ucp, paths=("/.well-known/ucp",))


ACP = Probe(
    document_facts("acp", "an ACP discovery document", defects=DEFECTS), read_acp, paths=("/.well-known/acp.json",)
)


AP2 = Probe(
    fact_group("ap2", "the A2A card and the UCP profile", sources=(TEXTS, "Which of them declare AP2.")), read_ap2
)


X402 = Probe(
    fact_group("x402", "the x402 documents", sources=(TEXTS, "URLs of valid challenges and discovery documents.")),
    read_x402,
    paths=("/.well-known/x402", "/.well-known/x402.json"),
    reads_whole_scan=True,
)


MPP = Probe(
    fact_group("mpp", "the payment terms", sources=(TEXTS, "URLs of valid Payment challenges and x-payment-info.")),
    read_mpp,
    reads_whole_scan=True,
)
