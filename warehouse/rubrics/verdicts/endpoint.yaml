# How the outcomes of an endpoint rubric become a verdict. A change of meaning takes a new id.
id: endpoint-verdict@1.0
rubric: endpoint@1.0
blocks_at: HIGH

layers:
  compliance: {tier: runtime}
  security: {tier: runtime}
  eval: {tier: runtime}

classes:
  protocol: The server does not speak MCP as specified.
  transport: Messages can be read or changed on the way, or a web page can send them.
  access: Anyone is offered tools that write.
  login: A client cannot find out how to log in safely.
  injection: The server's text has a known marker of steering a model against its user.
  review: A judge finds the server's text manipulative or unclear.
  usability: A model or a client cannot tell how to use the tools.
  drift: The tools, the transport or the need for a login change between scans.
out_of_scope:
  behaviour: Tools are listed and never called, so what they do, and whether calls need a login, is not assessed.
  source: The code runs on another's host, and is not analysed.
  availability: Sweepmark puts no load on other people's hosts.

# A class that meets one of these gaps is out of scope for that target. Any other gap makes the verdict degraded.
optional:
  login: [open_server]
  review: [no_judge]
  drift: [no_baseline]

# `severity` is that of any finding whose cause, a reason code of the check, is not under `causes`.
checks:
  handshake: {layer: compliance, covers: protocol, severity: HIGH}
  protocol-revision: {layer: compliance, covers: protocol, severity: MEDIUM, causes: {older: INFO}}
  tool-schemas: {layer: compliance, covers: protocol, severity: HIGH}
  streamable-http: {layer: compliance, covers: protocol, severity: LOW}
  protocol-conformance: {layer: compliance, covers: protocol, severity: LOW}

  cleartext: {layer: security, covers: transport, severity: HIGH}
  https: {layer: security, covers: transport, severity: LOW, causes: {other_origin: MEDIUM}}
  origin-validation: {layer: security, covers: transport, severity: MEDIUM}
  access: {layer: security, covers: access, severity: MEDIUM}
  resource-metadata: {layer: security, covers: login, severity: LOW}
  authorization-server: {layer: security, covers: login, severity: MEDIUM, causes: {absent: LOW}}
  injection-markers: {layer: security, covers: injection, severity: HIGH, causes: {cautions_found: MEDIUM, no_tools: INFO}}

  tool-descriptions: {layer: eval, covers: usability, severity: MEDIUM, causes: {some_described: LOW}}
  parameter-docs: {layer: eval, covers: usability, severity: LOW}
  prompt-resource-descriptions: {layer: eval, covers: usability, severity: LOW}
  destructive-annotations: {layer: eval, covers: usability, severity: LOW, causes: {false_read_only: MEDIUM}}
  instruction-clarity: {layer: eval, covers: review, severity: LOW, causes: {unclear: MEDIUM}}
  manipulation: {layer: eval, covers: review, severity: HIGH, causes: {no_tools: INFO}}
  # Each change is a finding too.
  surface-stability: {layer: eval, covers: drift, severity: MEDIUM, causes: {no_tools: INFO}}
