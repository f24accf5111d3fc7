"""Advisories and malware from OSV's API."""

import json

import pytest

from crawler.package import client
from pipelines.observations import GapError
from tests.support.osv_records import APP, MALWARE, OLD_LIB, block, matched, record, tree_of
from tests.support.registries import Registries, Reply


@pytest.fixture
def api(monkeypatch):
    """OSV's API, with one id to a page. `api.known` has the records for each package's name."""
    monkeypatch.setattr(client, "RETRY_WAITS", (0, 0))

    def answer(query):
        records, page = server.known.get(query["package"]["name"], []), int(query.get("page_token", 0))
        for each in records:
            server.routes[f"/v1/vulns/{each['id']}"] = Reply(each)
        named = {"vulns": [{"id": records[page]["id"], "modified": records[page]["modified"]}]} if records else {}
        return named | ({"next_page_token": str(page + 1)} if records[page + 1 :] else {})

    def batch(visit):
        queries = json.loads(visit.body)["queries"]
        return Reply({"results": list(map(answer, queries))}) if len(queries) <= 1000 else Reply({"code": 3}, 400)

    with Registries() as server:
        server.known, server.routes["/v1/querybatch"] = {"lib": [OLD_LIB]}, batch
        yield server


def test_the_api_is_asked_in_batches_and_pages(api, tmp_path):
    api.known = {"lib": [OLD_LIB, OLD_LIB | {"id": "GHSA-second"}], "evil": [MALWARE]}
    tree = tree_of(*(f"pkg:npm/{name}@1.0.0" for name in ["lib", *(f"clean-{n}" for n in range(1000)), "evil"]))
    result = matched(tree, api.url, tmp_path)
    assert [(finding.id, finding.fixed) for finding in result.findings] == [
        ("GHSA-lib", "1.2.0"),
        ("GHSA-second", "1.2.0"),
        ("MAL-2026-1", None),
    ]
    batches = [json.loads(visit.body)["queries"] for visit in api.asked("querybatch")]
    assert list(map(len, batches)) == [1000, 1, 2]
    assert batches[1] == [{"package": {"ecosystem": "npm", "name": "lib"}, "version": "1.0.0", "page_token": "1"}]
    assert (result.seen["has_malware_list"], len(result.exchanges)) == (True, len(api.visits))


@pytest.mark.parametrize("is_followed", [False, True])
def test_a_release_that_the_api_knows_nothing_of_is_unchecked(api, tmp_path, is_followed):
    api.known = {"openssl": [record("CVE-1", block("Alpine:v3.25", "openssl", "introduced 0"))] * is_followed}
    result = matched(tree_of("pkg:oci/a@1", "pkg:apk/alpine/musl@1-r0?distro=3.25.0"), api.url, tmp_path)
    assert (result.ids, len(result.seen["unchecked"])) == ([], int(not is_followed))


def test_a_record_is_fetched_again_only_when_it_has_changed(api, tmp_path):
    for address in (api.url, f"{api.url}/v1/"):
        assert matched(APP, address, tmp_path).ids == ["GHSA-lib"]
    assert len(api.asked("GHSA-lib")) == 1
    api.known["lib"] = [OLD_LIB | dict.fromkeys(("modified", "withdrawn"), "2026-02-01T00:00:00Z")]
    assert matched(APP, api.url, tmp_path).ids == []


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"", 503),
        Reply(b"", 429, {"Retry-After": "3600"}),
        Reply(b"<html>"),
        Reply({}),
        Reply({"results": [{}]}),
        Reply({"results": [{}, {"vulns": 7}]}),
        Reply({"results": [{}, {"vulns": [{"id": "GONE-1"}]}]}),
        lambda visit: Reply({"results": [{"next_page_token": "more"} for _ in json.loads(visit.body)["queries"]]}),
    ],
)
def test_an_api_in_trouble_never_reads_as_clean(api, tmp_path, reply):
    api.routes["/v1/querybatch"] = reply
    with pytest.raises(GapError, match="osv_unavailable"):
        matched(APP, api.url, tmp_path)
