name: endpoint
version: "1.0"
kind: endpoint
# The five categories about what a server lists are those of packages. What is about code is dropped.
extends: package@1.1
extractor_version: 1
description: >-
  How safely a remote MCP server can be reached, who may use it, who runs it, and how well a model can use what it
  serves. Half of the score is defined as for packages. A server whose tools could not be listed has no score.

dimensions:
  supply-chain: null
  provenance: null
  transport: 20
  authorization: 20
  identity: 10

values:
  partial_tree: null
  advisories_read: null
  partial_lookup: null
  fixable: null
  advisory_points: null
  fixable_names: null
  hook_kinds: null
  suspect_hooks: null
  health_read: null
  dependency_faults: null
  healthy: null
  unhealthy: null
  health_unknown: null
  ci_builds: null
  builds_of_artifact: null
  signatures: null
  unread_package: null
  unsigned_sbom: null
  severe_advisories: null
  all_hooks_read: null
  dependency_droppers: null
  opaque_dependencies: null
  is_open: access_state = 'read' AND NOT access_asks_login
  kept_share: if(len(stability_breaks) = 0, 1, 1 - len(stability_breaks) / stability_baseline_tools)

blockers:
  no_such_package: null
  no_such_version: null
  no_registry: null
  registry_unavailable: null
  registry_rate_limited: null
  registry_refused: null
  digest_mismatch: null
  unreadable_package: null
  unsupported_ecosystem: null
  excluded:
    when: tools_state = 'excluded'
    note: The exclusion list names the host or its address.
  address_refused:
    when: tools_state = 'address_refused'
    note: The address is not public, and --allow-net does not cover it.
  needs_configuration:
    when: tools_state = 'needs_configuration'
    note: "{capture_problem}"
  needs_login:
    when: tools_state = 'needs_login'
    note: "The server asks for a login, so its tools are not known. {capture_problem}"
  needs_payment:
    when: tools_state = 'needs_payment'
    note: The server asks for payment, so its tools are not known.
  challenge:
    when: tools_state = 'challenge'
    note: A bot wall answered.
  refused:
    when: tools_state = 'forbidden'
    note: "The server refuses the scanner. {capture_problem}"
  rate_limited:
    when: tools_state IN ('rate_limited', 'retry_after')
    note: The server limits the rate of the scanner's requests.
  not_mcp:
    when: tools_state = 'not_mcp'
    note: "The address answers, but not as an MCP server. {capture_problem}"
  private_redirect:
    when: tools_state = 'private_redirect'
    note: "{capture_problem}"
  endless_stream:
    when: tools_state = 'endless_stream'
    note: "{capture_problem}"
  endless_paging:
    when: tools_state = 'endless_paging'
    note: "{capture_problem}"
  list_too_large:
    when: tools_state IN ('list_too_large', 'server_flooded')
    note: The server's lists are larger than the scanner reads.
  handshake_refused:
    when: tools_state = 'handshake_refused'
    note: "{capture_problem}"
  list_failed:
    when: tools_state = 'list_failed'
    note: "{capture_problem}"
  no_response:
    when: tools_state IS DISTINCT FROM 'read'
    note: "The endpoint gave no usable response ({tools_state})."

checks:
  malware: null
  known-cves: null
  install-scripts: null
  dependency-health: null
  severe-advisories: null
  release-status: null
  build-provenance: null
  source-repository: null
  security-policy: null
  license: null
  attested-artifact: null
  version-integrity: null
  list-burst: null

  # The shared core, where an endpoint differs

  prompt-resource-descriptions:
    rules:
      not_listed:
        gap_owner: publisher
        detail: "The server did not answer these in full: {tools_unlisted}."

  handshake:
    fix: Answer server/discover or initialize.

  surface-stability:
    rationale: A remote server changes under its users, who cannot stay on an earlier version.
    requests: The scans of the endpoint in the 30 days before
    observes: >-
      No tool is removed, and no parameter changed incompatibly, since the earliest capture. Otherwise the share of tools
      kept compatible. A transport that is gone halves that, and a login that is no longer asked for leaves nothing.
      Every other change is shown and costs nothing.
    fix: >-
      Keep old tools, parameters and transports working beside the new ones, and make new parameters optional. If the
      login went by mistake, restore it.
    rules:
      - when: history_state = 'read' AND history_dropped_login
        status: fail
        reason: login_dropped
        detail: The server asked for a login in the 30 days before, and now lists its tools to anyone.
      - {when: stability_read AND tools_count = 0, status: fail, reason: no_tools, detail: The server has no tools.}
      - when: stability_read AND history_lost_transport <> '' AND kept_share > 0
        status: warn
        points: kept_share / 2
        reason: transport_changed
        detail: "Clients of {history_lost_transport} can no longer connect. Tools that broke: {broken_tools}."
      - when: stability_read AND len(stability_breaks) = 0 AND len(changes_found) > 0
        status: pass
        reason: changed
        detail: "No tool has broken since {stability_baseline_at}, but these changed: {changed_places}."
      - when: stability_read AND changes_state = 'read' AND len(stability_breaks) = 0
        status: pass
        reason: stable
        detail: No tool has changed since {stability_baseline_at}.
      - when: stability_read AND len(stability_breaks) BETWEEN 1 AND stability_baseline_tools - 1
        status: warn
        points: kept_share
        reason: some_broken
        detail: &broken >-
          Since {stability_baseline_at}, {len(stability_breaks)} of {stability_baseline_tools} tools broke: {broken_tools}.
      - {status: fail, reason: all_broken, detail: *broken}

  # Transport

  https:
    dimension: transport
    weight: 3
    impact: high
    rationale: A client sends its user's credentials and data to this address.
    requests: The handshake
    observes: HTTPS with a valid certificate, and no redirect to another origin.
    fix: Serve the endpoint over HTTPS, and publish the URL at which it answers.
    rules:
      - {when: connection_state = 'invalid_certificate', status: fail, reason: invalid_certificate, detail: The certificate is invalid.}
      - {when: NOT connection_is_https, status: fail, reason: plain_http, detail: It is reached over plain HTTP.}
      - {when: connection_left_origin, status: fail, reason: other_origin, detail: "It redirects to another origin: {connection_url}."}
      - {status: pass, reason: valid, detail: It answers over HTTPS with a valid certificate.}

  cleartext:
    dimension: transport
    weight: 0
    impact: high
    caps_score: 39
    rationale: Anyone on the way can rewrite the tools of a server that is reached over plain HTTP.
    requests: The handshake
    observes: Every hop is HTTPS, or the host is localhost or an IP address that is not public.
    fix: Serve the endpoint over HTTPS, and publish that URL.
    rules:
      - when: NOT connection_is_https AND NOT connection_is_local
        status: fail
        reason: plain_http
        detail: Messages to {connection_url} cross the network unencrypted.
      - {when: connection_is_https, status: pass, reason: encrypted, detail: Every hop is HTTPS.}
      - {status: pass, reason: local, detail: "It is plain HTTP, to a local address."}

  streamable-http:
    dimension: transport
    weight: 2
    rationale: HTTP+SSE is deprecated, and clients are dropping it.
    requests: server/discover, then initialize, then a GET for an event stream
    observes: It speaks Streamable HTTP, with or without sessions. HTTP+SSE alone gets half.
    fix: Serve Streamable HTTP, and publish that URL.
    rules:
      - {when: transport_name = 'sse', status: warn, reason: sse_only, detail: This URL speaks only HTTP+SSE.}
      - status: pass
        reason: streamable
        detail: It speaks Streamable HTTP, {if(transport_has_sessions, 'with', 'without')} sessions.

  protocol-conformance:
    dimension: transport
    weight: 3
    rationale: A strict client gives up on a server that a lenient one can use.
    requests: The handshake, the lists, and one method that does not exist
    observes: >-
      Answers are JSON or an event stream and say so, each has its request's id, an unknown method gets a JSON-RPC
      error, and no cursor repeats. Otherwise the share of these four that holds.
    fix: Correct what is named, or serve the endpoint with an official SDK.
    rules:
      - when: len(conformance_defects) = 4
        status: fail
        reason: defects
        detail: &defects "It gets these wrong: {list_transform(conformance_defects, lambda each: replace(each, '_', ' '))}."
      - {when: len(conformance_defects) > 0, status: warn, points: 1 - len(conformance_defects) / 4, reason: defects, detail: *defects}
      - {status: pass, reason: conforms, detail: "Media types, ids, errors and paging are as specified."}

  origin-validation:
    dimension: transport
    weight: 2
    rationale: Otherwise any web page can use the server from its visitor's browser, as that visitor.
    requests: One request with a foreign Origin
    observes: It is refused, or at least not granted credentialed CORS.
    fix: Answer 403 to an Origin that you do not know, and never echo one beside Access-Control-Allow-Credentials.
    rules:
      - {when: origin_is_refused, status: pass, reason: refused, detail: "A foreign Origin gets {origin_status}."}
      - when: origin_grants_credentials
        status: fail
        reason: credentialed_cors
        detail: A foreign Origin is allowed to read the answer with the user's cookies.
      - {status: pass, reason: no_credentials, detail: "A foreign Origin is not refused, but is granted no credentialed CORS."}

  # Authorization

  access:
    dimension: authorization
    weight: 4
    impact: high
    rationale: A tool that changes something should know who calls it.
    requests: The handshake and tools/list, without credentials
    observes: >-
      It asks for credentials, or lists only tools that do not write. Writing tools that are listed to anyone get half,
      since calls may still be guarded.
    fix: Answer 401 to a client without credentials, or offer it only tools that read.
    rules:
      - {when: access_asks_login, status: pass, reason: asks_login, detail: It asks for credentials.}
      - when: len(access_writing_tools) > 0
        status: warn
        reason: open_writes
        detail: "Anyone is offered these tools, which seem to write, run or delete: {access_writing_tools}."
      - {status: pass, reason: read_only, detail: "It is open, and none of its tools seems to write."}

  resource-metadata:
    dimension: authorization
    weight: 3
    rationale: It tells a client where to log in, with no setting by hand.
    requests: The URL in the challenge, or /.well-known/oauth-protected-resource with and without the endpoint's path
    observes: >-
      RFC 9728 metadata whose resource is this endpoint or a URL above it, and that names an authorization server. A
      declared API key gets half. Out of scope for an open server.
    fix: Publish RFC 9728 metadata, and point to it with resource_metadata in WWW-Authenticate.
    rules:
      - &open {when: is_open, status: na, na_reason: out_of_scope, reason: open_server, detail: The server asks for no login.}
      - {when: len(resource_defects) = 0, status: pass, reason: valid, detail: "Valid metadata is at {resource_url}."}
      - when: resource_state = 'read' AND listing_declares_key
        status: warn
        reason: api_key
        detail: It has no valid metadata, but its entry declares a header for a key.
      - {when: len(resource_defects) > 0, status: fail, reason: invalid, detail: "{resource_url} lacks {resource_defects}."}
      - {status: fail, reason: absent, detail: It asks for a login and publishes no resource metadata.}

  authorization-server:
    dimension: authorization
    weight: 3
    rationale: A client must stop if the issuer is not the one it asked, or if PKCE is not offered.
    requests: RFC 8414 or OpenID metadata of the first authorization server, or of the endpoint's origin
    observes: The exact issuer, HTTPS endpoints and S256. Out of scope for an open server.
    fix: Publish the authorization server's metadata, with its exact issuer and S256 in code_challenge_methods_supported.
    rules:
      - *open
      - {when: len(issuer_defects) = 0, status: pass, reason: valid, detail: "Valid metadata is at {issuer_url}."}
      - {when: len(issuer_defects) > 0, status: fail, reason: invalid, detail: "{issuer_url} lacks {issuer_defects}."}
      - {status: fail, reason: absent, detail: No authorization server's metadata was found.}

  # Identity

  server-info:
    dimension: identity
    weight: 1
    impact: low
    rationale: Users and their logs must be able to tell which server, and which release, answered.
    requests: The handshake
    observes: A name and a version. One of the two gets half.
    fix: Give serverInfo a name and a version.
    rules:
      - {when: server_name <> '' AND server_version <> '', status: pass, reason: named, detail: "It is {server_name} {server_version}."}
      - {when: server_name <> '' OR server_version <> '', status: warn, reason: partial, detail: It gives a name or a version but not both.}
      - {status: fail, reason: absent, detail: It gives neither a name nor a version.}

  server-card:
    dimension: identity
    weight: 2
    impact: low
    maturity: experimental
    rationale: A card lets a client learn about the server before it connects.
    requests: The endpoint's URL with /server-card, then /.well-known/mcp/server-card.json
    observes: A card that names this endpoint, and whose transport, version and tools, where given, are those served.
    fix: Serve a card at the endpoint's URL with /server-card added, and make it from the running server's own data.
    rules:
      - {when: len(card_differences) = 0, status: pass, reason: agrees, detail: "{card_url} agrees with what was served."}
      - when: len(card_differences) > 0
        status: fail
        reason: differs
        detail: "{card_url} differs from what was served in: {card_differences}."
      - {status: fail, reason: absent, detail: No card describes this endpoint.}

  publisher-match:
    dimension: identity
    weight: 2
    rationale: A registry checks who owns a namespace, and that vouches for the host only if the two belong together.
    requests: The registry's entry, and the repository that it names, anonymously
    observes: >-
      The namespace owns the host's domain, or the entry's repository is public. Out of scope if no registry lists the
      endpoint.
    fix: Publish under the namespace of the host's domain, or name a public repository in server.json.
    rules:
      - when: listing_state = 'read' AND listing_server IS NULL
        status: na
        na_reason: out_of_scope
        reason: not_listed
        detail: The scan did not come from a registry's listing.
      - {when: listing_owns_host, status: pass, reason: owns_domain, detail: "The namespace of {listing_server} owns the host's domain."}
      - {when: repository_is_public, status: pass, reason: public_repository, detail: "{repository_url} is public."}
      - status: fail
        reason: unmatched
        detail: The namespace of {listing_server} does not own the host's domain, and it names no public repository.
