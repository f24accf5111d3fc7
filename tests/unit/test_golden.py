"""A committed store, replayed: it must still open, and any change in scoring must show in scores.tsv."""

from tests.support.golden import GOLDEN, replay
from tests.support.harness import query

FIRST_VIEWS = """sweeps targets rejected_lines scan_attempts requests bodies dns_answers site_facts scans scores
    latest_scores outcomes dimension_scores profile_signals checks""".split()


def test_a_store_of_format_1_opens_whole():
    counts = {view: query(GOLDEN / "store", f"SELECT count(*) FROM {view}")[0][0] for view in FIRST_VIEWS}
    assert (counts["scans"], counts["scores"], counts["outcomes"]) == (59, 59, 59 * 61)
    assert all(counts.values())


def test_replay_gives_the_committed_scores(tmp_path):
    assert replay(tmp_path).splitlines() == (GOLDEN / "scores.tsv").read_text().splitlines()
