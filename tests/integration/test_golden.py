"""A committed store, replayed: it must still open, and any change in scoring must show in scores.tsv."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from orchestration.replay import rescore
from tests.support.harness import query
from warehouse.rubric.loading import current_rubric, shipped_ids, shipped_rubric
from warehouse.store.store import Store

GOLDEN = Path(__file__).parents[1] / "golden"
FIRST_VIEWS = """sweeps targets rejected_lines scan_attempts requests bodies dns_answers site_facts scans scores
    latest_scores outcomes dimension_scores profile_signals checks""".split()


def upgraded(folder):
    """A copy that is also scored under the current rubric."""
    store = Store(shutil.copytree(GOLDEN / "store", folder / "store"))
    rescore(store, current_rubric())
    return store.root


def replay(folder):
    store = Store(shutil.copytree(GOLDEN / "store", folder / "store"))
    for position, name in enumerate(shipped_ids("site")):
        rescore(store, shipped_rubric(name), extract_again=position == 0)
    columns = "rubric, host, score, grade, level, confidence, profile, blocked_reason, fingerprint"
    rows = [columns.split(", "), *query(store.root, f"SELECT {columns} FROM scores ORDER BY rubric, host")]
    return "".join("\t".join("-" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


def test_a_store_of_format_1_opens_whole():
    counts = {view: query(GOLDEN / "store", f"SELECT count(*) FROM {view}")[0][0] for view in FIRST_VIEWS}
    assert (counts["scans"], counts["scores"], counts["outcomes"]) == (59, 59, 59 * 61)
    assert all(counts.values())


def test_replay_gives_the_committed_scores(tmp_path):
    assert replay(tmp_path).splitlines() == (GOLDEN / "scores.tsv").read_text().splitlines()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        (GOLDEN / "scores.tsv").write_text(replay(Path(scratch)))
