"""Scans of real servers of the official SDKs, in each transport and with OAuth on."""

import json
from types import SimpleNamespace

import pytest

from pipelines.mcp.captures import read_capture
from sweepmark.cli import run
from tests.support.doc_pages import blocks
from tests.support.harness import Swept, query
from tests.support.real_packages import NPM, real_store
from tests.support.registries import Registries
from tests.support.sdk_servers import (
    PYTHON,
    TOKEN,
    TYPESCRIPT,
    certificates,
    official_tools,
    python_servers,
    typescript_servers,
)
from warehouse.rubric.loading import current_rubric

GUARDED = ("py-oauth", "ts-oauth", "ts-sse-oauth")


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """The sweep `anonymous` has the guarded servers. `all` has every server, and the token for those."""
    certificates(folder := tmp_path_factory.mktemp("sdk"))
    with python_servers(folder) as python, typescript_servers(folder) as typescript, Registries() as judge:
        urls = python | typescript
        flags = ["--store", folder / "store", "--ca-bundle", folder / "ca.pem", "--allow-net", "127.0.0.1/32"]
        settings = judge.settings(True)
        flags += ["--judge-url", settings.judge_url, "--judge-model", settings.judge_model]
        logins = [f"--header=mcp+{urls[name]}::Authorization=Bearer {TOKEN}" for name in GUARDED]
        for sweep, names, more in (("anonymous", GUARDED, []), ("all", urls, logins)):
            (folder / "list.csv").write_text("\n".join(["url,name", *(f"mcp+{urls[name]},{name}" for name in names)]))
            assert run(list(map(str, ["sweep", folder / "list.csv", "--name", sweep, *flags, *more]))) == 0
        swept = Swept(folder / "store", None, current_rubric("endpoint"))

        def by_name(view, sweep, condition="true"):
            sql = f"SELECT scans.labels.name AS server, v.* FROM {view} AS v JOIN scans USING (scan_id)"
            return {row.server: row for row in swept.rows(f"{sql} WHERE v.sweep = ? AND {condition}", sweep)}

        yield SimpleNamespace(folder=folder, urls=urls, store=folder / "store", by_name=by_name)


@pytest.mark.parametrize("name", [*PYTHON, *TYPESCRIPT])
def test_the_tools_are_those_that_the_official_client_gets(real, name):
    capture = read_capture(json.loads(real.by_name("endpoint_observations", "all", "v.name = 'capture'")[name].content))
    assert (capture.problem, capture.unlisted, len(capture.tools) > 1) == (None, [], True)
    assert capture.tools == official_tools(name, real.urls[name], real.folder)


def test_each_transport_and_revision_is_recognised_and_conforms(real):
    facts = real.by_name("endpoint_facts", "all")
    assert {name: (f.transport_name, f.transport_has_sessions, f.capture_revision) for name, f in facts.items()} == {
        **dict.fromkeys(("py-stateless", "py-oauth"), ("streamable-http", False, "2026-07-28")),
        **dict.fromkeys(("py-sessions", "ts-sessions", "ts-oauth"), ("streamable-http", True, "2025-11-25")),
        **dict.fromkeys(("py-sessionless", "ts-sessionless"), ("streamable-http", False, "2025-11-25")),
        **dict.fromkeys(("py-sse", "ts-sse", "ts-sse-oauth"), ("sse", True, "2025-11-25")),
    }
    assert {name: each.conformance_defects for name, each in facts.items()} == {name: [] for name in real.urls}
    # On loopback the Python SDK checks Origin by default.
    assert {name for name, each in facts.items() if each.origin_is_refused} == set(PYTHON)
    assert query(real.store, "SELECT url, error FROM requests WHERE error IS NOT NULL") == []


def test_the_documented_query_counts_transports(real):
    (documented,) = blocks("endpoints.md", "sql")
    assert query(real.store, documented) == [
        ("streamable-http", "2025-11-25", 5), ("sse", "2025-11-25", 3), ("streamable-http", "2026-07-28", 2),
    ]  # fmt: skip


def test_a_server_that_asks_for_a_login_has_no_score_and_its_metadata_is_observed(real):
    scores = real.by_name("scores", "anonymous")
    assert {name: (s.score, s.blocked_reason) for name, s in scores.items()} == dict.fromkeys(GUARDED, (None, "needs_login"))  # fmt: skip
    for check in ("https", "access", "resource-metadata", "authorization-server", "origin-validation"):
        for sweep in ("anonymous", "all"):
            outcomes = real.by_name("outcomes", sweep, f"check_id = '{check}'")
            assert [outcomes[name].observed for name in GUARDED] == ["pass"] * 3, (check, sweep)
    assert {f.tools_count for f in real.by_name("endpoint_facts", "anonymous").values()} == {None}
    assert all(f.issuer_has_registration for f in real.by_name("endpoint_facts", "anonymous").values())


def test_the_servers_logs_show_no_call_and_no_registration_and_each_session_ended(real):
    lines = [json.loads(line) for line in (real.folder / "log").read_text().splitlines()]
    ours = [(name, verb, path, method) for name, agent, verb, path, method in lines if agent.startswith("sweepmark/")]
    assert {method for *_, method in ours} == {
        *("server/discover", "initialize", "notifications/initialized", "ping", "sweepmark/no-such-method", None),
        *("tools/list", "prompts/list", "resources/list", "resources/templates/list"),
    }
    assert {path for _, verb, path, _ in ours if verb != "GET"} == {"/mcp", "/messages", "/messages/"}
    assert {path for _, _, path, _ in ours} & {"/register", "/token", "/authorize"} == set()
    assert sorted(name for name, verb, *_ in ours if verb == "DELETE") == ["py-sessions", "ts-oauth", "ts-sessions"]
    assert len(ours) == query(real.store, "SELECT count(*) FROM requests WHERE sent AND probe <> 'judge'")[0][0]


def test_one_server_has_the_same_shared_core_as_a_package_and_as_an_endpoint(real, tmp_path_factory):
    endpoint, package = current_rubric("endpoint"), current_rubric("package")
    core = sorted(endpoint.checks.keys() & package.checks.keys())
    outcomes = "SELECT check_id, status, points, reason, gap_owner FROM outcomes WHERE check_id IN ? AND starts_with(target_id, ?) ORDER BY 1"
    as_package = query(real_store(tmp_path_factory), outcomes, core, f"pkg:npm/{NPM[0].replace('@', '%40')}")
    assert (len(as_package), sum(status == "na" for _, status, *_ in as_package)) == (14, 1)
    for name in ("ts-sessions", "ts-sse"):
        assert query(real.store, outcomes, core, f"mcp+{real.urls[name]}") == as_package
