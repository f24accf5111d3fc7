"""Statements of how content may be used: Content-Signal, Content-Usage, TDMRep and RSL."""

from pipelines.formats.robots import Robots, allowed_by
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
from pipelines.observations import Ask
from pipelines.site.probe import Probe, document_facts
from pipelines.site.probes.robots import robots_file
from pipelines.site.reading import Reading, Search, first_gap, search
from pipelines.site.site import Site, remembered
from warehouse.store.columns import INTEGER, TEXTS, fact_group

_USAGE_GROUP = "__usage_ai-training"


def _robots_lines(site: Site, name: str) -> list[tuple[str, bool]]:
    """Returns each value of an extension line, and whether it applies to every agent."""
    robots = robots_file(site).document or Robots()
    in_groups = [(line.value, "*" in line.agents) for line in robots.group_lines if line.name == name]
    return [(value, True) for value in robots.values(name)] + in_groups


def _header_values(site: Site, name: str) -> list[str]:
    if site.home.gap:
        return []
    answers = [site.home, *site.answers([site.negotiation_ask])]
    return [answer.final.headers[name] for answer in answers if answer.ok and name in answer.final.headers]


def _stances(site: Site, name: str) -> dict[str, list[Stance]]:
    """Returns the stances by source. A line for named agents cannot contradict what is said to other agents."""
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
    # If the site keeps us from its homepage, we never see the header, so robots.txt alone decides.
    return Search(tried=[*robots.evidence, site.home], first_gap=robots.gap).reading()


@remembered
def _preferences(site: Site) -> tuple[dict[str, list[Stance]], Reading]:
    robots = robots_file(site)
    sources = _stances(site, "Content-Usage")
    # The * group never applies to this token.
    if robots.document and _USAGE_GROUP in robots.document.agents:
        allowed = allowed_by(robots.document.groups_for(_USAGE_GROUP), "/")
        sources[f"the {_USAGE_GROUP} group"] = [Stance(TRAINING, allowed)]
    tdmrep = search(site, parse_tdmrep, USAGE.asks(site))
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


SIGNAL = Probe(
    document_facts(
        "signal",
        "a Content-Signal line or header",
        values=(TEXTS, "Its valid key=value pairs."),
    ),
    read_signal,
)


USAGE = Probe(
    fact_group("usage", "the usage preferences", sources=(TEXTS, "Which of Content-Usage, usage group and TDMRep.")),
    read_usage,
    paths=("/.well-known/tdmrep.json",),
)


POLICY = Probe(
    fact_group(
        "policy",
        "the usage policy",
        sources=(TEXTS, "Where a usage policy is stated."),
        conflicts=(TEXTS, "Uses of / that one statement allows and another forbids."),
    ),
    read_policy,
)


RSL = Probe(document_facts("rsl", "an RSL licence", declared=(INTEGER, "RSL licences declared.")), read_rsl)
