"""Reasons and remedies for a visitor, who has no command line, list or sweep."""

from warehouse.kind import Row
from warehouse.site.records import SECTION_REMEDIES

LET_IN = ("robots_disallowed", "crawl_delay", "refused", "forbidden", "challenge", "rate_limited")
"""The reasons that a site's owner removes by letting the crawler in."""
_MEANINGS = {
    "address_refused": "The site is at a private address, which this service does not reach.",
    "excluded": "This service has been asked not to scan the site.",
}
_OPERATOR = "Only the operator of this service can change that."
_REMEDIES = {
    "address_refused": "Scan it once it is on the public internet, or run Sweepmark on a machine that can reach it.",
    "excluded": _OPERATOR,
    "resolver_off": _OPERATOR,
    "rule_error": _OPERATOR,
    "site_refused": "Once the homepage can be read, scan it again.",
    "dns_failure": "Check the domain's name servers, then scan it again.",
    "invalid_certificate": "The owner must renew or correct the certificate.",
    "robots_disallowed": "The owner can allow the user agent sweepmark.",
    "login": "The owner can serve a public homepage. Otherwise scan the site's public address.",
    "parked": "Scan it again once it has a site.",
    "no_homepage": "It may serve only files or an API. If so, scan its website instead.",
    "no_document": "Check the address.",
    "javascript_only": "The owner can render its text on the server.",
    "partly_read": "The requests show what was not read. If the cause may be temporary, scan it again later.",
}
_TEMPORARY = "Scan it again later."


def meaning_for_visitor(reason: str | None, meaning: str | None) -> str:
    return _MEANINGS.get(reason or "") or meaning or "No check of the rubric counts for this target."


def remedy_for_visitor(reason: str | None, remedy: str | None) -> str:
    return _REMEDIES.get(reason or "") or (_TEMPORARY if "--retry-unmeasured" in (remedy or "") else remedy or "")


def why_unscored(record: Row) -> str:
    reason = record["blockedReason"]
    meaning = meaning_for_visitor(reason, record["blockedNote"])
    remedy = record.get("section") and SECTION_REMEDIES.get(reason)
    return f"{meaning} {remedy or remedy_for_visitor(reason, record['blockedRemedy'])}".strip()
