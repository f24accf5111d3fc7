"""Documents that describe an agent or its tools: MCP and A2A cards, skills indexes and AI catalogs."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipelines.formats.shapes import Json, items, lacking, load_json, mapping, mappings, one_or_many, text

_TRANSPORTS = {"streamablehttp": "streamable-http", "http": "streamable-http", "sse": "sse", "stdio": "stdio"}
_MCP_MEMBERS = {"serverInfo", "remotes", "transport", "transports", "serverUrl", "protocolVersion", "tools", "packages"}
_MCP_CARD_TYPES = ("application/mcp-server-card+json", "application/mcp-server+json")
_A2A_MEMBERS = {"skills", "capabilities", "defaultInputModes", "supportedInterfaces", "protocolVersion"}
_AP2_EXTENSION = "https://github.com/google-agentic-commerce/ap2"
_SKILLS_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
_SKILL_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_DIGEST = re.compile(r"(?:sha256:)?([0-9a-f]{64})")
_MAX_CATALOG_DEPTH = 3


class Transport(NamedTuple):
    kind: str
    url: str


@dataclass(frozen=True)
class McpCard:
    name: str
    transports: list[Transport]


def parse_mcp_card(body: bytes) -> McpCard | None:
    content = load_json(body)
    cards = mappings(content) or mappings(mapping(content).get("servers")) or [mapping(content)]
    found = [card for card in map(mcp_card, cards[:20]) if card]
    return next((card for card in found if card.transports), found[0] if found else None)


def mcp_card(card: Json) -> McpCard | None:
    name = text(card.get("name")) or text(mapping(card.get("serverInfo")).get("name"))
    is_current = "modelcontextprotocol" in text(card.get("$schema")) or ("/" in name and "description" in card)
    names_endpoint = "mcp" in text(card.get("url") or card.get("endpoint")).lower().rpartition("/")[2]
    if not name or "defaultInputModes" in card or not (is_current or names_endpoint or card.keys() & _MCP_MEMBERS):
        return None
    ad_hoc_url = text(card.get("serverUrl") or card.get("endpoint") or card.get("url"))
    declared = [each for key in ("remotes", "transport", "transports") for each in one_or_many(card.get(key))]
    transports = [_transport(each, ad_hoc_url) for each in declared or [{}]]
    # A package runs on the user's machine, so a URL in its transport is not a remote server.
    packaged = (_transport(package.get("transport"), "") for package in mappings(card.get("packages")))
    transports += [Transport(transport.kind, "") for transport in packaged if transport]
    return McpCard(name, [transport for transport in transports if transport])


def _transport(declared: Any, ad_hoc_url: str) -> Transport | None:
    entry = {"type": declared} if isinstance(declared, str) else mapping(declared)
    url = text(entry.get("url") or entry.get("endpoint")) or ad_hoc_url
    spelled = re.sub(r"[^a-z]", "", text(entry.get("type") or entry.get("transport")).lower())
    kind = _TRANSPORTS.get(spelled or "http")
    if kind == "stdio":
        return Transport(kind, "")
    return Transport(kind, url) if kind and url else None


@dataclass(frozen=True)
class A2aCard:
    version: str
    defects: list[str]
    declares_ap2: bool


def parse_a2a_card(body: bytes) -> A2aCard | None:
    card = mapping(load_json(body))
    members = card.keys() & _A2A_MEMBERS
    if not (len(members) >= 2 or ("skills" in members and {"name", "url"} <= card.keys())) or "serverInfo" in card:
        return None
    interfaces = [mapping(each) for each in items(card.get("supportedInterfaces"))]
    skills = [mapping(each) for each in items(card.get("skills"))]
    common = lacking(
        **{name: text(card.get(name)) for name in ("name", "description", "version")},
        capabilities=isinstance(card.get("capabilities"), dict),
        **{name: isinstance(card.get(name), list) for name in ("defaultInputModes", "defaultOutputModes", "skills")},
        **{
            f"skills[].{name}": all(text(skill.get(name)) for skill in skills) for name in ("id", "name", "description")
        },
        **{"skills[].tags": all(isinstance(skill.get("tags"), list) for skill in skills)},
    )
    older = lacking(url=text(card.get("url")), protocolVersion=text(card.get("protocolVersion")))
    newer = lacking(
        supportedInterfaces=interfaces,
        **{
            f"supportedInterfaces[].{name}": all(text(each.get(name)) for each in interfaces)
            for name in ("url", "protocolBinding", "protocolVersion")
        },
    )
    version, defects = ("1.0", newer) if interfaces and len(newer) <= len(older) else ("0.3", older)
    extensions = mappings(mapping(card.get("capabilities")).get("extensions"))
    declares_ap2 = any(text(each.get("uri")).lower().startswith(f"{_AP2_EXTENSION}/") for each in extensions)
    return A2aCard(version, common + defects, declares_ap2)


class Skill(NamedTuple):
    url: str
    sha256: str


@dataclass(frozen=True)
class SkillsIndex:
    skills: list[Skill]
    defects: list[str]


def parse_skills_index(body: bytes) -> SkillsIndex | None:
    content = load_json(body)
    document = mapping(content)
    bare = [each for each in mappings(content) if each.keys() & {"digest", "sha256", "files"}]
    entries = [each for each in mappings(document.get("skills")) or bare if text(each.get("name"))]
    if not entries or "defaultInputModes" in document:
        return None
    present = {
        "the 0.2.0 $schema": document.get("$schema") == _SKILLS_SCHEMA,
        "valid names": all(len(each["name"]) <= 64 and _SKILL_NAME.fullmatch(each["name"]) for each in entries),
        "valid types": all(each.get("type") in ("skill-md", "archive") for each in entries),
        "descriptions": all(text(each.get("description")) for each in entries),
        "URLs": all(text(each.get("url")) for each in entries),
        "digests": all(re.fullmatch(r"sha256:[0-9a-f]{64}", text(each.get("digest"))) for each in entries),
    }
    skills = [Skill(text(each.get("url")), _sha256(each)) for each in entries]
    return SkillsIndex(skills, lacking(**present))


def _sha256(skill: Json) -> str:
    digest = mapping(skill.get("digest"))
    spellings = (skill.get("digest"), skill.get("sha256"), digest.get("sha256"), digest.get("value"))
    return next((match[1] for each in spellings if (match := _DIGEST.fullmatch(text(each).lower()))), "")


@dataclass(frozen=True)
class AiCatalog:
    entries: int
    card_urls: list[str]
    inline_cards: list[McpCard]


def parse_ai_catalog(body: bytes) -> AiCatalog | None:
    document = mapping(load_json(body))
    if not isinstance(document.get("entries"), list):
        return None
    top = [
        each
        for each in mappings(document["entries"])
        if text(each.get("identifier")) and (each.get("url") or each.get("data"))
    ]
    entries, level = list(top), top
    for _ in range(_MAX_CATALOG_DEPTH):
        level = [inner for each in level for inner in mappings(mapping(each.get("data")).get("entries"))]
        entries += level
    cards = [each for each in entries if text(each.get("type") or each.get("mediaType")).lower() in _MCP_CARD_TYPES]
    inline = (mcp_card(mapping(each.get("data"))) for each in cards[:20])
    return AiCatalog(len(top), [text(each["url"]) for each in cards if text(each.get("url"))], [c for c in inline if c])
