"""Commands give in a bucket, and on a published copy, what they give in a folder."""

import json
import shutil

import pytest
import trustme

from sweepmark.demo import features as f
from tests.support.dagster_cluster import free_port, running
from tests.support.few_checks import few_checks, write_few_checks
from tests.support.golden import GOLDEN
from tests.support.harness import network_flags, program, query, views_of, write_list
from tests.support.row_digests import row_digest
from tests.support.served import served_by_command
from tests.support.small_sweeps import add_sites, data_files, fingerprints
from tests.support.waiting import wait_for
from warehouse.store.store import storage_at

AS_FIRST_READ = json.loads((GOLDEN / "views.json").read_bytes())
READING = (
    ("show", "shop.test", "--json"),
    ("sql", "SELECT host, status, url FROM requests JOIN scans USING (scan_id) ORDER BY ALL"),
    ("export", "scores"),
    ("diff", "march:site@0.6", "march:site@0.7", "--json"),
    ("rubric", "list"),
)
PRINTED_FOR_THE_FOLDER = {}


def assert_reads_as_the_folder(cli, location):
    for command in READING:
        if command not in PRINTED_FOR_THE_FOLDER:
            PRINTED_FOR_THE_FOLDER[command] = cli(*command, "--store", GOLDEN / "citable").out
        remote = cli(*command, "--store", location)
        assert (remote.code, remote.out) == (0, PRINTED_FOR_THE_FOLDER[command]), remote.err


@pytest.mark.parametrize("source", ["store", "package-store", "scan-store"])
def test_a_store_of_the_first_release_is_imported_with_every_row(cli, bucket, source):
    assert cli("import", GOLDEN / source, "--store", bucket).code == 0
    with views_of(bucket) as views:
        found = {view: row_digest(views, view, first["columns"].split()) for view, first in AS_FIRST_READ.items()}
    assert found == {view: first[source] for view, first in AS_FIRST_READ.items()}


def test_commands_that_read_a_bucket_need_no_right_to_write(cli, bucket, s3_proxy, tmp_path):
    bucket += "/my study, 100% é"
    assert cli("import", GOLDEN / "citable", "--store", bucket).code == 0
    s3_proxy.seen.clear()
    assert_reads_as_the_folder(cli, bucket)
    assert cli("import", bucket, "--store", "back").code == 0
    assert {method for method, *_ in s3_proxy.seen} == {"GET"}
    assert data_files(tmp_path / "back") == data_files(GOLDEN / "citable")
    assert cli("export", "--sweep", "march", "--citable", "copy", "--store", bucket).code == 0
    assert (tmp_path / "copy" / "SHA256SUMS").read_text() == (GOLDEN / "citable" / "SHA256SUMS").read_text()


def test_a_study_runs_in_a_bucket_from_its_sweep_to_its_service(cli, web, bucket, tmp_path):
    add_sites(web, 6)
    listing, rubric = write_list(tmp_path, [site.origin for site in web.sites.values()]), write_few_checks(tmp_path)

    def succeeds(*arguments, store=bucket):
        result = cli(*arguments, "--store", store)
        assert result.code == 0, result.err
        return result.out

    sweep = ("sweep", listing, "--name", "march", "--rubric", rubric, *network_flags(web))
    succeeds(*sweep, store=tmp_path / "folder")
    succeeds(*sweep, "--workers", 2)
    succeeds("rescore", "--rubric", rubric, "--reextract")
    assert fingerprints(bucket) == fingerprints(tmp_path / "folder")
    assert len(data_files(bucket)) == 9
    succeeds("report", "--rubric", few_checks().id, "--out", "report")
    assert "march" in (tmp_path / "report" / "index.html").read_text()
    record = json.loads(succeeds("scan", web.add("one.test", f.readable_page).origin, "--json", *network_flags(web)))
    with served_by_command(bucket, *network_flags(web)) as client:
        assert "one.test" in client.get("/", headers={"Accept": "text/html"}).text
    assert query(bucket, "SELECT fingerprint FROM latest_scores") == [(record["fingerprint"],)]
    assert list(storage_at(bucket).sizes("locks")) == ["conditional-writes"]


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The URL at which nginx serves the folder `site` over HTTPS. It has a copy of a sweep in `march`."""
    shutil.copytree(GOLDEN / "citable", tmp_path / "site" / "march")
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "site.pem")
    scratch = " ".join(f"{name}_temp_path .;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {scratch} server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate site.pem; ssl_certificate_key site.pem; root site;
            location /whole/ {{ alias site/march/; max_ranges 0; }} }} }}"""
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with running([program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], tmp_path, "nginx"):
        wait_for((tmp_path / "nginx.pid").exists)
        yield f"https://127.0.0.1:{port}"


def test_a_published_copy_is_queried_and_imported_over_https(cli, published, tmp_path):
    assert_reads_as_the_folder(cli, f"{published}/march/")
    assert cli("import", f"{published}/march").code == 0
    assert fingerprints(tmp_path / "sweepmark-store") == fingerprints(GOLDEN / "citable")


def test_what_a_published_copy_cannot_do_is_told(cli, published, tmp_path, monkeypatch):
    def refusal(store, *command):
        result = cli(*command or ("sql", "FROM scans"), "--store", store)
        assert result.code == 2
        return result.err

    assert "can only be read" in refusal(f"{published}/march", "rescore")
    assert "There is no citable copy" in refusal(f"{published}/april")
    assert "answers range requests" in refusal(f"{published}/whole")
    assert "no login" in refusal(f"{published}/march?token=1")
    with (tmp_path / "site" / "march" / "SHA256SUMS").open("a") as checksums:
        checksums.write(f"{'0' * 64}  sweeps/../manifests/00000000.json\n")
    assert "sweeps/../manifests" in refusal(f"{published}/march")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "other.pem"))
    assert "certificate is not trusted" in refusal(f"{published}/march")
