"""Facts of who may fetch and use the site: robots.txt, usage policies, security.txt, keys and rate limits."""

from typing import Any

from pipelines.formats.oauth import parse_key_directory
from pipelines.formats.robots import Robots, allowed_by
from pipelines.formats.robots_access import access_by_agent
from pipelines.formats.security_txt import parse_security_txt
from pipelines.formats.shapes import is_json, looks_like_html, without_bom
from pipelines.formats.usage_policy import (
    TRAINING,
    Stance,
    content_use,
    parse_content_signal,
    parse_content_usage,
    parse_rsl,
    parse_tdm_reservation,
    parse_tdmrep,
)
from pipelines.formats.vendors import robots_manager
from pipelines.observations import Ask
from pipelines.site.apis import read_openapi
from pipelines.site.plan import fixed
from pipelines.site.reading import MAX_FACT_ITEMS, Reading, Search, declared_endpoints, first_gap, search
from pipelines.site.site import Site, remembered
from warehouse.site.crawlers import crawler_list

_USAGE_GROUP = "__usage_ai-training"
_RATELIMIT_HEADERS = ("ratelimit", "ratelimit-policy", "ratelimit-limit", "ratelimit-remaining", "ratelimit-reset")


def _is_text(body: bytes) -> bool:
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        return True
    return not (is_json(body) or without_bom(body[:1024]).lstrip().startswith(b"<") or b"\0" in body[:1024])


@remembered
def robots_file(site: Site) -> Search[Robots]:
    """The crawler obeys whatever lines it finds. Only a real robots file earns credit."""
    answer, robots = site.robots_at(site.origin, may_ask=False)
    if site.is_open or site.home_kind == "parked":
        (answer,) = site.answers([answer.ask])
    result = Search[Robots](tried=[answer], first_gap=answer.gap)
    # A stray comment or a PHP warning above real groups does not make the file a page.
    has_groups = answer.ok and robots.groups and not site.log.parse(answer.final, looks_like_html)
    if site.holds_document(answer) and (has_groups or site.log.parse(answer.final, _is_text)):
        result.found.append((robots, answer))
    return result


def read_robots(site: Site) -> Reading:
    result = robots_file(site)
    if result.gap:
        return result.reading()
    _, robots = site.robots_at(site.origin, may_ask=False)
    # Crawlers obey these rules even where the file around them is a page.
    tokens = {"agents": robots.agents, "root_denied": robots.denied_root()}
    tokens |= access._asdict() if (access := access_by_agent(robots)) else {}
    rules: dict[str, Any] = {name: _crawlers_first(each) for name, each in tokens.items()}
    if not result.found:
        return result.reading(**rules)
    groups = sum(bool(group.agents) for group in robots.groups)
    return result.reading(
        is_utf16=robots.is_utf16,
        groups=groups,
        sitemaps=len(robots.values("sitemap")),
        managed_by=site.log.parse(result.answer.final, robots_manager),
        **rules,
    )


def _crawlers_first(tokens: list[str]) -> list[str]:
    """A fact keeps only the start of a very long list."""
    if len(tokens) <= MAX_FACT_ITEMS:
        return tokens
    wanted = {"*", *(crawler.token.lower() for crawler in crawler_list().crawlers)}
    return sorted(tokens, key=lambda token: token not in wanted)


def _robots_lines(site: Site, name: str) -> list[tuple[str, bool]]:
    """Each value of an extension line, and whether it speaks to every agent."""
    robots = robots_file(site).document or Robots()
    in_groups = [(line.value, "*" in line.agents) for line in robots.group_lines if line.name == name]
    return [(value, True) for value in robots.values(name)] + in_groups


def _header_values(site: Site, name: str) -> list[str]:
    if site.home.gap:
        return []
    answers = [site.home, *site.answers([site.negotiation_ask])]
    return [answer.final.headers[name] for answer in answers if answer.ok and name in answer.final.headers]


def _stances(site: Site, name: str) -> dict[str, list[Stance]]:
    """By source. A line for named agents alone contradicts nothing that is said to the rest."""
    parse = parse_content_signal if name == "Content-Signal" else parse_content_usage
    in_robots = [
        stance._replace(covers_root=stance.covers_root and general)
        for value, general in _robots_lines(site, name.lower())[:200]
        for stance in parse(value)
    ]
    in_headers = [stance for value in _header_values(site, name.lower()) for stance in parse(value)]
    return {f"{name} in robots.txt": in_robots, f"the {name} header": in_headers}


def read_signal(site: Site) -> Reading:
    robots = robots_file(site)
    stances = [stance for each in _stances(site, "Content-Signal").values() for stance in each]
    lines, headers = (
        [value for value, _ in _robots_lines(site, "content-signal")],
        _header_values(site, "content-signal"),
    )
    settings = {f"{stance.use}={'yes' if stance.allowed else 'no'}" for stance in stances}
    values = sorted(settings | {setting for value in (*lines[:200], *headers) for setting in content_use(value)})
    if lines:
        return robots.reading(site.home, values=values)
    if headers:
        return Search([(None, site.home)]).reading(*robots.evidence, values=values)
    # A site that keeps us from its homepage sends us no such header, so there robots.txt alone decides.
    return Search(tried=[*robots.evidence, site.home], first_gap=robots.gap).reading()


@remembered
def _preferences(site: Site) -> tuple[dict[str, list[Stance]], Reading]:
    robots = robots_file(site)
    sources = _stances(site, "Content-Usage")
    # The * group never applies to this token.
    if robots.document and _USAGE_GROUP in robots.document.agents:
        allowed = allowed_by(robots.document.groups_for(_USAGE_GROUP), "/")
        sources[f"the {_USAGE_GROUP} group"] = [Stance(TRAINING, allowed)]
    tdmrep = search(site, parse_tdmrep, fixed(site, "tdmrep"))
    # In TDMRep the meta element overrides the header, and the header the file.
    overrides = [site.homepage.meta.get("tdm-reservation", "")] if site.homepage else []
    overrides += _header_values(site, "tdm-reservation")
    sources["TDMRep"] = next(filter(None, map(parse_tdm_reservation, overrides)), tdmrep.document or [])
    sources = {name: stances for name, stances in sources.items() if stances}
    gap = first_gap(robots.gap, site.home.gap, tdmrep.gap)
    return sources, Reading({"sources": list(sources)}, [*robots.evidence, site.home, *tdmrep.evidence], gap)


def read_usage(site: Site) -> Reading:
    return _preferences(site)[1]


@remembered
def _licence(site: Site) -> tuple[Search[list[Stance]], int]:
    robots = robots_file(site)
    urls = site.resolve((robots.document or Robots()).values("license"), f"{site.origin}/robots.txt")
    urls += site.linked(lambda link: "license" in link.rels and link.type == "application/rsl+xml")
    urls = list(dict.fromkeys(urls))
    result = search(site, parse_rsl, [Ask(url, "rsl") for url in urls[:2]])
    result.note_gap(first_gap(robots.gap, site.markup_gap))
    result.tried = result.tried or [*robots.evidence, site.home]
    return result, len(urls)


def _inline_licence(site: Site) -> list[Stance] | None:
    parsed = (parse_rsl(source.encode()) for source in (site.homepage.inline_licenses[:5] if site.homepage else ()))
    return next((stances for stances in parsed if stances is not None), None)


def read_rsl(site: Site) -> Reading:
    result, linked = _licence(site)
    declared = linked + (len(site.homepage.inline_licenses) if site.homepage else 0)
    if not result.found and _inline_licence(site) is not None:
        return Reading({"found": True, "url": site.home.final.url, "declared": declared}, [site.home])
    return result.reading(declared=declared)


def read_policy(site: Site) -> Reading:
    preferences, reading = _preferences(site)
    sources = {name: stances for name, stances in _stances(site, "Content-Signal").items() if stances} | preferences
    licence, _ = _licence(site)
    if (prohibited := licence.document if licence.found else _inline_licence(site)) is not None:
        sources["the RSL licence"] = prohibited
    said = {(stance.use, stance.allowed) for stances in sources.values() for stance in stances if stance.covers_root}
    conflicts = sorted(use for use, allowed in said if allowed and (use, False) in said)
    return Reading(
        {"sources": list(sources), "conflicts": conflicts}, reading.evidence, first_gap(reading.gap, licence.gap)
    )


def read_security(site: Site) -> Reading:
    current, legacy = fixed(site, "security")
    result = search(site, parse_security_txt, [current], [legacy])
    if (document := result.document) is None:
        return result.reading()
    base = result.answer.final.url
    own = [url for url in site.resolve(document.endpoints, base) if site.is_own(url)]
    called = site.answers(Ask(url, "endpoint") for url in own[:1])
    return result.reading(
        *called,
        at_legacy_path=result.answer.ask == legacy,
        contacts=document.contacts,
        bare_contacts=document.bare_contacts,
        expires_fields=document.expires_fields,
        expires=document.expires,
        armour=document.armour,
        endpoints=declared_endpoints(document.endpoints, base, called),
    )


def read_botauth(site: Site) -> Reading:
    result = search(site, parse_key_directory, fixed(site, "botauth"))
    if result.document is None:
        return result.reading()
    public, private = result.document
    return result.reading(redirected=len(result.answer.hops) > 1, public_keys=public, private_keys=private)


def read_ratelimit(site: Site) -> Reading:
    seen = {}
    for exchange in site.log.exchanges:
        for name, value in exchange.headers.items():
            if "rate" in name and any(map(str.isdigit, value)) and site.is_own(exchange.url):
                seen[name] = exchange
    current = [name for name in _RATELIMIT_HEADERS if name in seen]
    legacy = sorted(name for name in seen if name.startswith(("x-ratelimit-", "x-rate-limit-")))
    shown = [seen[name] for name in (*current, *legacy)][:1]
    evidence = site.log.follow([Ask(each.url, each.probe) for each in shown], may_ask=False) or [site.home]
    # These headers mostly come with an API's answers, so their absence says little if the API was out of reach.
    api = read_openapi(site)
    gap = first_gap(site.home.gap, api.gap, *(each.gap for each in api.evidence if each.gap != "forbidden"))
    return Reading({"headers": current, "legacy_headers": legacy}, evidence, gap)
