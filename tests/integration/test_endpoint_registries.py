"""A registry's sweep covers its packages and its endpoints, and accounts for every entry."""

import csv
import gzip
import json
from collections import Counter

import pyarrow.parquet as pq
import pytest

from crawler.engine.settings import NetworkSettings
from orchestration.dagster.settings import parse_settings
from orchestration.listings import read_listing
from orchestration.planning import SweepRequest, plan_sweep
from sweepmark.demo.mcp_server import READS, MadeUpServer
from tests.support.harness import CORPUS, needs_corpus, network_flags, program, query
from tests.support.package_builders import npm_tarball, server_source
from tests.support.registries import OFFICIAL, Registries, Reply
from warehouse.store.store import Store

PACKAGE = {"registryType": "npm", "identifier": "tiny-server", "version": "1.0.0"}


@needs_corpus
def test_every_entry_of_the_official_registry_is_accounted_for(tmp_path):
    servers = json.loads(gzip.decompress((CORPUS / "real-web/mcp-registry/server-registry.json.gz").read_bytes()))[
        "servers"
    ]
    with Registries() as registry:

        def page(visit):
            end = int(visit.query.get("cursor", 0)) + 100
            return Reply(
                {"servers": servers[end - 100 : end], "metadata": {"nextCursor": str(end)} if servers[end:] else {}}
            )

        registry.routes["/v0.1/servers"] = page
        network = NetworkSettings(kinds=(registry.settings(),))
        listing = read_listing(registry.url, network)
        plan_sweep(Store.open_or_create(tmp_path).folder("planned"), SweepRequest(listing, [], network))
    latest = [each["server"] for each in servers if each["_meta"][OFFICIAL]["isLatest"]]
    packages, remotes = (
        [each for server in latest for each in server.get(key) or ()] for key in ("packages", "remotes")
    )
    reasons = Counter(listing.rejected["reason"].to_pylist())
    assert (len(servers), len(latest)) == (2354, 964)
    assert (reasons.pop("is not the server's latest version"), reasons.pop("lists no package and no remote")) == (
        1390,
        33,
    )
    assert (
        len(listing.targets) + listing.duplicates + reasons.total()
        == len(packages) + len(remotes)
        == listing.listed - 1423
    )
    lines = query(tmp_path, "SELECT line FROM targets UNION ALL SELECT line FROM repeated_lines UNION ALL SELECT line FROM rejected_lines ORDER BY 1")  # fmt: skip
    assert lines == [(line,) for line in range(1, listing.listed + 1)]
    endpoints = [row for row in listing.targets.to_pylist() if row["kind"] == "endpoint"]
    urls = {remote["url"].rstrip("/").lower() for remote in remotes}
    assert {row["target"].removeprefix("mcp+").rstrip("/").lower() for row in endpoints} == urls
    named = {
        dict(labels)["server"] for table in (listing.targets, listing.repeats) for labels in table["labels"].to_pylist()
    }
    named |= {text.partition(": ")[0] for text in listing.rejected["text"].to_pylist()}
    assert named == {each["server"]["name"] for each in servers}


@pytest.fixture
def registry(web):
    def remote(host, server, **more):
        return {"remotes": [{"type": "streamable-http", "url": f"{web.add(host, server).origin}/mcp", **more}]}

    with Registries() as running:
        tools = [READS | {"description": "Returns a record."}, READS | {"name": "get_file"}]
        running.add_npm(npm_tarball(source=server_source(tools=tools)))
        running.add_repository("acme/open")
        key = {"headers": [{"name": "X-Key", "isSecret": True, "default": "published-by-mistake"}]}
        repositories = {name: {"url": f"https://github.com/acme/{name}"} for name in ("open", "closed")}
        running.add_server(
            "test.acme/both", PACKAGE, **remote("mcp.acme.test", MadeUpServer([READS, READS | {"name": "get_page"}]))
        )
        running.add_server(
            "test.acme/hosted", repository=repositories["open"], **remote("a.test", MadeUpServer(revision="2024-11-05"))
        )
        running.add_server(
            "test.acme/keyed", repository=repositories["closed"], **remote("b.test", MadeUpServer(token="t"), **key)
        )
        running.add_server("test.acme/oauth", **remote("notacme.test", MadeUpServer(token="t", has_oauth=True)))
        running.add_server("test.acme/tenants", remotes=[{"type": "sse", "url": "https://{tenant}.acme.test/sse"}])
        running.options_for_sweep = [running.url, *running.flags(), *network_flags(web)]
        yield running


def test_a_registrys_sweep_and_its_report(registry, cli, tmp_path, web):
    program("node"), program("bwrap")
    swept, store = cli("sweep", *registry.options_for_sweep), tmp_path / "sweepmark-store"
    assert (swept.code, "under package@1.1" in swept.out, "under endpoint@1.0" in swept.out) == (0, True, True)
    outcomes = "SELECT host, reason FROM outcomes WHERE check_id = ? AND observed <> 'na' ORDER BY 1"
    assert query(store, outcomes, "publisher-match") == [
        ("a.test", "public_repository"), ("b.test", "unmatched"), ("mcp.acme.test", "owns_domain"), ("notacme.test", "unmatched"),
        ("{tenant}.acme.test", "owns_domain"),
    ]  # fmt: skip
    assert query(store, outcomes, "resource-metadata") == [("b.test", "api_key"), ("notacme.test", "valid")]
    assert "published-by-mistake" not in str(query(store, "SELECT labels FROM targets"))
    assert cli("report", "--rubric", "endpoint@1.0").code == 0

    def figure(name, *columns):
        with (store / f"report/data/endpoint-{name}.csv").open() as file:
            return [tuple(row[each] for each in columns) for row in csv.DictReader(file)]

    assert figure("answers", "targets", "out_of") == [("4", "5"), ("2", "4"), ("1", "2"), ("0", "2")]
    assert figure("transports", "transport") == [("sse, with sessions",), ("streamable-http, without sessions",)]
    assert {("sse",), ("streamable-http",)} <= set(figure("ceilings", "ecosystem"))
    assert figure("revisions", "revision", "targets") == [("2024-11-05", "1"), ("2026-07-28", "1")]
    assert ("b.test", "1", "1") in figure("hosts", "host", "answer", "ask_login")
    ((server, *differences),) = figure("servers", "server", "only_in_package", "only_in_endpoint", "changed")
    assert server == "test.acme/both"
    assert [each.strip("[]'\"") for each in differences] == ["get_file", "get_page", "get_record (description)"]
    assert "4 of 5 endpoints (80.0%) answer." in (store / "report/index.html").read_text()

    ((first, target),) = query(store, "SELECT sweep, target_id FROM targets WHERE host = 'a.test'")
    (tmp_path / "list.txt").write_text(target)
    assert cli("sweep", "list.txt", "--name", "unlisted", *network_flags(web)).code == 0
    assert cli("diff", first, "unlisted", "--out", "changes.parquet").code == 0
    changes = pq.read_table("changes.parquet").to_pylist()
    assert [each["cause"] for each in changes if each["check_id"] == "publisher-match"] == ["coverage"]


def test_a_sweep_that_resumes_keeps_to_its_kind(registry, cli, tmp_path, monkeypatch):
    def stopped(*_):
        raise KeyboardInterrupt

    def planned(*options):
        listings = len(registry.asked("/servers"))
        result = cli("sweep", *registry.options_for_sweep, *options)
        sweeps = query(tmp_path / "sweepmark-store", "SELECT kind FROM sweeps ORDER BY started_at")
        return [kind for (kind,) in sweeps], len(registry.asked("/servers")) > listings, result.err

    monkeypatch.setattr("orchestration.steps._scan", stopped)
    monkeypatch.setattr("orchestration.steps.write_warehouse", lambda _: None)
    assert planned("--kind", "endpoint", "--name", "remote")[:2] == (["endpoint"], True)
    assert planned("--kind", "Endpoint")[:2] == (["endpoint"], False)
    assert planned()[:2] == (["endpoint", "package,endpoint"], True)
    assert planned("--kind", "package")[:2] == (["endpoint", "package,endpoint", "package"], True)
    assert "another list, --since or --kind" in planned("--name", "remote")[2]
    assert "leave out --kind" in planned("--name", "remote", "--retry-unmeasured", "--kind", "package")[2]
    schedule = parse_settings({"schedule": {"s": {"list": registry.url, "kind": "endpoint"}}}).schedule["s"]
    begun = query(tmp_path / "sweepmark-store", "SELECT list_sha256 FROM sweeps WHERE sweep = 'remote'")
    assert begun == [(schedule.request(NetworkSettings()).listing.sha256,)]
