"""The service's limits, its index of a store that changes, and its command line."""

import asyncio
import gzip
import re
import shutil
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from aiohttp import web as aiohttp_web
from fastapi import HTTPException

from crawler.engine.settings import Limits
from orchestration import steps as sweeping
from orchestration.lookup import find_scan
from orchestration.planning import SweepRequest
from pipelines.lists.target_lists import read_target_list
from sweepmark.demo.features import llms_txt, readable_page
from sweepmark.demo.sites import Reply
from sweepmark.service.app import create_app
from sweepmark.service.evidence import show_response
from sweepmark.service.figures import CensusFigures
from sweepmark.service.index import Filters, ScanIndex
from sweepmark.service.quota import Quota, client_key
from sweepmark.service.reports import Reports
from sweepmark.service.scanning import ScanLimits, Ticket, in_turn
from sweepmark.service.state import Service
from sweepmark.service.visitor_words import meaning_for_visitor, remedy_for_visitor
from tests.support.few_checks import few_checks
from tests.support.harness import ROOT, query, write_list
from tests.support.served import AS_BROWSER, eventually, served_in_thread
from warehouse.errors import UsageError
from warehouse.gaps.web import WEB_GAPS
from warehouse.reasons import explain
from warehouse.records import record as records
from warehouse.rubric.compiler import CompiledRubric
from warehouse.rubric.loading import current_rubric
from warehouse.store.compaction import compact
from warehouse.store.store import Store
from warehouse.store.tables import SCORES


@pytest.fixture
def golden(tmp_path):
    return Store(shutil.copytree(ROOT / "tests" / "golden" / "store", tmp_path / "store"))


@pytest.fixture
def quick_rubric(monkeypatch):
    """The service takes a rubric of a few checks for the current one."""
    monkeypatch.setattr(ScanIndex, "rubrics", {"site": few_checks()})
    monkeypatch.setattr("sweepmark.service.index.newest_rubric_for", lambda *_: few_checks())
    return few_checks()


def test_an_empty_store_gets_helpful_pages(web, tmp_path):
    with served_in_thread(Store.open_or_create(tmp_path), web.network(Limits()), ScanLimits()) as client:
        for path, advice in {"/": "sweepmark demo", "/targets": "Scan a site", "/reports": "sweepmark sweep"}.items():
            answer = client.get(path)
            assert (answer.status_code, advice in answer.text.partition('class="notice"')[2]) == (200, True)
        assert client.get("/health").json()["status"] == "ok"
        assert "POST a site" in client.get("/record?target=a.test").json()["detail"]
        assert "Search the targets" in client.get("/nowhere", headers=AS_BROWSER).text
        # Without --contact it has no one to name.
        assert client.get("/.well-known/security.txt").status_code == 404


def test_rate_limits_and_the_bounded_queue(web, tmp_path, quick_rubric, uncommented_warehouse):
    opened = threading.Event()

    async def gate(request):
        while not opened.is_set():
            await asyncio.sleep(0.05)
        return aiohttp_web.Response(text="User-agent: *\nDisallow: /\n")

    for name in ("a", "www.a", "shop.a", "b", "c", "d"):
        web.add(f"{name}.test").routes["/robots.txt"] = gate
    limits = ScanLimits(per_client=2, per_domain=2, at_once=1, queued=3)
    with served_in_thread(Store.open_or_create(tmp_path), web.network(Limits()), limits) as client:

        def ask(address, name):
            headers = {"Origin": str(client.base_url).rstrip("/"), "X-Forwarded-For": address}
            return client.post("/queue", data={"target": web.sites[f"{name}.test"].origin}, headers=headers)

        first, joined, second = ask("2001:db8::1", "a"), ask("2001:db8::1", "a"), ask("2001:db8::2", "www.a")
        assert first.headers["Location"] == joined.headers["Location"] != second.headers["Location"]
        refusals = [ask("2001:db8::3", "b"), ask("192.0.2.1", "shop.a")]
        assert ask("192.0.2.1", "c").status_code == 303
        refusals.append(ask("192.0.2.1", "d"))
        assert [each.status_code for each in refusals] == [429, 429, 503]
        assert all(0 < int(each.headers["Retry-After"]) <= 600 for each in refusals)
        call = {"name": "scan_site", "arguments": {"target": web.sites["b.test"].origin}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        headers = {"X-Forwarded-For": "2001:db8::4", "Accept": "application/json, text/event-stream"}
        assert "You have asked for 2 scans" in client.post("/mcp", json=message, headers=headers).text
        assert client.post("/mcp", json=message, headers=headers | {"Origin": "https://a.test"}).status_code == 403
        assert refusals[1].json()["detail"].startswith("a.test has been scanned")
        assert "in the queue" in client.get(second.headers["Location"]).text
        assert client.get("/health").json()["queuedScans"] == 3

        opened.set()
        eventually(lambda: client.get(first.headers["Location"]).status_code == 303)
        assert ask("192.0.2.1", "d").status_code == 303
    # Stopping drops what waits, and leaves what was scanned in the views.
    assert ("a.test",) in query(tmp_path, "SELECT host FROM scores")
    assert (tmp_path / "warehouse.duckdb").exists()
    assert not {"b.test", "shop.a.test"} & {visit.host for visit in web.visits}


def test_a_scan_that_fails_on_our_side_is_no_verdict_and_frees_its_place(web, tmp_path, caplog):
    store = Store.open_or_create(tmp_path)
    (tmp_path / "locks").write_text("A file is in the way.")
    with served_in_thread(store, web.network(Limits()), ScanLimits()) as client:
        answer = client.post("/scan", json={"target": web.add("a.test").origin})
        assert (answer.status_code, client.get("/health").json()["queuedScans"]) == (500, 0)
    assert "on our side" in answer.text
    assert (str(tmp_path) in answer.text, str(tmp_path) in caplog.text) == (False, True)


def test_a_worker_ends_when_its_service_is_killed():
    job = "partial(exec, 'print(\"begun\", flush=True); import time; time.sleep(120)')"
    code = f"from functools import partial; from sweepmark.service.processes import Processes; Processes().run({job})"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as service:
        assert service.stdout.readline() == b"begun\n"
        service.kill()
        # The worker shares the pipe, so this returns only once it has ended too.
        assert service.communicate(timeout=100)[0] == b""


def test_a_figure_that_a_sweep_has_no_facts_for_is_refused(golden):
    (index := ScanIndex(golden)).refresh()
    figures = CensusFigures(golden, index, SimpleNamespace(run=lambda job: job()))
    with pytest.raises(HTTPException, match="can rescore it"):
        figures.look_up("crawler_blocking", None, None)
    (row,) = figures.look_up("adoption", "LLMS-txt", None).rows
    assert [(row["rate"],)] == query(golden.root, "SELECT rate FROM adoption WHERE check_id = 'llms-txt'")


def test_clients_take_turns_in_the_queue():
    asked = [("a", "working"), ("a", "waiting"), ("a", "waiting"), ("b", "waiting"), ("b", "waiting"), ("c", "waiting")]
    tickets = [Ticket(str(number), "", client, None, state) for number, (client, state) in enumerate(asked)]
    assert [each.sweep for each in in_turn(tickets)] == ["3", "5", "1", "4", "2"]


@pytest.mark.parametrize(
    ("media_type", "body", "line", "shown"),
    [
        ("application/json", b'{\r\n"a": 1,\r\n}', 3, "}"),
        ("text/plain", b'{"a": "%s", oops}' % (b"x" * 5000), 1, "oops}"),
        ("application/gzip", gzip.compress(b"<?xml version='1.0'?>" + b"\n" * 50 + b"<a>\x1b</a>"), 51, "<a>\ufffd"),
        ("application/json", b"<!doctype html><html><p>Not found", None, ""),
        ("application/json", b"[" * 100_000, None, ""),
    ],
)
def test_the_line_at_fault_is_in_the_excerpt(media_type, body, line, shown):
    headers = [{"name": "Content-Type", "value": media_type}]
    request = {"url": "", "status": 200, "truncated": False, "error": None, "response_headers": headers}
    response = show_response(request, body)
    assert (response.fault and response.fault.line, shown in response.lines[line or 1]) == (line, True)
    assert show_response(request | {"truncated": True}, body).fault is None


def test_no_reason_of_a_site_sends_a_visitor_to_the_command_line():
    for name in {*WEB_GAPS, *current_rubric().blockers}:
        meaning, remedy = explain(name)
        words = f"{meaning_for_visitor(name, meaning)} {remedy_for_visitor(name, remedy)}"
        assert not re.search(r"--\w|sweepmark show|rescore|the list", words), name


def test_the_documented_schemas_keep_their_names(golden, web):
    schemas = create_app(Service(golden, web.network(Limits()), ScanLimits()), "").openapi()["components"]["schemas"]
    assert {"Record", "ScanRequest", "Verification", "Disagreement", "Health", "Problem"} <= schemas.keys()
    fields = ["result", "host", "rubric", "fingerprintMatches", "disagreements", "unbound"]
    assert schemas["Verification"]["required"] == fields


def test_a_quota_slides():
    now = [0]
    quota = Quota(2, 600, lambda: now[0])
    waits = []
    for now[0] in (0, 100, 200, 600, 650):
        waits.append(quota.wait("a"))
        if not waits[-1]:
            quota.spend("a")
    assert (waits, quota.wait("b")) == ([0, 0, 400, 0, 50], 0)
    assert client_key("::ffff:192.0.2.1") == client_key("192.0.2.1") != client_key("::ffff:192.0.2.2")


def test_the_index_follows_a_store_that_changes(golden):
    index, folder = ScanIndex(golden), golden.sweep("demo")

    def listed():
        index.refresh()
        pages = [index.search("", Filters(), "name", page) for page in (1, 2)]
        assert pages[0][1] == 59
        return [(row["target_id"], row["score"]) for rows, _ in pages for row in rows]

    scores = query(golden.root, "SELECT target_id, score FROM latest_scores ORDER BY 1")
    files = folder.files(SCORES.name)
    assert listed() == scores
    (copy,) = (replace(file, path=file.path.replace(".parquet", "0.parquet")) for file in files)
    content = Path(folder.address(files[0])).read_bytes()
    folder.commit([], remove=files)
    compact(folder)
    assert listed() == [(target, None) for target, _ in scores]
    Path(folder.address(copy)).write_bytes(content)
    folder.commit([copy])
    assert listed() == scores
    shutil.rmtree(folder.storage.address(folder.prefix))
    index.refresh()
    assert index.counts() == {"site": 0, "package": 0, "endpoint": 0}


def test_a_store_that_is_gone_is_not_taken_for_an_empty_one(golden, tmp_path):
    index = ScanIndex(golden)
    golden.root.rename(tmp_path / "unmounted")
    with pytest.raises(UsageError, match="no store"):
        index.refresh()


def test_a_report_is_built_again_when_its_sweep_finishes(golden):
    index, folder = ScanIndex(golden), golden.sweep("demo")
    reports = Reports(golden, index, SimpleNamespace(run=lambda job: {}))

    def built():
        index.refresh()
        (build := reports.build("demo", "ecosystem")).result()
        return build

    finished = folder.description()
    folder.describe(finished | {"finished_at": None})
    assert (early := built()) is built()
    folder.describe(finished)
    assert built() is not early
    reports.close()


def test_the_index_and_reuse_while_a_sweep_is_retried(web, tmp_path, monkeypatch, quick_rubric):
    steady, mended, worse = sites = [web.add(f"{name}.test", readable_page) for name in ("steady", "mended", "worse")]
    mended.routes["/llms.txt"] = worse.routes["/llms.txt"] = Reply(status=500)
    listing = read_target_list(str(write_list(tmp_path, [site.origin for site in sites])))
    request = SweepRequest(listing, [quick_rubric], web.network(Limits()))
    store = Store.open_or_create(tmp_path / "store")
    with monkeypatch.context() as patch:
        patch.setattr(sweeping, "second_pass", lambda _: None)
        sweeping.run_sweep(store, "june", request, publish=False)
    service = Service(store, request.network, ScanLimits())
    monkeypatch.setattr("orchestration.reuse.is_public", lambda _: True)
    monkeypatch.setattr(service.queue, "submit", lambda *_: {"scan_id": "new"})

    def seen():
        """For each site: the scan in the list, those in its history, and the one that /scan answers with."""
        service.index.refresh()
        listed = {row["host"]: row["scan_id"] for row in service.index.search("", Filters(), "name", 1)[0]}
        return [
            (
                listed[site.host],
                [scan["scan_id"] for scan in service.history(site.origin)],
                service.scan(site.origin, None, SimpleNamespace(client=None), fresh=False)["scan_id"],
            )
            for site in (steady, mended, worse)
        ]

    llms_txt(mended)
    worse.routes["/robots.txt"] = Reply(status=500)
    with monkeypatch.context() as patch:
        for step in ("score_sweep", "finish_sweep"):
            patch.setattr(sweeping, step, lambda *_, **__: None)
        sweeping.run_sweep(store, "june", request, retry_unmeasured=True)
    untouched = ("june:1:1", ["june:1:1"], "june:1:1")
    read_more_at_first = ("june:3:1", ["june:3:1"], "june:3:1")
    assert seen() == [untouched, ("june:2:1", ["june:2:2"], "june:2:2"), read_more_at_first]
    sweeping.run_sweep(store, "june", request, publish=False)
    assert seen() == [untouched, ("june:2:2", ["june:2:2"], "june:2:2"), read_more_at_first]


def test_a_record_from_stored_scores_equals_one_that_is_scored_anew(golden, monkeypatch):
    def made():
        scans = [find_scan(golden, host) for host in ("ready-shop.test", "bot-wall.test")]
        return [records.make_record(golden, scan) for scan in scans]

    with monkeypatch.context() as patch:
        patch.delattr(CompiledRubric, "query")
        stored = made()
    folder = golden.sweep("demo")
    folder.commit([], remove=folder.files(SCORES.name))
    assert made() == stored


def test_wrong_options_are_told_before_a_store_is_made(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = {
            "another --host or --port": ("--port", taken.getsockname()[1]),
            "the port with --port": ("--host", "127.0.0.1:8000"),
            "without a path": ("--url", "https://a.test/scans"),
            "no store": ("--port", 0, "--publish", "march"),
            "add --contact": ("--port", 0, "--url", "https://a.test"),
        }
        for remedy, options in cases.items():
            result = cli("serve", *options)
            assert (result.code, remedy in result.err) == (2, True)
    assert not list(tmp_path.iterdir())
