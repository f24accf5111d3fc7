"""What the service publishes about itself. It has no agent card or OAuth, so it claims none."""

import hashlib
import json
import re
from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from pipelines.urls import host_of, normal_url
from sweepmark.service.index import Filters
from sweepmark.service.mcp_server import MCP_PATH, server_card
from sweepmark.service.responses import document, page, render
from sweepmark.service.state import Served, Service

_MARKDOWN = "text/markdown"
_CATALOG = "/.well-known/api-catalog"
_CARD, _CARD_TYPE = f"{MCP_PATH}/server-card", "application/mcp-server-card+json"
_SKILL = "/.well-known/agent-skills/scan-a-site/SKILL.md"
_SKILL_FIELDS = {
    "name": "scan-a-site",
    "description": "Measure how ready a website is for AI agents, and list the fixes that would gain it most.",
}
_LINKS = {
    "api-catalog": _CATALOG,
    "service-desc": "/openapi.json",
    "service-doc": "/docs",
    "describedby": "/llms.txt",
    "status": "/health",
}
_TEXTS = {
    "/robots.txt": ("robots.txt", "text/plain"),
    "/sitemap.xml": ("sitemap.xml", "application/xml"),
    "/llms.txt": ("llms.md", "text/plain"),
    "/llms-full.txt": ("llms-full.md", "text/plain"),
    "/index.md": ("index.md", _MARKDOWN),
    "/agents.md": ("agents.md", _MARKDOWN),
    "/auth.md": ("auth.md", _MARKDOWN),
}

router = APIRouter(include_in_schema=False)


def _text(template: str, request: Request, service: Service, **values: Any) -> str:
    return render(template, request, limits=service.limits, rubrics=service.index.rubrics, **values) + "\n"


def _json(request: Request, content: Any, media_type: str = "application/json", **headers: str) -> Response:
    return document(request, json.dumps(content, indent=1), media_type, headers)


def _prefers_markdown(accept: str) -> bool:
    ranges = re.findall(r"([\w*]+/[\w*+.-]+)(?:[^,]*?;\s*q=([01](?:\.\d*)?))?", accept[:1000].lower())
    weights = {media_type: float(weight or 1) for media_type, weight in ranges}
    return weights.get(_MARKDOWN, 0) > 0 and weights[_MARKDOWN] >= weights.get("text/html", 0)


@router.get("/")
def show_home(request: Request, service: Served) -> Response:
    headers = {"Vary": "Accept", "Link": ", ".join(f'<{path}>; rel="{rel}"' for rel, path in _LINKS.items())}
    if _prefers_markdown(request.headers.get("Accept", "")):
        return document(request, _text("index.md", request, service), _MARKDOWN, headers)
    latest, _ = service.index.search("", Filters(), "newest", 1)
    text = _text("home.html", request, service, counts=service.index.counts(), latest=latest[:5])
    return document(request, text, "text/html", headers)


@router.get("/docs")
def show_docs(request: Request, service: Served) -> Response:
    """In place of FastAPI's own page, which loads its scripts from elsewhere."""
    return page("docs.html", request, limits=service.limits, openapi=request.app.openapi())


def show_text(request: Request, service: Served) -> Response:
    template, media_type = _TEXTS[request.scope["path"]]
    return document(request, _text(template, request, service), media_type)


for path in _TEXTS:
    router.add_api_route(path, show_text)


@router.get(_CATALOG)
def show_api_catalog(request: Request) -> Response:
    origin = request.state.origin
    links = {rel: [{"href": origin + _LINKS[rel]}] for rel in ("service-desc", "service-doc", "status")}
    media_type = 'application/linkset+json; profile="https://www.rfc-editor.org/info/rfc9727"'
    content = {"linkset": [{"anchor": f"{origin}/", **links}]}
    return _json(request, content, media_type, Link=f'<{_CATALOG}>; rel="api-catalog"')


def _skill(request: Request, service: Service) -> str:
    return _text("skill.md", request, service, **_SKILL_FIELDS)


@router.get(_SKILL)
def show_skill(request: Request, service: Served) -> Response:
    return document(request, _skill(request, service), _MARKDOWN)


@router.get("/.well-known/agent-skills/index.json")
def show_skills(request: Request, service: Served) -> Response:
    digest = hashlib.sha256(_skill(request, service).encode()).hexdigest()
    skill = _SKILL_FIELDS | {"type": "skill-md", "url": _SKILL, "digest": f"sha256:{digest}"}
    return _json(request, {"$schema": "https://schemas.agentskills.io/discovery/0.2.0/schema.json", "skills": [skill]})


@router.get("/.well-known/ard.json")
def show_resources(request: Request) -> Response:
    origin = request.state.origin
    entries = [
        {
            "identifier": f"urn:air:{host_of(f'{origin}/')}:{kind}:sweepmark",
            "displayName": f"Sweepmark {name}",
            "type": media_type,
            "url": origin + path,
        }
        for kind, name, media_type, path in (
            ("api", "API", "application/openapi+json", "/openapi.json"),
            ("mcp", "MCP server", _CARD_TYPE, _CARD),
        )
    ]
    return _json(request, {"entries": entries})


@router.get(_CARD)
@router.get("/.well-known/mcp/server-card.json")
def show_server_card(request: Request) -> Response:
    media_type = _CARD_TYPE if request.scope["path"] == _CARD else "application/json"
    return _json(request, server_card(request.state.origin), media_type, **{"Access-Control-Allow-Origin": "*"})


@router.get("/.well-known/security.txt")
def show_security_contact(request: Request, service: Served) -> Response:
    """Published only if --contact gave an address that RFC 9116 allows."""
    contact = service.network.contact or ""
    if address := re.fullmatch(r"(?:mailto:)?([^\s@:/]+@[^\s@:/]+)", contact, re.IGNORECASE):
        contact = f"mailto:{address[1]}"
    elif not (contact := normal_url(contact) or "").startswith("https://"):
        raise HTTPException(404)
    expires = datetime.now(UTC) + timedelta(days=30)
    return document(request, f"Contact: {contact}\nExpires: {expires:%Y-%m-%d}T00:00:00Z\n", "text/plain")
