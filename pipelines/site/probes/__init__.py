"""The built-in probes, with a file for each document."""

from pipelines.site.probes.a2a import A2A
from pipelines.site.probes.ai_catalog import ARD
from pipelines.site.probes.apis import CATALOG, DOCS, OPENAPI, SANDBOX
from pipelines.site.probes.bot_auth import BOTAUTH
from pipelines.site.probes.dns import DNS
from pipelines.site.probes.feeds import FEED, OPENSEARCH
from pipelines.site.probes.home import CONTROL, HOME, MARKUP
from pipelines.site.probes.llms_txt import AGENTS_MD, AUTH_MD, LLMS, LLMS_FULL
from pipelines.site.probes.markdown import NEGOTIATION, TWIN
from pipelines.site.probes.mcp_card import MCP
from pipelines.site.probes.oauth import OAUTH
from pipelines.site.probes.pages import SCHEMA
from pipelines.site.probes.payments import ACP, AP2, MPP, UCP, X402
from pipelines.site.probes.products import PRODUCTS
from pipelines.site.probes.rate_limits import RATELIMIT
from pipelines.site.probes.robots import ROBOTS
from pipelines.site.probes.scan import SCAN
from pipelines.site.probes.security_txt import SECURITY
from pipelines.site.probes.sitemaps import SITEMAP
from pipelines.site.probes.skills import SKILLS
from pipelines.site.probes.status_page import STATUS
from pipelines.site.probes.usage_policy import POLICY, RSL, SIGNAL, USAGE

# When a scan runs short of requests, the probes that come first are served first.
PROBES = (
    *(HOME, MARKUP, CONTROL, ROBOTS, SITEMAP, SCHEMA, NEGOTIATION, LLMS, DOCS, MCP, SKILLS, OAUTH, OPENAPI),
    *(CATALOG, PRODUCTS, FEED, TWIN, STATUS, SANDBOX, OPENSEARCH, SIGNAL, USAGE, POLICY, RSL, SECURITY, BOTAUTH),
    *(LLMS_FULL, AGENTS_MD, AUTH_MD, A2A, ARD, UCP, ACP, AP2, DNS, RATELIMIT, X402, MPP, SCAN),
)
