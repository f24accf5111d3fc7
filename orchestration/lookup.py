"""Finds the latest scan of a target as a user types it."""

from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.compute as pc

from pipelines.naming import name_target
from pipelines.packages.targets import is_package, parse_package
from pipelines.target_lists import read_target_list
from pipelines.targets import require_site
from warehouse.errors import UsageError
from warehouse.gaps import TEMPORARY_GAPS
from warehouse.package_tables import PACKAGE_OBSERVATIONS
from warehouse.parts import read_columns
from warehouse.records import Row, latest_scan, reusable_scan
from warehouse.store import Store
from warehouse.tables import PACKAGE_FACTS, SCAN_ATTEMPTS
from warehouse.views import connect

if TYPE_CHECKING:
    from orchestration.planning import SweepRequest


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
    return scan


def _package_scan(store: Store, target_id: str, *, has_version: bool, sweep: str | None) -> Row | None:
    """Without a version, that of any. With one, also a scan of the latest that turned out to be this version."""
    resolved = "SELECT scan_id FROM package_facts WHERE package_purl = $1 AND NOT package_is_local"
    condition = f"target_id = $1 OR scan_id IN ({resolved})" if has_version else "host = $1"
    with connect(store, [SCAN_ATTEMPTS, PACKAGE_FACTS], sweep) as views:
        query = f"FROM scan_attempts WHERE {condition} ORDER BY scanned_at DESC LIMIT 1"
        rows: list[Row] = views.sql(query, params=[target_id]).to_arrow_table().to_pylist()
    return rows[0] if rows else None


def needs_fresh_scan(store: Store, request: "SweepRequest") -> bool:
    """A file may have been rebuilt, options changed, or a missing program installed since a package's last scan."""
    (target,) = request.listing.targets.to_pylist()
    if target["labels"] or target["target_id"].startswith("file:") or request.network.packages.env:
        return True
    if (scan := reusable_scan(store, target["target_id"], request.profile)) is None:
        return True
    folder = store.sweep(scan["sweep"])
    is_passing = pc.field("gap").isin([*TEMPORARY_GAPS, "sandbox_missing", "runtime_missing", "install_failed"])
    gaps = read_columns(folder, PACKAGE_OBSERVATIONS, ["scan_id", "gap"], is_passing)["scan_id"].to_pylist()
    return scan["scan_id"] in gaps or folder.description()["vantage"] != request.description()["vantage"]
