name: humans
version: "1.0"
extends: site@0.8
checks:
  humans-txt:
    dimension: discoverability
    tier: emerging
    weight: 1
    rationale: It tells an agent who is behind the site.
    fix: Publish /humans.txt with a /* TEAM */ section.
    rules:
      - {when: "'team' IN humans_sections", status: pass, reason: has_team}
      - {when: humans_found, status: warn, reason: no_team}
      - {status: fail, reason: absent}
