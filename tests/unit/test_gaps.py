"""Gaps are stored by number, and each is explained."""

from warehouse.gaps import GAP_NAMES, GAPS
from warehouse.rubric.codes import FIRST_RULE

# In the order of their numbers in stores of format 1.
FIRST_GAPS = """
    not_collected internal_error rule_error site_refused excluded address_refused no_such_host dns_failure
    resolver_off invalid_certificate tls_error connection_refused connection_error timeout deadline cut_short
    undecodable redirect_failed robots_disallowed robots_unreachable crawl_delay retry_after request_cap rate_limited
    server_error challenge forbidden truncated off_origin no_such_package no_such_version no_registry
    registry_unavailable registry_rate_limited registry_refused digest_mismatch archive_unreadable archive_unsafe_path
    archive_link archive_ambiguous archive_bomb archive_too_many_entries unpublished not_covered
    repository_unavailable unsupported_forge unresolved no_sbom no_advisories no_malware_list osv_unavailable
    attestations_hidden sandbox_missing runtime_missing unsupported_platform unsupported_transport install_failed
    install_over_limit no_entry_point server_crashed server_hung server_forked server_out_of_memory server_flooded
    server_junk handshake_refused list_failed no_baseline no_judge judge_unavailable judge_unparsable
""".split()


def test_stored_numbers_keep_their_meaning():
    assert [GAP_NAMES[number] for number in range(len(FIRST_GAPS))] == FIRST_GAPS


def test_each_gap_has_a_number_of_its_own_below_those_of_rules():
    assert (len(GAP_NAMES), max(GAP_NAMES) < FIRST_RULE) == (len(GAPS), True)
