"""What packages and endpoints share as kinds. Every command loads this, so a method imports what is slow to import."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from warehouse.kind import Row, TargetKind
from warehouse.store.columns import Table

if TYPE_CHECKING:
    import duckdb

    from warehouse.analysis.diff.sides import Side
    from warehouse.mcp.verdicts import Assessor
    from warehouse.records.record import StoredScan
    from warehouse.rubric.model import Rubric
    from warehouse.store.manifest import DataFile
    from warehouse.store.store import Store
    from warehouse.store.sweep_folder import SweepFolder
    from warehouse.verdicts.issuing import Assessed


class McpKind(TargetKind):
    observations: Table
    """Its row named capture has all that the server listed, as JSON for `read_capture`."""
    further_changes: str
    """SQL for what a diff shows besides changes to the lists. See `add_surface_changes`."""

    def assessor(self) -> "Assessor":
        raise NotImplementedError

    def record_fields(self, stored: "StoredScan", rubric: "Rubric", scored: Row, checks: list[Row]) -> Row:
        from warehouse.mcp.gate import verdict_fields

        fields = super().record_fields(stored, rubric, scored, checks)
        return fields | verdict_fields(self.assessor(), rubric, stored, checks, is_blocked=scored["score"] is None)

    def contradictions(self, record: Row, capped_by: str | None) -> Iterator[tuple[str, Any, Any]]:
        from warehouse.mcp.gate import verdict_contradictions

        return verdict_contradictions(self.name, record, capped_by)

    def assess(self, store: "Store", scan: Row) -> "Assessed":
        return self.assessor().of_scan(store, scan)

    def assess_group(self, folder: "SweepFolder", file: "DataFile") -> "Iterator[tuple[Row, Assessed | None]]":
        return self.assessor().of_group(folder, file)

    def sarif_rubric(self) -> "Rubric":
        return self.assessor().rubric()

    def add_changes(self, database: "duckdb.DuckDBPyConnection", sides: "dict[Side, str]") -> None:
        from warehouse.mcp.changes import add_surface_changes

        add_surface_changes(database, sides, self.further_changes)
