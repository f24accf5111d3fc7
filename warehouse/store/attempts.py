"""A target's attempts in a sweep. Only the attempt that read the most is scored, and in a tie the latest."""

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.kind import TargetKind
from warehouse.store.columns import TEXT
from warehouse.store.parts import read_columns
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS


def scan_id(sweep: str, line: int, attempt: int) -> str:
    return f"{sweep}:{line}:{attempt}"


def retried_lines(folder: SweepFolder, kind: TargetKind | None = None) -> dict[int, tuple[int, int]]:
    """For each line of the list that was tried more than once, its last attempt and the one that counts."""
    return {line: attempts for (_, line), attempts in _retried(folder, kind).items()}


def _retried(folder: SweepFolder, kind: TargetKind | None) -> dict[tuple[str, int], tuple[int, int]]:
    """Groups by sweep too, since a pack holds many sweeps."""
    names = ["sweep", "line", "attempt", "read_less"]
    later = read_columns(folder, SCAN_ATTEMPTS, names, pc.field("attempt") > 1, kind)
    lines: dict[tuple[str, int], tuple[int, int]] = {}
    for sweep, line, attempt, read_less in zip(*later.sort_by("attempt").to_pydict().values(), strict=True):
        lines[sweep, line] = attempt, lines.get((sweep, line), (1, 1))[1] if read_less else attempt
    return lines


def superseded_ids(folder: SweepFolder, kind: TargetKind | None = None) -> pa.Array:
    ids = (
        scan_id(sweep, line, attempt)
        for (sweep, line), (last, counted) in _retried(folder, kind).items()
        for attempt in range(1, last + 1)
        if attempt != counted
    )
    return pa.array(ids, TEXT)


def without(rows: pa.Table, scan_ids: pa.Array) -> pa.Table:
    return rows.filter(pc.invert(pc.is_in(rows["scan_id"], scan_ids))) if len(scan_ids) else rows
