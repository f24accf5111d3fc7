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
    "no_registry": Gap("scanner", "no registry is configured, and no client names one"),
    "registry_unavailable": Gap("scanner", "the registry gave no usable answer"),
    "registry_rate_limited": Gap("scanner", "the registry kept answering 429"),
    "registry_refused": Gap("scanner", "the registry asks for credentials, or refuses this client"),
    "digest_mismatch": Gap("publisher", "the download does not have the digest that was declared for it"),
    "archive_unreadable": Gap("publisher", "the archive is damaged, or of another format"),
    "archive_unsafe_path": Gap("publisher", "the archive names a path outside its own folder"),
    "archive_link": Gap("publisher", "the archive holds a link or a device"),
    "archive_ambiguous": Gap("publisher", "two readers could see different files in the archive"),
    "archive_bomb": Gap("scanner", "the archive is larger, packed or unpacked, than the scanner takes"),
    "archive_too_many_entries": Gap("scanner", "the archive has more entries than the scanner walks"),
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
    "sandbox_missing": Gap("scanner", "the sandbox is not installed, or does not work here"),
    "runtime_missing": Gap("scanner", "a program that the package needs is not installed here"),
    "unsupported_platform": Gap("scanner", "the package does not run on this system"),
    "unsupported_transport": Gap("scanner", "the server does not speak over stdio"),
    "install_failed": Gap("scanner", "the package could not be installed in the sandbox"),
    "install_over_limit": Gap("scanner", "the install passed a limit on time, memory, processes or disk"),
    "no_entry_point": Gap("scanner", "the package does not say what to run"),
    "server_crashed": Gap("scanner", "the server ended before it had answered"),
    "server_hung": Gap("scanner", "the server did not answer in time"),
    "server_forked": Gap("scanner", "the server started too many processes"),
    "server_out_of_memory": Gap("scanner", "the server took too much memory"),
    "server_flooded": Gap("scanner", "the server wrote more than the scanner reads"),
    "server_junk": Gap("scanner", "the server wrote something other than MCP, and no answer"),
    "handshake_refused": Gap("scanner", "the server refused both handshakes"),
    "list_failed": Gap("scanner", "the server declared a list and did not give all of it"),
    "no_baseline": Gap("history", "the store holds no other capture from the 30 days before"),
    "no_judge": Gap("scanner", "no judge is configured; give --judge-url and --judge-model"),
    "judge_unavailable": Gap("scanner", "the judge gave no answer"),
    "judge_unparsable": Gap("scanner", "the judge's answer could not be parsed"),
}
# Stored outcomes refer to a gap by its position here, so new ones go at the end.
GAPS = _WEB_GAPS | _PACKAGE_GAPS
# What a sweep lacked, so that no package in it could have done better.
SETUP_GAPS = frozenset(
    "no_advisories no_malware_list attestations_hidden sandbox_missing runtime_missing no_baseline no_judge".split()
)


def package_gap_owner(gap: str) -> str:
    """A site answers for its own server. A package's publisher does not answer for a registry's."""
    return _PACKAGE_GAPS[gap].owner if gap in _PACKAGE_GAPS else "scanner"
