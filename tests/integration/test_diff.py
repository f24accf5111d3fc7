"""Each change between two scorings is put down to its cause."""

import csv
import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from crawler.engine.settings import Limits
from pipelines.site.probes import LLMS
from pipelines.site.reading import Reading
from sweepmark.demo import features as f
from sweepmark.demo.server import made_up_web
from tests.support.harness import ROOT, query, sweep
from tests.support.site_changes import record, remove, serve
from warehouse.registry import kind_named

EXAMPLE = ROOT / "docs" / "example-rubric.yaml"
# Host: what it has, what changes before the second sweep, and the expected rows.
SITES = {
    "same.test": ([f.llms_txt], None, set()),
    "improved.test": ([], serve("/agents.md", "# A"), {("agents-md", "site")}),
    "withdrawn.test": ([f.identity], remove("/.well-known/security.txt"), {("security-txt", "site")}),
    "expiring.test": ([serve("/.well-known/security.txt", f"Contact: tel:1\nExpires: {datetime.now(UTC) + timedelta(9):%FT%TZ}")], None, {("security-txt", "variance")}),
    "slowed.test": ([f.llms_txt], serve("/llms.txt", delay=5), {("llms-txt", "variance")}),
    "dns.test": ([], record("_agent", "TXT", '"v=aid2;u=https://a.test;p=mcp"'), {("dns-aid", "variance")}),
    "throttled.test": ([f.llms_txt], serve("/llms.txt", status=429), {("llms-txt", "coverage")}),
    "walled.test": ([], serve("/", status=403), {("", "coverage")}),
    "silent.test": ([], serve("/", delay=5), {("", "variance")}),
}  # fmt: skip


class NextMonth(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(UTC) + timedelta(days=30)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("diff")
    with made_up_web() as web, pytest.MonkeyPatch.context() as patch:
        for host, (features, _, _) in SITES.items():
            web.add(host, *features)
        web.add("shop.test", f.products)
        web.add("dropped.test")
        sweep(web, folder, name="one")
        for host, (_, change, _) in SITES.items():
            change and change(web.sites[host])
        serve("/products/hat", delay=5)(web.sites["shop.test"])
        del web.sites["dropped.test"]
        web.add("added.test")
        patch.setattr("crawler.site.spider.datetime", NextMonth)
        return sweep(web, folder, name="two", limits=Limits(request_seconds=1)).store


@pytest.fixture
def diff(cli, original, tmp_path):
    shutil.copytree(original, tmp_path / "sweepmark-store")

    def run(before, after):
        result = cli("diff", before, after, "--json", "--out", "rows.csv")
        assert result.code == 0, result.err
        rows = {}
        for row in csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()):
            rows.setdefault(row["host"], set()).add((row["check_id"], row["cause"]))
        return json.loads(result.out), rows

    return run


def test_two_sweeps_under_one_rubric(diff, original):
    summary, rows = diff("one:site@0.8", "two")
    # Its product page timed out, which also took away its profile and the checks that come with it.
    assert {cause for _, cause in rows.pop("shop.test")} == {"variance"}
    listed = {"dropped.test": {("", "list")}, "added.test": {("", "list")}}
    assert rows == {host: expected for host, (_, _, expected) in SITES.items() if expected} | listed
    assert summary["targets"] == {"compared": 10, "onlyBefore": 1, "onlyAfter": 1, "scoredOnBothSides": 8}
    scores = query(
        original, "SELECT host, list(score ORDER BY sweep) FROM scores GROUP BY host HAVING count(score) = 2"
    )
    shifts = {host: round(after - before, 1) for host, (before, after) in scores}
    assert summary["scores"]["meanShift"] == pytest.approx(sum(shifts.values()) / 8, abs=0.006)
    assert {mover["host"]: mover["shift"] for mover in summary["movers"]} == {h: s for h, s in shifts.items() if s}
    assert summary["movers"][0]["host"] == max(shifts, key=lambda host: abs(shifts[host]))
    assert {"before": "F", "after": "NA", "targets": 2} in summary["gradeMoves"]


def test_two_rubrics_on_one_sweep(diff):
    summary, rows = diff("one", f"one:{EXAMPLE}")
    expected = {("llms-txt", "rubric"), ("agents-md", "rubric"), ("hsts", "rubric"), ("humans-txt", "coverage")}
    assert set(map(frozenset, rows.values())) == {frozenset(expected)}
    assert set(summary["rubricChanges"]) == {
        *("dimensions changed", "agents-md dropped", "llms-txt: weight 3 -> 1", "hsts added", "humans-txt added")
    }


def test_both_at_once(diff):
    _, rows = diff("one:site@0.8", f"two:{EXAMPLE}")
    assert {("agents-md", "site"), ("agents-md", "rubric")} <= rows["improved.test"]
    assert {cause for _, cause in rows["same.test"]} == {"rubric", "coverage"}


def test_a_change_of_weights_alone_is_a_row_for_the_target(diff, tmp_path):
    (tmp_path / "r.yaml").write_text('name: a\nversion: "1"\nextends: site@0.8\ntiers: {emerging: 50}')
    _, rows = diff("one", "one:r.yaml")
    assert set(map(frozenset, rows.values())) == {frozenset({("", "rubric")})}


def test_an_authors_own_clock_checks_are_variance(diff, tmp_path):
    (tmp_path / "r.yaml").write_text("""
name: a
version: "1"
tiers: {all: 1}
dimensions: {all: 1}
commercial: "false"
scopes: {all: {when: "true"}}
detection: {threshold: 1, margin: 1, fallback: all}
profiles: {all: {}}
grades: {F: {score: 0}}
checks:
  fresh: {dimension: all, tier: all, weight: 1, rationale: A, rules: [
    {when: security_expires > scanned_at, status: pass, reason: fresh},
    {when: security_found, status: fail, reason: stale},
    {status: fail, reason: absent}]}
  fading: {dimension: all, tier: all, weight: 1, rationale: A, rules: [
    {when: security_found, status: warn, points: "if(security_expires > scanned_at, 0.9, 0.1)", reason: found},
    {status: fail, reason: absent}]}
""")
    _, rows = diff("one:r.yaml", "two:r.yaml")
    assert rows["expiring.test"] == {("fresh", "variance"), ("fading", "variance")}
    assert rows["withdrawn.test"] == {("fresh", "site"), ("fading", "site")}


def test_the_extractor(diff, cli, monkeypatch):
    monkeypatch.setattr(kind_named("site"), "extractor_version", 1000)
    monkeypatch.setitem(kind_named("site").probes, "llms", replace(LLMS, read=lambda site: Reading({"found": False})))
    assert cli("rescore", "--reextract", "--sweep", "two").code == 0
    assert "--reextract" in cli("diff", "one", "two").err
    assert cli("rescore", "--reextract", "--sweep", "one", "--rubric", "site@0.6").code == 0
    _, rows = diff("one", "two")
    assert rows["same.test"] == {("llms-txt", "extractor")}
    assert rows["improved.test"] == {("agents-md", "site")}


def test_the_text_and_wrong_sides(diff, cli):
    assert "Nothing moved." in cli("diff", "one", "one").out
    assert all(word in cli("diff", "one", "two").out for word in ("Mean score", "F -> NA", "variance", "improved.test"))
    assert "did you mean one" in cli("diff", "onee", "two").err
    assert cli("diff", "one:site@9", "two").code == 2
