"""What a service that others can reach shows of its store, and what its visitors' scans do to the store."""

import json
import re
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from crawler.engine.settings import Limits
from sweepmark.demo import features as f
from sweepmark.service.scanning import ScanLimits
from tests.support.harness import network_flags, query, sweep
from tests.support.served import eventually, served_by_command, served_in_thread
from warehouse.store.store import Store

SECRETS = re.compile("Prospects|Poaching|clients-2027|hidden\\.test")


@pytest.fixture(scope="module")
def original(module_web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    both, hidden, shown = (module_web.add(f"{name}.test", f.readable_page) for name in ("both", "hidden", "shown"))
    sweep(module_web, folder, ["url,rank,ecosystem,note", f"{shown.origin},7,Shops,Welcome"], name="open-1")
    rows = ["url,rank,ecosystem,note", *(f"{site.origin},3,Prospects,Poaching" for site in (both, hidden))]
    return sweep(module_web, folder, rows, name="clients-2027").store


@pytest.fixture
def store(original, tmp_path):
    return shutil.copytree(original, tmp_path / "sweepmark-store")


def page_after(client, target, **form):
    origin = str(client.base_url).rstrip("/")
    waiting = client.post("/queue", data={"target": target, **form}, headers={"Origin": origin}).headers["Location"]
    return lambda: eventually(lambda: client.get(waiting).headers.get("Location"))


def test_beyond_loopback_only_visitors_scans_are_shown(module_web, store, cli):
    both, hidden = (module_web.sites[f"{name}.test"].origin for name in ("both", "hidden"))
    assert cli("scan", hidden, *network_flags(module_web)).code == 0
    with served_by_command(store, "--url", "https://scan.test", "--contact", "a@scan.test", *network_flags(module_web)) as client:  # fmt: skip
        assert client.get("/record", params={"target": hidden}).status_code == 404
        scanned = client.post("/scan", json={"target": both})
        for path in ("/", "/targets", f"/targets/{both}", "/reports", "/sitemap.xml", "/health", "/index.md"):
            answer = client.get(path)
            assert (answer.status_code, SECRETS.findall(answer.text + scanned.text)) == (200, []), path
        assert "both.test" in client.get("/targets").text
        assert "both.test" not in client.get("/targets", params={"q": "prospects"}).text
        assert client.get("/record", params={"target": both, "sweep": "clients-2027"}).status_code == 404
        assert client.get("/reports/clients-2027/ecosystem/").status_code == 404
    kept = "SELECT latest.ecosystem, rank, labels FROM latest_scores AS latest JOIN scans USING (scan_id) WHERE scan_id LIKE 'scan-%'"
    assert query(store, kept) == [("Prospects", 3, {"note": "Poaching"})] * 2


def test_visitors_do_not_get_the_private_ranges_of_the_settings_file(module_web, store, cli):
    Path("sweepmark.toml").write_text('allow_net = "127.0.0.1/32"')
    module_web.visits.clear()
    flags = ("--url", "https://scan.test", "--contact", "a@scan.test", *network_flags(module_web)[2:])
    with served_by_command(store, *flags) as client:
        record = client.post("/scan", json={"target": module_web.sites["shown.test"].origin}).json()
    assert (record["blockedReason"], module_web.visits) == ("address_refused", [])


def test_a_published_sweep_is_shown_with_its_labels_which_outlast_a_rescan(module_web, store):
    shown = module_web.sites["shown.test"].origin
    with served_in_thread(Store(store), module_web.network(Limits()), ScanLimits(), ["open-*"]) as client:
        report = eventually(lambda: "Shops" in (text := client.get("/reports/open-1/ecosystem/").text) and text)
        assert SECRETS.findall(report) == []
        page = client.get(page_after(client, shown, fresh="true")()).text
        assert ("Shops" in page, "Welcome" in page, "<dd>7</dd>" in page, page.count("?sweep=") >= 2) == (True,) * 4
        assert "shown.test" in client.get("/targets", params={"q": "shops"}).text


def test_two_visitors_each_see_their_own_scan(module_web, store):
    site = module_web.sites["shown.test"].origin
    with served_in_thread(Store(store), module_web.network(Limits()), ScanLimits()) as client:
        pages = {profile: page_after(client, site, profile=profile) for profile in ("retail", "public")}
        eventually(lambda: client.get("/health").json()["queuedScans"] == 0)
        for profile, page in pages.items():
            assert f"<dt>Profile</dt><dd>{profile}<" in client.get(page()).text


def test_a_sweep_that_is_held_back_is_not_shown(module_web, store):
    folder = Store(store).sweep("clients-2027")
    folder.describe(folder.description() | {"held_back": True})
    with served_in_thread(Store(store), module_web.network(Limits()), ScanLimits()) as client:
        assert SECRETS.findall(client.get("/targets").text + client.get("/reports").text) == []
        assert "shown.test" in client.get("/targets").text


def test_a_proxy_does_not_make_a_private_service_public(module_web, store):
    with served_in_thread(Store(store), module_web.network(Limits()), ScanLimits(), None) as client:
        assert "Prospects" in client.get("/targets").text
        forwarded = client.get("/targets", headers={"X-Forwarded-For": "203.0.113.9"})
        assert (forwarded.status_code, "--url" in forwarded.text) == (421, True)


def test_a_copy_of_a_single_scan_has_nothing_of_the_list(module_web, store, cli):
    name = json.loads(cli("scan", module_web.sites["both.test"].origin, "--json", *network_flags(module_web)).out)[
        "sweep"
    ]
    assert cli("export", "--sweep", name, "--citable", "copy").code == 0
    cells = [pq.read_table(path).to_pylist() for path in Path("copy").rglob("*.parquet")]
    assert SECRETS.findall(repr(cells)) == []
    assert query("copy", "SELECT rank, score > 0 FROM scans JOIN scores USING (scan_id)") == [(None, True)]


def test_a_misspelt_sweep_is_not_published_in_silence(store, cli):
    result = cli("serve", "--port", 0, "--publish", "open1")
    assert (result.code, "open-1" in result.err) == (2, True)
