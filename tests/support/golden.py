"""The files that the first release wrote. `python -m tests.support.golden` rewrites the expected scores, and nothing else."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestration.replay import rescore
from tests.support.harness import query
from warehouse.rubric.loading import shipped_ids, shipped_rubric
from warehouse.store.store import Store

GOLDEN = Path(__file__).parents[1] / "golden"


def replay(folder):
    store = Store(shutil.copytree(GOLDEN / "store", folder / "store"))
    for position, name in enumerate(shipped_ids("site")):
        rescore(store, shipped_rubric(name), extract_again=position == 0)
    columns = "rubric, host, score, grade, level, confidence, profile, blocked_reason, fingerprint"
    rows = [columns.split(", "), *query(store.root, f"SELECT {columns} FROM scores ORDER BY rubric, host")]
    return "".join("\t".join("-" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        (GOLDEN / "scores.tsv").write_text(replay(Path(scratch)))
