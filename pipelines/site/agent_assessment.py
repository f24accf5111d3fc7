"""Checks the A2A agent card that a site scan stored, for a signed verdict."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from pipelines.formats.shapes import Json, items, load_json, mapping, mappings, text
from pipelines.mcp.markers import find_markers
from pipelines.urls import without_credentials
from warehouse.strict_json import texts_in
from warehouse.verdicts.issuing import Assessed, Found, Unobserved, marker_found, observed_at, verdict_rules

FACTS = ("a2a_found", "a2a_url", "a2a_media_type", "a2a_version", "a2a_defects", "a2a_evidence")
_JSON_TYPE = re.compile(r"application/(.+\+)?json")


def assess_agent(scan: Json, hops: list[Json], body: bytes) -> Assessed:
    """`scan` has scanned_at and the FACTS. `hops` are the requests that led to the card's body.

    The agent is named by its card's address, since any card can claim any name.
    """
    card = mapping(load_json(body))
    skills = mappings(card.get("skills"))
    endpoints = _endpoints(card)
    source = f"{observed_at(scan)} The card is sha256:{hops[-1]['body_sha256']}."
    assessed = Assessed(scan["a2a_url"], verdict_rules("agent"), source, metrics={"eval": {"skills": len(skills)}})
    assessed.found += [*_validity(scan), *_transport(hops, endpoints), *_authentication(card), *_markers(card, body)]
    assessed.found += _skills(skills)
    if not endpoints or not all(url.lower().startswith(("https:", "http:")) for url in endpoints):
        reason = "The card does not give each endpoint as an HTTP or HTTPS URL, so its transport is not known."
        assessed.unobserved.append(Unobserved("transport", "unknown_scheme", "publisher", reason, in_part=True))
    return assessed


def _validity(scan: Json) -> Iterator[Found]:
    if scan["a2a_defects"]:
        lacks = ", ".join(scan["a2a_defects"])
        yield Found("a2a-card", "defects", f"As a {scan['a2a_version']} card, it lacks {lacks}.")
    if not _JSON_TYPE.fullmatch(scan["a2a_media_type"]):
        yield Found("a2a-card", "wrong_media_type", f"The card is served as '{scan['a2a_media_type']}'.")


def _endpoints(card: Json) -> list[str]:
    interfaces = [card, *mappings(card.get("supportedInterfaces")), *mappings(card.get("additionalInterfaces"))]
    return list(dict.fromkeys(url for each in interfaces if (url := text(each.get("url")))))


def _transport(hops: list[Json], endpoints: list[str]) -> Iterator[Found]:
    if any(hop["url"].startswith("http:") for hop in hops):
        yield Found("transport", "plain_card", "The card was fetched over plain HTTP.")
    for url in endpoints:
        if url.lower().startswith("http:"):
            yield Found("transport", "plain_endpoint", f"The endpoint {without_credentials(url)} is plain HTTP.")


def _authentication(card: Json) -> Iterator[Found]:
    declared = {name for name, scheme in mapping(card.get("securitySchemes")).items() if mapping(scheme)}
    # A2A 0.3 lists {scheme: scopes} under security. 1.0 wraps each in {"schemes": ...} under securityRequirements.
    holders = [card, *mappings(card.get("skills"))]
    requirements = [each for holder in holders for each in mappings(holder.get("security"))]
    requirements += [
        mapping(each.get("schemes")) for holder in holders for each in mappings(holder.get("securityRequirements"))
    ]
    required = {name for each in requirements for name in each}
    if undeclared := ", ".join(sorted(required - declared)):
        yield Found(
            "authentication", "undeclared", f"The card requires schemes that it does not declare: {undeclared}."
        )
    elif not declared:
        yield Found("authentication", "none", "The card declares no security scheme.")
    elif not required:
        yield Found("authentication", "not_required", "The card declares a security scheme, and requires none.")


def _markers(card: Json, body: bytes) -> Iterator[Found]:
    """Searches the whole card, since a calling model may be shown all of it. Texts are joined, since a card can hold
    very many.
    """
    parts = {name: card.get(name) for name in ("name", "description", "skills")}
    parts["another member"] = {name: value for name, value in card.items() if name not in parts}
    parts["a member that is given twice"] = _overwritten(body)
    for place, value in parts.items():
        markers = find_markers(".\n".join(dict.fromkeys(texts_in(value))))
        yield from (marker_found(each.kind, place, each.excerpt) for each in markers)


def _overwritten(body: bytes) -> list[object]:
    """Finds the values of repeated keys. Our parser keeps the last value, while another reader may use the first."""
    lost: list[object] = []

    def note(pairs: list[tuple[str, object]]) -> Json:
        kept = dict(pairs)
        lost.extend(value for name, value in pairs if kept[name] is not value)
        return kept

    with suppress(ValueError, RecursionError):
        json.loads(body, object_pairs_hook=note)
    return lost


def _skills(skills: list[Json]) -> Iterator[Found]:
    if not skills:
        yield Found("skill-descriptions", "no_skills", "The card lists no skills.")
    lacking = {
        ("skill-descriptions", "description"): [each for each in skills if not text(each.get("description"))],
        ("skill-examples", "example"): [each for each in skills if not any(map(text, items(each.get("examples"))))],
    }
    for (check, what), those in lacking.items():
        if those:
            names = ", ".join(text(each.get("id")) or text(each.get("name")) or "(unnamed)" for each in those)
            yield Found(check, "lacking", f"{len(those)} of {len(skills)} skills have no {what}: {names}.")
