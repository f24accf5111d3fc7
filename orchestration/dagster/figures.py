"""The counts, rates and funnels that materialisations show."""

from typing import Any

import dagster as dg

from warehouse.analysis.summary import Summary, summarise_sweep, unselected
from warehouse.reasons import explain
from warehouse.rubric.loading import current_rubric
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCORES


def listing_figures(sweep: dict[str, Any]) -> dict[str, Any]:
    return {name: sweep[name] for name in ("kind", "listed", "rejected", "duplicates", "planned", "shards")}


def rate(count: int, seconds: float) -> float:
    return round(count / seconds, 2) if seconds else 0.0


def score_figures(summary: Summary) -> dict[str, Any]:
    sweep = summary.sweep
    steps = {
        "listed": sweep["listed"],
        "rejected": sweep["rejected"],
        "merged duplicates": sweep["duplicates"],
        "not selected": unselected(sweep),
        **({"other kinds": summary.other_kinds} if summary.other_kinds else {}),
        "not scanned": summary.unscanned,
        "excluded": summary.excluded,
        **({"same origin": summary.same_origin} if summary.same_origin else {}),
        **{f"not measured: {reason}": count for reason, count in summary.not_measured},
        "scored": summary.scored,
    }
    notes = {f"not measured: {reason}": " ".join(explain(reason)) for reason, _ in summary.not_measured}
    rows = [
        dg.TableRecord({"step": step, "targets": count, "note": notes.get(step, "")}) for step, count in steps.items()
    ]
    schema = dg.TableSchema(
        [dg.TableColumn("step", "string"), dg.TableColumn("targets", "int"), dg.TableColumn("note", "string")]
    )
    return {
        "rubric": summary.rubric,
        "scored": summary.scored,
        "partly_read": summary.partly_read,
        "not_measured": summary.unmeasured,
        "not_measured_share": round(summary.unmeasured_share, 4),
        "funnel": dg.MetadataValue.table(rows, schema),
    } | ({"median_score": summary.quantiles[2]} if summary.quantiles else {})


def first_summary(store: Store, folder: SweepFolder) -> Summary:
    """Under the current rubric, so that a replay changes nothing, or else under the sweep's oldest scores."""
    rubrics, current = store.newest_rubrics(folder.files(SCORES.name)), current_rubric(folder.kinds[0].name)
    return summarise_sweep(store, folder.name, current if current in rubrics else rubrics[0])


def size_figures(folder: SweepFolder) -> dict[str, Any]:
    sizes = [size for key, size in folder.storage.sizes(folder.prefix).items() if key.endswith(".parquet")]
    path = dg.MetadataValue.path(folder.storage.place(folder.prefix))
    return {"files": len(sizes), "megabytes": round(sum(sizes) / 1e6, 2), "path": path}
