"""Commerce and payment documents: UCP, ACP, x402 and the Payment scheme of MPP."""

import base64
import re
from dataclasses import dataclass
from typing import Any

from pipelines.formats.shapes import Json, is_web_url, items, lacking, load_json, mapping, mappings, one_or_many, text

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_REVERSE_DOMAIN = re.compile(r"[a-z][a-z0-9-]*(\.[a-z0-9][a-z0-9_-]*)+")
_UCP_TRANSPORTS = ("rest", "mcp", "a2a", "embedded")
# The second name is used since version 2026-08-25.
_AP2_CAPABILITIES = {"dev.ucp.shopping.ap2_mandate", "dev.ucp.common.payment.ap2_mandate"}
_CHALLENGE_PART = re.compile(r"""([\w.-]++)(?:\s*+=\s*+("(?:[^"\\]|\\.)*+"|[^\s,]*+))?""")
_PAYMENT_PARAMETERS = {"id", "realm", "method", "intent", "request"}


@dataclass(frozen=True)
class UcpProfile:
    defects: list[str]
    declares_ap2: bool


def _is_date(value: Any) -> bool:
    return _DATE.fullmatch(text(value)) is not None


def parse_ucp(body: bytes) -> UcpProfile | None:
    ucp = mapping(mapping(load_json(body)).get("ucp"))
    if not ucp.keys() & {"version", "services", "capabilities"}:
        return None
    services, capabilities = mapping(ucp.get("services")), ucp.get("capabilities")
    # The shape tells the two forms apart; the version that a profile states does not.
    is_current = any(isinstance(service, list) for service in services.values())
    bindings = [mapping(binding) for service in services.values() for binding in one_or_many(service)]
    if isinstance(capabilities, dict):
        named = [(name, mapping(each)) for name, entries in capabilities.items() for each in one_or_many(entries)]
    else:
        named = [(text(mapping(each).get("name")), mapping(each)) for each in items(capabilities)]
    present = {
        "a version that is a date": _is_date(ucp.get("version")),
        "services": bindings,
        "reverse-domain names": all(_REVERSE_DOMAIN.fullmatch(name) for name in (*services, *(n for n, _ in named))),
        "dated service and capability versions": all(
            _is_date(each["version"]) for each in (*bindings, *(each for _, each in named)) if "version" in each
        ),
        "an endpoint URL for each service": all(_has_endpoint(binding) for binding in bindings),
        "payment_handlers": not is_current or isinstance(ucp.get("payment_handlers"), dict),
    }
    names = capabilities if isinstance(capabilities, dict) else [name for name, _ in named]
    declares_ap2 = any(name in names for name in _AP2_CAPABILITIES)
    return UcpProfile(lacking(**present), declares_ap2)


def _has_endpoint(binding: Json) -> bool:
    if "transport" in binding:
        transport = binding["transport"]
        return transport == "embedded" or (transport in _UCP_TRANSPORTS and is_web_url(binding.get("endpoint")))
    return (
        any(is_web_url(mapping(binding.get(name)).get("endpoint")) for name in _UCP_TRANSPORTS) or "embedded" in binding
    )


def parse_acp(body: bytes) -> list[str] | None:
    """Returns the document's defects, or None if it is not an ACP document."""
    document = mapping(load_json(body))
    protocol = mapping(document.get("protocol"))
    if "acp" not in (text(protocol.get("name")).lower(), text(document.get("protocol")).lower()):
        return None
    present = {
        "protocol.version": text(protocol.get("version")),
        "protocol.supported_versions": items(protocol.get("supported_versions")),
        "api_base_url": is_web_url(document.get("api_base_url")),
        "transports": items(document.get("transports")),
        "capabilities.services": items(mapping(document.get("capabilities")).get("services")),
    }
    return lacking(**present)


def _has_x402_terms(holder: Json) -> bool:
    return any(
        all(terms.get(key) for key in ("scheme", "network", "payTo")) and terms.keys() & {"amount", "maxAmountRequired"}
        for terms in mappings(holder.get("accepts"))
    )


def is_x402_challenge(header: str, body: bytes) -> bool:
    """Version 2 puts the terms in the PAYMENT-REQUIRED header, version 1 in the body."""
    try:
        from_header = load_json(base64.urlsafe_b64decode(header.strip() + "=="))
    except ValueError:
        from_header = None
    return any("x402Version" in each and _has_x402_terms(each) for each in map(mapping, (from_header, load_json(body))))


def parse_x402_discovery(body: bytes) -> bool | None:
    """The proposals agree on no shape, so this takes a versioned list of paid resources or of terms."""
    document = mapping(load_json(body))
    resources = [each for key in ("resources", "items", "endpoints") for each in items(document.get(key))]
    located = any(
        re.match(r"(?:[A-Z]+ )?(?:https?:/)?/", text(each)) or mapping(each).keys() & {"url", "resource", "path"}
        for each in resources
    )
    if "x402Version" in document:
        return located or _has_x402_terms(document) or None
    return ("version" in document and "resources" in document and located) or None


def has_payment_challenge(www_authenticate: str) -> bool:
    challenges: list[tuple[str, set[str]]] = []
    for name, value in _CHALLENGE_PART.findall(www_authenticate):
        if not value:
            challenges.append((name.lower(), set()))
        elif challenges and value != '""':
            challenges[-1][1].add(name.lower())
    return any(scheme == "payment" and parameters >= _PAYMENT_PARAMETERS for scheme, parameters in challenges)


def is_payment_info(value: Any) -> bool:
    """x402 sellers use the name x-payment-info too, so the members decide."""
    info = mapping(value)
    return any(
        offer.get("intent") in ("charge", "session")
        and text(offer.get("method"))
        and "amount" in offer
        and (offer["amount"] is None or text(offer["amount"]).isdigit())
        for offer in mappings(items(info.get("offers"))[:20]) or [info]
    )
