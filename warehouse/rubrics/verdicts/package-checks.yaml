# The package rubric, and three checks that only a verdict needs. The score that this file would give is never used.
name: package-verdict
version: "1.0"
extends: package@1.0

checks:
  handshake:
    dimension: capabilities
    weight: 0
    rationale: No client can use a server that completes neither handshake.
    observes: The server answers server/discover or initialize.
    fix: Answer server/discover or initialize on standard output, with or without credentials.
    rules:
      # A crash or a silence stays a gap, since the sandbox's lack of a network or a credential may be the cause.
      - when: capture_state = 'handshake_refused'
        status: fail
        reason: refused
        detail: "The server refused both handshakes: {capture_problem}"
      - {when: capture_revision IS NOT NULL, status: pass, reason: completed}
      - {status: na, na_reason: not_measured, gap_owner: scanner, reason: no_handshake, detail: No handshake is stored.}

  tool-schemas:
    dimension: capabilities
    weight: 0
    rationale: Clients drop a tool whose schema is invalid, or the whole server.
    observes: Each tool has a name of its own, and an input schema that is a JSON Schema of an object.
    fix: Give each tool that is named a name of its own, and a valid input schema of type object.
    rules:
      - when: len(tools_invalid) > 0
        status: fail
        reason: invalid
        detail: "These tools have no name of their own, or no valid input schema: {tools_invalid}."
      - {status: pass, reason: valid}

  list-burst:
    dimension: capabilities
    weight: 0
    rationale: A client lists the tools again and again, and must get them each time.
    observes: Each request of a burst is answered, half of them within a second.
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
      - {when: load_requests > 0, status: pass, reason: answered}
      - {status: na, na_reason: not_measured, gap_owner: scanner, reason: no_burst, detail: No list request was sent.}
