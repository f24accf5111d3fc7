"""The files that the first release wrote, which are never rewritten.

`store` has a sweep of sites, `package-store` two of packages, and `scan-store` a single scan of each kind. `citable` is
a signed copy of a sweep, and `issued` has verdicts and records. `views.json` has the rows that the first release
read from each store, as counts and digests.

`python -m tests.support.golden` rewrites only the two tables of expected scores.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestration.replay import rescore
from tests.support.harness import query
from warehouse.rubric.loading import shipped_ids, shipped_rubric
from warehouse.store.store import Store

GOLDEN = Path(__file__).parents[1] / "golden"
# For each table of expected scores: the store, the kind of its rubrics, and the columns.
SCORE_TABLES = {
    "scores.tsv": ("store", "site", "rubric, host, score, grade, level, confidence, profile, blocked_reason, fingerprint"),
    "package-scores.tsv": ("package-store", "package", "rubric, sweep, host, score, ceiling, grade, blocked_reason, fingerprint"),
}  # fmt: skip


def replay(folder, table):
    """Re-extracts a copy of the store, scores it under every shipped rubric, and returns the text of the table."""
    source, kind, columns = SCORE_TABLES[table]
    store = Store(shutil.copytree(GOLDEN / source, folder / source))
    for position, name in enumerate(shipped_ids(kind)):
        rescore(store, shipped_rubric(name), extract_again=position == 0)
    rows = [columns.split(", "), *query(store.root, f"SELECT {columns} FROM scores ORDER BY ALL")]
    return "".join("\t".join("-" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for table in SCORE_TABLES:
            (GOLDEN / table).write_text(replay(Path(scratch), table))
