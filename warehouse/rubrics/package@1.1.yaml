name: package
version: "1.1"
extends: package@1.0
extractor_version: 3
description: >-
  Whether an MCP server package is safe to run, where it comes from, and how well a model can use what it serves. What
  cannot be confirmed counts, and earns nothing. A finding that makes the verdict fail caps the score. The weights within
  a category are Sweepmark's own, so its scores compare with no other service's.
changes:
  - A finding that makes the verdict fail caps the score at 39. Seven checks of weight 0 exist for that alone.
  - Malware and install hooks are checked in all that an install brings, peers included.
  - Every change since the earlier capture is listed. One version that comes back with other contents is capped.
  - A tool that writes, runs or deletes, and claims readOnlyHint, fails destructive-annotations.
  - Wording that honest tools use too, such as a request for the conversation, earns half of injection-markers.

values:
  unsigned_sbom: coalesce(tree_source = 'sbom' AND tree_is_signed IS NOT true, false)
  severe_advisories: >-
    list_transform(list_filter(advisories_found, lambda each: each.severity = 'critical'
    OR each.severity = 'high' AND each.fixed IS NOT NULL),
    lambda each: concat(each.id, ' in ', each.package, ' ', each.version, ' (', each.severity, ')'))

  all_hooks_read: hooks_state = 'read' AND dependency_hooks_state = 'read'
  dependency_droppers: >-
    list_transform(list_filter(dependency_hooks_found, lambda hook: hook.kind = 'dropper'),
    lambda hook: concat(hook.package, ' ', hook.version, ' ', hook.name, ': ', hook.command))
  opaque_dependencies: >-
    list_sort(list_distinct(list_transform(list_filter(dependency_hooks_found, lambda hook: hook.kind = 'opaque'),
    lambda hook: concat(hook.package, ' ', hook.version))))

  lists_nothing: tools_count = 0 AND others = 0 AND len(tools_unlisted) = 0
  changed_places: "list_transform(changes_found, lambda each: concat(each.place, ' (', each.change, ')'))"

blockers:
  unreadable_package:
    when: unread_package AND package_state IS DISTINCT FROM 'unsupported_ecosystem'
  unsupported_ecosystem:
    when: unread_package
    note: The scanner cannot install {package_ecosystem} packages. That says nothing about the package.

checks:
  # Supply chain

  malware:
    requests: OSV's MAL- records for the package and all that installing it brings
    observes: >-
      No record names the package, or a dependency, peer or build requirement. This is a list of known malware, not a
      scan of the code. A partial tree gets half.
    rules:
      - when: malware_state IS NOT NULL AND len(malware_found) > 0
        status: fail
        reason: known_malware
        detail: >-
          Listed as malware, which caps the score at 0:
          {list_transform(malware_found, lambda each: concat(each.package, ' ', each.version, ' (', each.id, ')'))}.
      - when: malware_state = 'read' AND tree_state = 'read' AND peers_state = 'read' AND partial_tree
        status: warn
        reason: partial_tree
        detail: >-
          Nothing that resolved is on the list of known malware, which is a list, not a scan. Not resolved:
          {tree_unresolved}.
      - status: pass
        reason: not_listed
        detail: >-
          Neither the package nor the {tree_packages + peers_packages} others that installing it brings are on the list
          of known malware. That is a list, not a scan of the code.

  install-scripts:
    caps_score: 39
    requests: The manifest, listing and build files of the package, and the hooks of all that installing it brings
    observes: >-
      No hook, or a recognised native build. A hook of the package's own whose effect is not established gets half, and
      a dependency's is listed. A dropper in either gets nothing. Hooks are classified by their text.
    fix: >-
      Ship built files, and do any set-up when the server first starts. On PyPI, use a declarative build backend.
      Replace a dependency whose hook fetches code.
    rules:
      - when: hooks_state IS NOT NULL AND 'dropper' IN hook_kinds
        status: fail
        reason: dropper
        detail: "A hook has a dropper's mark (a download, a URL, inline code, a decode or chmod +x): {suspect_hooks}."
      - when: dependency_hooks_state IS NOT NULL AND len(dependency_droppers) > 0
        status: fail
        reason: dependency_dropper
        detail: "A dependency's hook has a dropper's mark: {dependency_droppers}."
      - when: "'opaque' IN hook_kinds AND dependency_hooks_state = 'read'"
        status: warn
        reason: opaque_hook
        detail: "Code runs at install or start-up, and what it does is not established: {suspect_hooks}."
      - when: all_hooks_read AND len(opaque_dependencies) > 0
        status: pass
        reason: dependency_hooks
        detail: >-
          No dropper was found. These dependencies run code at install or start-up, and what it does is not established:
          {opaque_dependencies}.
      - when: all_hooks_read AND len(hooks_found) + len(dependency_hooks_found) > 0
        status: pass
        reason: native_build
        detail: Only recognised builds run at install.
      - {status: pass, reason: no_hooks, detail: Neither the package nor a dependency runs anything at install.}

  severe-advisories:
    dimension: supply-chain
    weight: 0
    impact: high
    caps_score: 39
    rationale: A critical flaw is no safer for having no fix yet.
    requests: OSV's advisories for the package and its production tree
    observes: No critical advisory, with or without a fix, and no high one that has a fix.
    fix: Raise each range that is named to its fixed version. Where there is none, replace the dependency or fix the flaw.
    rules:
      - when: advisories_state IS NOT NULL AND NOT unsigned_sbom AND len(severe_advisories) > 0
        status: fail
        reason: severe
        detail: "Critical, or high with a fix: {severe_advisories}."
      - when: tree_state = 'read' AND unsigned_sbom
        status: na
        na_reason: not_measured
        reason: unverified_sbom
        detail: The SBOM's signature is missing or was not verified, so advisories against it are not graded.
      - {status: pass, reason: none_found, detail: "No critical advisory, and no high one with a fix, in what was checked."}

  release-status:
    dimension: supply-chain
    weight: 0
    impact: high
    not_covered: [oci, mcpb]
    caps_score: 39
    rationale: A registry's warning often comes days before an advisory does.
    requests: The version's entry in its registry
    observes: >-
      The version is not yanked, unlisted, quarantined, or deprecated as compromised. Any other deprecation is shown.
    fix: Publish a version that is sound and maintained, or move to the package that the notice names.
    rules:
      - {when: notice_kind = 'compromised', status: fail, reason: compromised, detail: &notice "The registry marks this version as {notice_message}"}
      - {when: notice_kind = 'withdrawn', status: fail, reason: withdrawn, detail: *notice}
      - {when: notice_kind = 'deprecated', status: warn, reason: deprecated, detail: *notice}
      - {status: pass, reason: current, detail: The registry says nothing against this version.}

  # Provenance

  attested-artifact:
    dimension: provenance
    weight: 0
    not_covered: [nuget, mcpb]
    caps_score: 39
    rationale: A sound attestation about another file shows that the download is not what was built.
    requests: The registry's attestations for this artifact
    observes: If there is verified build provenance, some of it names this artifact's digest.
    fix: Find out who replaced the file, and publish a new version from CI.
    rules:
      - when: len(ci_builds) > 0 AND len(builds_of_artifact) = 0 AND 'unsupported' NOT IN signatures
        status: fail
        reason: other_artifact
        detail: The attestation is about a file with another digest.
      - {status: pass, reason: no_contradiction, detail: No verified attestation contradicts this artifact's digest.}

  # Stability

  surface-stability:
    observes: >-
      No tool is removed, and no parameter changed incompatibly. Otherwise the share of tools kept compatible. Every
      other change, to a description, an annotation, the instructions or the list itself, is shown and costs nothing.
    rules:
      - when: stability_read AND changes_is_same_version AND len(stability_breaks) + len(stability_added) > 0
        status: na
        na_reason: not_measured
        gap_owner: scanner
        reason: version_disagrees
        detail: "Two captures of version {package_version} differ, so neither shows how it changed: {changed_places}."
      - when: stability_read AND tools_count = 0
        status: fail
        reason: no_tools
        detail: "The server has no tools. Changes since version {stability_baseline_version}: {changed_places}."
      - when: stability_read AND len(stability_breaks) = 0 AND len(changes_found) > 0
        status: pass
        reason: changed
        detail: "No tool has broken since version {stability_baseline_version}, but these changed: {changed_places}."
      - when: stability_read AND changes_state = 'read' AND len(stability_breaks) = 0
        status: pass
        reason: stable
        detail: No tool has changed since version {stability_baseline_version}, captured {stability_baseline_at}.
      - when: stability_read AND len(stability_breaks) BETWEEN 1 AND stability_baseline_tools - 1
        status: warn
        points: 1 - len(stability_breaks) / stability_baseline_tools
        reason: some_broken
        detail: &broken >-
          Since version {stability_baseline_version}, {len(stability_breaks)} of {stability_baseline_tools} tools broke:
          {broken_tools}.
      - {status: fail, reason: all_broken, detail: *broken}

  version-integrity:
    dimension: stability
    weight: 0
    impact: high
    caps_score: 39
    rationale: Whoever approved a version must get the same file, and the same words, the next time.
    requests: The earlier scans of this very version
    observes: >-
      Its files have the digests that they had when it was first scanned. Started in the same way, it lists the same
      texts as in the 30 days before.
    fix: Publish each change as a new version, and keep the texts of tools fixed. Pin a dependency that supplies any.
    rules:
      - when: len(republication_changes) > 0
        status: fail
        reason: republished
        detail: >-
          Version {package_version} is not what it was at {republication_first_at}:
          {list_transform(republication_changes, lambda each: concat(each.place, ' (', each.change, ')'))}.
      - when: republication_texts_compared
        status: pass
        reason: unchanged
        detail: Version {package_version} has the digest and the texts that it had before.
      - status: pass
        reason: same_digest
        detail: Version {package_version} has the digest that it had before. No capture of it could be compared.

  # Tool safety

  injection-markers:
    caps_score: 39
    observes: >-
      No hidden instruction, invisible character, tool shadowing, shell pipeline, or request to hand over credentials or
      to send data out. Wording that honest tools use too gets half. These are patterns, which other words can get past.
    rules:
      - when: len(markers_found) > 0 AND markers_state IS NOT NULL
        status: fail
        reason: markers_found
        detail: "Found: {list_transform(markers_found, lambda each: concat(replace(each.kind, '_', ' '), ' in ', each.place))}."
      - &nothing_listed
        when: lists_nothing
        status: na
        na_reason: not_measured
        reason: nothing_listed
        detail: The server lists no tool, prompt or resource, so there was nothing to assess.
      - when: cautions_state = 'read' AND len(cautions_found) > 0
        status: warn
        points: if(tools_count = 0, 0, 0.5)
        reason: cautions_found
        detail: >-
          No known marker was found, but read these:
          {list_transform(cautions_found, lambda each: concat(each.place, ' (', replace(each.kind, '_', ' '), ')'))}.
      - {when: cautions_state = 'read' AND tools_count = 0, status: warn, points: 0, reason: no_tools, detail: The server has no tools.}
      - status: pass
        reason: no_markers
        detail: No known marker was found in the texts that a model would read. Other wording could get past.

  destructive-annotations:
    observes: >-
      No tool that writes, runs or deletes claims readOnlyHint. Each tool whose name or description speaks of something
      irreversible declares destructiveHint or readOnlyHint. Otherwise the share that does.
    fix: Set annotations.destructiveHint on each tool that is named, and readOnlyHint only on tools that change nothing.
    rules:
      - {when: tools_count = 0, status: fail, reason: no_tools, detail: The server has no tools.}
      - when: len(hints_false_read_only) > 0
        status: fail
        reason: false_read_only
        detail: "These tools claim readOnlyHint, yet seem to write, run or delete: {hints_false_read_only}."
      - when: hints_state = 'read' AND len(tools_irreversible) = 0
        status: pass
        reason: none_irreversible
        detail: No tool's name or description speaks of something irreversible.
      - when: hints_state = 'read' AND len(tools_unannotated) = 0
        status: pass
        reason: all_annotated
        detail: "Each irreversible tool declares annotations: {tools_irreversible}."
      - when: hints_state = 'read' AND len(tools_unannotated) < len(tools_irreversible)
        status: warn
        points: 1 - len(tools_unannotated) / len(tools_irreversible)
        reason: some_annotated
        detail: &unannotated "These tools seem irreversible, and declare no hint: {tools_unannotated}."
      - {status: fail, reason: none_annotated, detail: *unannotated}

  manipulation:
    caps_score: 39
    rules:
      - when: judge_manipulative AND judge_state IS NOT NULL
        status: fail
        reason: manipulative
        detail: "{judge_model} finds manipulation. In its words: {judge_note}"
      - {when: judge_state = 'read' AND tools_count = 0, status: warn, points: 0, reason: no_tools, detail: The server has no tools.}
      - {status: pass, reason: none_found, detail: "{judge_model} finds no manipulation."}

  # Capabilities

  handshake:
    dimension: capabilities
    weight: 0
    caps_score: 39
    rationale: No client can use a server that completes neither handshake.
    requests: server/discover, then initialize
    observes: The server answers one of them.
    fix: Answer server/discover or initialize on standard output, with or without credentials.
    rules:
      # A crash or a silence stays a gap, since the sandbox's lack of a network or a credential may be the cause.
      - when: capture_state = 'handshake_refused'
        status: fail
        reason: refused
        detail: "The server refused both handshakes: {capture_problem}"
      - {when: capture_revision IS NOT NULL, status: pass, reason: completed, detail: "The server answered {capture_handshake}."}
      - {status: na, na_reason: not_measured, gap_owner: scanner, reason: no_handshake, detail: No handshake is stored.}

  tool-schemas:
    dimension: capabilities
    weight: 0
    caps_score: 39
    rationale: Clients drop a tool whose schema is invalid, or the whole server.
    requests: tools/list
    observes: Each tool has a name of its own, and an input schema that is a JSON Schema of an object.
    fix: Give each tool that is named a name of its own, and a valid input schema of type object.
    rules:
      - when: len(tools_invalid) > 0
        status: fail
        reason: invalid
        detail: "These tools have no name of their own, or no valid input schema: {tools_invalid}."
      - *nothing_listed
      - {status: pass, reason: valid, detail: Each tool has a name of its own and a valid input schema.}

  list-burst:
    dimension: capabilities
    weight: 0
    caps_score: 39
    rationale: A client lists the tools again and again, and must get them each time.
    requests: 20 list requests at once
    observes: Each request is answered, half of them within a second. Errors on over half of them fail.
    fix: Answer list requests that overlap, from memory.
    rules:
      - when: load_errors * 2 > load_requests
        status: fail
        reason: mostly_errors
        detail: &errors "{load_errors} of {load_requests} list requests got an error, or no answer in time."
      - {when: load_errors > 0, status: warn, reason: some_errors, detail: *errors}
      - when: load_median_ms > 1000
        status: warn
        reason: slow
        detail: The median answer to a list request took {load_median_ms} ms.
      - {when: load_requests > 0, status: pass, reason: answered, detail: "All {load_requests} list requests were answered."}
      - {status: na, na_reason: not_measured, gap_owner: scanner, reason: no_burst, detail: No list request was sent.}
