# How the outcomes of a package rubric become a verdict. A change of meaning takes a new id.
id: package-verdict@1.1
rubric: package@1.1
blocks_at: HIGH

layers:
  compliance: {tier: runtime}
  security: {tier: static}
  eval: {tier: runtime}
  load: {tier: runtime}

classes:
  protocol: The server does not speak MCP as specified.
  malware: The package, or one that installing it brings, is known malware.
  vulnerability: The package or a dependency has a known flaw.
  withdrawal: The registry has withdrawn the version, or marks it as compromised.
  install: Code runs at install or start-up.
  origin: The artifact was not built from the declared source.
  integrity: One version comes back as another file, or with other texts.
  injection: The server's text has a known marker of steering a model against its user.
  review: A judge finds the server's text manipulative or unclear.
  usability: A model or a client cannot tell how to use the tools.
  drift: The tools change between versions.
  availability: The server fails under a burst of requests.
out_of_scope:
  behaviour: Tools are listed and never called, so what they do is not assessed.
  source: The code itself is not analysed.

# A class that meets one of these gaps is out of scope for that target. Any other gap makes the verdict degraded.
optional:
  withdrawal: [unpublished, not_covered]
  origin: [unpublished, not_covered, attestations_hidden, unsupported_attestation]
  integrity: [no_baseline]
  review: [no_judge]
  drift: [no_baseline, version_disagrees]

# `severity` is that of any finding whose cause, a reason code of the check, is not under `causes`.
checks:
  handshake: {layer: compliance, covers: protocol, severity: HIGH}
  protocol-revision: {layer: compliance, covers: protocol, severity: MEDIUM, causes: {older: INFO}}
  tool-schemas: {layer: compliance, covers: protocol, severity: HIGH}

  malware: {layer: security, covers: malware, severity: CRITICAL}
  # Each advisory is a finding, whose cause is its rating. severe-advisories caps the score for those that block.
  known-cves:
    layer: security
    covers: vulnerability
    severity: MEDIUM
    causes: {critical: CRITICAL, high: HIGH, low: LOW, no_fix: INFO}
  release-status: {layer: security, covers: withdrawal, severity: HIGH, causes: {compromised: CRITICAL, deprecated: MEDIUM}}
  install-scripts:
    layer: security
    covers: install
    severity: MEDIUM
    causes: {dropper: CRITICAL, dependency_dropper: CRITICAL, dependency_hooks: LOW}
  # attested-artifact caps the score for the cause that blocks.
  build-provenance:
    layer: security
    covers: origin
    severity: LOW
    # A signature also fails to verify under a trusted root that is out of date.
    causes: {other_artifact: HIGH, invalid_signature: MEDIUM}
  version-integrity: {layer: security, covers: integrity, severity: HIGH}
  injection-markers: {layer: security, covers: injection, severity: HIGH, causes: {cautions_found: MEDIUM, no_tools: INFO}}

  tool-descriptions: {layer: eval, covers: usability, severity: MEDIUM, causes: {some_described: LOW}}
  parameter-docs: {layer: eval, covers: usability, severity: LOW}
  prompt-resource-descriptions: {layer: eval, covers: usability, severity: LOW}
  destructive-annotations: {layer: eval, covers: usability, severity: LOW, causes: {false_read_only: MEDIUM}}
  instruction-clarity: {layer: eval, covers: review, severity: LOW, causes: {unclear: MEDIUM}}
  manipulation: {layer: eval, covers: review, severity: HIGH, causes: {no_tools: INFO}}
  # Each change is a finding too.
  surface-stability: {layer: eval, covers: drift, severity: MEDIUM, causes: {no_tools: INFO}}

  list-burst: {layer: load, covers: availability, severity: MEDIUM, causes: {mostly_errors: HIGH, slow: LOW}}
