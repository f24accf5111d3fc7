"""A digest of a view's rows. It imports nothing of the project's, so that an earlier release can compute it too."""

import hashlib
import json


def row_digest(views, view, columns):
    """The number of rows, and a hash of these columns that does not depend on the order of the rows."""
    selected = ", ".join(f'"{name}"' for name in columns)
    rows = views.sql(f"SELECT {selected} FROM {view}").to_arrow_table().to_pylist()
    lines = sorted(json.dumps(row, default=_plain) for row in rows)
    return f"{len(rows)} {hashlib.sha256(''.join(lines).encode()).hexdigest()[:16]}"


def _plain(value):
    return value.hex() if isinstance(value, bytes) else value.timestamp() if hasattr(value, "timestamp") else str(value)
