name: site
version: "0.8"
extends: site@0.7
extractor_version: 2
description: >-
  What a site publishes for AI agents, as a plain HTTP client can retrieve it. The checks, weights, grades, levels and
  profiles are Sweepmark's own, so its scores compare with no other service's.
changes:
  - Only a homepage whose home_kind is site gets a score. Each other kind is a blocked_reason.
  - A score with unread checks is a range from score to score_max. A range of over 10 points is no score.
  - What may lie past the point where a homepage was cut is not measured, and never fails.
  - "mcp-card: a remote is running only if it answers as an MCP endpoint would, on whatever origin it is."
  - "agent-skills: digests earn credit only for artifacts that were fetched."
  - "docs: a pointer that was not requested earns no half credit. If the site declares it, the check is not measured."
  - "markdown-alternate: /index.html.md counts. Where a sweep never asked for it, the check is not collected."
  - "dns-aid: with --doh off it is not collected, so it does not lower the score."
  - "https, dns-aid: out of scope for a preview, since only production can show them."

max_range: 10

values:
  running_remotes: mcp_running
  is_preview: contains(target_id, ' as ')

blockers:
  deadline: {when: "scan_hit_deadline AND coalesce(home_kind, 'site') = 'site'"}
  server_error:
    note: "The homepage {if(home_status >= 500, concat('answered ', home_status), 'is an error page')}."
  no_response: {when: "home_kind IS NULL AND home_state NOT IN ('read', 'truncated', 'not_collected')"}
  javascript_only:
    when: home_kind = 'javascript_only'
    note: The homepage has under 60 readable words, and a script or a frame that stands in for them.
  login: {when: home_kind = 'login', note: "The homepage is, or redirects to, a sign-in page."}
  gate: {when: home_kind = 'gate', note: "The homepage is, or redirects to, a consent, age, region or browser check."}
  parked: {when: home_kind = 'parked', note: The name is offered for sale or shows parking adverts.}
  placeholder:
    when: home_kind = 'placeholder'
    note: The homepage is a server's default page, or says that the site is suspended or coming soon.
  no_section:
    when: home_state = 'no_section'
    note: The section's address leads out of it, or gives the same page as a made-up path.
  no_homepage:
    when: home_kind = 'no_homepage'
    note: "The homepage {if(home_status >= 300, concat('answered ', home_status), 'says that it was not found')}."
  unrecognised: {when: home_kind = 'unrecognised', note: The homepage has too little in it to show that it is a site.}
  partly_read:
    when: home_state = 'truncated'
    note: The homepage was cut before it showed any content.
  not_collected:
    when: home_kind IS DISTINCT FROM 'site'
    note: The scan did not record what it takes to tell whether the homepage is the site.

checks:
  reachable:
    observes: The homepage answers 2xx. With any other status the site has no score.
  https:
    observes: The homepage lands on HTTPS. Out of scope for a preview.
    rules:
      - &preview
        when: is_preview
        status: na
        na_reason: out_of_scope
        reason: preview
        detail: Only production can show this.
      - when: home_state = 'read' AND starts_with(home_url, 'https:')
        status: pass
        reason: https
        detail: The homepage landed on {home_url}.
      - {status: fail, reason: plain_http, detail: "The homepage landed on {home_url}."}
  page-metadata: {depends_on: [markup]}
  link-headers: {depends_on: [markup]}
  canonical: {depends_on: [markup]}
  server-rendered: {depends_on: [markup]}
  semantic-html: {depends_on: [markup]}
  accessible-controls: {depends_on: [markup]}

  dns-aid:
    observes: >-
      A valid agent record. Partial with defects. Out of scope for an IP address or a preview, not collected with
      --doh off, and not measured when the resolver answers no question.
    rules:
      - *preview
      - {when: dns_is_address, status: na, na_reason: out_of_scope, reason: no_domain, detail: The host is no domain name.}
      - when: dns_state = 'resolver_off'
        status: na
        na_reason: not_collected
        gap_owner: scanner
        reason: resolver_off
        detail: "Not collected: agent-record lookups were turned off."
      - {when: dns_valid_records > 0, status: pass, reason: present, detail: "Valid agent records: {dns_valid_records}."}
      - when: dns_defective_records > 0
        status: warn
        reason: defects
        detail: "Agent records with a missing or malformed part: {dns_defective_records}."
      - {status: fail, reason: absent, detail: "No agent record at {dns_questions}."}

  llms-txt:
    requests: >-
      /llms.txt, then a file that the homepage names with rel="describedby". Up to 5 of its links: those on the site's
      origin or under its Base URL, or others if it has none of those.

  markdown-alternate:
    requests: A declared Markdown alternate and /index.md, then /index.html.md.
    rules:
      - {when: twin_media_type IN markdown_types, status: pass, reason: present, detail: "{twin_url} is Markdown."}
      - {when: twin_found, status: warn, reason: wrong_media_type, detail: "{twin_url} is served as '{twin_media_type}'."}
      - when: twin_state = 'read' AND NOT twin_html_md_asked
        status: na
        na_reason: not_collected
        gap_owner: scanner
        reason: not_collected
        detail: "Not collected: /index.md is no Markdown twin, and this sweep never asked for /index.html.md."
      - {status: fail, reason: absent, detail: "No declared twin, /index.md or /index.html.md is Markdown."}

  llms-full-txt:
    requests: /llms-full.txt, then a file of that name that llms.txt links to.

  content-signals:
    observes: >-
      A valid Content-Signal in robots.txt or a header, with search, ai-input, ai-train or use. Partial if one is there
      without a valid key.

  openapi:
    requests: >-
      Up to 8 documents that the homepage, the API catalog or llms.txt names, /openapi.json and /openapi.yaml, then
      /swagger.json, /.well-known/openapi.json, /api/openapi.json and /v3/api-docs. One declared GET operation, which is
      not scored.

  docs:
    requests: >-
      Up to 3 pointers: service-doc on the homepage, its links in which a whole path segment names a documentation
      section, and service-doc in the API catalog.
    observes: A requested pointer answers with a page that is readable without JavaScript.
    rules:
      - when: len(readable_docs) > 0
        status: pass
        reason: present
        detail: "{readable_docs[1].url} has {readable_docs[1].words} readable words."
      - when: docs_state = 'read' AND docs_unrequested_declared > 0
        status: na
        na_reason: not_measured
        gap_owner: scanner
        reason: request_cap
        detail: "Not measured: none of {docs_requested} pointers gave a readable page. Not requested: {docs_unrequested}."
      - when: docs_requested > 0
        status: fail
        reason: unreadable
        detail: None of {docs_requested} pointers gave a readable page.
      - {status: fail, reason: absent, detail: Neither the homepage nor an API catalog points to documentation.}

  mcp-card:
    requests: >-
      Cards that the AI catalog names, /.well-known/mcp/server-card.json, /.well-known/mcp.json and /mcp/server-card,
      then three older paths. A GET to up to 2 remotes.
    observes: >-
      A card, current or legacy, with a name and a transport, and a requested remote is running: it answers with an
      event stream, 405 or 406 (streamable-http), 401 naming resource_metadata, a JSON-RPC error or a plain-text 400.
      Partial with no transport, or if no remote is running. One on localhost or a private address is not.
    rules:
      - when: len(mcp_transports) = 0
        status: warn
        reason: no_transport
        detail: The card for '{mcp_name}' offers no MCP transport.
      - when: len(mcp_remotes) = 0 AND len(mcp_local) > 0
        status: warn
        reason: not_running
        detail: "No agent on the internet can reach the remotes of '{mcp_name}': {mcp_local}."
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
    requests: /.well-known/agent-skills/index.json, then /.well-known/skills/index.json. Up to 3 artifacts.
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
      - when: skills_matched = 0 AND skills_unanswered = 0
        status: warn
        reason: no_artifact
        detail: No skill has an http or https URL, so no digest could be checked.
      - when: NOT regexp_full_match(skills_media_type, json_type)
        status: warn
        reason: wrong_media_type
        detail: It is served as '{skills_media_type}'.
      - when: skills_unanswered = 0
        status: pass
        reason: present
        detail: "Skills listed: {skills_entries}. Artifacts that were requested and match: {skills_matched}."
      - {status: fail, reason: absent, detail: There is no index that lists a skill.}

  oauth-discovery:
    observes: >-
      Valid authorization-server, OpenID or protected-resource metadata. Partial if a requested same-origin server has
      none, required fields are missing, or the issuer is not exactly the one that was asked.

  webmcp:
    depends_on: [markup]
    rules:
      - {when: home_tool_forms > 0, status: pass, reason: form, detail: "Forms declared as tools: {home_tool_forms}."}
      - when: home_tool_scripts > 0
        status: warn
        reason: script_only
        detail: An inline script calls registerTool, which only a browser could confirm.
      - status: fail
        reason: absent
        detail: >-
          No form or inline script on the homepage has a WebMCP tool. External scripts were not read; a sweep with
          --render lists the tools that they register.

  ap2:
    fix: Declare the AP2 extension in your A2A card, or dev.ucp.common.payment.ap2_mandate in your UCP profile.
