"""Advisories by default: OSV's exports, downloaded from a loopback server into the cache."""

import json
import os
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from crawler.package import client
from crawler.package.settings import OSV_EXPORTS, OSV_EXPORTS_VARIABLE, PackageSettings
from pipelines.observations import GapError
from tests.support.harness import ROOT, program
from tests.support.osv_records import block, matched, record, serve_exports, tree_of
from tests.support.package_builders import mcpb_bundle, npm_tarball
from tests.support.registries import Registries, Reply

APP = tree_of("pkg:npm/app@1.0.0", "pkg:npm/lib@1.0.0")
OTHERS = [record(name, block("npm", "unrelated", "introduced 0")) for name in ("GHSA-1", "MAL-1")]
MALWARE = record("MAL-2", block("npm", "lib", "introduced 0"))


@pytest.fixture
def registries(monkeypatch):
    monkeypatch.setattr(client, "RETRY_WAITS", (0, 0))
    with Registries() as running:
        monkeypatch.setenv(OSV_EXPORTS_VARIABLE, serve_exports(running, npm=OTHERS))
        yield running


def age(folder, hours):
    for path in folder.rglob("checked"):
        os.utime(path, (0, path.stat().st_mtime - hours * 3600))


def test_an_export_is_downloaded_once_and_asked_for_again_when_a_day_old(registries, tmp_path):
    def found_and_asked():
        return matched(APP, None, tmp_path).ids, len(registries.visits)

    assert [found_and_asked(), found_and_asked()] == [([], 1), ([], 1)]
    age(tmp_path, 25)
    assert [found_and_asked(), found_and_asked()] == [([], 2), ([], 2)]
    assert "If-None-Match" in registries.visits[-1].headers
    serve_exports(registries, npm=[*OTHERS, MALWARE])
    age(tmp_path, 23)
    assert found_and_asked() == ([], 2)
    age(tmp_path, 2)
    assert found_and_asked() == (["MAL-2"], 3)


@pytest.mark.parametrize("reply", [Reply(b"", 503), Reply(b"", 404), Reply(b"<html>"), Reply(b"PK\5\6" + bytes(18))])
def test_an_export_that_cannot_be_had_is_a_gap(registries, tmp_path, reply):
    registries.routes["/osv/npm/all.zip"] = reply
    with pytest.raises(GapError, match=r"osv_unavailable.*OSV's export for npm"):
        matched(APP, None, tmp_path)


def test_an_old_export_still_finds_malware_and_clears_nothing(registries, tmp_path):
    serve_exports(registries, npm=[*OTHERS, MALWARE])
    matched(APP, None, tmp_path)
    age(tmp_path, 25)
    registries.routes["/osv/npm/all.zip"] = Reply(b"cut short")
    result = matched(APP, None, tmp_path)
    assert (result.ids, result.seen["gap"]) == (["MAL-2"], "osv_unavailable")


def test_a_new_release_of_a_distribution_counts_once_its_export_has_records_for_it(registries, tmp_path):
    serve_exports(registries, Alpine=[record("CVE-1", block("Alpine:v3.25", "musl", "introduced 0", "fixed 1.3-r0"))])
    tree = tree_of("pkg:oci/a@1", *(f"pkg:apk/alpine/musl@1.{n}-r0?distro=3.{24 + n}.0" for n in (1, 2)))
    result = matched(tree, None, tmp_path)
    assert (result.ids, result.seen["unchecked"]) == (["CVE-1"], ["alpine/musl@1.2-r0"])


def test_a_scan_finds_malware_with_no_option_and_shows_the_download(registries, cli, tmp_path):
    program("bwrap"), program("npm")
    serve_exports(registries, npm=[*OTHERS, MALWARE])
    registries.add_npm(npm_tarball("lib"))
    # What a bundle needs is known only once it is unpacked.
    shipped = {"node_modules/lib/package.json": {"name": "lib", "version": "1.0.0"}}
    (tmp_path / "a.mcpb").write_bytes(mcpb_bundle(files=shipped))
    for number, target in enumerate(("pkg:npm/lib", "a.mcpb")):
        scanned = cli("scan", target, "--json", *registries.flags(osv=None, store=f"store-{number}"))
        assert [json.loads(scanned.out)[key] for key in ("score", "verdict")] == [0, "fail"]
        assert "Downloading OSV's npm advisories" in scanned.err


@pytest.mark.parametrize(("option", "said"), [("OFF", "--osv off"), (None, "could not be downloaded")])
def test_without_advisories_the_result_says_so_and_no_gate_passes(registries, cli, option, said):
    program("bwrap"), program("npm")
    registries.routes["/osv/npm/all.zip"] = Reply(b"", 404)
    registries.add_npm(npm_tarball("lib"))
    result = json.loads(cli("scan", "pkg:npm/lib", "--json", *registries.flags(osv=option)).out)
    assert (result["verdict"], "malware" in result["gateRefusal"]) == ("degraded", True)
    assert said in cli("show", "pkg:npm/lib").out
    assert bool(registries.asked("all.zip")) == (option is None)


def test_no_test_can_reach_the_default_address():
    script = "from crawler.package.settings import PackageSettings; print(PackageSettings().osv_exports)"
    in_child = subprocess.check_output([sys.executable, "-c", script], env={}, cwd=ROOT, text=True)
    assert {urlsplit(each).hostname for each in (in_child, PackageSettings().osv_exports)} == {"127.0.0.1"}
    # The event alone is raised, so nothing is looked up even if the hook were missing.
    with pytest.raises(RuntimeError, match="default address"):
        sys.audit("socket.getaddrinfo", urlsplit(OSV_EXPORTS).hostname, 443, 0, 0, 0)
