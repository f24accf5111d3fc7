"""The closed list of reasons why something could not be read."""

from typing import NamedTuple

READ = "read"
OWNERS = ("publisher", "scanner", "ecosystem", "history")


class Gap(NamedTuple):
    owner: str
    meaning: str


_WEB_GAPS = {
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
_PACKAGE_GAPS = {
    "no_such_package": Gap("publisher", "the registry has no package of this name"),
    "no_such_version": Gap("publisher", "the registry has no such version of the package"),
    "registry_unavailable": Gap("scanner", "the registry gave no usable answer"),
    "registry_rate_limited": Gap("scanner", "the registry kept answering 429"),
    "registry_refused": Gap("scanner", "the registry asks for credentials, or refuses this client"),
    "digest_mismatch": Gap("publisher", "the download does not have the digest that was declared for it"),
    "unsafe_archive": Gap("publisher", "the archive has paths or links that lead outside it, or entries that clash"),
    "unreadable_archive": Gap("publisher", "the archive or its manifest could not be read"),
    "archive_too_large": Gap("scanner", "the archive is over the cap on size or on entries"),
    "unpublished": Gap("publisher", "the package is a local file, for which no registry vouches yet"),
    "not_covered": Gap("ecosystem", "no source covers this ecosystem"),
    "repository_unavailable": Gap("scanner", "the repository's host gave no usable answer"),
    "unsupported_forge": Gap("scanner", "the scanner cannot look for a policy on the repository's host"),
    "unresolved": Gap("scanner", "the dependency tree could not be resolved"),
    "no_sbom": Gap("publisher", "the image has no SBOM attached that could be read"),
    "no_advisories": Gap("scanner", "no advisories were loaded; give --osv"),
    "no_malware_list": Gap("scanner", "no list of known malware was loaded; give --osv a source with MAL- records"),
    "osv_unavailable": Gap("scanner", "the advisory source gave no usable answer"),
    "attestations_hidden": Gap("scanner", "the registry is a mirror that hides attestations, or did not serve them"),
    "no_sandbox": Gap("scanner", "the sandbox is not available, so nothing was run"),
    "no_runtime": Gap("scanner", "the runtime that the package needs is not installed"),
    "install_failed": Gap("scanner", "the package could not be installed in the sandbox"),
    "no_command": Gap("scanner", "the package names no command that speaks MCP over stdio"),
    "server_crashed": Gap("scanner", "the server ended in the sandbox before it had answered"),
    "server_timeout": Gap("scanner", "the server gave no answer in the sandbox before the timeout"),
    "server_flooded": Gap("scanner", "the server went over a limit of the sandbox"),
    "protocol_error": Gap("scanner", "the server's output in the sandbox was not MCP"),
    "list_failed": Gap("scanner", "the server declares tools, prompts or resources that it did not list"),
    "capture_truncated": Gap("scanner", "the server's lists are over the cap on what is read"),
    "no_baseline": Gap("history", "the store holds no other capture from the 30 days before"),
    "no_judge": Gap("scanner", "no judge is configured; give --judge-url and --judge-model"),
    "judge_unavailable": Gap("scanner", "the judge gave no answer"),
    "judge_unparsable": Gap("scanner", "the judge's answer could not be parsed"),
}
# Stored outcomes refer to a gap by its position here, so new ones go at the end.
GAPS = _WEB_GAPS | _PACKAGE_GAPS


def package_gap_owner(gap: str) -> str:
    """A site answers for its own server. A package's publisher does not answer for a registry's."""
    return _PACKAGE_GAPS[gap].owner if gap in _PACKAGE_GAPS else "scanner"
