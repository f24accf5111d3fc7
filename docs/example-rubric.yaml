name: site
version: "0.9-draft"
extends: site@0.8
dimensions: {protocol: 30, content: 22, discoverability: 20, bot-access: 18, commerce: 10}   # the general profile's
checks:
  llms-txt: {weight: 1}          # change a field
  agents-md: null                # drop a check
  hsts:                          # a new check on stored responses
    dimension: discoverability
    tier: recommended
    weight: 1
    scope: all
    rationale: An agent should never be downgraded to plain HTTP.
    reads: {home: /}
    rules:                       # the first that matches wins
      - {when: "home.headers['strict-transport-security'] IS NOT NULL", status: pass, reason: present}
      - {status: fail, reason: absent}
  humans-txt:                    # not_collected on old sweeps; requested by sweeps that name this rubric
    dimension: discoverability
    tier: emerging
    weight: 1
    scope: all
    rationale: Says who runs the site.
    reads: {doc: /humans.txt}
    rules:
      - {when: "doc.status = 200 AND doc.text ILIKE '%team%'", status: pass, reason: present}
      - {status: fail, reason: absent}
