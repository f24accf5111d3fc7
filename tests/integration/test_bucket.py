"""What only a bucket can get wrong: conditions, leases, credentials, and how much a query fetches."""

import os
import socket
import time

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sweepmark
from tests.support.golden import GOLDEN
from tests.support.small_sweeps import copy_store, data_files
from warehouse.store.remote.leases import Lease, LeaseLostError
from warehouse.store.store import Store, storage_at
from warehouse.store.sweep_folder import CommitConflictError
from warehouse.store.tables import BODIES, SWEEPS


@pytest.fixture
def machine(bucket, tmp_path):
    """Opens the bucket as a machine of that name would, which shares no folder with another."""

    def open_from(name, lease_seconds=60):
        storage = storage_at(bucket)
        storage.local_folder, storage.lease_seconds = tmp_path / name, lease_seconds
        storage.local_folder.mkdir(exist_ok=True)
        return storage

    return open_from


def description(folder):
    return folder.write(SWEEPS, pa.Table.from_pylist([{"sweep": folder.name}], SWEEPS.schema), sweep=folder.name)


def test_a_server_that_ignores_the_condition_is_refused(bucket, s3_proxy, cli, monkeypatch):
    monkeypatch.setenv("AWS_SKIP_SIGNATURE", "true")
    s3_proxy.change = lambda method, path, headers: headers.__delitem__("If-None-Match")
    result = cli("import", GOLDEN / "store", "--store", bucket)
    assert (result.code, "ignores conditional writes" in result.err) == (2, True)
    assert list(storage_at(bucket).sizes("")) == ["locks/conditional-writes"]


def test_a_commit_whose_answer_is_lost_counts_once(bucket, s3_proxy):
    folder, failures = Store.open_or_create(bucket).folder("s"), [503]
    s3_proxy.change = lambda method, path, _: failures.pop() if method == "PUT" and "manifests" in path and failures else None  # fmt: skip
    folder.commit([file := description(folder)], shards=[0])
    again = Store(bucket).folder("s")
    assert (failures, again.commits, again.all_files()) == ([], 1, [file])


@pytest.mark.parametrize(("first", "second", "both"), [(True, True, True), (True, False, False), (False, True, False)])
def test_only_shared_leases_are_held_together(location, first, second, both):
    one, other = Store.open_or_create(location).storage, storage_at(location)
    with one.lease("a", shared=first), other.lease("a", shared=second, wait=False) as acquired:
        assert acquired == both
        with other.lease("ab", wait=False) as unrelated:
            assert unrelated
    with other.lease("a", wait=False) as released:
        assert released


def test_a_holder_that_lives_keeps_its_lease_beyond_its_term(machine):
    with machine("one", lease_seconds=4).lease("a"):
        time.sleep(6)
        with machine("other").lease("a", wait=False) as acquired:
            assert not acquired


def test_a_lease_expires_and_its_stalled_holder_changes_nothing_more(machine, monkeypatch):
    monkeypatch.setattr(Lease, "_keep", lambda _: None)
    stalled, other = machine("one", lease_seconds=1), machine("other")
    with stalled.lease("a"):
        started = time.monotonic()
        with other.lease("a"):
            assert time.monotonic() - started > 0.9
        for change in (lambda: stalled.create("file", "text"), lambda: stalled.delete("file")):
            with pytest.raises(LeaseLostError):
                change()
    assert other.read("file") is None
    assert stalled.create("file", "text")


def test_a_writer_that_seemed_dead_cannot_commit_what_was_cleared_away(bucket):
    writer = Store.open_or_create(bucket).folder("s")
    file = description(writer)
    Store(bucket).folder("s").discard_uncommitted()
    with pytest.raises(CommitConflictError):
        writer.commit([file])
    assert (data_files(bucket), Store(bucket).sweeps()) == ([], [])


def test_a_query_fetches_only_the_files_and_columns_that_it_needs(bucket, s3_proxy):
    copy_store(GOLDEN / "store", bucket)
    folder = Store(bucket).sweep("demo")
    large = [{"sweep": "demo", "body_sha256": "large", "body": os.urandom(2**20)} for _ in range(10)]
    folder.commit([folder.write(BODIES, pa.Table.from_pylist(large, BODIES.schema))])
    s3_proxy.seen.clear()
    with sweepmark.connect(bucket) as views:
        assert not [path for _, path, _ in s3_proxy.seen if "/bodies/" in path]
        s3_proxy.seen.clear()
        assert views.sql("SELECT count(*) FROM bodies WHERE body_sha256 = 'large'").fetchall() == [(10,)]
        assert {(method, path.split("/")[-2]) for method, path, _ in s3_proxy.seen} == {("GET", "bodies")}
        assert sum(size for *_, size in s3_proxy.seen) < 2**18
        bodies = views.sql("SELECT body FROM bodies WHERE body_sha256 = 'large'").fetchall()
    assert bodies == [(row["body"],) for row in large]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([1, 2**16, 2**16 + 1, 200_000]), st.data())
def test_any_range_of_a_file_reads_as_it_was_written(bucket, size, data):
    storage, content = storage_at(bucket), "".join(map(str, range(50_000)))[:size]
    storage.create(str(size), content)
    start, length = data.draw(st.integers(0, size)), data.draw(st.integers(0, size + 10))
    with storage.open(str(size)) as file:
        assert file.read_at(length, start) == content[start : start + length].encode()


def test_a_server_that_refuses_in_mid_query_is_named_without_a_traceback(bucket, s3_proxy, cli):
    copy_store(GOLDEN / "store", bucket)
    s3_proxy.change = lambda method, path, _: 403 if "/requests/" in path else None
    result = cli("sql", "SELECT max(url) FROM requests", "--store", bucket)
    assert (result.code, result.err.startswith(f"Error: {bucket}/sweeps/demo/requests/")) == (2, True), result.err
    assert result.err.endswith("your credentials.\n")


@pytest.mark.parametrize(
    ("store", "changes", "told"),
    [
        ("s3://", {}, "names no bucket"),
        ("s3://census/a/../b", {}, "names no bucket"),
        ("s3://key:secret@census/a", {}, "names no bucket"),
        (None, {"AWS_ACCESS_KEY_ID": ""}, "needs credentials"),
        (None, {"AWS_SECRET_ACCESS_KEY": "", "AWS_WEB_IDENTITY_TOKEN_FILE": "token"}, "needs credentials"),
        (None, {"AWS_SECRET_ACCESS_KEY": "secret\r"}, "AWS_SECRET_ACCESS_KEY holds a space, a line break"),
        (None, {"AWS_ENDPOINT_URL": "127.0.0.1:8333"}, "AWS_ENDPOINT_URL is no URL"),
        (None, {"AWS_ENDPOINT_URL_S3": ""}, "AWS_ENDPOINT_URL_S3 is no URL"),
    ],
)
def test_a_wrong_setting_is_told_before_a_client_is_made(bucket, cli, monkeypatch, store, changes, told):
    monkeypatch.setattr("warehouse.store.remote.bucket.S3Store", None)
    for name, value in changes.items():
        monkeypatch.setenv(name, value)
    result = cli("sql", "FROM sweeps", "--store", store or bucket)
    assert (result.code, told in result.err, "secret" in result.err) == (2, True, False)


def test_the_endpoint_for_s3_alone_comes_first(bucket, s3_proxy, s3_port, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{s3_port}")
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{s3_proxy.port}")
    assert (Store.is_at(bucket), len(s3_proxy.seen)) == (False, 1)


def test_what_the_server_refuses_is_told_in_a_line(bucket, cli, monkeypatch):
    assert f"There is no store at {bucket};" in cli("sql", "FROM sweeps", "--store", bucket).err
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    assert "(SignatureDoesNotMatch)" in cli("sql", "FROM sweeps", "--store", bucket).err
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "(the connection was refused)" in cli("sql", "FROM sweeps", "--store", bucket).err
