"""The closed list of reasons why something could not be read."""

from typing import NamedTuple

READ = "read"


class Gap(NamedTuple):
    owner: str
    meaning: str


# Stored outcomes refer to a gap by its position here, so new ones go at the end.
GAPS = {
    "not_collected": Gap("scanner", "this sweep never planned the request"),
    "internal_error": Gap("scanner", "an internal error stopped the reading"),
    "rule_error": Gap("scanner", "a rule of the rubric raised an error, or gave points outside 0 to 1"),
    "site_refused": Gap("publisher", "the scan ended at the homepage"),
    "excluded": Gap("scanner", "the exclusion list names the host or its address"),
    "address_refused": Gap("scanner", "the address is not public, and --allow-net does not cover it"),
    "no_such_host": Gap("publisher", "the name has no address"),
    "dns_failure": Gap("scanner", "the resolver gave no usable answer"),
    "resolver_off": Gap("scanner", "agent-record lookups were turned off"),
    "invalid_certificate": Gap("publisher", "the certificate is invalid"),
    "tls_error": Gap("publisher", "the TLS handshake failed"),
    "connection_refused": Gap("publisher", "no connection could be opened"),
    "connection_error": Gap("publisher", "the connection broke before an HTTP answer"),
    "timeout": Gap("publisher", "timeout, no whole answer came in time"),
    "deadline": Gap("publisher", "the scan reached its deadline"),
    "cut_short": Gap("publisher", "the server cut the body short"),
    "undecodable": Gap("publisher", "the body's content coding could not be undone"),
    "redirect_failed": Gap("publisher", "a redirect looped, ran too long or named no HTTP URL"),
    "robots_disallowed": Gap("publisher", "robots.txt forbids the request"),
    "robots_unreachable": Gap("publisher", "robots.txt could not be read, which forbids every request"),
    "crawl_delay": Gap("publisher", "robots.txt asks for a longer delay than the crawler waits"),
    "retry_after": Gap("publisher", "Retry-After asks for a longer pause than the crawler waits"),
    "request_cap": Gap("scanner", "a cap on requests kept it from being asked"),
    "rate_limited": Gap("publisher", "the server answered 429"),
    "server_error": Gap("publisher", "the server answered 5xx"),
    "challenge": Gap("publisher", "a bot wall answered"),
    "forbidden": Gap("publisher", "the server refused the request"),
    "truncated": Gap("scanner", "the body is over the size cap, and what was read does not parse"),
    "off_origin": Gap("scanner", "the document is on another origin, where the crawler does not follow"),
}
