name: site
version: "0.7"
description: >-
  What a site publishes for AI agents, as a plain HTTP client can retrieve it. The checks, weights, grades, levels and
  profiles are Sweepmark's own, so its scores compare with no other service's.

tiers: {essential: 80, recommended: 20, emerging: 5}
dimensions: {protocol: 25, content: 22, discoverability: 20, bot-access: 18, commerce: 15}

values:
  search_and_user_agents: >-
    ['oai-searchbot', 'claude-searchbot', 'perplexitybot', 'applebot', 'amzn-searchbot', 'meta-webindexer',
    'chatgpt-user', 'claude-user', 'perplexity-user', 'meta-externalfetcher', 'mistralai-user', 'duckassistbot',
    'amzn-user', 'google-agent']
  other_ai_tokens: >-
    ['gptbot', 'claudebot', 'ccbot', 'meta-externalagent', 'bytespider', 'amazonbot', 'deepseekbot',
    'cohere-training-data-crawler', 'google-extended', 'applebot-extended', 'anthropic-ai', 'claude-web', 'cohere-ai',
    'facebookbot', 'ai2bot', 'diffbot', 'youbot', 'pangubot', 'timpibot', 'omgili', 'google-cloudvertexbot']
  ai_groups: >-
    list_filter(robots_agents, lambda token: token IN search_and_user_agents OR token IN other_ai_tokens)
  agents_denied: >-
    list_filter(search_and_user_agents,
    lambda token: if(token IN robots_agents, token IN robots_root_denied, '*' IN robots_root_denied))
  agent_rels: >-
    ['api-catalog', 'service-desc', 'service-doc', 'describedby', 'sitemap', 'ard', 'ai-catalog', 'agent-skills',
    'markdown-alternate']
  markdown_types: "['text/markdown', 'text/x-markdown', 'text/plain']"
  json_type: "'application/(.+[+])?json'"
  running_remotes: >-
    list_filter(mcp_remotes, lambda remote: remote.sign IN ('resource_metadata', 'json_rpc') OR remote.sign = 'plain'
    AND (remote.status BETWEEN 200 AND 299 OR remote.status IN (405, 406) AND remote.transport = 'streamable-http'))
  remote_answers: >-
    list_transform(mcp_remotes, lambda remote: concat(remote.url, ' (', coalesce(remote.status::VARCHAR, 'no answer'),
    if(remote.sign = 'catch_all', ', a page or the same as any other path', ''), ')'))
  readable_docs: >-
    list_filter(docs_pages, lambda page: page.words >= 60 OR page.words >= 5 AND page.chars <= 4096)
  sells_for_others: schema_sellers >= 2 OR 'AggregateOffer' IN schema_types AND 'sell-on' IN home_copy_topics

commercial: >-
  schema_priced_products > 0 OR ucp_found OR acp_found OR len(ap2_sources) > 0 OR len(x402_sources) > 0
  OR len(mpp_sources) > 0

scopes:
  all: {when: "true"}
  commerce: {when: commercial, note: Only for sites with a commercial signal.}
  api: {when: "profile IN ('developer', 'saas')", note: Only for developer and saas sites.}
  commerce and api:
    when: commercial AND profile IN ('developer', 'saas')
    note: Only for developer and saas sites with a commercial signal.

detection: {threshold: 3, margin: 2, fallback: general}

profiles:
  general: {}
  retail:
    dimensions: {protocol: 15, content: 18, discoverability: 17, bot-access: 15, commerce: 35}
    levels: {4: [product-schema, product-feed]}
  marketplace:
    dimensions: {protocol: 17, content: 17, discoverability: 16, bot-access: 15, commerce: 35}
    levels: {4: [product-schema, seller-identity]}
  publisher:
    dimensions: {protocol: 12, content: 35, discoverability: 25, bot-access: 23, commerce: 5}
    levels: {4: [article-schema, feed]}
  developer:
    dimensions: {protocol: 40, content: 25, discoverability: 15, bot-access: 15, commerce: 5}
    levels: {4: [openapi, docs]}
  saas:
    dimensions: {protocol: 33, content: 22, discoverability: 18, bot-access: 17, commerce: 10}
    levels: {4: [docs, oauth-discovery]}
  services:
    dimensions: {protocol: 15, content: 22, discoverability: 25, bot-access: 13, commerce: 25}
    levels: {4: [booking-action]}
  public:
    dimensions: {protocol: 18, content: 34, discoverability: 28, bot-access: 18, commerce: 2}
    levels: {4: [search-action]}

signals:
  priced-product: {profile: retail, weight: 4, when: schema_priced_products > 0 AND NOT sells_for_others}
  cart-link: {profile: retail, weight: 1, when: "'cart' IN home_link_topics"}
  shop-platform:
    profile: retail
    weight: 2
    when: home_platform IN ('shopify', 'woocommerce', 'magento', 'bigcommerce', 'prestashop', 'shopware')
  several-sellers: {profile: marketplace, weight: 4, when: schema_sellers >= 2}
  aggregate-offer: {profile: marketplace, weight: 2, when: "'AggregateOffer' IN schema_types"}
  sell-on-copy: {profile: marketplace, weight: 2, when: "'sell-on' IN home_copy_topics"}
  news-article: {profile: publisher, weight: 3, when: "'NewsArticle' IN schema_families"}
  blog-posting: {profile: publisher, weight: 2, when: "'BlogPosting' IN schema_families"}
  feed: {profile: publisher, weight: 1, when: feed_entries > 0}
  news-sitemap: {profile: publisher, weight: 3, when: sitemap_has_news}
  openapi: {profile: developer, weight: 2, when: openapi_found}
  api-catalog: {profile: developer, weight: 2, when: catalog_apis > 0}
  sdk-copy: {profile: developer, weight: 1, when: "'sdk' IN home_copy_topics"}
  dev-suffix: {profile: developer, weight: 1, when: scan_suffix = 'dev'}
  software-application: {profile: saas, weight: 2, when: "'SoftwareApplication' IN schema_families"}
  pricing-link: {profile: saas, weight: 1, when: "'pricing' IN home_link_topics"}
  sign-up-link: {profile: saas, weight: 1, when: "'sign-up' IN home_link_topics"}
  pricing-and-sign-up:
    profile: saas
    weight: 2
    when: "'pricing' IN home_link_topics AND 'sign-up' IN home_link_topics"
  local-business:
    profile: services
    weight: 2
    when: "'LocalBusiness' IN schema_families AND 'Store' NOT IN schema_families"
  opening-hours: {profile: services, weight: 1, when: schema_has_opening_hours}
  booking-copy: {profile: services, weight: 1, when: "'booking' IN home_copy_topics"}
  booking-action: {profile: services, weight: 2, when: schema_booking_actions > 0 OR schema_accepts_reservations}
  public-suffix:
    profile: public
    weight: 4
    when: regexp_matches(scan_suffix, '^(gov|edu|mil|int|gc[.]ca)$|(^|[.])(gov|edu|ac|mil|gouv|gob|govt|go|gv)[.][a-z]+$')
  public-body: {profile: public, weight: 3, when: "list_has_any(schema_types, ['GovernmentOrganization', 'NGO'])"}

blockers:
  excluded: {when: home_state = 'excluded', note: The exclusion list names the host or its address.}
  address_refused:
    when: home_state = 'address_refused'
    note: Its address is not public, and --allow-net does not cover it.
  no_such_host: {when: home_state = 'no_such_host', note: The name has no address in DNS.}
  dns_failure: {when: home_state = 'dns_failure', note: The resolver gave no usable answer for the name.}
  invalid_certificate: {when: home_state = 'invalid_certificate', note: Its TLS certificate is invalid.}
  robots_disallowed: {when: home_state = 'robots_disallowed', note: robots.txt forbids the homepage to this crawler.}
  robots_unreachable:
    when: home_state = 'robots_unreachable'
    note: robots.txt answered 5xx or could not be read, which forbids every request.
  crawl_delay: {when: home_state = 'crawl_delay', note: robots.txt asks for a longer Crawl-delay than the crawler waits.}
  challenge:
    when: home_state = 'challenge'
    note: A bot wall answered with a challenge or refusal page. That says nothing about the site behind it.
  rate_limited:
    when: home_state IN ('rate_limited', 'retry_after')
    note: The site answered 429, or asked for a longer pause than the crawler waits.
  refused:
    when: home_state = 'forbidden'
    note: "The homepage answered {home_status}, so the site refuses this crawler."
  server_error: {when: home_state = 'server_error', note: "The homepage answered {home_status}."}
  timeout: {when: home_state = 'timeout', note: The site gave no whole answer before the timeout.}
  redirect_failed:
    when: home_state = 'redirect_failed'
    note: The homepage's redirect looped, ran too long or named no HTTP URL.
  deadline:
    when: scan_hit_deadline
    note: The scan reached its deadline, so part of the site was never requested.
  internal_error: {when: home_state = 'internal_error', note: An internal error kept the homepage from being read.}
  no_response: {when: home_state <> 'read', note: "The homepage gave no usable response ({home_state})."}
  javascript_only:
    when: home_is_page AND home_words < 60 AND home_markup_chars > 4096
    note: >-
      The homepage has {home_words} readable words in {home_markup_chars} characters of markup, so it needs
      JavaScript to be read.

grades:
  A: {score: 85, label: nearly all in place}
  B: {score: 70, label: most in place}
  C: {score: 50, label: about half in place}
  D: {score: 30, label: some in place}
  F: {score: 0, label: little in place}

levels:
  0: {name: Unready}
  1: {name: Reachable, score: 30, requires: [reachable, https]}
  2: {name: Discoverable, score: 40, requires: [robots-txt, sitemap]}
  3: {name: Readable, score: 55, requires: [server-rendered, llms-txt, agent-access]}
  4: {name: Integrated, score: 70, requires: [markdown-negotiation, content-signals]}
  5: {name: Agent-native, score: 85, requires: [mcp-card, agent-skills, api-catalog, ucp]}

checks:
  # Discoverability

  reachable:
    dimension: discoverability
    tier: essential
    weight: 2
    impact: high
    rationale: An agent that is given the site's name starts at the homepage.
    requests: /
    observes: The homepage answers 2xx. With 401, 402, 403, 406, 407, 408, 425, 429, 451 or 5xx the site is not measured.
    fix: Answer GET / with 200.
    rules:
      - when: home_state = 'read' AND home_status BETWEEN 200 AND 299
        status: pass
        reason: answers
        detail: The homepage answered {home_status}.
      - {status: fail, reason: bad_status, detail: "The homepage answered {home_status}."}

  https:
    dimension: discoverability
    tier: essential
    weight: 2
    impact: high
    rationale: Over plain HTTP, anyone on the path can rewrite what an agent reads.
    requests: /
    observes: The homepage lands on HTTPS.
    fix: Serve the site over HTTPS, and redirect HTTP to it.
    rules:
      - when: home_state = 'read' AND starts_with(home_url, 'https:')
        status: pass
        reason: https
        detail: The homepage landed on {home_url}.
      - {status: fail, reason: plain_http, detail: "The homepage landed on {home_url}."}

  sitemap:
    dimension: discoverability
    tier: essential
    weight: 3
    impact: high
    proves_document: true
    rationale: A sitemap lets an agent find pages without crawling for them.
    requests: The Sitemap lines of robots.txt and /sitemap.xml, then /sitemap_index.xml and /wp-sitemap.xml. 9 files at most.
    observes: A sitemap, or an index with a readable child, lists a URL. Partial if only a lenient reader accepts it.
    fix: Publish a well-formed /sitemap.xml, and name it in a Sitemap line of robots.txt.
    rules:
      - when: sitemap_found AND len(sitemap_defects) > 0
        status: warn
        reason: lenient_only
        detail: "{sitemap_url} lists {sitemap_urls} URLs, but only a lenient reader gets them: {sitemap_defects}."
      - when: >-
          sitemap_found AND NOT regexp_matches(sitemap_media_type,
          if(sitemap_gzipped, 'gzip|octet-stream|xml|text/plain', if(sitemap_form = 'text', 'text/plain', '[/+]xml$')))
        status: warn
        reason: wrong_media_type
        detail: "{sitemap_url} is served as '{sitemap_media_type}'."
      - when: sitemap_found
        status: pass
        reason: present
        detail: "{sitemap_urls} URLs were read, starting at {sitemap_url}; {sitemap_foreign_urls} are on another origin."
      - {status: fail, reason: absent, detail: No sitemap lists a URL.}

  page-metadata:
    dimension: discoverability
    tier: essential
    weight: 1
    rationale: A title and a description tell an agent what a page is before it reads it.
    requests: /
    observes: The homepage has a title and a meta description. Partial with one of them.
    fix: Give the homepage a title element and a meta description.
    rules:
      - when: home_title <> '' AND home_has_description
        status: pass
        reason: present
        detail: The title is '{home_title}', and there is a description.
      - when: home_title <> '' OR home_has_description
        status: warn
        reason: one_of_two
        detail: The homepage has no {if(home_has_description, 'title', 'meta description')}.
      - {status: fail, reason: absent, detail: The homepage has no title and no meta description.}

  sitemap-lastmod:
    dimension: discoverability
    tier: recommended
    weight: 1
    impact: low
    rationale: Dates let an agent fetch only what changed.
    requests: The sitemap.
    observes: At least half of the entries read have a valid lastmod. Partial if some have.
    fix: Give each sitemap entry a lastmod in W3C date format.
    rules:
      - when: sitemap_dated_urls > 0 AND sitemap_dated_urls * 2 >= sitemap_urls
        status: pass
        reason: dated
        detail: &dated "{sitemap_dated_urls} of {sitemap_urls} entries have a valid lastmod."
      - {when: sitemap_dated_urls > 0, status: warn, reason: some_dated, detail: *dated}
      - {when: sitemap_found, status: fail, reason: undated, detail: *dated}
      - {status: fail, reason: no_sitemap, detail: No sitemap lists a URL.}

  link-headers:
    dimension: discoverability
    tier: recommended
    weight: 2
    rationale: A Link header points an agent at machine-readable documents without its parsing any HTML.
    requests: /
    observes: >-
      The homepage's Link header has api-catalog, service-desc, service-doc, describedby, sitemap, ard, ai-catalog,
      agent-skills or a Markdown alternate. Partial if one is only a link element.
    fix: 'Send a header such as Link: </llms.txt>; rel="describedby" with the homepage.'
    rules:
      - when: list_has_any(home_header_rels, agent_rels)
        status: pass
        reason: present
        detail: The Link header has {home_header_rels}.
      - when: list_has_any(home_element_rels, agent_rels)
        status: warn
        reason: element_only
        detail: "Only link elements have {list_sort(list_intersect(home_element_rels, agent_rels))}."
      - {status: fail, reason: absent, detail: "No relation is for agents. In the Link header: {home_header_rels}."}

  canonical:
    dimension: discoverability
    tier: recommended
    weight: 1
    impact: low
    rationale: One canonical URL tells an agent which address to cite.
    requests: /
    observes: One canonical URL, on this registrable domain. Partial if it is relative, or there are several.
    fix: Give the homepage one link element with rel="canonical" and its absolute URL.
    rules:
      - when: home_canonicals > 1
        status: warn
        reason: several
        detail: The homepage has {home_canonicals} different canonical URLs.
      - {when: home_relative_canonicals = 1, status: warn, reason: relative, detail: The canonical URL is relative.}
      - {when: home_own_canonicals = 1, status: pass, reason: present, detail: "There is 1 canonical URL, on this domain."}
      - {when: home_canonicals = 1, status: fail, reason: foreign, detail: The canonical URL is on another domain.}
      - {status: fail, reason: absent, detail: The homepage has no canonical URL.}

  real-404:
    dimension: discoverability
    tier: recommended
    weight: 2
    rationale: A site that answers 200 for every path leaves an agent unable to tell a page from a miss.
    requests: One made-up path, the control.
    observes: The control answers 404 or 410. Partial with another 4xx.
    fix: Answer 404 for paths that do not exist, instead of the homepage or a redirect to it.
    rules:
      - when: control_status IN (404, 410)
        status: pass
        reason: not_found
        detail: &control A made-up path answered {control_status}.
      - {when: control_status BETWEEN 400 AND 499, status: warn, reason: other_4xx, detail: *control}
      - {status: fail, reason: catch_all, detail: *control}

  organization-schema:
    dimension: discoverability
    tier: recommended
    weight: 2
    rationale: An agent needs to know who is behind a site before it relies on it.
    requests: &pages The homepage and up to 3 sampled pages.
    observes: An Organization or Person with name and url. Partial with a name only.
    fix: Add JSON-LD for an Organization, with name and url, to the homepage.
    rules:
      - when: len(schema_organization) = 2
        status: pass
        reason: present
        detail: An Organization or Person has a name and a url.
      - when: len(schema_organization) = 1
        status: warn
        reason: name_only
        detail: An Organization or Person has a name but no url.
      - {status: fail, reason: absent, detail: "No named Organization or Person on {schema_pages} pages."}

  breadcrumb:
    dimension: discoverability
    tier: recommended
    weight: 1
    impact: low
    rationale: A breadcrumb trail shows an agent where a page sits in the site.
    requests: *pages
    observes: >-
      A BreadcrumbList of two or more entries, each with position, name and a URL as item, which the last may omit.
      Partial with defects.
    fix: Add a BreadcrumbList to inner pages, with position, name and item for each entry.
    rules:
      - when: schema_valid_breadcrumbs > 0
        status: pass
        reason: present
        detail: "{schema_valid_breadcrumbs} of {schema_breadcrumbs} trails are valid."
      - when: schema_breadcrumbs > 0
        status: warn
        reason: defects
        detail: Each of {schema_breadcrumbs} trails is under two entries long, or lacks a position, name or item URL.
      - {status: fail, reason: absent, detail: "No BreadcrumbList on {schema_pages} pages."}

  dns-aid:
    dimension: discoverability
    tier: emerging
    weight: 1
    impact: low
    maturity: draft
    rationale: A DNS record lets an agent find a domain's agent endpoint before any HTTP request.
    requests: TXT at _agent.<domain>, and SVCB and TXT at _index._agents.<domain>.
    observes: >-
      A valid agent record. Partial with defects. Out of scope for an IP address, and not measured when the resolver is
      off or answers no question.
    reproduce: dig +short TXT _agent.{host} SVCB _index._agents.{host} TXT _index._agents.{host}
    fix: Publish a TXT record at _agent.<domain>, such as "v=aid2;u=https://<domain>/mcp;p=mcp".
    rules:
      - {when: dns_is_address, status: na, na_reason: out_of_scope, reason: no_domain, detail: The host is no domain name.}
      - {when: dns_valid_records > 0, status: pass, reason: present, detail: "Valid agent records: {dns_valid_records}."}
      - when: dns_defective_records > 0
        status: warn
        reason: defects
        detail: "Agent records with a missing or malformed part: {dns_defective_records}."
      - {status: fail, reason: absent, detail: "No agent record at {dns_questions}."}

  # Content Accessibility

  server-rendered:
    dimension: content
    tier: essential
    weight: 3
    impact: high
    rationale: Most agents run no JavaScript, so they see only the text that is in the HTML.
    requests: /
    observes: 150 readable words on the homepage. Partial from 60.
    fix: Render the homepage's text on the server.
    rules:
      - when: home_words >= 150
        status: pass
        reason: enough_words
        detail: &words The homepage has {home_words} readable words without JavaScript; 150 pass.
      - {when: home_words >= 60, status: warn, reason: few_words, detail: *words}
      - {status: fail, reason: too_few_words, detail: *words}

  llms-txt:
    dimension: content
    tier: essential
    weight: 3
    impact: high
    maturity: draft
    proves_document: true
    rationale: llms.txt gives an agent a short, curated way into the site.
    requests: /llms.txt, and up to 5 of its same-origin links.
    observes: >-
      An H1 first, a blockquote, a link, and every sampled link answers 2xx. Partial with an H1 but not all of these.
      A link without an answer counts for nothing either way.
    fix: Publish /llms.txt with an H1, a one-line blockquote summary, and Markdown links to your main pages.
    rules:
      - {when: NOT llms_h1_first, status: warn, reason: h1_not_first, detail: Other lines come before the H1.}
      - when: NOT llms_has_summary
        status: warn
        reason: no_blockquote
        detail: No blockquote follows the H1.
      - {when: llms_links = 0, status: warn, reason: no_links, detail: The file has no Markdown link.}
      - when: len(llms_broken_links) > 0
        status: warn
        reason: broken_links
        detail: "Of {llms_links_sampled} links requested, these are missing: {llms_broken_links}."
      - when: llms_media_type NOT IN markdown_types
        status: warn
        reason: wrong_media_type
        detail: It is served as '{llms_media_type}'.
      - when: llms_found
        status: pass
        reason: present
        detail: >-
          It has an H1, a blockquote and {llms_links} links. Of {llms_links_sampled} requested,
          {llms_links_sampled - llms_unanswered_links} answered 2xx and {llms_unanswered_links} gave no usable answer.
      - {status: fail, reason: absent, detail: /llms.txt gives no Markdown with an H1.}

  structured-data:
    dimension: content
    tier: essential
    weight: 2
    impact: high
    rationale: Typed data spares an agent from guessing facts out of prose.
    requests: *pages
    observes: >-
      A typed schema.org item, in JSON-LD or microdata. Partial beside a broken block, or if only a lenient reader
      finds it.
    fix: Describe each page in a valid JSON-LD block with a schema.org @context and @type.
    rules:
      - when: schema_items > 0 AND schema_broken_blocks = 0
        status: pass
        reason: present
        detail: "{schema_items} items on {schema_pages} pages: {schema_types}."
      - when: schema_items > 0
        status: warn
        reason: broken_block
        detail: "{schema_items} items, beside {schema_broken_blocks} blocks that are not JSON."
      - when: schema_lenient_items > 0
        status: warn
        reason: lenient_only
        detail: "{schema_lenient_items} items are in blocks that are not JSON or have no @context."
      - {status: fail, reason: absent, detail: "No schema.org item on {schema_pages} pages."}

  markdown-negotiation:
    dimension: content
    tier: essential
    weight: 2
    impact: high
    rationale: Markdown carries the same page in a fraction of the tokens.
    requests: "The homepage with Accept: text/markdown, and the control likewise if that gives Markdown."
    observes: "The answer is Markdown of the same page, with Vary: Accept. Partial without Vary."
    reproduce: "curl -sSiL -H 'Accept: text/markdown' {url}"
    fix: "Answer Accept: text/markdown with the page as text/markdown, and send Vary: Accept."
    rules:
      - when: negotiation_overlap < 0.25
        status: fail
        reason: other_page
        detail: Markdown came back, but only {round(100 * negotiation_overlap)}% of its words are on the homepage.
      - when: negotiation_media_type NOT IN ('text/markdown', 'text/x-markdown')
        status: warn
        reason: wrong_media_type
        detail: Markdown came back as '{negotiation_media_type}'.
      - {when: negotiation_varies, status: pass, reason: present, detail: "Markdown came back, with Vary: Accept."}
      - {when: negotiation_found, status: warn, reason: no_vary, detail: "Markdown came back, without Vary: Accept."}
      - {status: fail, reason: absent, detail: "Accept: text/markdown did not turn the homepage into Markdown."}

  article-schema:
    dimension: content
    tier: essential
    weight: 2
    scope: [publisher]
    impact: high
    rationale: An agent cites an article by its headline, author and date.
    requests: *pages
    observes: An Article with headline, author and datePublished. Otherwise the share of the three.
    fix: Give each article JSON-LD with headline, author and datePublished.
    rules:
      - {when: len(schema_article) = 3, status: pass, reason: present, detail: "An Article has {schema_article}."}
      - when: len(schema_article) > 0
        status: warn
        points: len(schema_article) / 3
        reason: incomplete
        detail: Of headline, author and datePublished, the fullest Article has {schema_article}.
      - {status: fail, reason: absent, detail: "No Article with a headline, author or date on {schema_pages} pages."}

  markdown-alternate:
    dimension: content
    tier: recommended
    weight: 1
    rationale: A Markdown twin serves agents that cannot set an Accept header.
    requests: A declared Markdown alternate, and /index.md.
    observes: One of them is Markdown.
    fix: Publish /index.md, or declare a twin with rel="alternate" type="text/markdown".
    rules:
      - {when: twin_media_type IN markdown_types, status: pass, reason: present, detail: "{twin_url} is Markdown."}
      - {when: twin_found, status: warn, reason: wrong_media_type, detail: "{twin_url} is served as '{twin_media_type}'."}
      - {status: fail, reason: absent, detail: Neither a declared twin nor /index.md is Markdown.}

  semantic-html:
    dimension: content
    tier: recommended
    weight: 1
    impact: low
    rationale: Landmarks let an agent skip navigation and go to the content.
    requests: /
    observes: The homepage has a main landmark and an h1. Partial with one of them.
    fix: Wrap the content in a main element, and give it an h1.
    rules:
      - {when: home_has_main AND home_has_h1, status: pass, reason: present, detail: The homepage has main and h1.}
      - when: home_has_main OR home_has_h1
        status: warn
        reason: one_of_two
        detail: The homepage has no {if(home_has_main, 'h1', 'main landmark')}.
      - {status: fail, reason: absent, detail: The homepage has no main landmark and no h1.}

  language:
    dimension: content
    tier: recommended
    weight: 1
    impact: low
    rationale: A declared language tells an agent how to read and quote the text.
    requests: /
    observes: A well-formed lang on html. Partial with only Content-Language.
    fix: Give the html element a BCP 47 tag, such as lang="en-GB".
    rules:
      - {when: home_lang_well_formed, status: pass, reason: present, detail: "lang is '{home_lang}'."}
      - when: home_content_language <> ''
        status: warn
        reason: header_only
        detail: Content-Language is '{home_content_language}', but html has no well-formed lang.
      - {when: home_lang <> '', status: fail, reason: malformed, detail: "lang is '{home_lang}', which is no language tag."}
      - {status: fail, reason: absent, detail: The homepage declares no language.}

  accessible-controls:
    dimension: content
    tier: recommended
    weight: 1
    rationale: A browser agent finds a control by its accessible name.
    requests: /
    observes: Every link, button and field on the homepage has a name. From one half up, the share that has.
    fix: Give each link, button and field some text, a label or an aria-label.
    rules:
      - when: home_is_page AND home_named_controls = home_controls
        status: pass
        reason: all_named
        detail: &controls "{home_named_controls} of {home_controls} links, buttons and fields have a name."
      - when: home_is_page AND home_named_controls * 2 >= home_controls
        status: warn
        points: home_named_controls / home_controls
        reason: some_named
        detail: *controls
      - {when: home_is_page, status: fail, reason: few_named, detail: *controls}
      - {status: fail, reason: no_page, detail: "The homepage answered {home_status} without an HTML page."}

  cache-validators:
    dimension: content
    tier: recommended
    weight: 1
    impact: low
    rationale: A validator lets an agent check for a change without downloading the page.
    requests: /
    observes: The homepage has ETag or Last-Modified.
    fix: Send ETag or Last-Modified with the homepage.
    rules:
      - {when: len(home_validators) > 0, status: pass, reason: present, detail: "The homepage sends {home_validators}."}
      - {status: fail, reason: absent, detail: The homepage sends neither ETag nor Last-Modified.}

  feed:
    dimension: content
    tier: recommended
    weight: 2
    scope: [publisher]
    rationale: A feed tells an agent what is new in one request.
    requests: Up to 2 feeds that the homepage links to.
    observes: A linked RSS, Atom or JSON feed has an entry. Partial if it is empty.
    fix: Publish a feed, and link it from the homepage with rel="alternate".
    rules:
      - {when: feed_entries = 0, status: warn, reason: empty, detail: "{feed_url} has no entry."}
      - when: NOT regexp_matches(feed_media_type, '[/+](xml|json)$')
        status: warn
        reason: wrong_media_type
        detail: "{feed_url} is served as '{feed_media_type}'."
      - {when: feed_found, status: pass, reason: present, detail: "{feed_entries} entries were read from {feed_url}."}
      - {status: fail, reason: absent, detail: The homepage links to no readable feed.}

  llms-full-txt:
    dimension: content
    tier: emerging
    weight: 1
    scope: [developer, saas, publisher]
    impact: low
    maturity: experimental
    rationale: One file with all the text saves an agent many requests.
    requests: /llms-full.txt
    observes: It is Markdown with a heading.
    fix: Publish your main content as one Markdown file at /llms-full.txt.
    rules:
      - when: llms_full_media_type IN markdown_types
        status: pass
        reason: present
        detail: It is Markdown, and opens with {llms_full_headings} headings.
      - {when: llms_full_found, status: warn, reason: wrong_media_type, detail: "It is served as '{llms_full_media_type}'."}
      - {status: fail, reason: absent, detail: /llms-full.txt gives no Markdown with a heading.}

  agents-md:
    dimension: content
    tier: emerging
    weight: 1
    impact: low
    maturity: experimental
    rationale: It tells an agent how the site wants to be used.
    requests: /agents.md and /AGENTS.md
    observes: One of them is Markdown with a heading.
    fix: Publish /agents.md, with a heading and your guidance for agents.
    rules:
      - when: agents_md_media_type IN markdown_types
        status: pass
        reason: present
        detail: "{agents_md_url} is Markdown with {agents_md_headings} headings."
      - {when: agents_md_found, status: warn, reason: wrong_media_type, detail: "It is served as '{agents_md_media_type}'."}
      - {status: fail, reason: absent, detail: Neither /agents.md nor /AGENTS.md gives Markdown with a heading.}

  # Bot Access Control

  robots-txt:
    dimension: bot-access
    tier: essential
    weight: 2
    impact: high
    proves_document: true
    rationale: robots.txt is where a crawler learns what it may fetch.
    requests: /robots.txt
    observes: Text with at least one group or Sitemap line. Partial if it is served but holds no record.
    fix: Publish /robots.txt as UTF-8 text/plain, with a User-agent group and a Sitemap line.
    rules:
      - when: robots_found AND robots_groups + robots_sitemaps = 0
        status: warn
        reason: no_records
        detail: It has no group and no Sitemap line.
      - {when: robots_is_utf16, status: warn, reason: not_utf8, detail: "It is UTF-16, which crawlers need not read."}
      - when: robots_media_type <> 'text/plain'
        status: warn
        reason: wrong_media_type
        detail: It is served as '{robots_media_type}'.
      - when: robots_found
        status: pass
        reason: present
        detail: "Groups: {robots_groups}. Sitemap lines: {robots_sitemaps}."
      - {status: fail, reason: absent, detail: /robots.txt gives no robots file.}

  indexable:
    dimension: bot-access
    tier: essential
    weight: 1
    impact: high
    rationale: A noindex keeps the site out of the indexes that agents search.
    requests: /
    observes: The homepage has no noindex in a header or a meta element.
    fix: Remove noindex from the homepage's X-Robots-Tag header and robots meta element.
    rules:
      - {when: home_noindex, status: fail, reason: noindex, detail: The homepage says noindex.}
      - {when: NOT home_noindex, status: pass, reason: indexable, detail: The homepage has no noindex.}
      - {status: fail, reason: no_page, detail: "The homepage answered {home_status}, so there is nothing to index."}

  ai-crawler-rules:
    dimension: bot-access
    tier: essential
    weight: 1
    rationale: A group for an AI crawler shows a decision, whichever way it goes.
    requests: /robots.txt
    observes: A group for a known AI token. Partial with only a * group.
    fix: Add groups to robots.txt for the AI crawlers that you allow or forbid, such as GPTBot and ClaudeBot.
    rules:
      - {when: robots_found AND len(ai_groups) > 0, status: pass, reason: present, detail: "There are groups for {ai_groups}."}
      - when: robots_found AND '*' IN robots_agents
        status: warn
        reason: star_only
        detail: There is a * group, but none for an AI token.
      - {status: fail, reason: absent, detail: No robots.txt group applies to an AI crawler.}

  agent-access:
    dimension: bot-access
    tier: essential
    weight: 2
    impact: high
    rationale: Search and user-triggered agents bring a person to the site. Training crawlers are not judged.
    requests: /robots.txt
    observes: Each of 14 such agents may fetch /, as with no robots.txt. Otherwise the share that may.
    fix: Allow / in robots.txt to search and user-triggered agents, such as OAI-SearchBot and Claude-User.
    rules:
      - when: len(robots_root_denied) = 0 OR robots_state = 'read' AND len(agents_denied) = 0
        status: pass
        reason: all_allowed
        detail: All {len(search_and_user_agents)} search and user-triggered agents may fetch /.
      - when: robots_state = 'read' AND len(agents_denied) < len(search_and_user_agents)
        status: warn
        points: 1 - len(agents_denied) / len(search_and_user_agents)
        reason: some_denied
        detail: "{len(agents_denied)} of {len(search_and_user_agents)} agents may not fetch /: {agents_denied}."
      - {status: fail, reason: all_denied, detail: "None of {len(search_and_user_agents)} agents may fetch /."}

  content-signals:
    dimension: bot-access
    tier: recommended
    weight: 2
    maturity: draft
    proves_document: true
    rationale: It says what may be done with the content, whichever way the site decides.
    requests: /robots.txt and /
    observes: A valid Content-Signal in robots.txt or a header. Partial if one is there without a valid key.
    fix: "Add a line such as Content-Signal: search=yes, ai-input=yes, ai-train=no to robots.txt."
    rules:
      - {when: len(signal_values) > 0, status: pass, reason: present, detail: "Content-Signal says {signal_values}."}
      - when: signal_found
        status: warn
        reason: no_valid_key
        detail: Content-Signal sets none of search, ai-input and ai-train to yes or no.
      - {status: fail, reason: absent, detail: There is no Content-Signal in robots.txt or the homepage's headers.}

  policy-consistency:
    dimension: bot-access
    tier: recommended
    weight: 1
    rationale: An agent cannot obey two statements that disagree.
    requests: /robots.txt, /, /.well-known/tdmrep.json and a declared RSL licence.
    observes: A usage policy is stated, and its sources agree about /. Partial if they disagree.
    fix: State one usage policy, and make Content-Signal, Content-Usage and TDMRep say the same.
    rules:
      - when: len(policy_conflicts) > 0
        status: warn
        reason: conflict
        detail: "The statements disagree on {policy_conflicts}. Sources: {policy_sources}."
      - {when: len(policy_sources) > 0, status: pass, reason: consistent, detail: "No conflict among {policy_sources}."}
      - {status: fail, reason: absent, detail: No usage policy is stated.}

  security-txt:
    dimension: bot-access
    tier: recommended
    weight: 2
    proves_document: true
    rationale: An agent that meets a vulnerability needs somewhere to report it.
    requests: /.well-known/security.txt and /security.txt
    observes: >-
      Contact, and one Expires that is later than the scan. Partial if it is only at the legacy path, or its PGP armour
      is broken. A signature is not verified.
    fix: Publish /.well-known/security.txt with a Contact URI and one RFC 3339 Expires under a year ahead.
    not_scored: security_endpoints
    rules:
      - when: security_contacts + security_bare_contacts = 0
        status: fail
        reason: no_contact
        detail: It has no usable Contact.
      - when: security_expires_fields <> 1
        status: fail
        reason: not_one_expires
        detail: It has {security_expires_fields} Expires fields, and needs exactly one.
      - when: security_found AND security_expires IS NULL
        status: fail
        reason: bad_expires
        detail: Expires is not an RFC 3339 time.
      - {when: security_expires <= scanned_at, status: fail, reason: expired, detail: "It expired at {security_expires}."}
      - {when: security_at_legacy_path, status: warn, reason: legacy_path, detail: It is only at /security.txt.}
      - {when: security_armour = 'broken', status: warn, reason: broken_armour, detail: Its PGP armour is broken.}
      - {when: security_contacts = 0, status: warn, reason: bare_contact, detail: "Its Contact is no URI, such as mailto:."}
      - when: security_media_type <> 'text/plain'
        status: warn
        reason: wrong_media_type
        detail: It is served as '{security_media_type}'.
      - when: security_found
        status: pass
        reason: present
        detail: >-
          It has a Contact, and expires at {security_expires}.{if(security_armour = 'loose',
          ' Its PGP armour has a BOM, a leading blank line or LF endings, which strict readers refuse.', '')}
      - {status: fail, reason: absent, detail: There is no security.txt.}

  rate-limit-headers:
    dimension: bot-access
    tier: recommended
    weight: 1
    scope: api
    maturity: draft
    rationale: An agent that knows its quota can slow down before it is refused.
    requests: Nothing of its own. A 429 is never provoked.
    observes: RateLimit headers on any same-origin answer. Partial with only X-RateLimit headers.
    fix: Send RateLimit and RateLimit-Policy headers.
    rules:
      - {when: len(ratelimit_headers) > 0, status: pass, reason: present, detail: "Seen: {ratelimit_headers}."}
      - when: len(ratelimit_legacy_headers) > 0
        status: warn
        reason: legacy_only
        detail: Only {ratelimit_legacy_headers} was seen.
      - {status: fail, reason: absent, detail: No answer had a RateLimit header.}

  usage-preferences:
    dimension: bot-access
    tier: emerging
    weight: 1
    impact: low
    maturity: draft
    rationale: These are the forms of usage policy that standards bodies are settling on.
    requests: /robots.txt, / and /.well-known/tdmrep.json
    observes: Content-Usage, a __usage_ai-training group, or TDMRep.
    fix: "Add a line such as Content-Usage: train-ai=n, search=y to robots.txt."
    rules:
      - {when: len(usage_sources) > 0, status: pass, reason: present, detail: "Stated in {usage_sources}."}
      - {status: fail, reason: absent, detail: "There is no valid Content-Usage, __usage_ai-training group or TDMRep."}

  rsl-license:
    dimension: bot-access
    tier: emerging
    weight: 1
    scope: [publisher]
    impact: low
    maturity: draft
    rationale: An RSL licence gives an agent the terms on which it may use the content.
    requests: Up to 2 licences declared in robots.txt or on the homepage.
    observes: A declared RSL licence parses. Partial if it is declared but unreadable.
    fix: Publish an RSL document, and name it in a License line of robots.txt.
    rules:
      - when: NOT regexp_matches(rsl_media_type, '[/+]xml$')
        status: warn
        reason: wrong_media_type
        detail: "{rsl_url} is served as '{rsl_media_type}'."
      - {when: rsl_found, status: pass, reason: present, detail: "{rsl_url} holds an RSL licence."}
      - when: rsl_declared > 0 AND NOT rsl_found
        status: warn
        reason: unreadable
        detail: "{rsl_declared} licences are declared, and none parses as RSL."
      - {status: fail, reason: absent, detail: No RSL licence is declared.}

  web-bot-auth:
    dimension: bot-access
    tier: emerging
    weight: 1
    scope: api
    impact: low
    maturity: draft
    rationale: A key directory lets others verify the requests that this site's own agents sign.
    requests: /.well-known/http-message-signatures-directory
    observes: A key directory, served without a redirect, with a public key and no private part.
    fix: Publish your public keys as a JWKS at /.well-known/http-message-signatures-directory.
    rules:
      - when: botauth_private_keys > 0
        status: fail
        reason: private_key
        detail: "{botauth_private_keys} keys hold a private part. Replace them."
      - {when: botauth_public_keys = 0, status: fail, reason: no_keys, detail: The directory has no public key.}
      - {when: botauth_redirected, status: fail, reason: redirected, detail: "It redirects, which verifiers do not follow."}
      - when: botauth_media_type <> 'application/http-message-signatures-directory+json'
        status: warn
        reason: wrong_media_type
        detail: It is served as '{botauth_media_type}'.
      - {when: botauth_found, status: pass, reason: present, detail: "Public keys: {botauth_public_keys}."}
      - {status: fail, reason: absent, detail: There is no key directory.}

  # Protocol Discovery

  openapi:
    dimension: protocol
    tier: essential
    weight: 2
    scope: api
    impact: high
    proves_document: true
    rationale: An OpenAPI document turns an API into tools that an agent can call.
    requests: >-
      Up to 2 service-desc links, /openapi.json and /openapi.yaml, then /swagger.json, /.well-known/openapi.json,
      /api/openapi.json and /v3/api-docs. One declared GET operation, which is not scored.
    observes: OpenAPI or Swagger with a title, a version and an operation. Partial if it misses any.
    fix: Publish /openapi.json with info.title, info.version and your operations.
    not_scored: openapi_endpoints
    rules:
      - {when: len(openapi_missing) > 0, status: warn, reason: incomplete, detail: "{openapi_url} lacks {openapi_missing}."}
      - when: NOT regexp_matches(openapi_media_type, 'json|ya?ml|openapi')
        status: warn
        reason: wrong_media_type
        detail: "{openapi_url} is served as '{openapi_media_type}'."
      - {when: openapi_found, status: pass, reason: present, detail: "{openapi_url} has {openapi_operations} operations."}
      - {status: fail, reason: absent, detail: There is no OpenAPI document at a declared or usual path.}

  docs:
    dimension: protocol
    tier: essential
    weight: 2
    scope: api
    impact: high
    rationale: An agent reads the documentation to learn what a schema does not say.
    requests: >-
      Up to 3 pointers on the homepage: service-doc first, then links in which a whole path segment names a
      documentation section. The API catalog's pointers are not requested.
    observes: A requested pointer answers with a page that is readable without JavaScript. Partial with a pointer that was not requested.
    fix: Link your documentation from the homepage with rel="service-doc", and render its text on the server.
    rules:
      - when: len(readable_docs) > 0
        status: pass
        reason: present
        detail: "{readable_docs[1].url} has {readable_docs[1].words} readable words."
      - {when: len(docs_unrequested) > 0, status: warn, reason: not_requested, detail: "Not requested: {docs_unrequested}."}
      - when: docs_requested > 0
        status: fail
        reason: unreadable
        detail: None of {docs_requested} pointers gave a readable page.
      - {status: fail, reason: absent, detail: The homepage points to no documentation.}

  mcp-card:
    dimension: protocol
    tier: recommended
    weight: 3
    impact: high
    maturity: draft
    proves_document: true
    rationale: A server card tells an agent that the site has MCP tools, and how to connect.
    requests: >-
      Cards that the AI catalog names, /.well-known/mcp/server-card.json, /.well-known/mcp.json and /mcp/server-card,
      then three older paths. A GET to up to 2 same-origin remotes.
    observes: >-
      A card, current or legacy, with a name and a transport, and a requested remote is running: it answers 2xx, 405 or
      406 (streamable-http), 401 naming resource_metadata, or a JSON-RPC error. Partial with no transport, or if no
      requested remote is running.
    fix: Publish a server card with a name and a streamable-http remote at /.well-known/mcp/server-card.json.
    rules:
      - when: len(mcp_transports) = 0
        status: warn
        reason: no_transport
        detail: The card for '{mcp_name}' offers no MCP transport.
      - when: mcp_state = 'read' AND len(mcp_remotes) > 0 AND len(running_remotes) = 0
        status: warn
        reason: not_running
        detail: "No remote of '{mcp_name}' answers like an MCP server: {remote_answers}."
      - when: NOT regexp_full_match(mcp_media_type, json_type) AND (len(mcp_remotes) = 0 OR len(running_remotes) > 0)
        status: warn
        reason: wrong_media_type
        detail: "{mcp_url} is served as '{mcp_media_type}'."
      - when: len(mcp_remotes) = 0 OR len(running_remotes) > 0
        status: pass
        reason: present
        detail: "'{mcp_name}' offers {mcp_transports}. Requested: {remote_answers}. Not requested: {mcp_unrequested}."
      - {status: fail, reason: absent, detail: There is no MCP server card with a name.}

  agent-skills:
    dimension: protocol
    tier: recommended
    weight: 2
    maturity: draft
    proves_document: true
    rationale: A skills index hands an agent tested instructions, with digests to check them by.
    requests: /.well-known/agent-skills/index.json, then /.well-known/skills/index.json. Up to 3 same-origin artifacts.
    observes: >-
      A 0.2 index whose sampled artifacts match their digests. Partial without digests, or if an artifact is missing.
      No index, or a mismatch, fails.
    fix: Publish a 0.2 index at /.well-known/agent-skills/index.json, and rebuild its digests on each deploy.
    rules:
      - when: len(skills_mismatched) > 0
        status: fail
        reason: digest_mismatch
        detail: "These do not match their digests: {skills_mismatched}."
      - when: len(skills_defects) > 0
        status: warn
        reason: not_current
        detail: The index of {skills_entries} skills lacks {skills_defects}.
      - {when: len(skills_missing) > 0, status: warn, reason: artifact_missing, detail: "Missing: {skills_missing}."}
      - when: NOT regexp_full_match(skills_media_type, json_type)
        status: warn
        reason: wrong_media_type
        detail: It is served as '{skills_media_type}'.
      - when: skills_unanswered = 0
        status: pass
        reason: present
        detail: "Skills listed: {skills_entries}. Same-origin artifacts that were requested and match: {skills_matched}."
      - {status: fail, reason: absent, detail: There is no index that lists a skill.}

  api-catalog:
    dimension: protocol
    tier: essential
    weight: 1
    scope: api
    proves_document: true
    rationale: One well-known address leads an agent to every API of the site.
    requests: /.well-known/api-catalog, and a catalog that the homepage links to.
    observes: An RFC 9727 linkset that names an API. Partial if it names none.
    fix: Publish /.well-known/api-catalog as application/linkset+json, with a service-desc link for each API.
    not_scored: catalog_endpoints
    rules:
      - when: catalog_apis = 0
        status: warn
        reason: no_apis
        detail: The linkset has no item or service-desc link.
      - when: catalog_media_type <> 'application/linkset+json'
        status: warn
        reason: wrong_media_type
        detail: It is served as '{catalog_media_type}'.
      - {when: catalog_found, status: pass, reason: present, detail: "Links that name an API: {catalog_apis}."}
      - {status: fail, reason: absent, detail: There is no API catalog.}

  oauth-discovery:
    dimension: protocol
    tier: essential
    weight: 1
    scope: api
    proves_document: true
    rationale: With OAuth metadata an agent can get a token without a person reading the documentation.
    requests: >-
      /.well-known/oauth-authorization-server, openid-configuration and oauth-protected-resource, the metadata that an
      MCP remote points to, and that of a same-origin authorization server which the resource names.
    observes: >-
      Valid authorization-server, OpenID or protected-resource metadata. Partial if a requested same-origin server has
      none, or required fields are missing.
    fix: Publish RFC 8414 or RFC 9728 metadata whose issuer or resource is this origin.
    not_scored: oauth_endpoints
    rules:
      - when: len(oauth_dangling_servers) > 0
        status: warn
        reason: server_without_metadata
        detail: The resource names {oauth_dangling_servers}, which has no metadata.
      - {when: len(oauth_defects) > 0, status: warn, reason: defects, detail: "{oauth_url} lacks {oauth_defects}."}
      - when: NOT regexp_full_match(oauth_media_type, json_type)
        status: warn
        reason: wrong_media_type
        detail: "{oauth_url} is served as '{oauth_media_type}'."
      - {when: oauth_found, status: pass, reason: present, detail: "{oauth_url} is valid."}
      - {status: fail, reason: absent, detail: There is no OAuth or OpenID metadata.}

  openapi-quality:
    dimension: protocol
    tier: recommended
    weight: 1
    scope: api
    rationale: An operation's id and summary become a tool's name and description.
    requests: The OpenAPI document.
    observes: Every operation has an operationId, and a summary or description. Otherwise the share that has.
    fix: Give every operation an operationId and a summary.
    rules:
      - when: openapi_operations > 0 AND openapi_described_operations = openapi_operations
        status: pass
        reason: all_described
        detail: &operations "{openapi_described_operations} of {openapi_operations} operations have an id and a description."
      - when: openapi_described_operations > 0
        status: warn
        points: openapi_described_operations / openapi_operations
        reason: some_described
        detail: *operations
      - {when: openapi_found, status: fail, reason: none_described, detail: *operations}
      - {status: fail, reason: absent, detail: There is no OpenAPI document.}

  status-page:
    dimension: protocol
    tier: recommended
    weight: 1
    scope: api
    impact: low
    rationale: A status page lets an agent tell an outage from its own mistake.
    requests: Up to 2 status pages that the homepage or the API catalog links to, and the feed of one.
    observes: A linked status page answers. Partial if its feed's newest entry is over 180 days older than the scan.
    fix: Link a status page from the homepage, with rel="status".
    rules:
      - when: epoch(scanned_at) - epoch(status_newest_entry) > 180 * 86400
        status: warn
        reason: stale_feed
        detail: The newest entry in the feed of {status_url} is from {status_newest_entry}.
      - {when: status_found, status: pass, reason: present, detail: "{status_url} answers."}
      - {status: fail, reason: absent, detail: No linked status page answers.}

  sandbox-environment:
    dimension: protocol
    tier: recommended
    weight: 1
    scope: [developer]
    rationale: An agent should be able to try a call where a mistake costs nothing.
    requests: The OpenAPI document, the API catalog and the documentation.
    observes: OpenAPI servers, the catalog or a documentation page name a sandbox or test environment.
    fix: List a sandbox server in your OpenAPI document.
    rules:
      - {when: len(sandbox_sources) > 0, status: pass, reason: present, detail: "Named in {sandbox_sources}."}
      - {status: fail, reason: absent, detail: Nothing names a sandbox or test environment.}

  search-action:
    dimension: protocol
    tier: recommended
    weight: 1
    scope: [retail, marketplace, publisher, public]
    rationale: A URL template lets an agent search the site without filling in a form.
    requests: The sampled pages, and a linked OpenSearch description.
    observes: A SearchAction with a URL template, or a linked OpenSearch description.
    fix: Add a WebSite with a SearchAction whose target is a URL template.
    rules:
      - {when: schema_search_actions > 0, status: pass, reason: search_action, detail: A SearchAction has a URL template.}
      - when: NOT regexp_matches(opensearch_media_type, '[/+]xml$')
        status: warn
        reason: wrong_media_type
        detail: "{opensearch_url} is served as '{opensearch_media_type}'."
      - {when: opensearch_found, status: pass, reason: opensearch, detail: "{opensearch_url} has a URL template."}
      - {status: fail, reason: absent, detail: "No search template on {schema_pages} pages."}

  a2a-card:
    dimension: protocol
    tier: emerging
    weight: 2
    proves_document: true
    rationale: An agent card lets another agent hand work to this site's agent.
    requests: /.well-known/agent-card.json and /.well-known/agent.json
    observes: A valid A2A 0.3 or 1.0 card. Partial if it misses required fields.
    fix: Publish an A2A 1.0 card at /.well-known/agent-card.json.
    rules:
      - when: len(a2a_defects) > 0
        status: warn
        reason: defects
        detail: As a {a2a_version} card, {a2a_url} lacks {a2a_defects}.
      - when: NOT regexp_full_match(a2a_media_type, json_type)
        status: warn
        reason: wrong_media_type
        detail: "{a2a_url} is served as '{a2a_media_type}'."
      - {when: a2a_found, status: pass, reason: present, detail: "{a2a_url} is a valid {a2a_version} card."}
      - {status: fail, reason: absent, detail: There is no A2A agent card.}

  ai-catalog:
    dimension: protocol
    tier: emerging
    weight: 1
    impact: low
    maturity: draft
    rationale: One catalog lists every agent resource of the site.
    requests: /.well-known/ard.json, /.well-known/ai-catalog.json, and a catalog that the homepage or robots.txt names.
    observes: An ARD or AI catalog with an entry. Partial if it is empty.
    fix: Publish /.well-known/ard.json, with an entry for each server, agent or skill.
    rules:
      - {when: ard_entries = 0, status: warn, reason: empty, detail: "{ard_url} has no entry with an identifier and a URL."}
      - when: NOT regexp_full_match(ard_media_type, json_type)
        status: warn
        reason: wrong_media_type
        detail: "{ard_url} is served as '{ard_media_type}'."
      - {when: ard_found, status: pass, reason: present, detail: "{ard_url} has {ard_entries} entries."}
      - {status: fail, reason: absent, detail: There is no ARD or AI catalog.}

  webmcp:
    dimension: protocol
    tier: emerging
    weight: 1
    impact: low
    maturity: experimental
    rationale: WebMCP offers a page's actions to a browser agent as tools.
    requests: /
    observes: A form with toolname and tooldescription. Partial with only a registerTool call in an inline script.
    fix: Add toolname and tooldescription attributes to the homepage's main form.
    rules:
      - {when: home_tool_forms > 0, status: pass, reason: form, detail: "Forms declared as tools: {home_tool_forms}."}
      - when: home_tool_scripts > 0
        status: warn
        reason: script_only
        detail: An inline script calls registerTool, which only a browser could confirm.
      - {status: fail, reason: absent, detail: The homepage declares no WebMCP tool.}

  auth-md:
    dimension: protocol
    tier: emerging
    weight: 1
    scope: api
    impact: low
    maturity: experimental
    rationale: It tells an agent how to register and authenticate.
    requests: /auth.md
    observes: It is Markdown with a heading.
    fix: Publish /auth.md, saying how an agent gets credentials.
    rules:
      - when: auth_md_media_type IN markdown_types
        status: pass
        reason: present
        detail: It is Markdown with {auth_md_headings} headings.
      - {when: auth_md_found, status: warn, reason: wrong_media_type, detail: "It is served as '{auth_md_media_type}'."}
      - {status: fail, reason: absent, detail: /auth.md gives no Markdown with a heading.}

  # Commerce Protocols

  product-schema:
    dimension: commerce
    tier: essential
    weight: 2
    scope: &shops [retail, marketplace]
    impact: high
    rationale: A shopping agent compares products by their typed name, image and price.
    requests: *pages
    observes: A Product with name, image, and an offer with price and currency. Otherwise the share of the four.
    fix: Give each product page JSON-LD with name, image, offers.price and offers.priceCurrency.
    rules:
      - {when: len(schema_product) = 4, status: pass, reason: present, detail: "A Product has {schema_product}."}
      - when: len(schema_product) > 0
        status: warn
        points: len(schema_product) / 4
        reason: incomplete
        detail: Of name, image, price and currency, the fullest Product has {schema_product}.
      - {status: fail, reason: absent, detail: "No Product on {schema_pages} pages."}

  product-feed:
    dimension: commerce
    tier: essential
    weight: 1
    scope: *shops
    rationale: A feed gives an agent the whole range without a crawl. One that is pushed to a platform cannot be seen.
    requests: /products.json, linked feeds, the sitemaps, and on WooCommerce its Store API.
    observes: A public product feed or product sitemap has an item.
    fix: Publish a product feed and link it from the homepage, or list a product sitemap in your index.
    rules:
      - when: NOT regexp_matches(products_media_type, '[/+](xml|json)$|gzip|octet-stream|text/(plain|csv|tab)')
        status: warn
        reason: wrong_media_type
        detail: "{products_url} is served as '{products_media_type}'."
      - {when: products_found, status: pass, reason: present, detail: "{products_url} has {products_items} items."}
      - {status: fail, reason: absent, detail: No public product feed or product sitemap has an item.}

  booking-action:
    dimension: commerce
    tier: recommended
    weight: 3
    scope: [services]
    impact: high
    rationale: A booking target lets an agent make an appointment instead of only describing one.
    requests: *pages
    observes: A ReserveAction or ScheduleAction with a target. Partial with only acceptsReservations.
    fix: Add a ReserveAction, with your booking URL as its target, as the business's potentialAction.
    rules:
      - {when: schema_booking_actions > 0, status: pass, reason: present, detail: A booking action has a target.}
      - when: schema_accepts_reservations
        status: warn
        reason: accepts_only
        detail: acceptsReservations is set, but no action has a target.
      - {status: fail, reason: absent, detail: "No booking action on {schema_pages} pages."}

  seller-identity:
    dimension: commerce
    tier: essential
    weight: 1
    scope: *shops
    rationale: An agent should know whom it is about to pay.
    requests: *pages
    observes: A seller or Organization with name, address, and a contact or legal id. Otherwise the share of the three.
    fix: Give your Organization a name, an address, and a telephone, email or vatID.
    rules:
      - {when: len(schema_seller) = 3, status: pass, reason: present, detail: "A seller has {schema_seller}."}
      - when: len(schema_seller) > 0
        status: warn
        points: len(schema_seller) / 3
        reason: incomplete
        detail: Of name, address and contact, the fullest seller has {schema_seller}.
      - {status: fail, reason: absent, detail: "No seller or Organization on {schema_pages} pages."}

  return-policy:
    dimension: commerce
    tier: recommended
    weight: 2
    scope: commerce
    rationale: An agent weighs the terms of return before it buys.
    requests: *pages
    observes: A complete MerchantReturnPolicy. Partial if it is incomplete, or there is only a linked page.
    fix: Add a MerchantReturnPolicy with applicableCountry, returnPolicyCategory and merchantReturnDays.
    rules:
      - when: schema_complete_return_policies > 0
        status: pass
        reason: present
        detail: A MerchantReturnPolicy is complete.
      - when: schema_return_policies > 0
        status: warn
        reason: incomplete
        detail: A MerchantReturnPolicy has neither a link, nor a country and a category with its days.
      - when: "'returns' IN home_link_topics"
        status: warn
        reason: page_only
        detail: The homepage links to a returns page, but there is no MerchantReturnPolicy.
      - {status: fail, reason: absent, detail: "No return policy on {schema_pages} pages."}

  shipping-costs:
    dimension: commerce
    tier: recommended
    weight: 2
    scope: *shops
    rationale: Without shipping terms an agent cannot tell the full price or the day of arrival.
    requests: *pages
    observes: A shipping rate, destination and time. Otherwise the share of the three.
    fix: Add shippingDetails to each offer, with shippingRate, shippingDestination and deliveryTime.
    rules:
      - {when: len(schema_shipping) = 3, status: pass, reason: present, detail: "The terms have {schema_shipping}."}
      - when: len(schema_shipping) > 0
        status: warn
        points: len(schema_shipping) / 3
        reason: incomplete
        detail: Of rate, destination and time, the fullest terms have {schema_shipping}.
      - {status: fail, reason: absent, detail: "No shipping terms on {schema_pages} pages."}

  inventory-freshness:
    dimension: commerce
    tier: essential
    weight: 1
    scope: *shops
    rationale: An agent needs to know that a product is in stock, and how recent that claim is.
    requests: *pages
    observes: Offers state availability, and the product has a modified or valid-until date. Partial with availability only.
    fix: Give each offer an availability and a priceValidUntil.
    rules:
      - {when: len(schema_inventory) = 2, status: pass, reason: present, detail: A Product has availability and a date.}
      - when: len(schema_inventory) = 1
        status: warn
        reason: availability_only
        detail: A Product has availability, but no dateModified or priceValidUntil.
      - {status: fail, reason: absent, detail: "No offer states availability on {schema_pages} pages."}

  ucp:
    dimension: commerce
    tier: recommended
    weight: 2
    scope: commerce
    maturity: draft
    proves_document: true
    rationale: A UCP profile tells an agent how to check out.
    requests: /.well-known/ucp
    observes: A valid business profile, in either shape, served without a redirect. Partial with defects.
    fix: Publish a business profile at /.well-known/ucp, with a dated version, services and payment handlers.
    rules:
      - {when: len(ucp_defects) > 0, status: warn, reason: defects, detail: "The profile lacks {ucp_defects}."}
      - when: NOT regexp_full_match(ucp_media_type, json_type)
        status: warn
        reason: wrong_media_type
        detail: It is served as '{ucp_media_type}'.
      - {when: ucp_found, status: pass, reason: present, detail: "{ucp_url} is a valid business profile."}
      - {status: fail, reason: absent, detail: There is no UCP profile.}

  acp:
    dimension: commerce
    tier: emerging
    weight: 1
    scope: commerce
    impact: low
    maturity: draft
    proves_document: true
    rationale: ACP discovery tells an agent where the checkout API is.
    requests: /.well-known/acp.json
    observes: A valid acp.json. Partial with defects.
    fix: Publish /.well-known/acp.json with protocol, api_base_url, transports and capabilities.
    rules:
      - {when: len(acp_defects) > 0, status: warn, reason: defects, detail: "acp.json lacks {acp_defects}."}
      - when: NOT regexp_full_match(acp_media_type, json_type)
        status: warn
        reason: wrong_media_type
        detail: It is served as '{acp_media_type}'.
      - {when: acp_found, status: pass, reason: present, detail: "{acp_url} is valid."}
      - {status: fail, reason: absent, detail: There is no acp.json.}

  ap2:
    dimension: commerce
    tier: emerging
    weight: 1
    scope: commerce
    impact: low
    maturity: draft
    proves_document: true
    rationale: AP2 mandates prove that a person approved an agent's payment.
    requests: The A2A card and the UCP profile.
    observes: One of them declares AP2.
    fix: Declare the AP2 extension in your A2A card, or dev.ucp.shopping.ap2_mandate in your UCP profile.
    rules:
      - {when: len(ap2_sources) > 0, status: pass, reason: present, detail: "Declared in {ap2_sources}."}
      - {status: fail, reason: absent, detail: Neither an A2A card nor a UCP profile declares AP2.}

  x402:
    dimension: commerce
    tier: emerging
    weight: 1
    scope: commerce and api
    impact: low
    maturity: experimental
    rationale: x402 lets an agent pay for a request without an account.
    requests: /.well-known/x402 and /.well-known/x402.json. Any same-origin 402 is read too.
    observes: A valid x402 challenge or discovery document.
    fix: List your paid routes at /.well-known/x402, and answer them with a PAYMENT-REQUIRED challenge.
    rules:
      - {when: len(x402_sources) > 0, status: pass, reason: present, detail: "Seen at {x402_sources}."}
      - {status: fail, reason: absent, detail: There is no valid x402 challenge or discovery document.}

  mpp:
    dimension: commerce
    tier: emerging
    weight: 1
    scope: commerce and api
    impact: low
    maturity: experimental
    rationale: The Payment scheme lets an agent pay for a request by HTTP authentication.
    requests: The OpenAPI document. Any same-origin 402 is read too.
    observes: A valid Payment challenge, or valid x-payment-info.
    fix: Give each paid operation x-payment-info with intent, method and amount.
    rules:
      - {when: len(mpp_sources) > 0, status: pass, reason: present, detail: "Seen at {mpp_sources}."}
      - {status: fail, reason: absent, detail: There is no valid Payment challenge or x-payment-info.}
