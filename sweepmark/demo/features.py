"""What a made-up site can publish. A site with every feature passes every check."""

import hashlib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from sweepmark.demo.sites import MadeUpSite, Reply, json_ld, json_reply, page, prose

Feature = Callable[[MadeUpSite], None]


def _date(days_from_now: int) -> str:
    return f"{datetime.now(UTC) + timedelta(days=days_from_now):%Y-%m-%dT%H:%M:%SZ}"


def atom_feed(days_old: int) -> Reply:
    entry = f"<entry><title>An entry</title><id>urn:made-up:1</id><updated>{_date(-days_old)}</updated></entry>"
    return Reply(f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Feed</title>{entry}</feed>', "application/atom+xml")


def readable_page(site: MadeUpSite) -> None:
    site.words, site.lang = 200, "en"
    site.head += [f"<title>{site.host}</title>", '<meta name="description" content="A made-up site.">']
    site.head.append(f'<link rel="canonical" href="{site.origin}/">')
    site.body.append(f"<main><h1>{site.host}</h1></main>")
    site.headers.append(("ETag", '"1"'))


def robots_and_sitemap(site: MadeUpSite) -> None:
    site.robots += ["User-agent: GPTBot", "Disallow: /private", "", "User-agent: *", "Allow: /"]
    site.robots.append(f"Sitemap: {site.origin}/sitemap.xml")
    entry = f"<url><loc>{site.origin}/about/team</loc><lastmod>2026-10-01</lastmod></url>"
    urlset = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entry}</urlset>'
    site.routes["/sitemap.xml"] = Reply(urlset, "application/xml")
    trail = [
        {"@type": "ListItem", "position": 1, "name": "Home", "item": f"{site.origin}/"},
        {"@type": "ListItem", "position": 2, "name": "Team"},
    ]
    site.routes["/about/team"] = page(prose(80), json_ld({"@type": "BreadcrumbList", "itemListElement": trail}))


def identity(site: MadeUpSite) -> None:
    search = {"@type": "SearchAction", "target": f"{site.origin}/search?q={{query}}"}
    details = {"name": site.host, "url": site.origin, "address": "1 Made-up Street", "email": f"hello@{site.host}"}
    site.head.append(
        json_ld({"@graph": [{"@type": "Organization", **details}, {"@type": "WebSite", "potentialAction": search}]})
    )
    site.routes["/.well-known/security.txt"] = Reply(f"Contact: mailto:security@{site.host}\nExpires: {_date(300)}\n")


def llms_txt(site: MadeUpSite) -> None:
    site.routes["/llms.txt"] = Reply(f"# {site.host}\n\n> A made-up site.\n\n## Pages\n\n- [Guide](/guide.md)\n")
    site.routes["/guide.md"] = Reply("# Guide\n\nHow to use a site that does nothing.\n", "text/markdown")
    site.routes["/llms-full.txt"] = Reply(f"# All of {site.host}\n\n{prose(300)}\n")
    site.headers.append(("Link", '</llms.txt>; rel="describedby"'))


def markdown(site: MadeUpSite) -> None:
    text = f"# {site.host}\n\n{prose(site.words)}\n"
    site.markdown = Reply(text, "text/markdown; charset=utf-8", headers=[("Vary", "Accept")])
    site.routes["/index.md"] = Reply(text, "text/markdown")
    site.routes["/agents.md"] = Reply("# For agents\n\nRead the guide first.\n", "text/markdown")


def usage_policy(site: MadeUpSite) -> None:
    site.robots += ["Content-Signal: search=yes, ai-train=no", "Content-Usage: train-ai=n"]
    site.robots.append(f"License: {site.origin}/license.xml")
    terms = '<content url="/"><license><prohibits type="usage">ai-train</prohibits></license></content>'
    site.routes["/license.xml"] = Reply(
        f'<rsl xmlns="https://rslstandard.org/rsl">{terms}</rsl>', "application/rsl+xml"
    )


def agent_protocols(site: MadeUpSite) -> None:
    remote = {"type": "streamable-http", "url": f"{site.origin}/mcp"}
    card = {"name": "test.made-up/tools", "version": "1.0.0", "description": "Made-up tools.", "remotes": [remote]}
    site.routes["/.well-known/mcp/server-card.json"] = json_reply(card)
    site.routes["/mcp"] = Reply(status=405)
    artifact = "---\nname: look-up\ndescription: Looks things up.\n---\n\n# Look up\n"
    site.routes["/skills/look-up.md"] = Reply(artifact, "text/markdown")
    skill = {"name": "look-up", "type": "skill-md", "description": "Looks things up.", "url": "/skills/look-up.md"}
    skill["digest"] = f"sha256:{hashlib.sha256(artifact.encode()).hexdigest()}"
    schema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
    site.routes["/.well-known/agent-skills/index.json"] = json_reply({"$schema": schema, "skills": [skill]})
    site.routes["/.well-known/agent-card.json"] = json_reply(a2a_card(site))
    entry = {
        "identifier": f"urn:air:{site.host}:agent",
        "displayName": "Agent",
        "type": "application/a2a-agent-card+json",
    }
    site.routes["/.well-known/ard.json"] = json_reply({"entries": [entry | {"url": "/.well-known/agent-card.json"}]})
    site.body.append('<form toolname="search" tooldescription="Searches the site."><input aria-label="Query"></form>')
    site.records.append((f"_agent.{site.host}", "TXT", f'"v=aid2;u={site.origin}/mcp;p=mcp"'))


def a2a_card(site: MadeUpSite) -> dict[str, object]:
    return {
        "name": "Made-up agent",
        "description": "Answers nothing.",
        "version": "1.0.0",
        "supportedInterfaces": [{"url": f"{site.origin}/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
        "capabilities": {},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [{"id": "look-up", "name": "Look up", "description": "Looks things up.", "tags": ["search"]}],
    }


def openapi_document(**operation: object) -> dict[str, object]:
    return {
        "openapi": "3.1.0",
        "info": {"title": "Made-up API", "version": "1"},
        "servers": [{"url": "/api"}, {"url": "/sandbox/api", "description": "Sandbox"}],
        "paths": {"/things": {"get": {"operationId": "listThings", "summary": "Lists things.", **operation}}},
    }


def api(site: MadeUpSite) -> None:
    site.routes["/openapi.json"] = json_reply(openapi_document())
    site.routes["/api/things"] = Reply("[]", "application/json", headers=[("RateLimit", '"default";r=99;t=60')])
    linkset = [{"anchor": f"{site.origin}/api", "service-desc": [{"href": f"{site.origin}/openapi.json"}]}]
    site.routes["/.well-known/api-catalog"] = json_reply({"linkset": linkset}, "application/linkset+json")
    site.body.append('<a href="/docs/">Docs</a>')
    site.routes["/docs/"] = page(f"<h1>Documentation</h1><p>{prose(120)}</p>")


def api_operations(site: MadeUpSite) -> None:
    endpoints = {f"{name}_endpoint": f"{site.origin}/oauth/{name}" for name in ("authorization", "token")}
    metadata = {"issuer": site.origin, **endpoints, "response_types_supported": ["code"]}
    site.routes["/.well-known/oauth-authorization-server"] = json_reply(metadata)
    site.routes["/auth.md"] = Reply("# auth.md\n\nAsk for a token.\n", "text/markdown")
    keys = {"keys": [{"kty": "OKP", "crv": "Ed25519", "x": "A" * 43}]}
    site.routes["/.well-known/http-message-signatures-directory"] = json_reply(
        keys, "application/http-message-signatures-directory+json"
    )
    site.body.append('<a href="/status">Status</a>')
    site.routes["/status"] = page(
        "All is well.", '<link rel="alternate" type="application/atom+xml" href="/status.atom">'
    )
    site.routes["/status.atom"] = atom_feed(days_old=3)


def paid_api(site: MadeUpSite) -> None:
    terms = {"x-payment-info": {"intent": "charge", "method": "card", "amount": "100"}}
    site.routes["/openapi.json"] = json_reply(openapi_document(**terms))
    site.routes["/.well-known/x402"] = json_reply({"version": 1, "resources": [f"{site.origin}/api/things"]})


def articles(site: MadeUpSite) -> None:
    article = {
        "@type": "NewsArticle",
        "headline": "Nothing happened",
        "author": site.host,
        "datePublished": "2026-10-01",
    }
    site.body.append('<a href="/news/nothing-happened">Nothing happened</a>')
    site.routes["/news/nothing-happened"] = page(prose(200), json_ld(article))
    site.head.append('<link rel="alternate" type="application/atom+xml" href="/feed.atom">')
    site.routes["/feed.atom"] = atom_feed(days_old=1)


def offer(seller: str) -> dict[str, object]:
    return {
        "@type": "Offer",
        "price": "19.00",
        "priceCurrency": "EUR",
        "availability": "https://schema.org/InStock",
        "priceValidUntil": "2030-01-01",
        "seller": {"@type": "Organization", "name": seller},
        "hasMerchantReturnPolicy": {
            "@type": "MerchantReturnPolicy",
            "applicableCountry": "DE",
            "returnPolicyCategory": "https://schema.org/MerchantReturnFiniteReturnWindow",
            "merchantReturnDays": 30,
        },
        "shippingDetails": {
            "@type": "OfferShippingDetails",
            "shippingRate": {"@type": "MonetaryAmount", "value": 0, "currency": "EUR"},
            "shippingDestination": {"@type": "DefinedRegion", "addressCountry": "DE"},
            "deliveryTime": {"@type": "ShippingDeliveryTime", "transitTime": {"maxValue": 3, "unitCode": "DAY"}},
        },
    }


def products(site: MadeUpSite, sellers: int = 1) -> None:
    offers = [offer(f"Made-up seller {number}") for number in range(sellers)]
    product = {"@type": "Product", "name": "Hat", "image": f"{site.origin}/hat.png", "offers": offers}
    site.body.append('<a href="/products/hat">Hat</a> <a href="/cart">Cart</a>')
    site.routes["/products/hat"] = page(prose(90), json_ld(product))
    site.routes["/products.json"] = json_reply({"products": [{"id": 1, "title": "Hat"}]})


def checkout_protocols(site: MadeUpSite) -> None:
    version = {"version": "2026-08-25"}
    services = {"dev.ucp.shopping": [version | {"transport": "rest", "endpoint": f"{site.origin}/ucp"}]}
    capabilities = {f"dev.ucp.shopping.{name}": [version] for name in ("checkout", "ap2_mandate")}
    profile = {**version, "services": services, "capabilities": capabilities, "payment_handlers": {}}
    site.routes["/.well-known/ucp"] = json_reply({"ucp": profile})
    protocol = {"name": "acp", "version": "2026-04-17", "supported_versions": ["2026-04-17"]}
    discovery = {
        "api_base_url": f"{site.origin}/acp",
        "transports": ["rest"],
        "capabilities": {"services": ["checkout"]},
    }
    site.routes["/.well-known/acp.json"] = json_reply({"protocol": protocol, **discovery})


def bookings(site: MadeUpSite) -> None:
    action = {"@type": "ReserveAction", "target": f"{site.origin}/book"}
    site.head.append(
        json_ld({"@type": "Restaurant", "name": site.host, "openingHours": "Mo-Fr", "potentialAction": action})
    )
    site.body.append("<p>Book a table.</p>")


# In the order in which real sites tend to get them.
COMMON: tuple[Feature, ...] = (
    readable_page,
    robots_and_sitemap,
    identity,
    llms_txt,
    usage_policy,
    markdown,
    agent_protocols,
)
EVERY: tuple[Feature, ...] = (*COMMON, api, api_operations, paid_api, articles, products, checkout_protocols, bookings)
