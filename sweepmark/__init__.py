"""Sweepmark: an open census of how ready the web is for AI agents."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.errors import UsageError

if TYPE_CHECKING:
    import duckdb

__all__ = ["UsageError", "connect"]


def connect(store: str | os.PathLike[str] = "sweepmark-store") -> "duckdb.DuckDBPyConnection":
    """Opens a store's views, as they are now, from any working directory.

    The connection is in memory, so it locks nothing and can hold tables of your own. Raises UsageError if there is
    no store at the path, or it has a newer format.
    """
    # Imported here so that the command line starts without DuckDB.
    from warehouse import views
    from warehouse.store import Store

    return views.connect(Store(Path(store)))
