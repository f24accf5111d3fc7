"""A sweep mends its own passing failures, and the attempt that read most counts."""

import asyncio
import json
from collections import deque
from time import monotonic

import pytest
from aiohttp import web as server

from crawler.engine.settings import Limits
from orchestration.retrying import next_retry
from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH, Reply
from tests.support.harness import network_flags, query, sweep, write_list
from tests.support.site_changes import everywhere, handle, robots, serve
from warehouse.store.store import Store

GOOD = f.COMMON[:-1]


def fails_once(path, status):
    def change(site):
        answer, failures = site.answer, iter([Reply(status=status)])
        site.answer = lambda asked, accept: (asked == path and next(failures, None)) or answer(asked, accept)

    return change


def refuses_the_second_scan(site):
    answer, scans = site.answer, []

    def answer_or_refuse(path, accept):
        if path == "/" and accept.startswith("text/html"):
            scans.append(path)
        return Reply(status=403) if path == "/" and len(scans) > 1 else answer(path, accept)

    site.answer = answer_or_refuse


def ten_a_second(*headers):
    def change(site):
        answer, times = site.answer, deque([-1.0], maxlen=10)

        def answer_or_slow_down(path, accept):
            if len(times) == 10 and monotonic() - times[0] < 1:
                return Reply(status=429, headers=list(headers))
            times.append(monotonic())
            return answer(path, accept)

        site.answer = answer_or_slow_down

    return change


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    web = module_web
    web.add("steady.test", *GOOD)
    web.add("one-503.test", *GOOD, fails_once("/llms.txt", 503))
    web.add("link-500.test", *GOOD, fails_once("/guide.md", 500))
    web.add("home-502.test", *GOOD, fails_once("/", 502))
    web.add("retry-after.test", *GOOD, ten_a_second(("Retry-After", "1")))
    web.add("bare-429.test", *GOOD, ten_a_second())
    web.add("stays-503.test", *GOOD, serve("/llms.txt", status=503))
    web.add("then-403.test", *GOOD, serve("/.well-known/security.txt", status=500), refuses_the_second_scan)
    return sweep(web, tmp_path_factory.mktemp("retries"))


@pytest.mark.parametrize("name", ["one-503", "link-500", "home-502", "retry-after", "bare-429"])
def test_a_passing_failure_leaves_no_trace_in_the_score(swept, name):
    score, steady = swept.scores[f"{name}.test"], swept.scores["steady.test"]
    assert (score.score, score.score_max, score.level, score.confidence) == (
        steady.score,
        steady.score,
        steady.level,
        1,
    )


def test_what_stays_unread_makes_a_range(swept):
    score, record = swept.scores["stays-503.test"], swept.record("stays-503.test")
    assert score.score < score.score_max == swept.scores["steady.test"].score
    assert (record["score"], record["scoreMax"]) == (score.score, score.score_max)
    assert swept.paths("stays-503.test").count("/llms.txt") == 2


def test_the_attempt_that_read_most_counts(swept):
    attempts = swept.rows("FROM scan_attempts WHERE host = 'then-403.test' ORDER BY attempt")
    assert [each.read_less for each in attempts] == [False, True]
    (counted,) = swept.rows("FROM scans WHERE host = 'then-403.test'")
    score = swept.scores["then-403.test"]
    assert {counted.scan_id, score.scan_id, swept.record("then-403.test")["scanId"]} == {attempts[0].scan_id}
    assert score.score_max == swept.scores["steady.test"].score
    assert len(swept.rows("FROM scores")) == len(swept.web.sites)


def test_a_sweep_with_nothing_to_mend_asks_nothing_twice(web, tmp_path):
    web.add("fine.test", *GOOD)
    web.add("walled.test", everywhere(status=403))
    web.add("forbids.test", robots("User-agent: *", "Disallow: /"))
    swept = sweep(web, tmp_path, limits=Limits())
    assert {each.attempt for each in swept.rows("FROM scan_attempts")} == {1}
    assert len(web.visits) == len(swept.rows("FROM requests WHERE sent"))


def test_the_summary_says_what_is_still_unread_and_what_to_do(web, cli, tmp_path):
    listing = write_list(tmp_path, [web.add("a.test", *GOOD, serve("/llms.txt", status=503)).origin, "gone.test"])
    shown = " ".join(cli("sweep", listing, "--name", "one", *network_flags(web)).out.split())
    assert "scored 1 partly read 1" in shown
    assert "no_such_host 1 The name has no address. Check the spelling" in shown
    assert "may pass: 1. To try them again, run the same command later with --name one --retry-unmeasured" in shown
    ((low, high),) = query(tmp_path / "sweepmark-store", "SELECT score, score_max FROM scores WHERE score > 0")
    record = " ".join(cli("show", "a.test").out.split())
    assert f"Score {low} to {high} of 100" in record
    assert "llms-txt: Not measured: the server answered 5xx. Scan it again later" in record
    assert "What to do: Check the spelling" in cli("show", "gone.test").out


def test_a_retry_with_no_sweep_to_retry_says_so_and_begins_one(web, cli, tmp_path):
    web.add("down.test", serve("/", "Later", status=500))
    result = cli(
        "sweep", write_list(tmp_path, ["down.test"]), "--name", "new", "--retry-unmeasured", *network_flags(web)
    )
    assert (result.code, "no sweep to retry" in result.err) == (0, True)
    assert query(tmp_path / "sweepmark-store", "SELECT sweep, attempt FROM scans") == [("new", 2)]


def test_retry_unmeasured(web, cli, tmp_path):
    at_once = [0, 0]

    async def gauge(request):
        at_once[0] += 1
        at_once[1] = max(at_once)
        await asyncio.sleep(0.005)
        at_once[0] -= 1
        return server.Response(status=404)

    web.add("fine.test", f.readable_page)
    web.add("forbids.test", robots("User-agent: *", "Disallow: /"))
    web.add("down.test", everywhere(status=503))
    web.add("recovers.test", everywhere(status=503))
    web.add("partly.test", f.readable_page, serve("/llms.txt", status=500))
    listing = write_list(tmp_path, [site.origin for site in web.sites.values()])
    command, store = ("sweep", listing, *network_flags(web)), tmp_path / "sweepmark-store"
    assert cli(*command).code == cli("rescore", "--rubric", "site@0.6").code == 0
    web.add("recovers.test", f.readable_page, handle(ANY_PATH, gauge))
    web.add("partly.test", f.readable_page)

    assert "begun with another --top" in cli(*command, "--retry-unmeasured", "--top", "2").err
    result = cli(*command, "--retry-unmeasured")
    assert (result.code, at_once[1]) == (0, 1)
    attempts = {"fine.test": 1, "forbids.test": 1, "down.test": 3, "recovers.test": 3, "partly.test": 3}
    assert dict(query(store, "SELECT host, attempt FROM scans")) == attempts
    assert query(store, "SELECT count(*) FROM scan_attempts") == [(11,)]
    for rubric in ("site@0.6", "site@0.8"):
        scored = query(
            store, "SELECT s.host, confidence FROM scores s JOIN scans USING (scan_id) WHERE rubric = ?", rubric
        )
        assert dict(scored) == {"fine.test": 1, "forbids.test": 0, "down.test": 0, "recovers.test": 1, "partly.test": 1}
    assert query(store, "SELECT count(*) FROM scores") == [(10,)]
    ((name, is_finished, changes),) = query(store, "SELECT sweep, finished_at IS NOT NULL, resumed_with FROM sweeps")
    assert (is_finished, json.loads(changes[-1])["limits"]["requests_at_once_per_site"]) == (True, 1)

    write_list(tmp_path, ["refreshed.test"])
    refused = cli(*command, "--retry-unmeasured", "--name", name, "--top", 2)
    assert (refused.code, "another --top" in refused.err) == (2, True)
    assert cli(*command, "--retry-unmeasured", "--name", name, "--workers", "2").code == 0
    assert dict(query(store, "SELECT host, attempt FROM scans")) == attempts | {"down.test": 4}
    before = query(store, "FROM scores ORDER BY ALL")
    assert cli("rescore", "--reextract").code == 0
    assert query(store, "FROM scores ORDER BY ALL") == before
    (folder,) = Store(store).sweeps()
    assert (next_retry(folder).attempt, list(next_retry(folder).read_before)) == (5, [3])
