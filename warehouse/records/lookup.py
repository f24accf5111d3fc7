"""The one rule by which a name finds its scan."""

from collections.abc import Iterable

from warehouse.kind import Lookup, Row
from warehouse.registry import kind_named
from warehouse.sql import literal, open_shared_database, stream
from warehouse.store.snapshot import Snapshot, read_snapshot
from warehouse.store.store import Store
from warehouse.store.tables import SCAN_ATTEMPTS
from warehouse.store.views import with_tables_sql


def best_match_sql(scans: str, lookup: Lookup, or_else: str = "false") -> str:
    """Selects one row of `scans`, or none. `or_else` is a further condition under which a scan matches."""
    is_exact = f"target_id = {literal(lookup.target_id)}"
    is_on_host = f"host = {literal(lookup.host)} AND ({lookup.among})"
    # A preview's id is its address, a space and more. The address names it as exactly as it names a plain scan.
    addresses = ", ".join(literal(scheme + lookup.target_id) for scheme in ("", "http://"))
    is_named = f"{is_exact} OR contains(target_id, ' ') AND split_part(target_id, ' ', 1) IN ({addresses})"
    return f"""FROM {scans}
        WHERE kind = {literal(lookup.kind)} AND ({is_exact} OR {is_on_host} OR {or_else})
        ORDER BY {f"({is_named}) DESC, " * lookup.prefers_exact} scanned_at DESC LIMIT 1"""


def latest_scan(store: Store, lookup: Lookup, sweeps: Iterable[str] = (), condition: str = "true") -> Row | None:
    """Returns the scan's row of scan_attempts, from the named sweeps or from all."""
    kind, sweeps = kind_named(lookup.kind), list(sweeps)
    tables, resolves_to_it = [SCAN_ATTEMPTS], "false"
    if kind.resolved_sql and not lookup.prefers_exact:
        tables.append(kind.facts)
        is_it = f"{kind.resolved_sql} = {literal(lookup.target_id)}"
        resolves_to_it = f"scan_id IN (SELECT scan_id FROM {kind.facts.name} WHERE {is_it})"
    query = best_match_sql(f"(FROM scan_attempts WHERE read_less IS NOT true AND {condition})", lookup, resolves_to_it)

    def read(snapshot: Snapshot) -> list[Row]:
        with open_shared_database() as database:
            return list(stream(database, f"{with_tables_sql(snapshot, tables)} {query}", 1).read_all().to_pylist())

    return next(iter(read_snapshot(store, read, sweeps)), None)
