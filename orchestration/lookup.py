"""Finds the latest scan of a target as a user types it."""

import hashlib
from pathlib import Path

from pipelines.lists.naming import name_target
from pipelines.lists.target_lists import read_target_list
from pipelines.package.targets import is_package, parse_package
from pipelines.site.targets import require_site
from warehouse.errors import UsageError
from warehouse.records.record import Row, latest_scan
from warehouse.store.store import Store
from warehouse.store.tables import PACKAGE_FACTS, SCAN_ATTEMPTS
from warehouse.store.views import connect


def is_server_json(text: str) -> bool:
    """A site's page may end in .json too, but has a path."""
    return text.lower().endswith(".json") and "://" not in text and ("/" not in text or Path(text).is_file())


def find_scan(store: Store, text: str, sweep: str | None = None) -> Row:
    if is_server_json(text):
        text = read_target_list(text).targets["target"][0].as_py()
    wanted = name_target(text)
    if is_package(text):
        scan = _package_scan(store, wanted.target_id, has_version=bool(parse_package(text).version), sweep=sweep)
    else:
        site = require_site(text)
        scan = latest_scan(store, site.id, or_host=site.host if site.port is None else None, sweep=sweep)
    if scan is None:
        raise UsageError(f"The store has no scan of {wanted.target_id}; run sweepmark scan for it first.")
    # Whoever names a sweep asks for the file as that sweep saw it.
    if is_package(text) and sweep is None and (path := parse_package(text).path):
        _refuse_if_changed(store, scan, path)
    return scan


def _package_scan(store: Store, target_id: str, *, has_version: bool, sweep: str | None) -> Row | None:
    """Without a version, that of any. With one, also a scan of the latest that turned out to be this version."""
    resolved = "SELECT scan_id FROM package_facts WHERE package_purl = $1 AND NOT package_is_local"
    condition = f"target_id = $1 OR scan_id IN ({resolved})" if has_version else "host = $1"
    with connect(store, [SCAN_ATTEMPTS, PACKAGE_FACTS], sweep) as views:
        query = f"FROM scan_attempts WHERE read_less IS NOT true AND ({condition}) ORDER BY scanned_at DESC LIMIT 1"
        rows: list[Row] = views.sql(query, params=[target_id]).to_arrow_table().to_pylist()
    return rows[0] if rows else None


def _refuse_if_changed(store: Store, scan: Row, path: Path) -> None:
    """A file that is not on this machine cannot be compared. Its verdict still names the digest that was scanned."""
    if not path.is_file() or (scanned := _facts_of(store, scan)["artifact_sha256"]) is None:
        return
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != scanned:
            raise UsageError(f"{path} has changed since its last scan; run sweepmark scan for it again.")


def _facts_of(store: Store, scan: Row) -> Row:
    with connect(store, [PACKAGE_FACTS], scan["sweep"]) as views:
        query = "FROM package_facts WHERE scan_id = ? ORDER BY extractor_version DESC LIMIT 1"
        facts: Row = views.sql(query, params=[scan["scan_id"]]).to_arrow_table().to_pylist()[0]
    return facts
