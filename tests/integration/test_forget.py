"""Forgetting a host or a sweep, and leaving hosts out of a copy."""

import gzip
import hashlib
import io
import json
import shutil
from itertools import count
from pathlib import Path

import pytest
from aiohttp import web as server

from crawler.engine.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.single_scans import single_scan_name, store_single_scan
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import list_of_one, read_target_list, single_target
from pipelines.site.targets import preview_target, require_site
from sweepmark.demo import features as f
from sweepmark.demo.mcp_server import READS, MadeUpServer
from sweepmark.demo.sites import redirect
from sweepmark.service.scanning import ScanLimits
from tests.support.cloned_scans import clone_scans, scan_name
from tests.support.few_checks import few_checks, quick_sweep
from tests.support.golden import GOLDEN
from tests.support.harness import network_flags, query
from tests.support.odd_servers import always
from tests.support.registries import Registries
from tests.support.served import eventually, served_in_thread
from tests.support.site_changes import body, handle, moved, record, serve
from tests.support.store_search import files_with
from tests.support.warc_files import response
from warehouse.store.forgotten import ForgottenHosts, host_digest
from warehouse.store.host_names import is_named_after_a_host, names_a_host
from warehouse.store.packing import pack_single_scans
from warehouse.store.storage import FolderStorage
from warehouse.store.store import Store
from warehouse.store.sweep_folder import new_id
from warehouse.store.tables import BODIES

STORE = "sweepmark-store"
COUNTS = "SELECT listed, rejected, duplicates, planned, removed FROM sweeps WHERE sweep = 'march'"


@pytest.fixture(scope="module")
def original(module_web, tmp_path_factory):
    """A sweep of six targets, of which three are on gone.test or lead there, and two single scans."""

    def busy_at_first(asked):
        async def answer(_):
            return server.Response(text="User-agent: *\nAllow: /\n", status=200 if next(asked) > 2 else 503)

        return handle("/robots.txt", answer)

    web, folder, own = module_web, tmp_path_factory.mktemp("original"), body("<p>Its own words.</p>")
    gone = web.add("gone.test", f.readable_page, f.llms_txt, own, record("_agent", "TXT", '"its own words"'))
    web.add("blog.gone.test", f.readable_page, own, busy_at_first(count()))
    web.add("alias.test", moved("/", f"{gone.origin}/"))
    web.add("plain.test", f.readable_page)
    web.add("retried.test", f.readable_page, busy_at_first(count()))
    web.add("undergone.test", f.readable_page)
    lines = [*(site.origin for site in web.sites.values()), f"{gone.origin}/", "me@gone.test", "not a site"]
    store = Store(quick_sweep(web, folder, lines, name="march").store)
    (march := store.sweep("march")).describe(march.description() | {"list_name": "www.gone.test-2024.txt"})
    march.discard_uncommitted()
    for host in ("gone.test", "plain.test"):
        request = SweepRequest(single_target(web.sites[host].origin), [few_checks()], web.network(Limits()))
        store_single_scan(store, single_scan_name(), request)
    return store.root


@pytest.fixture
def store(original, tmp_path, monkeypatch):
    """Writing warehouse.duckdb would take most of the time."""
    monkeypatch.setattr("warehouse.store.views._replace_warehouse", lambda *_: None)
    return Store(shutil.copytree(original, tmp_path / STORE))


def traces(folder):
    return files_with(folder, "/gone.test", ".gone.test", "@gone.test", "its own words")


def assert_forgotten(folder, original):
    assert traces(folder) == []
    assert query(folder, COUNTS) == [(4, 1, 0, 3, 3)]
    for table in ("targets", "scan_attempts", "scores"):
        rows = f"FROM {table} WHERE sweep = 'march' AND host NOT SIMILAR TO '(blog.)?gone.test|alias.test' ORDER BY ALL"
        assert query(folder, f"FROM {table} WHERE sweep = 'march' ORDER BY ALL") == query(original, rows)
    assert Store(folder).sweep("march").whole_scores(few_checks())


def test_forget_shows_what_will_go_and_removes_nothing_without_a_yes(cli, store, monkeypatch):
    before = traces(STORE)
    for answer, code in (("", 2), ("n\n", 1), ("\n", 1)):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        result = cli("forget", "https://GONE.test/")
        assert (result.code, traces(STORE), (store.root / "forgotten").exists()) == (code, before, False)
    assert "Sweep march: targets 3, scans 4, rejected lines 1" in result.out
    assert "The name of its list, www.gone.test-2024.txt" in result.out
    assert "which leads there" in result.out and "which is all of it" in result.out and "undergone" not in result.out
    for arguments in (["co.uk"], ["gone.test/page"], ["not a host"], [], ["gone.test", "--sweep", "march"]):
        assert cli("forget", *arguments, "--yes").code == 2
    assert traces(STORE) == before != []


def test_nothing_of_the_site_is_left_and_it_never_comes_back(cli, store, original, module_web, tmp_path, monkeypatch):
    march = store.sweep("march")
    shutil.copy(march.address(march.files(BODIES.name)[0]), store.root / "sweeps/march/bodies/left-by-a-kill.parquet")
    assert (
        cli("report", "--rubric", few_checks().id).code
        == cli("export", "--sweep", "march", "--warc", "a.warc").code
        == 0
    )
    for name in ("cache/listings/a/1.json", "dagster/storage/run/compute_logs/a.err", "reports/mine/notes.txt"):
        (path := store.root / name).parent.mkdir(parents=True)
        path.write_text("Mine" if "mine" in name else "Reading https://gone.test failed")
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert cli("forget", "gone.test").code == 0
    assert_forgotten(STORE, original)
    assert [(store.root / name).exists() for name in ("report", "reports/mine/notes.txt")] == [False, True]
    assert store.storage.names("forgotten") == [hashlib.sha256(b"gone.test").hexdigest()]
    assert len(store.sweep_names()) == 2
    # The sites shared the body of a 404, which those that stay still need.
    scores = query(STORE, "FROM scores ORDER BY ALL")
    assert cli("rescore", "--reextract", "--rubric", few_checks().id).code == 0
    assert query(STORE, "FROM scores ORDER BY ALL") == scores

    monkeypatch.setattr("orchestration.warc.importing.rubrics_for", lambda *_: [few_checks()])
    assert (
        cli("import", original, "--sweep", "march", "--as", "copied").code
        == cli("import", "a.warc", "--as", "read").code
        == 0
    )
    (single,) = query(original, "SELECT sweep FROM scans WHERE host = 'gone.test' AND sweep <> 'march'")[0]
    assert f"Left out {single}" in cli("import", original, "--sweep", single).out
    module_web.visits.clear()
    origins = {host: site.origin for host, site in module_web.sites.items()}
    refused = cli("scan", origins["gone.test"], *network_flags(module_web))
    assert (refused.code, "has forgotten" in refused.err) == (2, True)
    assert traces(STORE) == []
    assert query(STORE, "SELECT planned, removed FROM sweeps WHERE sweep IN ('copied', 'read')") == [(3, 3)] * 2
    (tmp_path / "store").symlink_to(store.root)
    later = quick_sweep(
        module_web, tmp_path, [origins[host] for host in ("blog.gone.test", "alias.test")], name="later"
    )
    assert later.rows("SELECT host, blocked_reason FROM scores WHERE sweep = 'later'")[0].blocked_reason == "excluded"
    assert {visit.host for visit in module_web.visits} == {"alias.test"}
    assert files_with(STORE, "blog.gone.test", "its own words") == []


def test_a_kill_at_any_step_leaves_a_whole_store_and_a_second_run_finishes(cli, store, original, tmp_path):
    """Each copy is the store as a kill would leave it, before one of the changes that readers can see."""
    copies = []

    def copying(change):
        def run(storage, key, *rest):
            # Data files go one by one, and one of them stands for all.
            if not key.endswith(".parquet") or "march/bodies" in key:
                copies.append(shutil.copytree(store.root, tmp_path / f"killed{len(copies)}"))
            return change(storage, key, *rest)

        return run

    with pytest.MonkeyPatch.context() as patch:
        for name in ("create", "delete", "delete_folder"):
            patch.setattr(FolderStorage, name, copying(getattr(FolderStorage, name)))
        assert cli("forget", "gone.test", "--yes").code == 0
    assert len(copies) > 5
    for copy in copies:
        march = Store(copy).sweep("march")
        assert (march.description()["planned"], march.whole_scores(few_checks()).rows) in ((6, 6), (3, 3))
        assert all(Path(march.address(file)).is_file() for file in march.all_files())
        assert (cli("forget", "gone.test", "--yes", "--store", copy).code, traces(copy)) == (0, [])
        assert (Store(copy).sweep("march").description()["removed"], len(Store(copy).sweep_names())) == (3, 2)


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        ("see WWW.Gone.test.", True),
        ("?next=https%3A%2F%2Fgone.test%2F", True),
        (r'{"note": "Home:\ngone.test"}', True),
        (r"C:\sites\news.test", True),
        ("-gone.test", True),
        ("bücher.test", True),
        (r'"b\u00fccher.test"', True),
        ("http://192.0.2.7:8080/", True),
        ("http://[2001:DB8:0::7]/", True),
        ("begone.test gone.testing 192.0.2.70 1.0.0 [::]", False),
    ],
)
def test_a_host_is_found_in_free_text_however_it_is_spelled(text, is_named):
    hosts = ("gone.test", "news.test", "xn--bcher-kva.test", "192.0.2.7", "2001:db8::7")
    assert names_a_host(text, ForgottenHosts(frozenset(map(host_digest, hosts))).covers) == is_named


@pytest.mark.parametrize(
    ("name", "is_named"),
    [
        ("gone.test.warc.gz and 3 more", True),
        ("crawl-WWW.Gone.test-2024-00001.warc.gz", True),
        ("2024gone.test01.txt", True),
        ("my-site_test.csv", True),
        ("gone-test.warc", True),
        ("bu\u0308cher.test.txt", True),
        ("192.0.2.7_8080.warc", True),
        ("https://registry.gone.test/v0/servers", True),
        ("undergone.test-gone.testing-192.0.2.70.txt", False),
        (None, False),
    ],
)
def test_a_host_is_found_anywhere_in_the_name_of_a_file(name, is_named):
    hosts = ("gone.test", "my-site.test", "xn--bcher-kva.test", "192.0.2.7")
    assert is_named_after_a_host(name, ForgottenHosts(frozenset(map(host_digest, hosts))).covers) == is_named


def test_names_that_hold_the_host_go_and_a_new_home_of_the_store_forgets_it_too(
    cli, store, module_web, tmp_path, monkeypatch
):
    monkeypatch.setattr("orchestration.warc.importing.rubrics_for", lambda *_: [few_checks()])
    (tmp_path / "gone.test.warc").write_bytes(response("https://gone.test/robots.txt"))
    (tmp_path / "gone.test-links.warc").write_bytes(response("https://plain.test/robots.txt"))
    for file, name in (("gone.test", "gone.test"), ("gone.test-links", "gone.test-2")):
        assert cli("import", f"{file}.warc", "--as", name, "--store", "own").code == 0
    assert "--sweep gone.test-2 --as NEW-NAME" in cli("forget", "gone.test", "--yes", "--store", "own").out
    assert cli("import", "own", "--sweep", "gone.test-2", "--as", "links", "--store", "own").code == 0
    assert cli("forget", "--sweep", "gone.test-2", "--yes", "--store", "own").code == 0
    assert files_with("own", "gone.test") == []

    assert "this store has not: 1" in cli("import", "own").out
    assert "this store has not" not in cli("import", "own", "--store", "moved").out
    (tmp_path / "gone.test.txt").write_text(
        "\n".join(module_web.sites[host].origin for host in ("gone.test", "plain.test"))
    )
    request = SweepRequest(read_target_list("gone.test.txt"), [few_checks()], module_web.network(Limits()))
    run_sweep(Store("moved"), "later", request, publish=False)
    assert files_with("moved", "gone.test") == []
    assert query("moved", "SELECT list_name, planned FROM sweeps") == [("(name removed)", 1)] * 2


def test_a_sweep_that_is_in_use_is_named_and_the_others_are_cleared(cli, store):
    with store.sweep("march").running():
        result = cli("forget", "gone.test", "--yes")
    assert (result.code, "run forget again, march may still hold" in result.err) == (2, True)
    assert {name.split("/")[1] for name in traces(STORE)} == {"march"}


def test_a_site_that_fetched_a_document_from_the_host_stays_without_it(cli, web, tmp_path):
    host = web.add("docs.test", serve("/guide.txt", "# Its own words\n\n> A summary.\n\n- [Home](/)\n"))
    site = web.add("borrower.test", f.readable_page, moved("/llms.txt", f"{host.origin}/guide.txt"))
    store = quick_sweep(web, tmp_path, [site.origin]).store
    guide = "SELECT observed, reason FROM outcomes WHERE check_id = 'llms-txt'"
    assert query(store, guide)[0][0] == "pass"
    assert "scored again: 1" in cli("forget", "docs.test", "--yes", "--store", store).out
    assert (query(store, guide), files_with(store, "its own words")) == ([("na", "excluded")], [])
    assert query(store, "FROM requests WHERE url LIKE '%docs.test%'") == query(store, "FROM dns_answers WHERE name = 'docs.test'") == []  # fmt: skip
    assert query(store, "SELECT planned, removed FROM sweeps") == [(1, None)]


def test_a_scan_in_a_pack_is_exported_without_a_document_of_an_excluded_host(cli, web, tmp_path):
    host = web.add("docs.test", serve("/guide.txt", "# Its own words\n\n> A summary.\n\n- [Home](/)\n"))
    site = web.add("borrower.test", f.readable_page, moved("/llms.txt", f"{host.origin}/guide.txt"))
    store, name = Store.open_or_create(tmp_path / STORE), single_scan_name()
    store_single_scan(store, name, SweepRequest(single_target(site.origin), [few_checks()], web.network(Limits())))
    for number in range(3):
        clone_scans([store.sweep(name)], store.folder(scan_name(number)), [scan_name(number)])
    pack_single_scans(store)
    assert store.holder(name).is_pack
    (tmp_path / "opt-outs.txt").write_text("docs.test\n")
    result = cli("export", "outcomes", "--sweep", name, "--exclude", "opt-outs.txt", "--format", "jsonl")
    assert result.code == 0, result.err
    reasons = {row["check_id"]: row["reason"] for row in map(json.loads, result.out.splitlines())}
    assert reasons["llms-txt"] == "excluded"


def test_sections_and_previews_of_the_host_go_too(cli, store, module_web):
    gone, plain = (module_web.sites[host].origin for host in ("gone.test", "plain.test"))
    section, preview = require_site(f"{gone}/docs/", keep_path=True), preview_target(plain, "https://www.gone.test")
    for target in (section, preview, preview_target(plain, "https://other.test")):
        request = SweepRequest(list_of_one(target.naming), [few_checks()], module_web.network(Limits()))
        store_single_scan(store, single_scan_name(), request)
    result = cli("forget", "gone.test", "--yes")
    assert (result.code, section.id in result.out, preview.id in result.out, traces(STORE)) == (0, True, True, [])
    assert query(STORE, "SELECT target_id FROM scans WHERE target_id LIKE '% as %'") == [(f"{plain[8:]} as https://other.test",)]  # fmt: skip
    assert "has forgotten" in cli("scan", plain, "--as", "https://gone.test", *network_flags(module_web)).err


def test_endpoints_go_with_the_pages_of_their_registry_and_the_judges_answers(cli, store, web, tmp_path):
    own = MadeUpServer([READS | {"description": "Its own words."}])
    urls = {"gone": web.add("mcp.gone.test", own).origin, "kept": web.add("kept.test", MadeUpServer()).origin}
    urls["moved"] = web.add("moved.test", always(redirect(f"{urls['gone']}/mcp"))).origin
    urls["tenants"] = "https://{tenant}.gone.test"
    with Registries() as registry:
        for name, url in urls.items():
            registry.add_server(f"test.acme/{name}", remotes=[{"type": "streamable-http", "url": f"{url}/mcp"}])
        sweep = ["sweep", registry.url, *registry.flags(), *network_flags(web), "--store", "mcp", "--name"]
        assert cli(*sweep, "first").code == 0
        kept = query("mcp", "FROM scores WHERE host = 'kept.test'")
        (answer := tmp_path / "mcp/cache/judge/1.json").parent.mkdir(parents=True)
        answer.write_text('{"reason": "Its own words."}')
        assert "listing that name it: 2" in cli("forget", "gone.test", "--yes", "--store", "mcp").out
        assert (traces("mcp"), query("mcp", "FROM scores")) == ([], kept)
        web.visits.clear()
        assert cli(*sweep, "later").code == 0
    assert {visit.host for visit in web.visits} == {"kept.test", "moved.test"}
    assert query("mcp", "FROM targets WHERE host LIKE '%gone%'") == query("mcp", "FROM bodies WHERE contains(decode(body), 'tenant')") == []  # fmt: skip
    (tmp_path / ".mcp.json").write_text(json.dumps({"mcpServers": {"a": {"url": f"{urls['gone']}/mcp"}}}))
    assert "has forgotten mcp.gone.test" in cli("vet", ".mcp.json", *network_flags(web), "--store", "mcp").err


def test_a_running_service_drops_the_site_and_scans_it_no_more(cli, store, module_web):
    origin = module_web.sites["gone.test"].origin
    with served_in_thread(store, module_web.network(Limits()), ScanLimits()) as client:
        assert "gone.test" in client.get("/targets?q=blog").text
        assert cli("forget", "gone.test", "--yes").code == 0
        eventually(lambda: "gone.test" not in client.get("/targets").text.replace("undergone", ""), 60)
        assert "plain.test" in client.get("/targets").text
        assert client.post("/scan", json={"target": origin}).status_code == 403
    assert traces(STORE) == []


def test_a_bucket_forgets_a_host_and_a_sweep(cli, original, bucket, tmp_path):
    def downloaded(name):
        for key in storage.sizes(""):
            (path := tmp_path / name / key).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(storage.read(key))
        return tmp_path / name

    assert cli("import", original, "--store", bucket).code == 0
    storage = Store(bucket).storage
    storage.create("reports/march/index.html", "https://gone.test")
    storage.create(f"sweeps/march/bodies/{new_id()}.parquet", "A killed run left https://gone.test here.")
    assert cli("forget", "gone.test", "--yes", "--store", bucket).code == 0
    assert_forgotten(downloaded("after"), original)
    assert traces(storage.local_folder) == []
    assert cli("forget", "--sweep", "march", "--yes", "--store", bucket).code == 0
    assert (storage.sizes("sweeps/march"), len(Store(bucket).sweeps())) == ({}, 1)
    assert "Imported march: 4 scans" in cli("import", original, "--sweep", "march", "--store", bucket).out


def test_single_scans_leave_their_pack(cli, store):
    ((kept,),) = query(STORE, "SELECT sweep FROM scans WHERE host = 'plain.test' AND sweep <> 'march'")
    for number in range(3):
        clone_scans([store.sweep(kept)], store.folder(scan_name(number)), [scan_name(number)])
    pack_single_scans(store)
    assert [each.is_pack for each in store.sweeps()] == [False, True]
    before = {name for (name,) in query(STORE, "SELECT sweep FROM sweeps")}
    assert cli("forget", "--sweep", scan_name(0), "--yes").code == cli("forget", "gone.test", "--yes").code == 0
    left = {name for (name,) in query(STORE, "SELECT sweep FROM sweeps")}
    assert (traces(STORE), left) == ([], {name for (name,) in query(STORE, "SELECT sweep FROM scores")})
    assert len(before - left) == 2 and scan_name(0) not in left


def test_forgetting_a_sweep_frees_its_name_also_after_a_kill(cli, store, original, tmp_path):
    assert "did you mean march" in cli("forget", "--sweep", "marhc", "--yes").err
    manifests = shutil.copytree(store.root / "sweeps/march/manifests", tmp_path / "manifests")
    assert cli("forget", "--sweep", "march", "--yes").code == 0
    assert ("march" in store.sweep_names(), len(store.sweep_names()), (store.root / "forgotten").exists()) == (
        False,
        2,
        False,
    )
    (manifests / "00000000.json").unlink()
    shutil.copytree(manifests, store.root / "sweeps/march/manifests")
    assert cli("import", original, "--sweep", "march").code == 0
    assert query(STORE, COUNTS) == query(original, COUNTS) == [(9, 2, 1, 6, None)]


def test_a_reader_that_follows_the_store_sees_the_sweep_that_took_a_forgotten_name(cli, store, original):
    known, single = store.sweeps(), store.sweep_names()[-1]
    assert cli("forget", "--sweep", "march", "--yes").code == 0
    assert cli("import", original, "--sweep", single, "--as", "march").code == 0
    march, *others = store.sweeps(known)
    assert (march.name, march.scans(), others) == ("march", 1, known[1:])


def test_a_store_of_the_first_release_forgets_too(cli, store, tmp_path):
    old = shutil.copytree(GOLDEN / "store", tmp_path / "old")
    others = query(old, "FROM scores WHERE host <> 'ready-shop.test' ORDER BY ALL")
    assert files_with(old, "ready-shop") and cli("forget", "ready-shop.test", "--yes", "--store", old).code == 0
    assert (files_with(old, "ready-shop"), query(old, "FROM scores ORDER BY ALL")) == ([], others)


def test_export_leaves_out_the_excluded_and_the_store_as_it_is(cli, store, original, tmp_path):
    before, options = traces(STORE), ["--sweep", "march", "--exclude", "opt-outs.txt"]
    (tmp_path / "opt-outs.txt").write_text("gone.test\n")
    digests = {cli("export", *options, "--citable", name, "--rubric", few_checks().id).out.split()[-1] for name in "ab"}
    assert_forgotten(tmp_path / "a", original)
    assert len(digests) == 1 and "| targets removed besides | 3 |" in (tmp_path / "a" / "README.md").read_text()
    assert "opt-outs.txt leaves out 3 targets" in cli("export", *options, "--warc", "a.warc.gz").err
    archive = gzip.decompress((tmp_path / "a.warc.gz").read_bytes())
    assert (b"/gone.test" in archive, b"/plain.test" in archive) == (False, True)
    rows = cli("export", "scans", "--exclude", "opt-outs.txt").out
    assert (len(rows.splitlines()), "/gone.test" in rows) == (5, False)
    (tmp_path / "opt-outs.txt").write_text("127.0.0.0/8\n")
    assert "names every target" in cli("export", *options, "--citable", "c").err
    assert (traces(STORE), list(tmp_path.glob(".writing-*"))) == (before, [])
