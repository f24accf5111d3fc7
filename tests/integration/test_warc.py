"""Sweeps to WARC files and back, and sweeps from the WARC files of others."""

import gzip
import re
import shutil
from datetime import UTC, datetime
from itertools import count

import fastwarc
import pytest
from aiohttp import web as server
from warcio.archiveiterator import ArchiveIterator

from crawler.engine.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.steps import run_sweep
from pipelines.endpoint.targets import name_endpoint
from pipelines.lists.target_lists import list_of_rows
from pipelines.site.targets import preview_target, require_site
from sweepmark.demo import features as f
from sweepmark.demo.mcp_server import MadeUpServer
from sweepmark.demo.sites import prose
from tests.support.few_checks import few_checks, quick_sweep
from tests.support.golden import GOLDEN
from tests.support.harness import CORPUS, needs_corpus, query
from tests.support.site_changes import handle, serve
from tests.support.store_search import files_with
from tests.support.warc_files import gzipped, record, response
from warehouse.rubric.loading import current_rubric
from warehouse.store.store import Store

STORE = "sweepmark-store"
BLOCKS_GPT = "User-agent: GPTBot\nDisallow: /\n"
HOMEPAGE = f"<!doctype html><html lang=en><title>Ours</title><a href=/a>A</a><a href=/b>B</a><p>{prose(200)}"
HTML = ("Content-Type: text/html",)


@pytest.fixture(autouse=True)
def unpublished(monkeypatch):
    """Writing warehouse.duckdb would take much of the time."""
    monkeypatch.setattr("warehouse.store.views._replace_warehouse", lambda *_: None)


@pytest.fixture
def cheap_rubric(monkeypatch):
    monkeypatch.setattr("orchestration.warc.importing.rubrics_for", lambda *_: [few_checks()])


def counts(printed):
    steps = re.findall(r"^ +([a-zA-Z ]+?) +([\d,]+)$", printed.partition("Sweep ")[0], re.MULTILINE)
    return {name: int(number.replace(",", "")) for name, number in steps}


def assert_same_rows(original, sweep, *tables):
    for table in tables:
        rows = f"SELECT COLUMNS(lambda c: c NOT IN ('sweep', 'scan_id', 'part_id')) FROM {table}"
        assert query(STORE, f"{rows} ORDER BY ALL") == query(original, f"{rows} WHERE sweep = '{sweep}' ORDER BY ALL")


def pinned_fingerprints(table, *start):
    rows = (line.split("\t") for line in (GOLDEN / table).read_text().splitlines())
    return sorted((row[-1],) for row in rows if row[: len(start)] == list(start))


def test_sites_keep_their_fingerprints_failures_refusals_and_dns_answers(cli, tmp_path):
    old = shutil.copytree(GOLDEN / "store", tmp_path / "old")
    assert cli("export", "--sweep", "demo", "--warc", "a.warc.gz", "--store", old).code == 0
    ((answered, sent, refused),) = query(old, "SELECT count(status), count_if(sent), count_if(NOT sent) FROM requests")
    assert answered < sent and refused

    with (tmp_path / "a.warc.gz").open("rb") as file:
        read = [
            (
                each.rec_headers.protocol,
                each.rec_type,
                each.rec_headers["WARC-Target-URI"],
                each.content_stream().read(),
            )
            for each in ArchiveIterator(file, check_digests="raise")
        ]
    stored = (
        "SELECT url, coalesce(body, '') FROM requests LEFT JOIN bodies USING (part_id, body_sha256) WHERE status > 0"
    )
    assert sorted(each[2:] for each in read if each[1] == "response") == sorted(query(old, stored))
    assert ({each[0] for each in read}, sum(each[1] == "request" for each in read)) == ({"WARC/1.1"}, sent)
    records = fastwarc.ArchiveIterator(str(tmp_path / "a.warc.gz"), parse_http=False)
    assert [each.verify_block_digest() for each in records] == [True] * len(read)

    told = counts(cli("import", "a.warc.gz", "--as", "back").out)
    assert (told["responses"], told["used"], told["damaged"]) == (answered, answered, 0)
    assert query(STORE, "SELECT fingerprint FROM scores ORDER BY 1") == pinned_fingerprints("scores.tsv", "site@0.7")
    assert_same_rows(old, "demo", "sweeps", "targets", "rejected_lines", "requests", "dns_answers")


def test_packages_keep_their_fingerprints(cli, tmp_path):
    old = shutil.copytree(GOLDEN / "package-store", tmp_path / "old")
    assert cli("export", "--sweep", "second", "--warc", "a.warc", "--store", old).code == 0
    assert cli("import", "a.warc", "--as", "back").code == 0
    expected = pinned_fingerprints("package-scores.tsv", "package@1.0", "second")
    assert query(STORE, "SELECT fingerprint FROM scores ORDER BY 1") == expected
    assert_same_rows(old, "second", "targets", "requests", "package_observations")


def test_sections_previews_and_endpoints_keep_their_fingerprints(cli, web, tmp_path, monkeypatch):
    origin = web.add("a.test", f.readable_page, serve("/docs/", HOMEPAGE, "text/html"), MadeUpServer()).origin
    sites = (require_site(f"{origin}/docs/", keep_path=True), preview_target(origin, "https://shop.test"))
    rows = [each._asdict() | {"line": n, "labels": {}} for n, each in enumerate([*(site.naming for site in sites), name_endpoint(f"mcp+{origin}/mcp")], 1)]  # fmt: skip
    rubrics = [few_checks(), current_rubric("endpoint")]
    monkeypatch.setattr("orchestration.warc.importing.rubrics_for", lambda *_: rubrics)
    request = SweepRequest(list_of_rows("mixed", "0", rows), rubrics, web.network(Limits()))
    run_sweep(Store.open_or_create(old := tmp_path / "old"), "test", request, publish=False)
    assert cli("export", "--sweep", "test", "--warc", "a.warc", "--store", old).code == 0
    assert cli("import", "a.warc", "--as", "back").code == 0
    assert query(STORE, "SELECT count(score) FROM scores") == [(3,)]
    assert_same_rows(old, "test", "scores", "site_facts", "tools")


def test_retries_come_back_and_damage_costs_only_what_it_hit(cli, web, tmp_path, cheap_rubric):
    asked = count()

    async def busy_at_first(_):
        return server.Response(text="User-agent: *\nAllow: /\n", status=200 if next(asked) > 2 else 503)

    web.add("retried.test", f.readable_page, handle("/robots.txt", busy_at_first))
    web.add("guide.test", f.readable_page, serve("/llms.txt", "# Spoil this\n\n> A summary.\n"))
    old = quick_sweep(web, tmp_path).store
    for name in ("a.warc", "again.warc"):
        assert cli("export", "--sweep", "test", "--warc", name, "--store", old).code == 0
    whole = (tmp_path / "a.warc").read_bytes()
    assert whole == (tmp_path / "again.warc").read_bytes()
    assert cli("import", "a.warc", "--as", "back").code == 0
    assert query(old, "SELECT max(attempt) FROM scan_attempts") == [(2,)]
    assert_same_rows(old, "test", "scan_attempts", "site_facts", "scores")
    assert "import each such file by itself" in cli("import", "a.warc", "again.warc", "--as", "two").err

    first_attempt = re.search(rb'"host":"retried.test"[^}]*}[^}]*"attempt":1', whole)[0]
    (tmp_path / "b.warc").write_bytes(whole.replace(b"Spoil", b"spoil").replace(first_attempt, first_attempt.upper()))
    assert counts(cli("import", "b.warc", "--as", "spoilt", "--store", "other").out)["damaged"] == 2
    assert query("other", "SELECT planned, removed FROM sweeps") == [(1, 1)]
    assert query("other", "SELECT host, na_reason FROM outcomes WHERE check_id = 'llms-txt'") == [
        ("guide.test", "not_collected")
    ]


def test_robots_archives_give_crawler_blocking_for_their_year(cli, tmp_path, cheap_rubric):
    packed = gzip.compress(BLOCKS_GPT.encode())
    coded = ("Content-Encoding: gzip", "Transfer-Encoding: chunked")
    first = [
        response("https://blocks.test/robots.txt", BLOCKS_GPT, date="2023-09-21T10:00:00Z"),
        response("https://blocks.test/robots.txt", "", date="2023-01-02T10:00:00Z"),
        response("https://coded.test/robots.txt", b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed), headers=coded),
        response("https://decoded.test/robots.txt", BLOCKS_GPT, headers=coded),
        response("http://moved.test/robots.txt", status=301, headers=["Location: https://www.moved.test/robots.txt"]),
        response("http://home.test/robots.txt", status=302, headers=["Location: https://home.test"]),
        response("https://home.test/", HOMEPAGE, headers=HTML),
        response("https://none.test/robots.txt", status=404),
        response("https://down.test/robots.txt", status=503),
        response("https://cut.test/robots.txt", "User-agent: GPTBot\n", headers=["Content-Length: 99"]),
        response("https://lost.test/robots.txt", status=301, headers=["Location: https://elsewhere.test/r"]),
        response("https://undated.test/robots.txt", BLOCKS_GPT, date="yesterday"),
        record("response", "dns:blocks.test", b"20190304050607\n"),
    ]
    (tmp_path / "1.warc.gz").write_bytes(b"".join(gzipped(first)) + b"\x1f\x8b\x08damaged")
    (tmp_path / "2.warc").write_bytes(response("<https://www.moved.test/robots.txt>", BLOCKS_GPT))
    told = counts(cli("import", "1.warc.gz", "2.warc", "./2.warc", "--as", "past").out)
    assert told == {"responses": 13, "used": 11, "not needed": 1, "not HTTP": 1, "other records": 0, "damaged": 2}
    assert query(STORE, "SELECT sites, blocked FROM crawler_blocking WHERE crawler = 'GPTBot'") == [(6, 4)]
    unread = "SELECT host, robots_state FROM site_facts JOIN scans USING (scan_id) WHERE robots_state <> 'read'"
    assert dict(query(STORE, unread)) == {
        "down.test": "server_error",
        "cut.test": "cut_short",
        "lost.test": "not_collected",
    }
    assert query(STORE, "SELECT DISTINCT score, blocked_reason FROM scores") == [(None, "not_collected")]
    assert query(STORE, "SELECT DISTINCT reason FROM outcomes WHERE check_id <> 'agent-access'") == [("not_collected",)]
    last = datetime(2023, 9, 21, 10, tzinfo=UTC)
    assert query(STORE, "SELECT scanned_at FROM scans WHERE host = 'blocks.test'") == [(last,)]
    assert query(STORE, "SELECT started_at, finished_at FROM sweeps") == [
        (datetime(2019, 3, 4, 5, 6, 7, tzinfo=UTC), last)
    ]

    facts = query(STORE, "FROM site_facts ORDER BY scan_id")
    assert cli("rescore", "--reextract", "--rubric", few_checks().id).code == 0
    assert query(STORE, "FROM site_facts ORDER BY scan_id") == facts
    assert cli("export", "--sweep", "past", "--citable", "copy").code == 0
    assert "Sweepmark sent no request for this sweep" in (tmp_path / "copy" / "README.md").read_text()
    assert "has a sweep past already" in cli("import", "2.warc", "--as", "past").err
    (tmp_path / "list.txt").write_text("127.0.0.1:1")
    assert "was made from an archive" in cli("sweep", "list.txt", "--name", "past", "--retry-unmeasured").err
    assert cli("import", "2.warc", "--as", "named", "--vantage", "archive").code == 0
    assert "was made from an archive" in cli("sweep", "list.txt", "--name", "named").err


def test_only_whole_answers_to_a_get_count_and_no_secret_is_stored(cli, tmp_path, cheap_rubric):
    def request(line, *headers, **fields):
        return record(
            "request", "https://a.test/", "\r\n".join((f"{line} HTTP/1.1", *headers, "\r\n")).encode(), **fields
        )

    guide, later = "# Ours\n\n> A summary.\n\n- [Home](/)\n", {"date": "2020-01-01T00:00:00Z"}
    secrets = ("Set-Cookie: id=SECRET; Path=/", "X-Api-Key: SECRET", "Link: <https://me:SECRET@a.test/x>")
    records = [
        request("GET /", "Cookie: id=SECRET", "Authorization: SECRET", "X-Pass: SECRET", "User-Agent: other", Record_ID="<q>"),
        response("https://me:SECRET@a.test/", HOMEPAGE, headers=(*HTML, *secrets), Concurrent_To="<q>"),
        response("https://a.test/", "Sent", status=405, Record_ID="<post>", **later),
        request("POST /", Concurrent_To="<post>"),
        response("https://a.test/", "<!doc", status=206, **later),
        response("https://a.test/old.txt", guide, Payload_Digest="sha1:GUIDE"),
        record("revisit", "https://a.test/llms.txt", b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n", Payload_Digest="sha1:GUIDE"),
        record("revisit", "https://a.test/robots.txt", b"HTTP/1.1 200 OK\r\n\r\n", Payload_Digest="sha1:ELSEWHERE"),
    ]  # fmt: skip
    (tmp_path / "a.warc").write_bytes(b"".join(records))
    printed = cli("import", "a.warc", "--as", "a").out
    assert "does not compare" in printed and "in none of these files: 1." in printed
    assert dict(query(STORE, "SELECT check_id, coalesce(na_reason, status) FROM outcomes")) == {
        **dict.fromkeys(("reachable", "https", "llms-txt"), "pass"),
        **dict.fromkeys(("agent-access", "dns-aid"), "not_collected"),
    }
    ((sent, received),) = query(
        STORE, "SELECT request_headers, response_headers FROM requests WHERE probe = 'homepage'"
    )
    assert (sent, received[1]["value"]) == ([{"name": "User-Agent", "value": "other"}], "id=[redacted]")
    assert files_with(STORE, "SECRET") == []


@needs_corpus
def test_every_record_of_the_corpus_is_accounted_for(cli, cheap_rubric):
    responses = 0
    for number, path in enumerate(sorted((CORPUS / "real-web" / "warc").iterdir())):
        with path.open("rb") as file:
            types = [each.rec_type for each in ArchiveIterator(file)]
        told = counts(cli("import", path, "--as", f"file{number}").out)
        assert told["responses"] == types.count("response") + types.count("revisit")
        assert (told["responses"] + told["other records"], told["damaged"]) == (len(types), 0)
        responses += types.count("response")
    assert responses == 356
    assert query(STORE, "FROM requests WHERE error IS NOT NULL") == []
    assert query(STORE, "FROM (UNPIVOT (SELECT COLUMNS('_state$') FROM site_facts) ON COLUMNS(*)) WHERE value = 'internal_error'") == []  # fmt: skip
    titles = dict(query(STORE, "SELECT host, home_title FROM site_facts JOIN scans USING (scan_id)"))
    assert (titles["example.com"], titles["www.iana.org"]) == ("Example Domain", "Internet Assigned Numbers Authority")


@pytest.mark.parametrize(
    ("content", "options", "problem"),
    [
        (b"example.com\n", ["--as", "a"], "no whole WARC record"),
        (b"", ["--as", "a"], "no whole WARC record"),
        (b"PK\x03\x04", [], "unpack it"),
        (record("conversion", "https://a.test/", b"Text"), ["--as", "a"], "no HTTP response"),
        (response("https://a.test/"), [], "name it with --as"),
        (response("https://a.test/"), ["missing.warc.gz", "--as", "a"], "There is no file missing.warc.gz"),
    ],
)
def test_what_cannot_be_imported_is_refused_and_leaves_nothing(cli, tmp_path, content, options, problem):
    (tmp_path / "a.warc").write_bytes(content)
    result = cli("import", "a.warc", *options)
    assert (result.code, problem in result.err, list(tmp_path.glob("*/sweeps/*/*/*"))) == (2, True, [])
