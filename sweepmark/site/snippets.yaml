# A snippet for each check, or for CHECK.REASON where one cause needs its own.
# $name is a value from snippet_values.py, escaped for the snippet's format. Other words after a $ stay as they are.
# `content` is written out as JSON, and as JSON-LD if it goes into a page. `example` marks values that are made up.

reachable:
  action: nginx
  example: true
  text: |
    index index.html;
https:
  action: nginx
  example: true
  instruction: Add this beside the server block that has your certificate, if you use nginx.
  text: |
    server {
        listen 80;
        server_name $site_host;
        return 301 https://$host$request_uri;
    }
sitemap:
  action: file
  path: ${section}sitemap.xml
  media_type: application/xml
  format: xml
  instruction: Serve this at {path}, as {media_type}. It lists the pages that the scan saw, so add any others.
  text: |
    <?xml version="1.0" encoding="UTF-8"?>
    <urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
    $sitemap_entries
    </urlset>
sitemap-lastmod:
  action: edit
  format: xml
  example: true
  instruction: Give each entry of the sitemap the date on which its page last changed, like this.
  text: |
    <url><loc>$landing_url</loc><lastmod>$today</lastmod></url>
page-metadata:
  action: head
  instruction: Put these into the head of {path}, in place of any that it has.
  text: |
    <title>$title</title>
    <meta name="description" content="$description">
link-headers:
  action: header
  instruction: Send this header with {path}, once the file that it names is there.
  text: |
    Link: <$linked_url>; rel="$linked_as"
canonical:
  action: head
  instruction: Put this into the head of {path}, in place of any canonical link that it has.
  text: |
    <link rel="canonical" href="$landing_url">
real-404:
  action: nginx
  instruction: If nginx serves the site's files, use this in place of the rule that falls back to a page.
  text: |
    location "$section" { try_files $uri $uri.html $uri/ =404; }
organization-schema:
  action: head
  content: {"@type": Organization, name: $name, url: $origin/}
breadcrumb:
  action: head
  path: $inner_path
  content:
    "@type": BreadcrumbList
    itemListElement:
      - {"@type": ListItem, position: 1, name: $name, item: $landing_url}
      - {"@type": ListItem, position: 2, name: $inner_title, item: $inner_url}
dns-aid:
  action: dns
  example: true
  text: |
    _agent.$site_host. 3600 IN TXT "v=aid2;u=$origin/mcp;p=mcp"

server-rendered:
  action: edit
  format: html
  instruction: Have the server send the page's text in its HTML, like this.
  text: |
    <main>
      <h1>$title</h1>
      <p>TODO: what the site offers, in 150 words or more.</p>
    </main>
llms-txt: &markdown
  action: file
  path: ${section}llms.txt
  media_type: text/plain
  format: markdown
  text: |
    # $title

    > $description

    ## Pages

    $page_links
structured-data:
  action: head
  content: {"@type": WebSite, name: $name, description: $description, url: $landing_url}
markdown-negotiation:
  action: nginx
  path: $twin_path
  instruction: >-
    This needs the page's Markdown at {path}; if that is missing, first apply the fix of markdown-alternate.
    Then add this to the server block, if you use nginx. Repeat there any add_header of the http block, which it hides.
  text: |
    add_header Vary Accept;
    if ($http_accept ~* "text/markdown") { rewrite "^$landing_path$" "$twin_path" last; }
    location = "$twin_path" { default_type text/markdown; }
article-schema:
  action: head
  path: $inner_path
  example: true
  instruction: Add this to the head of each article.
  content:
    {"@type": Article, headline: $inner_title, author: {"@type": Person, name: TODO}, datePublished: $today}
markdown-alternate:
  <<: *markdown
  path: ${section}index.md
  media_type: text/markdown
  text: |
    $page_markdown
semantic-html:
  action: edit
  format: html
  instruction: Wrap the content of {path} like this.
  text: |
    <main>
      <h1>$title</h1>
      <!-- The page's content -->
    </main>
language:
  action: edit
  format: html
  example: true
  instruction: Open each page with this tag.
  text: |
    <html lang="$language">
accessible-controls:
  action: edit
  format: html
  instruction: Give each control that has no text a name, like this.
  text: |
    <button aria-label="TODO: what it does"></button>
    <a href="$landing_path"><img src="logo.svg" alt="$name"></a>
cache-validators:
  action: nginx
  instruction: If nginx serves the site's files, add this to the server block. An application must send its own ETag.
  text: |
    etag on;
feed:
  action: head
  example: true
  instruction: Have your site generator write a feed, and add this to the head of {path}.
  text: |
    <link rel="alternate" type="application/atom+xml" title="$name" href="${section}feed.xml">
llms-full-txt:
  <<: *markdown
  path: ${section}llms-full.txt
  text: |
    $page_markdown

    TODO: the text of the other pages.
agents-md:
  <<: *markdown
  path: ${section}agents.md
  media_type: text/markdown
  text: |
    # $name, for agents

    $description

    Start at [the front page]($landing_url), and obey [robots.txt]($origin/robots.txt).

robots-txt:
  action: robots
  text: |
    ${group_end}User-agent: *
    Disallow:

    Sitemap: $sitemap_url
robots-txt.not_utf8:
  action: edit
  format: sh
  instruction: Save robots.txt as UTF-8, such as with this command.
  text: |
    iconv -f UTF-16 -t UTF-8 robots.txt > robots.utf8 && mv robots.utf8 robots.txt
indexable:
  action: edit
  format: html
  instruction: Put this in place of the robots meta element of {path}, and take noindex out of its X-Robots-Tag header.
  text: |
    <meta name="robots" content="index">
ai-crawler-rules:
  action: robots
  instruction: Add this to {path}. It keeps these crawlers to the rules that they follow now; change those as you decide.
  text: |
    ${group_end}User-agent: GPTBot
    User-agent: ClaudeBot
    $general_rules
agent-access:
  action: robots
  text: |
    $group_end$agent_groups
content-signals: &signal
  action: robots
  instruction: >-
    Add this to {path}, and repeat the Content-Signal line in each group that names a crawler, which reads no other group.
    Whether to add ai-input and ai-train, each with =yes or =no, is your decision.
  text: |
    ${group_end}User-agent: *
    Content-Signal: search=$may_search
    Disallow:
policy-consistency: *signal
policy-consistency.conflict:
  action: edit
  format: text
  example: true
  instruction: Make every statement that the site has say the same, as these two do.
  text: |
    Content-Signal: search=yes, ai-train=no
    Content-Usage: search=y, train-ai=n
security-txt:
  action: file
  path: /.well-known/security.txt
  media_type: text/plain
  format: text
  text: |
    # TODO: check that somebody reads this address.
    Contact: mailto:security@$domain
    Expires: $next_year
rate-limit-headers:
  action: header
  example: true
  instruction: Send these headers with each answer of your API.
  text: |
    RateLimit-Policy: "default";q=100;w=60
    RateLimit: "default";r=99;t=60
usage-preferences:
  action: robots
  instruction: >-
    Add this to {path}, and repeat the Content-Usage line in each group that names a crawler, which reads no other group.
    Whether to add train-ai, with =y or =n, is your decision.
  text: |
    ${group_end}User-agent: *
    Content-Usage: search=$may_search_letter
    Disallow:
rsl-license:
  action: head
  example: true
  text: |
    <script type="application/rsl+xml">
    <rsl xmlns="https://rslstandard.org/rsl">
      <content url="$section"><license><permits type="usage">search</permits></license></content>
    </rsl>
    </script>
web-bot-auth:
  action: file
  path: /.well-known/http-message-signatures-directory
  media_type: application/http-message-signatures-directory+json
  content: {keys: [{kty: OKP, crv: Ed25519, x: TODO-your-public-key-in-base64url-no-padding}]}

openapi: &openapi
  action: file
  path: ${section}openapi.json
  example: true
  content: &api
    openapi: 3.1.0
    info: {title: $name, version: 1.0.0}
    servers: [{url: $origin/api}, {url: $origin/sandbox/api, description: Sandbox}]
    paths:
      /items:
        get: &operation {operationId: listItems, summary: Lists the items., responses: {"200": {description: The items.}}}
openapi-quality: {<<: *openapi, instruction: "Give each operation an operationId and a summary, as this document does."}
sandbox-environment: {<<: *openapi, instruction: "List a sandbox among your servers, as this document does."}
docs:
  action: head
  example: true
  text: |
    <link rel="service-doc" href="$origin/docs/">
mcp-card:
  action: file
  path: /.well-known/mcp/server-card.json
  example: true
  instruction: Run an MCP server at the remote's URL. Then serve this at {path}, as {media_type}.
  content:
    name: $reversed_domain/site
    version: 1.0.0
    description: "TODO: what its tools do"
    remotes: [{type: streamable-http, url: $origin/mcp}]
agent-skills:
  action: file
  path: /.well-known/agent-skills/index.json
  instruction: Write a SKILL.md, and take its digest with sha256sum. Then serve this at {path}, as {media_type}.
  content:
    $schema: https://schemas.agentskills.io/discovery/0.2.0/schema.json
    skills:
      - name: use-the-site
        type: skill-md
        description: How to use $name.
        url: /.well-known/agent-skills/use-the-site/SKILL.md
        digest: sha256:TODO
api-catalog:
  action: file
  path: /.well-known/api-catalog
  media_type: application/linkset+json
  example: true
  content: {linkset: [{anchor: $origin/api, service-desc: [{href: $openapi_url}]}]}
oauth-discovery:
  action: file
  path: /.well-known/oauth-authorization-server
  example: true
  content:
    issuer: $origin
    authorization_endpoint: $origin/oauth/authorize
    token_endpoint: $origin/oauth/token
    response_types_supported: [code]
status-page:
  action: head
  example: true
  text: |
    <link rel="status" href="$origin/status/">
search-action:
  action: head
  example: true
  content:
    "@type": WebSite
    url: $landing_url
    potentialAction:
      {"@type": SearchAction, target: "$origin${section}search?q={query}", query-input: required name=query}
a2a-card:
  action: file
  path: /.well-known/agent-card.json
  example: true
  instruction: Run an A2A agent at the interface's URL. Then serve this at {path}, as {media_type}.
  content:
    name: $name
    description: $description
    version: 1.0.0
    supportedInterfaces: [{url: $origin/a2a, protocolBinding: JSONRPC, protocolVersion: "1.0"}]
    capabilities: {}
    defaultInputModes: [text/plain]
    defaultOutputModes: [text/plain]
    skills: [{id: answer, name: Answer, description: "TODO: what the agent does", tags: [questions]}]
ai-catalog:
  action: file
  path: /.well-known/ard.json
  example: true
  content:
    entries:
      - identifier: urn:air:$site_host:agent
        displayName: $name
        type: application/a2a-agent-card+json
        url: $origin/.well-known/agent-card.json
webmcp:
  action: body
  example: true
  instruction: Give the main form of {path} these two attributes, or add a form like this.
  text: |
    <form action="${section}search" toolname="search" tooldescription="Searches $name.">
      <input name="q" aria-label="Search terms">
    </form>
auth-md:
  <<: *markdown
  path: ${section}auth.md
  media_type: text/markdown
  text: |
    # Signing in to $name

    TODO: how an agent registers, gets a token and sends it.

product-schema: &product
  action: head
  path: $inner_path
  example: true
  instruction: Add this to the head of each product's page, or merge it into the Product there.
  content:
    "@type": Product
    name: TODO
    image: $origin/product.jpg
    offers: &offer {"@type": Offer, price: "10.00", priceCurrency: USD}
inventory-freshness:
  <<: *product
  content:
    "@type": Product
    name: TODO
    offers: {<<: *offer, availability: "https://schema.org/InStock", priceValidUntil: $next_year}
shipping-costs:
  <<: *product
  content:
    "@type": Product
    name: TODO
    offers:
      <<: *offer
      shippingDetails:
        "@type": OfferShippingDetails
        shippingRate: {"@type": MonetaryAmount, value: 5, currency: USD}
        shippingDestination: {"@type": DefinedRegion, addressCountry: US}
        deliveryTime: {"@type": ShippingDeliveryTime, transitTime: {minValue: 1, maxValue: 5, unitCode: DAY}}
product-feed:
  action: file
  path: /products.json
  example: true
  content: {products: [{id: 1, title: TODO, price: "10.00", link: $inner_url}]}
booking-action:
  action: head
  example: true
  content:
    {"@type": LocalBusiness, name: $name, potentialAction: {"@type": ReserveAction, target: $origin/book}}
seller-identity:
  action: head
  example: true
  content: {"@type": Organization, name: $name, url: $origin/, address: TODO, email: contact@$domain}
return-policy:
  action: head
  example: true
  content:
    "@type": MerchantReturnPolicy
    applicableCountry: US
    returnPolicyCategory: https://schema.org/MerchantReturnFiniteReturnWindow
    merchantReturnDays: 30
ucp: &ucp
  action: file
  path: /.well-known/ucp
  example: true
  content:
    ucp: &profile
      version: &version "2026-08-25"
      services: {dev.ucp.shopping: [{version: *version, transport: rest, endpoint: $origin/ucp}]}
      capabilities: {dev.ucp.shopping.checkout: [{version: *version}]}
      payment_handlers: {}
acp:
  action: file
  path: /.well-known/acp.json
  example: true
  content:
    protocol: {name: acp, version: "2026-04-17", supported_versions: ["2026-04-17"]}
    api_base_url: $origin/acp
    transports: [rest]
    capabilities: {services: [checkout]}
ap2:
  <<: *ucp
  instruction: If your checkout takes AP2 mandates, say so in {path}, as this profile does.
  content:
    ucp:
      <<: *profile
      capabilities:
        dev.ucp.shopping.checkout: [{version: *version}]
        dev.ucp.common.payment.ap2_mandate: [{version: *version}]
x402:
  action: file
  path: /.well-known/x402
  example: true
  content: {version: 1, resources: [$origin/api/items]}
mpp:
  <<: *openapi
  instruction: Give each paid operation x-payment-info, as this document does.
  content:
    <<: *api
    paths:
      /items: {get: {<<: *operation, x-payment-info: {intent: charge, method: card, amount: "100"}}}
