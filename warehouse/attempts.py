"""A target's attempts in a sweep. Only the latest is scored."""

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.columns import TEXT
from warehouse.parts import read_columns
from warehouse.sweep_folder import SweepFolder
from warehouse.tables import SCAN_ATTEMPTS


def scan_id(sweep: str, line: int, attempt: int) -> str:
    return f"{sweep}:{line}:{attempt}"


def superseded_ids(folder: SweepFolder) -> pa.Array:
    """Each attempt after the first supersedes the one before it."""
    later = read_columns(folder, SCAN_ATTEMPTS, ["line", "attempt"], pc.field("attempt") > 1)
    pairs = zip(later["line"].to_pylist(), later["attempt"].to_pylist(), strict=True)
    return pa.array([scan_id(folder.name, line, attempt - 1) for line, attempt in pairs], TEXT)


def without(rows: pa.Table, scan_ids: pa.Array) -> pa.Table:
    return rows.filter(pc.invert(pc.is_in(rows["scan_id"], scan_ids))) if len(scan_ids) else rows
