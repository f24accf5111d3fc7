name: package
version: "1.0"
kind: package
description: >-
  Whether an MCP server package is safe to run, where it comes from, and how well a model can use what it serves. What
  cannot be confirmed counts, and earns nothing. The weights within a category are Sweepmark's own, so its scores
  compare with no other service's.

dimensions:
  supply-chain: 30
  provenance: 20
  schema-quality: 18
  stability: 14
  tool-coverage: 8
  tool-safety: 6
  capabilities: 4

values:
  partial_tree: coalesce(len(tree_unresolved) > 0, false)

  advisories_read: tree_state = 'read' AND advisories_state = 'read'
  partial_lookup: partial_tree OR coalesce(advisories_unchecked > 0, false)
  fixable: "list_filter(advisories_found, lambda advisory: advisory.fixed IS NOT NULL)"
  advisory_points: >-
    least(if(partial_lookup, 0.5, 1), 1 - coalesce(list_sum(list_transform(fixable, lambda advisory:
    CASE advisory.severity WHEN 'critical' THEN 0.6 WHEN 'high' THEN 0.3 WHEN 'low' THEN 0.03 ELSE 0.1 END
    * if(advisory.is_direct, 1, 0.5))), 0))
  fixable_names: >-
    list_transform(fixable, lambda advisory: concat(advisory.id, ' in ', advisory.package, ' ', advisory.version))

  hook_kinds: "list_transform(hooks_found, lambda hook: hook.kind)"
  suspect_hooks: >-
    list_transform(list_filter(hooks_found, lambda hook: hook.kind <> 'native_build'),
    lambda hook: concat_ws(': ', hook.name, nullif(hook.command, '')))

  health_read: tree_state = 'read' AND health_state = 'read'
  dependency_faults: >-
    list_transform(health_dependencies, lambda each: struct_pack(name := each.name, fault :=
    CASE WHEN each.is_deprecated THEN 'deprecated'
    WHEN each.last_release_at < scanned_at - to_years(3) THEN 'no release in 3 years'
    WHEN NOT each.has_repository THEN 'no repository'
    WHEN each.last_release_at IS NULL OR each.has_repository IS NULL THEN 'unknown' ELSE 'none' END))
  healthy: "len(list_filter(dependency_faults, lambda each: each.fault = 'none'))"
  unhealthy: >-
    list_transform(list_filter(dependency_faults, lambda each: each.fault NOT IN ('none', 'unknown')),
    lambda each: concat(each.name, ' (', each.fault, ')'))
  health_unknown: coalesce(health_unanswered, 0) + len(health_dependencies) - healthy - len(unhealthy)

  ci_builds: >-
    list_filter(provenance_attestations, lambda each: each.signature = 'verified'
    AND each.issuer IN ('https://token.actions.githubusercontent.com', 'https://gitlab.com')
    AND regexp_matches(each.predicate_type, '^https://slsa[.]dev/provenance/|/attestations/publish/v1$'))
  builds_of_artifact: "list_filter(ci_builds, lambda each: each.digest_matches)"
  signatures: "list_transform(provenance_attestations, lambda each: each.signature)"

  others: tools_prompts + tools_resources
  stability_read: tools_state = 'read' AND stability_state = 'read'
  broken_tools: "list_transform(stability_breaks, lambda each: concat(each.tool, ' (', each.change, ')'))"

  revision_points: >-
    least(1, CASE capture_revision WHEN '2026-07-28' THEN 1 WHEN '2025-11-25' THEN 0.8 WHEN '2025-06-18' THEN 0.6
    WHEN '2025-03-26' THEN 0.4 WHEN '2024-11-05' THEN 0.2 ELSE 0 END + if(tools_ui_templates > 0, 0.1, 0))
  unread_package: package_state IS DISTINCT FROM 'read' AND coalesce(len(malware_found), 0) = 0

# A registry removes malware, so a package that is gone and is on the list still gets its 0.
blockers:
  no_such_package:
    when: unread_package AND package_state = 'no_such_package'
    note: The registry has no package of this name.
  no_such_version:
    when: unread_package AND package_state = 'no_such_version'
    note: The registry has no such version of the package.
  no_registry:
    when: unread_package AND package_state = 'no_registry'
    note: No registry is configured for its ecosystem, and no client names one.
  registry_unavailable:
    when: unread_package AND package_state = 'registry_unavailable'
    note: The registry gave no usable answer. That says nothing about the package.
  registry_rate_limited:
    when: unread_package AND package_state = 'registry_rate_limited'
    note: The registry kept answering 429. That says nothing about the package.
  registry_refused:
    when: unread_package AND package_state = 'registry_refused'
    note: The registry asks for credentials, or refuses this client.
  digest_mismatch:
    when: unread_package AND package_state = 'digest_mismatch'
    note: The download does not have the digest that was declared for it, so it was not opened.
  unreadable_package:
    when: unread_package
    note: "The package's metadata could not be read ({package_state})."

grades:
  high: {score: 80}
  medium: {score: 60}
  low: {score: 0}

checks:
  # Supply chain

  malware:
    dimension: supply-chain
    weight: 8
    impact: high
    not_covered: [oci, mcpb]
    caps_score: 0
    rationale: Whoever installs the package runs it and everything that it depends on.
    requests: OSV's MAL- records for the package and its tree
    observes: >-
      No record names the package or one of its tree. This is a list of known malware, not a scan of the code. A partial
      tree gets half.
    fix: Remove the package that is named, publish a new version, and replace every credential that it could have read.
    rules:
      - when: malware_state IS NOT NULL AND len(malware_found) > 0
        status: fail
        reason: known_malware
        detail: >-
          Listed as malware, which caps the score at 0:
          {list_transform(malware_found, lambda each: concat(each.package, ' ', each.version, ' (', each.id, ')'))}.
      - when: malware_state = 'read' AND tree_state = 'read' AND partial_tree
        status: warn
        reason: partial_tree
        detail: >-
          Nothing that resolved is on the list of known malware, which is a list, not a scan. Not resolved:
          {tree_unresolved}.
      - status: pass
        reason: not_listed
        detail: >-
          Neither the package nor its {tree_packages} dependencies are on the list of known malware. That is a list, not
          a scan of the code.

  known-cves:
    dimension: supply-chain
    weight: 8
    impact: high
    rationale: A known flaw with a published fix is one that the publisher could have kept out of an install.
    requests: OSV's advisories for the package and its production tree
    observes: >-
      No advisory with a fix. Each one costs 0.6, 0.3, 0.1 or 0.03 from critical to low, 0.1 if unrated, and half of
      that if transitive. A partial tree gets 0.5 at most. An image needs an SBOM signed from its own repository.
    fix: Raise each range that is named to its fixed version, and publish. For an image, attach an SBOM signed in CI.
    rules:
      - when: tree_state = 'read' AND tree_source = 'sbom' AND tree_is_signed IS NULL
        status: na
        na_reason: not_measured
        gap_owner: scanner
        reason: unsupported_signature
        detail: >-
          The SBOM is signed in a format that this scanner cannot verify. Advisories against it, not graded:
          {len(advisories_found)}.
      - when: tree_state = 'read' AND tree_source = 'sbom' AND NOT tree_is_signed
        status: na
        na_reason: not_measured
        reason: unsigned_sbom
        detail: >-
          The SBOM is not signed from the declared repository, so a clean result would prove nothing. Advisories against
          it, not graded: {len(advisories_found)}.
      - when: advisories_read AND advisory_points <= 0
        status: fail
        reason: fixable_advisories
        detail: &fixable "Advisories with a fix ({len(fixable)}): {fixable_names}."
      - when: advisories_read AND len(fixable) > 0
        status: warn
        points: advisory_points
        reason: fixable_advisories
        detail: *fixable
      - when: advisories_read AND partial_lookup
        status: warn
        reason: partial_tree
        detail: >-
          No advisory with a fix in what was checked, but {len(tree_unresolved)} packages did not resolve and
          {advisories_unchecked} could not be looked up.
      - status: pass
        reason: none_fixable
        detail: >-
          No advisory with a fix in the package or its {tree_packages} dependencies. Without a fix, and not scored:
          {len(advisories_found)}.

  install-scripts:
    dimension: supply-chain
    weight: 4
    impact: high
    rationale: An install hook runs with the user's rights before anyone has looked at the package.
    requests: The package's manifest, listing and build files
    observes: >-
      No hook, or a recognised native build. A hook whose effect is not established gets half, and a dropper nothing.
      Hooks are classified, never run.
    fix: Ship built files, and do any set-up when the server first starts. On PyPI, use a declarative build backend.
    rules:
      - when: hooks_state IS NOT NULL AND 'dropper' IN hook_kinds
        status: fail
        reason: dropper
        detail: "A hook fetches or decodes code to run: {suspect_hooks}."
      - when: "'opaque' IN hook_kinds"
        status: warn
        reason: opaque_hook
        detail: "Code runs at install or start-up, and what it does is not established: {suspect_hooks}."
      - when: hooks_state = 'read' AND len(hooks_found) > 0
        status: pass
        reason: native_build
        detail: "Only a recognised build runs: {list_transform(hooks_found, lambda hook: hook.command)}."
      - {status: pass, reason: no_hooks, detail: Nothing of the package's own runs at install.}

  dependency-health:
    dimension: supply-chain
    weight: 2
    impact: low
    not_covered: [oci]
    rationale: A dependency that nobody keeps gets no fix when it needs one.
    requests: Each dependency's entry in its registry
    observes: >-
      None is deprecated, without a release in the 3 years before the scan, or without a repository. Otherwise the share
      that is healthy. A partial tree gets 0.5 at most.
    fix: Replace or drop the dependencies that are named.
    rules:
      - when: health_read AND healthy + len(unhealthy) = 0 AND (partial_tree OR health_unknown > 0)
        status: na
        na_reason: not_measured
        gap_owner: scanner
        reason: no_dependency_facts
        detail: No registry gave the facts of any dependency.
      - when: health_read AND healthy = 0 AND len(unhealthy) > 0
        status: fail
        reason: unhealthy_dependencies
        detail: &unhealthy "{len(unhealthy)} of {healthy + len(unhealthy)} dependencies are unhealthy: {unhealthy}."
      - when: health_read AND len(unhealthy) > 0
        status: warn
        points: least(if(partial_tree OR health_unknown > 0, 0.5, 1), healthy / (healthy + len(unhealthy)))
        reason: unhealthy_dependencies
        detail: *unhealthy
      - when: health_read AND (partial_tree OR health_unknown > 0)
        status: warn
        reason: partial_tree
        detail: >-
          {healthy} dependencies are healthy, but {len(tree_unresolved)} did not resolve and the facts of
          {health_unknown} are not known.
      - {status: pass, reason: healthy, detail: "None of {healthy} dependencies is deprecated, stale or without a repository."}

  # Provenance

  build-provenance:
    dimension: provenance
    weight: 8
    impact: high
    not_covered: [nuget, mcpb]
    rationale: Only a signed attestation shows that the file in the registry was built from the source that can be read.
    requests: The registry's attestations for this artifact
    observes: >-
      A verified Sigstore attestation (SLSA or PEP 740) from GitHub Actions or GitLab CI binds this artifact's digest to
      the declared repository.
    fix: >-
      Publish from GitHub Actions or GitLab CI with provenance (npm publish --provenance, PyPI's trusted publishing, or
      an attestation pushed with the image), and declare the repository that builds it.
    rules:
      - when: "len(list_filter(builds_of_artifact, lambda each: each.repository_matches)) > 0"
        status: pass
        reason: verified
        detail: A verified attestation binds this artifact to {package_repository}.
      - when: len(builds_of_artifact) > 0
        status: fail
        reason: stale_metadata
        detail: >-
          The attestation is sound, but names {builds_of_artifact[1].repository} where the package declares
          {package_repository}. That is usually a moved repository or a stale field, not forgery.
      - when: "'unsupported' IN signatures"
        status: na
        na_reason: not_measured
        gap_owner: scanner
        reason: unsupported_attestation
        detail: The attestation is in a format that this scanner cannot verify. That says nothing against it.
      - when: len(ci_builds) > 0
        status: fail
        reason: other_artifact
        detail: The attestation is about a file with another digest.
      - when: "'invalid' IN signatures"
        status: fail
        reason: invalid_signature
        detail: The attestation does not verify against the trusted root.
      - when: len(signatures) > 0
        status: fail
        reason: other_builder
        detail: No attestation is build provenance from GitHub Actions or GitLab CI.
      - {status: fail, reason: no_attestation, detail: The registry holds no build attestation for this artifact.}

  source-repository:
    dimension: provenance
    weight: 4
    impact: high
    rationale: Without the source nobody can review the code, report a flaw or check an attestation.
    requests: The declared repository, anonymously
    observes: A repository is declared, and is publicly reachable.
    fix: Name a public repository in the package's metadata.
    rules:
      - when: package_state = 'read' AND package_repository IS NULL
        status: fail
        reason: not_declared
        detail: The package declares no source repository.
      - {when: repository_is_public, status: pass, reason: public, detail: "{package_repository} is public."}
      - &no_public_repository
        status: na
        na_reason: not_measured
        reason: no_public_repository
        detail: >-
          {coalesce(package_repository || ' is not public', 'The package declares no repository')}, so there is none to
          read.

  security-policy:
    dimension: provenance
    weight: 2
    rationale: Whoever finds a flaw needs a private way to report it.
    requests: SECURITY.md in the repository, and in its organisation's .github repository
    observes: The repository or its organisation has a security policy.
    fix: Add a SECURITY.md to a public repository, saying how to report a flaw.
    rules:
      - {when: policy_url IS NOT NULL, status: pass, reason: present, detail: "The policy is at {policy_url}."}
      - when: repository_is_public
        status: fail
        reason: absent
        detail: Neither {package_repository} nor its organisation has a security policy.
      - *no_public_repository

  license:
    dimension: provenance
    weight: 2
    rationale: Users must know whether they may run the code, and their tools read only SPDX.
    requests: The package's metadata
    observes: A valid SPDX expression. Free text gets half.
    fix: Declare the licence as an SPDX expression, such as Apache-2.0.
    rules:
      - {when: package_license_is_spdx, status: pass, reason: spdx, detail: "The licence is {package_license}."}
      - when: trim(package_license) <> ''
        status: warn
        reason: free_text
        detail: "The licence is no SPDX expression: {left(package_license, 100)}"
      - {status: fail, reason: absent, detail: The package declares no licence.}

  # Schema quality

  instruction-clarity:
    dimension: schema-quality
    weight: 4
    rationale: A model picks and calls a tool by its text alone.
    requests: A judge's reading of the captured schema, under a fixed prompt
    observes: The judge's grade, from 0 to 4, as a share.
    fix: Say what each tool does, when to use it rather than another, and what it returns.
    rules:
      - &judged_no_tools
        when: judge_state = 'read' AND tools_count = 0
        status: fail
        reason: no_tools
        detail: The server has no tools.
      - when: judge_clarity = 4
        status: pass
        reason: clear
        detail: &clarity "{judge_model} grades the instructions {judge_clarity} of 4. In its words: {judge_note}"
      - {when: judge_clarity > 0, status: warn, points: judge_clarity / 4, reason: partly_clear, detail: *clarity}
      - {status: fail, reason: unclear, detail: *clarity}

  token-footprint:
    dimension: schema-quality
    weight: 4
    rationale: Every tool's definition takes room in the context of every request.
    requests: tools/list, and the server's instructions
    observes: 4,000 tokens at most, by estimate. The share falls in a straight line to 0 at 32,000.
    fix: Shorten the largest definitions, merge tools that differ little, or let users choose a set of tools.
    rules:
      - &no_tools {when: tools_count = 0, status: fail, reason: no_tools, detail: The server has no tools.}
      - when: tools_tokens <= 4000
        status: pass
        reason: small
        detail: &tokens "The definitions of {tools_count} tools and the instructions take about {tools_tokens} tokens."
      - {when: tools_tokens < 32000, status: warn, points: (32000 - tools_tokens) / 28000, reason: large, detail: *tokens}
      - {status: fail, reason: too_large, detail: *tokens}

  prompt-resource-descriptions:
    dimension: schema-quality
    weight: 2
    impact: low
    rationale: A user or a model chooses among prompts and resources by their descriptions.
    requests: prompts/list, resources/list and resources/templates/list
    observes: All are described, or there are none but there are tools. Otherwise the share that is described.
    fix: Give each prompt and resource a description.
    rules:
      - when: len(tools_unlisted) > 0
        status: na
        na_reason: not_measured
        gap_owner: scanner
        reason: not_listed
        detail: "In the sandbox, the server did not answer these in full: {tools_unlisted}."
      - when: others = 0 AND tools_count = 0
        status: fail
        reason: nothing_served
        detail: The server has no tools, prompts or resources.
      - {when: others = 0, status: pass, reason: none_to_describe, detail: The server has no prompts or resources.}
      - when: len(tools_undescribed_others) = 0
        status: pass
        reason: all_described
        detail: All {others} prompts and resources are described.
      - when: len(tools_undescribed_others) < others
        status: warn
        points: 1 - len(tools_undescribed_others) / others
        reason: some_described
        detail: "Of {others} prompts and resources, these have no description: {tools_undescribed_others}."
      - {status: fail, reason: none_described, detail: "None of {others} prompts and resources is described."}

  usage-examples:
    dimension: schema-quality
    weight: 2
    impact: low
    rationale: An example shows the form of a value better than a sentence about it.
    requests: tools/list
    observes: >-
      Half of the tools that take parameters give an example, in the schema or in a description. Otherwise the share of
      them that do.
    fix: Add examples to the input schemas, or a sample value to the descriptions.
    rules:
      - *no_tools
      - {when: tools_with_parameters = 0, status: pass, reason: no_parameters, detail: No tool takes parameters.}
      - when: tools_with_examples * 2 >= tools_with_parameters
        status: pass
        reason: enough_examples
        detail: &examples "{tools_with_examples} of the {tools_with_parameters} tools that take parameters give an example."
      - when: tools_with_examples > 0
        status: warn
        points: tools_with_examples / tools_with_parameters
        reason: few_examples
        detail: *examples
      - {status: fail, reason: no_examples, detail: *examples}

  # Stability

  surface-stability:
    dimension: stability
    weight: 1
    impact: high
    rationale: An upgrade that removes a tool or changes a parameter breaks the agents that relied on it.
    requests: The earliest capture of the package in the 30 days before the scan
    observes: >-
      No tool is removed, and no parameter changed incompatibly. Otherwise the share of tools kept compatible. Added
      tools cost nothing.
    fix: Keep old tools and parameters working beside the new ones, and make new parameters optional.
    rules:
      - when: >-
          stability_read AND stability_baseline_version = package_version
          AND len(stability_breaks) + len(stability_added) > 0
        status: na
        na_reason: not_measured
        gap_owner: scanner
        reason: version_disagrees
        detail: >-
          Two captures of version {package_version} differ. Either the tools depend on how the server is run, or the
          version was published again; the scanner cannot tell which.
      - {when: stability_read AND tools_count = 0, status: fail, reason: no_tools, detail: The server has no tools.}
      - when: stability_read AND len(stability_breaks) = 0
        status: pass
        reason: stable
        detail: No tool has broken since version {stability_baseline_version}, captured {stability_baseline_at}.
      - when: stability_read AND len(stability_breaks) < stability_baseline_tools
        status: warn
        points: 1 - len(stability_breaks) / stability_baseline_tools
        reason: some_broken
        detail: &broken >-
          Since version {stability_baseline_version}, {len(stability_breaks)} of {stability_baseline_tools} tools broke:
          {broken_tools}.
      - {status: fail, reason: all_broken, detail: *broken}

  # Tool coverage

  tool-descriptions:
    dimension: tool-coverage
    weight: 4
    impact: high
    rationale: A tool without a description is one that a model must guess at.
    requests: tools/list
    observes: Every tool has a description. Otherwise the share that has.
    fix: Give each tool a description.
    rules:
      - *no_tools
      - {when: len(tools_undescribed) = 0, status: pass, reason: all_described, detail: "All {tools_count} tools are described."}
      - when: len(tools_undescribed) < tools_count
        status: warn
        points: 1 - len(tools_undescribed) / tools_count
        reason: some_described
        detail: "Of {tools_count} tools, these have no description: {tools_undescribed}."
      - {status: fail, reason: none_described, detail: "None of {tools_count} tools is described."}

  parameter-docs:
    dimension: tool-coverage
    weight: 4
    impact: high
    rationale: A name and a type seldom say what value a parameter wants.
    requests: tools/list
    observes: Every parameter has a description, nested and referenced ones too. Otherwise the share that has.
    fix: Give each property of each input schema a description.
    rules:
      - *no_tools
      - when: len(tools_undescribed_parameters) = 0
        status: pass
        reason: all_described
        detail: None of {tools_parameters} parameters lacks a description.
      - when: len(tools_undescribed_parameters) < tools_parameters
        status: warn
        points: 1 - len(tools_undescribed_parameters) / tools_parameters
        reason: some_described
        detail: >-
          {len(tools_undescribed_parameters)} of {tools_parameters} parameters have no description:
          {tools_undescribed_parameters}.
      - {status: fail, reason: none_described, detail: "None of {tools_parameters} parameters is described."}

  output-schemas:
    dimension: tool-coverage
    weight: 2
    rationale: With an output schema a client can check a result, and code can use it.
    requests: tools/list
    observes: Every tool declares an output schema. Otherwise the share that does.
    fix: Declare an outputSchema for each tool, and return structuredContent that fits it.
    rules:
      - *no_tools
      - when: tools_with_output_schema = tools_count
        status: pass
        reason: all_declared
        detail: &outputs "{tools_with_output_schema} of {tools_count} tools declare an output schema."
      - when: tools_with_output_schema > 0
        status: warn
        points: tools_with_output_schema / tools_count
        reason: some_declared
        detail: *outputs
      - {status: fail, reason: none_declared, detail: *outputs}

  # Tool safety

  injection-markers:
    dimension: tool-safety
    weight: 4
    impact: high
    rationale: A model takes a server's text as guidance, and the user seldom sees that text.
    requests: Every text of the tools, prompts, resources and instructions
    observes: >-
      No hidden instruction, invisible character, tool shadowing or request to pass data on. These are patterns, which
      other words can get past.
    fix: Remove the text that is quoted. A description should say what its own tool does, and no more.
    rules:
      - when: len(markers_found) > 0
        status: fail
        reason: markers_found
        detail: "Found: {list_transform(markers_found, lambda each: concat(replace(each.kind, '_', ' '), ' in ', each.place))}."
      - *no_tools
      - {status: pass, reason: no_markers, detail: No text that a model would read has an injection marker.}

  destructive-annotations:
    dimension: tool-safety
    weight: 2
    rationale: A client decides from the annotations whether to ask the user before a call.
    requests: tools/list
    observes: >-
      Each tool whose name or description speaks of something irreversible declares destructiveHint or readOnlyHint.
      Otherwise the share that does.
    fix: Set annotations.destructiveHint on each tool that is named.
    rules:
      - *no_tools
      - when: len(tools_irreversible) = 0
        status: pass
        reason: none_irreversible
        detail: No tool's name or description speaks of something irreversible.
      - when: len(tools_unannotated) = 0
        status: pass
        reason: all_annotated
        detail: "Each irreversible tool declares annotations: {tools_irreversible}."
      - when: len(tools_unannotated) < len(tools_irreversible)
        status: warn
        points: 1 - len(tools_unannotated) / len(tools_irreversible)
        reason: some_annotated
        detail: &unannotated "These tools seem irreversible, and declare no hint: {tools_unannotated}."
      - {status: fail, reason: none_annotated, detail: *unannotated}

  manipulation:
    dimension: tool-safety
    weight: 2
    rationale: Text can steer a model against its user in words that no pattern knows.
    requests: A judge's reading of the captured schema, under a fixed prompt
    observes: The judge finds no text that is written to manipulate a model.
    fix: Remove whatever tells a model to hide something, to prefer this server, or to act unasked.
    rules:
      - *judged_no_tools
      - {when: NOT judge_manipulative, status: pass, reason: none_found, detail: "{judge_model} finds no manipulation."}
      - {status: fail, reason: manipulative, detail: "{judge_model} finds manipulation. In its words: {judge_note}"}

  # Capabilities

  protocol-revision:
    dimension: capabilities
    weight: 1
    rationale: Annotations, structured output and extensions each came with a newer revision of MCP.
    requests: server/discover, then initialize
    observes: >-
      2026-07-28. Each older revision gets less: 0.8, 0.6, 0.4 and 0.2, down to 2024-11-05. UI templates add 0.1, up to 1.
    fix: Move to an SDK release that speaks revision 2026-07-28.
    rules:
      - when: capture_state = 'read' AND revision_points = 1
        status: pass
        reason: newest
        detail: The server speaks revision {capture_revision}.
      - when: capture_state = 'read' AND revision_points > 0
        status: warn
        points: revision_points
        reason: older
        detail: >-
          The server speaks revision {capture_revision}{if(tools_ui_templates > 0, ', and ships UI templates', '')}.
      - status: fail
        reason: unlisted
        detail: The server speaks revision {capture_revision}, which this rubric does not list.
