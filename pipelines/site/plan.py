"""The requests that every scan makes, whatever the site turns out to be."""

from collections.abc import Iterable

from pipelines.observations import OPENAPI_BODY_CAP, Ask
from pipelines.site.site import Site
from pipelines.urls import normal_url, path_of

# Raise it when a scan comes to ask for something else.
PLAN_VERSION = "site-2"

FIXED_PATHS = {
    "sitemap": ("/sitemap.xml",),
    "llms": ("/llms.txt",),
    "llms_full": ("/llms-full.txt",),
    "twin": ("/index.md",),
    "agents_md": ("/agents.md", "/AGENTS.md"),
    "auth_md": ("/auth.md",),
    "security": ("/.well-known/security.txt", "/security.txt"),
    "tdmrep": ("/.well-known/tdmrep.json",),
    "botauth": ("/.well-known/http-message-signatures-directory",),
    "openapi": ("/openapi.json", "/openapi.yaml"),
    "catalog": ("/.well-known/api-catalog",),
    "oauth": (
        "/.well-known/oauth-authorization-server",
        "/.well-known/openid-configuration",
        "/.well-known/oauth-protected-resource",
    ),
    "mcp": ("/.well-known/mcp/server-card.json", "/.well-known/mcp.json", "/mcp/server-card"),
    "skills": ("/.well-known/agent-skills/index.json",),
    "a2a": ("/.well-known/agent-card.json", "/.well-known/agent.json"),
    "ard": ("/.well-known/ard.json", "/.well-known/ai-catalog.json"),
    "products": ("/products.json",),
    "ucp": ("/.well-known/ucp",),
    "acp": ("/.well-known/acp.json",),
    "x402": ("/.well-known/x402", "/.well-known/x402.json"),
}

# Asked only where the document was not found before, which leaves a well-equipped site requests for its follow-ups.
FALLBACK_PATHS = {
    "sitemap": ("/sitemap_index.xml", "/wp-sitemap.xml"),
    "openapi": ("/swagger.json", "/.well-known/openapi.json", "/api/openapi.json", "/v3/api-docs"),
    "mcp": ("/.well-known/mcp-server-card", "/.well-known/mcp/server-card", "/.well-known/mcp/server-cards.json"),
    "skills": ("/.well-known/skills/index.json",),
    "twin": ("/index.html.md",),
}

_ALWAYS_ASKED = {"/", "/robots.txt", *(path for paths in FIXED_PATHS.values() for path in paths)}
# robots.txt, the homepage, the control and the negotiation, then the rest.
LEAST_REQUESTS = len(_ALWAYS_ASKED) + 2
BARE_SITE_REQUESTS = LEAST_REQUESTS + sum(map(len, FALLBACK_PATHS.values()))


def ask_for(url: str, probe: str) -> Ask:
    if probe == "openapi":
        return Ask(url, probe, body_cap=OPENAPI_BODY_CAP)
    if probe == "mcp":
        return Ask(url, probe, "application/mcp-server-card+json, application/json;q=0.9, */*;q=0.8")
    return Ask(url, probe)


def fixed(site: Site, probe: str) -> list[Ask]:
    return [ask_for(site.origin + path, probe) for path in FIXED_PATHS[probe]]


def fallbacks(site: Site, probe: str) -> list[Ask]:
    return [ask_for(site.origin + path, probe) for path in FALLBACK_PATHS[probe]]


def is_always_asked(site: Site, url: str) -> bool:
    return site.is_own(url) and path_of(url) in _ALWAYS_ASKED


def probe_plan(read_paths: Iterable[str]) -> str:
    """Names the requests of a sweep whose rubrics read these paths."""
    return " ".join((PLAN_VERSION, *sorted(set(read_paths) - _ALWAYS_ASKED)))


def added_paths(plan: str) -> list[str]:
    return plan.split()[1:]


def with_current_version(plan: str) -> str:
    """The plan of a scan made today for a sweep that an earlier release may have begun."""
    return probe_plan(added_paths(plan))


def added_asks(site: Site, plan: str) -> dict[str, Ask]:
    """The asks that a plan adds, by the path as its rubric spells it."""
    urls = {path: normal_url(site.origin + path) for path in added_paths(plan)}
    return {path: Ask(url, "rubric") for path, url in urls.items() if url}
