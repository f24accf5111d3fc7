"""Decides whether a stored scan may stand for a new one. A gate never asks."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from crawler.engine.guard import is_public
from orchestration.planning import SweepRequest
from warehouse.kind import Lookup, Row
from warehouse.records.lookup import latest_scan
from warehouse.records.record import load_scan, make_record
from warehouse.sql import literal
from warehouse.store.store import Store

REUSE_FOR = timedelta(hours=6)


def reusable_record(store: Store, request: SweepRequest, sweep: str | None = None) -> Row | None:
    """Returns the record of the target's latest scan if it is recent, has a score, and was made with the same settings.

    A scan of a private address is never reused, since that is usually a site that its owner is changing.
    """
    (target,), rubric, now = request.listing.targets.to_pylist(), request.rubrics[0], datetime.now(UTC)
    has_profile = f"declared_profile IS NOT DISTINCT FROM {literal(request.profile)}"
    scan = latest_scan(store, Lookup(target["kind"], target["target_id"]), [sweep] if sweep else [], has_profile)
    if scan is None or not now - REUSE_FOR <= scan["scanned_at"] <= now:
        return None
    stored = load_scan(store, scan, with_bodies=False)
    made, wanted = stored.folder.description(), request.description()
    if (
        stored.facts["extractor_version"] < rubric.extractor_version
        or any(made[key] != wanted[key] for key in ("vantage", "robots_policy"))
        or not all(is_public(ip_address(each)) for each in stored.requests["ip"].drop_null().to_pylist())
        or not rubric.of.may_reuse(target, stored.facts, request.network)
    ):
        return None
    record = make_record(store, scan, rubric)
    return None if record["score"] is None else record
