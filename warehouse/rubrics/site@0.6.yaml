name: site
version: "0.6"
extends: site@0.7
description: >-
  The rubric before 0.7, as far as stored observations can give it back. Its scores do not compare with 0.7's.
changes:
  - "llms-txt: a sampled link that gets no answer makes the check partial."
  - "mcp-card: only a remote that answers 2xx is running. A 405, a 406 and a 401 are not."
  - "oauth-discovery: a same-origin authorization server without metadata costs nothing."
  - "docs: a link counts by its text too, and a requested pointer that gives no response earns partial credit."
  - "breadcrumb: the last entry needs an item too."
  - "dns-aid: a record of another type, such as a CNAME, counts, and a resolver that answers no question is a fail."
  - "Every check: a scan that reaches its deadline is scored on what it had read."
  - >-
    Replay cannot undo what concerns the requests made. These stay as in 0.7: which llms.txt links are sampled, which
    card's remotes are requested, which documentation pointers are requested, judging a URL on another port or scheme by
    its own answer, asking the system resolver when DoH is silent, and stopping at the deadline.

values:
  running_remotes: >-
    list_filter(mcp_remotes, lambda remote: remote.sign = 'plain' AND remote.status BETWEEN 200 AND 299)

blockers:
  deadline: null

checks:
  llms-txt:
    observes: An H1 first, a blockquote, a link, and every sampled link answers 2xx. Partial with an H1 but not all of these.
    rules:
      - when: NOT llms_h1_first OR NOT llms_has_summary OR llms_links = 0
        status: warn
        reason: incomplete
        detail: It has an H1, but not first, or has no blockquote or no link.
      - when: len(llms_broken_links) + llms_unanswered_links > 0
        status: warn
        reason: broken_links
        detail: "{len(llms_broken_links) + llms_unanswered_links} of {llms_links_sampled} links did not answer 2xx."
      - {when: llms_media_type NOT IN markdown_types, status: warn, reason: wrong_media_type, detail: "It is '{llms_media_type}'."}
      - {when: llms_found, status: pass, reason: present, detail: "It has an H1, a blockquote and {llms_links} links."}
      - {status: fail, reason: absent, detail: /llms.txt gives no Markdown with an H1.}

  mcp-card:
    observes: A card with a name and a transport, and a requested remote answers 2xx. Partial with no transport, or if none does.

  oauth-discovery:
    observes: Valid authorization-server, OpenID or protected-resource metadata. Partial if required fields are missing.
    rules:
      - {when: len(oauth_defects) > 0, status: warn, reason: defects, detail: "{oauth_url} lacks {oauth_defects}."}
      - when: NOT regexp_full_match(oauth_media_type, json_type)
        status: warn
        reason: wrong_media_type
        detail: It is '{oauth_media_type}'.
      - {when: oauth_found, status: pass, reason: present, detail: "{oauth_url} is valid."}
      - {status: fail, reason: absent, detail: There is no OAuth or OpenID metadata.}

  docs:
    observes: >-
      A requested pointer answers with a readable page. Partial with a pointer that was not requested or gave no
      response, or a link whose text names documentation.
    rules:
      - {when: len(readable_docs) > 0, status: pass, reason: present, detail: "{readable_docs[1].url} is readable."}
      - when: len(docs_unrequested) + docs_unanswered > 0 OR docs_requested = 0 AND docs_text_anchors > 0
        status: warn
        reason: unconfirmed
        detail: A link points to documentation, but no answer confirms it.
      - {status: fail, reason: absent, detail: No pointer leads to readable documentation.}

  breadcrumb:
    observes: A BreadcrumbList of two or more entries, each with position, name and a URL as item. Partial with defects.
    rules:
      - when: schema_linked_breadcrumbs > 0
        status: pass
        reason: present
        detail: "{schema_linked_breadcrumbs} of {schema_breadcrumbs} trails are valid."
      - {when: schema_breadcrumbs > 0, status: warn, reason: defects, detail: "Each of {schema_breadcrumbs} trails has a defect."}
      - {status: fail, reason: absent, detail: "No BreadcrumbList on {schema_pages} pages."}

  dns-aid:
    observes: A valid agent record, or a record of any other type at an agent name. Partial with defects.
    rules:
      - {when: dns_is_address, status: na, na_reason: out_of_scope, reason: no_domain, detail: The host is no domain name.}
      - when: dns_valid_records + dns_other_type_records > 0
        status: pass
        reason: present
        detail: "Records at the agent names: {dns_valid_records + dns_other_type_records}."
      - {when: dns_defective_records > 0, status: warn, reason: defects, detail: "Agent records with defects: {dns_defective_records}."}
      - {when: dns_state = 'dns_failure', status: fail, reason: no_answer, detail: The resolver answered no question.}
      - {status: fail, reason: absent, detail: "No record at {dns_questions}."}
