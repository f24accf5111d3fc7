"""Sweeps of a few plain sites in small parts, and what must hold of their stores."""

from pathlib import Path

from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH
from tests.support.harness import query
from tests.support.site_changes import serve
from warehouse.store.store import storage_at

SMALL_PARTS = "from pipelines import part_writer as p; p.PART_SCANS = 3; from sweepmark.cli import main; main()"


def add_sites(web, count, delay=0):
    for number in range(count):
        web.add(
            f"s{number}.test", *f.COMMON[: number % 8], serve(ANY_PATH, "No", status=404, delay=delay), scheme="http"
        )


def fingerprints(store):
    return query(store, "SELECT host, fingerprint FROM scores ORDER BY host")


def data_files(store):
    """The keys of its Parquet files, committed or not."""
    return sorted(f"sweeps/{key}" for key in storage_at(store).sizes("sweeps") if key.endswith(".parquet"))


def copy_store(folder, location):
    """File by file, as `cp` or `aws s3 sync` does."""
    storage = storage_at(location)
    for path in filter(Path.is_file, folder.rglob("*")):
        with storage.writing(path.relative_to(folder).as_posix()) as copy:
            copy.write_bytes(path.read_bytes())
    return storage


def assert_whole(store, count):
    assert query(store, "SELECT count(*), count(DISTINCT target_id) FROM scan_attempts") == [(count, count)]
    assert query(store, "SELECT count(*), count(DISTINCT scan_id) FROM site_facts") == [(count, count)]
    assert query(store, "SELECT count(DISTINCT scan_id) FROM requests") == [(count,)]
    joined = "SELECT count(body_sha256), count(*) FILTER (sha256(body) = body_sha256) FROM requests LEFT JOIN bodies USING (part_id, body_sha256)"
    ((with_body, matching),) = query(store, joined)
    assert with_body == matching
