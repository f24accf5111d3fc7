"""Keeps a diff from blaming targets for what a change of vantage point may have caused."""

import duckdb

from warehouse.analysis.diff.sides import Side

# The exclusions and --doh are not listed: they only decide what is requested, which a diff reports as `coverage`.
_SIGNS_OF_A_PLACE = ("name", "nameserver", "allow_net")


def _are_apart(one: dict[str, str], other: dict[str, str]) -> bool:
    """Returns whether two vantage points differ. If both have a name, only the names are compared."""
    if "name" in one and "name" in other:
        return one["name"].strip().casefold() != other["name"].strip().casefold()
    return any(one.get(key) != other.get(key) for key in _SIGNS_OF_A_PLACE)


def blame_vantage(database: duckdb.DuckDBPyConnection, before: Side, after: Side) -> None:
    """Between two places, a different answer or a refusal does not show that the target changed."""
    kind = before.rubric.of
    if kind.varies_by_vantage and _are_apart(*(side.folder.description()["vantage"] or {} for side in (before, after))):
        database.execute(
            """UPDATE changes SET cause = 'vantage' WHERE cause = ? OR cause = 'coverage' AND check_id IS NULL
            AND reason_before IS DISTINCT FROM 'excluded' AND reason_after IS DISTINCT FROM 'excluded'""",
            [kind.name],
        )
