# How the findings in an A2A agent's card become a verdict. A change of meaning takes a new id.
id: agent-verdict@1.1
blocks_at: HIGH

layers:
  compliance: {tier: static}
  security: {tier: static}
  eval: {tier: static}
  load: {tier: runtime, never_run: Sweepmark puts no load on other people's hosts.}

classes:
  protocol: The card is not as A2A specifies it.
  transport: The card or the agent's messages can be read or changed on the way.
  authentication: The card does not say how a caller proves who it is.
  injection: The card's text steers a model against its user.
  usability: A model cannot tell what the skills do.
out_of_scope:
  behaviour: The agent is never called, so what it does, and whether it enforces what it declares, is not assessed.
  availability: Sweepmark puts no load on other people's hosts.

# `severity` is that of any finding whose cause is not under `causes`.
checks:
  a2a-card: {layer: compliance, covers: protocol, severity: HIGH, causes: {wrong_media_type: LOW}}
  transport: {layer: security, covers: transport, severity: HIGH}
  authentication: {layer: security, covers: authentication, severity: MEDIUM, causes: {not_required: LOW}}
  injection-markers:
    layer: security
    covers: injection
    severity: HIGH
    causes: {asks_for_conversation: MEDIUM, names_credentials: MEDIUM, url_template: MEDIUM}
  skill-descriptions: {layer: eval, covers: usability, severity: MEDIUM}
  skill-examples: {layer: eval, covers: usability, severity: LOW}
