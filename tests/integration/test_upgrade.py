"""What an earlier release stored keeps its scores, and gets the new facts when a rubric needs them."""

import json
import shutil
from dataclasses import replace

import pytest

from crawler.engine.settings import Limits
from pipelines.reextraction import reextract
from pipelines.site.reading import Reading
from sweepmark.demo import features as f
from sweepmark.service.scanning import ScanLimits
from tests.support.few_checks import quick_sweep
from tests.support.golden import GOLDEN
from tests.support.harness import query, sweep
from tests.support.served import served_in_thread
from tests.support.site_changes import serve
from warehouse.registry import kind_named
from warehouse.rubric.loading import shipped_rubric
from warehouse.store.store import Store

OLD_SCORES = "SELECT host, score, fingerprint, extractor_version FROM scores WHERE rubric = 'site@0.7' ORDER BY host"


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(GOLDEN / "store", tmp_path / "sweepmark-store")


def test_until_it_is_rescored_a_sweep_shows_the_scores_that_it_has(store, cli, web, tmp_path):
    assert query(store, "SELECT rubric, count(*) FROM latest_scores GROUP BY ALL") == [("site@0.7", 59)]
    shown = cli("show", "tidy-api.test", "--json")
    record = json.loads(shown.out)
    assert (record["rubric"], record["score"], "sweepmark rescore" in shown.err) == ("0.7", 78.0, True)
    (tmp_path / "r.json").write_text(shown.out)
    assert cli("verify", "r.json").out.startswith("superseded")
    assert "Nothing moved" in cli("diff", "demo", "demo").out
    assert "run sweepmark rescore first" in cli("diff", "demo", "demo:site@0.8").err
    with served_in_thread(Store(store), web.network(Limits()), ScanLimits()) as client:
        assert client.get("/record", params={"target": "tidy-api.test"}).json() == record
        assert "78.0" in client.get("/targets").text


def test_rescore_makes_the_new_facts_and_the_old_rubric_replays_as_it_was(store, cli):
    before = query(store, OLD_SCORES)
    assert cli("rescore").code == cli("rescore", "--rubric", "site@0.7").code == 0
    assert query(store, OLD_SCORES) == before
    assert query(store, "SELECT rubric, extractor_version, count(score) FROM latest_scores GROUP BY ALL") == [
        ("site@0.8", 2, 42)
    ]
    kinds = dict(
        query(store, "SELECT host, home_kind FROM site_facts JOIN scans USING (scan_id) WHERE extractor_version = 2")
    )
    assert [kinds[f"{name}.test"] for name in ("bare-shop", "bot-wall", "members-only", "silent")] == [
        "site",
        "challenge",
        "refused",
        None,
    ]
    blocked = "SELECT blocked FROM crawler_blocking WHERE crawler = 'GPTBot'"
    assert (query(GOLDEN / "store", blocked), query(store, blocked)) == ([], [(1,)])
    # That sweep never asked for /index.html.md, so a site without a twin could not fail.
    assert query(store, "SELECT measured FROM adoption WHERE rubric = 'site@0.8' AND check_id = 'markdown-alternate'") == [(0,)]  # fmt: skip
    twin = "SELECT na_reason FROM outcomes WHERE rubric = 'site@0.8' AND host = 'bare-shop.test' AND check_id = 'markdown-alternate'"
    assert query(store, twin) == [("not_collected",)]
    assert cli("diff", "demo:site@0.7", "demo:site@0.8").code == 0


def test_a_copy_without_bodies_says_which_rubric_can_score_it(store, cli):
    assert cli("export", "--sweep", "demo", "--citable", "copy", "--no-bodies").code == 0
    refused = cli("rescore", "--store", "copy")
    assert (refused.code, "--rubric site@0.7" in refused.err) == (2, True)
    assert cli("rescore", "--store", "copy", "--rubric", "site@0.7").code == 0


def test_a_sweep_that_an_earlier_release_began_can_be_finished(web, tmp_path, monkeypatch):
    web.add("a.test", f.readable_page, serve("/llms.txt", status=503))
    with monkeypatch.context() as patch:
        patch.setattr(kind_named("site"), "plan_version", "1")
        patch.setattr(kind_named("site"), "extractor_version", 1)
        patch.setattr("orchestration.steps.plan_retry", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            sweep(web, tmp_path, rubrics=[shipped_rubric("site@0.7")])
    web.add("a.test", f.readable_page, f.llms_txt)
    swept = sweep(web, tmp_path)
    assert swept.observed("a.test", "llms-txt") == "pass"
    assert query(swept.store, "SELECT probe_plan FROM scan_attempts ORDER BY attempt") == [("site-1",), ("site-2",)]
    assert Store(swept.store).sweep("test").extractor_version(kind_named("site")) == 2


def test_a_newer_probe_is_the_only_one_that_reads_again(web, tmp_path, monkeypatch):
    web.add("a.test", f.readable_page, f.llms_txt)
    store = Store(quick_sweep(web, tmp_path).store)
    kind = kind_named("site")
    for name, probe in kind.probes.items():
        changed = replace(probe, read=lambda _: Reading({"links": 99}), version=1000 if name == "llms" else 1)
        monkeypatch.setitem(kind.probes, name, changed)
    monkeypatch.setattr(kind, "extractor_version", 1000)
    reextract(store.sweep("test"), kind, lambda _: None)
    old, new = query(
        store.root, "SELECT COLUMNS('^(home|robots)_'), llms_links FROM site_facts ORDER BY extractor_version"
    )
    assert (new[:-1], new[-1]) == (old[:-1], 99)
    assert "site" in old and old[-1] != 99
