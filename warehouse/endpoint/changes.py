"""What a diff adds for endpoints, and the differences that it must not put down to them."""

FURTHER_CHANGES = """SELECT target_id, unnest([
        CASE WHEN a.access_asks_login <> b.access_asks_login
            THEN if(b.access_asks_login, 'login: now asked for', 'login: no longer asked for') END,
        CASE WHEN a.transport_name <> b.transport_name AND a.access_had_credentials = b.access_had_credentials
            THEN format('transport: {} -> {}', a.transport_name, b.transport_name) END
    ].list_filter(lambda change: change IS NOT NULL)) FROM both_sides"""

_ONE_HAD_CREDENTIALS = """target_id IN (
    SELECT target_id FROM both_sides WHERE a.access_had_credentials <> b.access_had_credentials)"""
# A server may list more to a client with credentials, and only a registry's listing names a publisher. So if only one
# side had either, a difference does not show that the endpoint changed. The need for a login is seen either way.
ASKED_DIFFERENTLY = f"""
    DELETE FROM changes WHERE NOT starts_with(change, 'login: ') AND {_ONE_HAD_CREDENTIALS};
    UPDATE changes SET cause = 'coverage' WHERE cause = 'endpoint' AND change IS NULL AND (
        {_ONE_HAD_CREDENTIALS} OR check_id = 'publisher-match' AND 'not_listed' IN (reason_before, reason_after))"""
