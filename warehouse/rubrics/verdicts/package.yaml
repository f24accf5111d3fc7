# How the outcomes of package-checks.yaml become a verdict. A change of meaning takes a new id.
id: package-verdict@1.0
blocks_at: HIGH

layers:
  compliance: {tier: runtime}
  security: {tier: static}
  eval: {tier: runtime}
  load: {tier: runtime}

classes:
  protocol: The server does not speak MCP as specified.
  malware: The package or a dependency is known malware.
  vulnerability: The package or a dependency has a known flaw.
  install: Code runs at install or start-up.
  origin: The artifact was not built from the declared source.
  injection: The server's text steers a model against its user.
  usability: A model cannot tell how to use the tools.
  drift: The tools change between versions.
  availability: The server fails under a burst of requests.
out_of_scope:
  behaviour: Tools are listed and never called, so what they do is not assessed.
  source: The code itself is not analysed.

# `severity` is that of any finding whose cause, a reason code of the check, is not under `causes`.
checks:
  handshake: {layer: compliance, covers: protocol, severity: HIGH}
  protocol-revision: {layer: compliance, covers: protocol, severity: MEDIUM, causes: {older: INFO}}
  tool-schemas: {layer: compliance, covers: protocol, severity: HIGH}

  malware: {layer: security, covers: malware, severity: CRITICAL}
  # Each advisory is a finding, whose cause is its rating.
  known-cves:
    layer: security
    covers: vulnerability
    severity: MEDIUM
    causes: {critical: CRITICAL, high: HIGH, low: LOW, no_fix: INFO}
  install-scripts: {layer: security, covers: install, severity: MEDIUM, causes: {dropper: CRITICAL}}
  build-provenance:
    layer: security
    covers: origin
    severity: LOW
    # A signature also fails to verify under a trusted root that is out of date.
    causes: {other_artifact: HIGH, invalid_signature: MEDIUM}
  injection-markers: {layer: security, covers: injection, severity: HIGH, causes: {no_tools: INFO}}

  tool-descriptions: {layer: eval, covers: usability, severity: MEDIUM, causes: {some_described: LOW}}
  parameter-docs: {layer: eval, covers: usability, severity: LOW}
  prompt-resource-descriptions: {layer: eval, covers: usability, severity: LOW}
  instruction-clarity: {layer: eval, covers: usability, severity: LOW, causes: {unclear: MEDIUM}}
  manipulation: {layer: eval, covers: injection, severity: HIGH, causes: {no_tools: INFO}}
  surface-stability: {layer: eval, covers: drift, severity: MEDIUM, causes: {no_tools: INFO}}

  list-burst: {layer: load, covers: availability, severity: MEDIUM, causes: {mostly_errors: HIGH, slow: LOW}}
