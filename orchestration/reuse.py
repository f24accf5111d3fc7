"""Decides whether a stored scan may stand for a new one. A gate never asks."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from crawler.engine.guard import is_public
from crawler.package.settings import PackageSettings
from orchestration.planning import SweepRequest
from pipelines.package.targets import parse_package
from warehouse.gaps import READ
from warehouse.records.record import Row, latest_scan_under, load_scan, make_record
from warehouse.registry import PACKAGES
from warehouse.store.store import Store

REUSE_FOR = timedelta(hours=6)
# Another scan with the same options would come to the same.
_LASTING_STATES = (READ, "not_covered", "no_judge", "no_baseline", "no_malware_list", "unsupported_forge")


def reusable_record(store: Store, request: SweepRequest, sweep: str | None = None) -> Row | None:
    """The record of the latest scan of the request's one target, if it is recent, has a score, and was made alike.

    A private address is most often a site that its owner is changing, so what came from one is never reused.
    """
    (target,), rubric = request.listing.targets.to_pylist(), request.rubrics[0]
    is_package = request.listing.kind == PACKAGES.name
    digest = _named_digest(target, request) if is_package else None
    if is_package and not digest:
        return None
    scan, now = latest_scan_under(store, target["target_id"], request.profile, sweep), datetime.now(UTC)
    if scan is None or not now - REUSE_FOR <= scan["scanned_at"] <= now:
        return None
    stored = load_scan(store, scan, with_bodies=False)
    (facts,), made, wanted = stored.row.to_pylist(), stored.folder.description(), request.description()
    if (
        facts["extractor_version"] < rubric.extractor_version
        or any(made[key] != wanted[key] for key in ("vantage", "robots_policy"))
        or not all(is_public(ip_address(each)) for each in stored.requests["ip"].drop_null().to_pylist())
    ):
        return None
    if is_package and (
        facts["artifact_sha256"] != digest or any(facts[s] not in _LASTING_STATES for s in PACKAGES.states)
    ):
        return None
    record = make_record(store, scan, rubric)
    return None if record["score"] is None else record


def _named_digest(target: Row, request: SweepRequest) -> str | None:
    """Any other name of a package may stand for another file by now, and launch settings change what it serves."""
    if target["labels"] or request.network.of(PackageSettings).server_values.by_target:
        return None
    package = parse_package(target["target"])
    return package.sha256 or (package.version or "").partition("sha256:")[2]
