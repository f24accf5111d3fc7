from types import SimpleNamespace

import pytest
from hypothesis import settings

from sweepmark.cli import run
from sweepmark.demo.server import made_up_web
from tests.support import s3_server
from tests.support.no_default_osv import keep_away_from_default_osv

keep_away_from_default_osv()
s3_server.forget_aws_variables()
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")
LONGEST = tuple(
    f"test_{name}" for name in "census dagster outages rendering replay report service store survival".split()
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A module's tests share one sweep, so they run in one process. The longest start first, so that none ends alone."""
    items.sort(key=lambda item: not item.path.stem.startswith(LONGEST))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.module.__name__))


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold a time, and every process must come to the same ids."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture
def web():
    with made_up_web() as running:
        yield running


@pytest.fixture(scope="module")
def module_web():
    with made_up_web() as running:
        yield running


@pytest.fixture(scope="module")
def s3_port(tmp_path_factory):
    """The server uses more CPU in a minute of waiting than to start."""
    with s3_server.seaweedfs(tmp_path_factory.mktemp("s3")) as port:
        yield port


@pytest.fixture
def bucket(s3_port, tmp_path, monkeypatch):
    """A place for a store on a real S3 server, and the environment that leads there."""
    for name, value in (s3_server.variables(s3_port) | {"XDG_CACHE_HOME": str(tmp_path / "cache")}).items():
        monkeypatch.setenv(name, value)
    return s3_server.new_location()


@pytest.fixture
def s3_proxy(bucket, s3_port, monkeypatch):
    """Stands between the bucket and its clients."""
    with s3_server.proxy(s3_port) as running:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{running.port}")
        yield running


@pytest.fixture(params=["folder", "bucket"])
def location(request, tmp_path):
    """A place for a store, of each kind in turn."""
    return request.getfixturevalue("bucket") if request.param == "bucket" else tmp_path / "store"


@pytest.fixture
def uncommented_warehouse(monkeypatch):
    """Comments take half the time of writing warehouse.duckdb. test_store.py checks them."""
    monkeypatch.setattr("warehouse.store.views._comments", lambda _: ())


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch, uncommented_warehouse):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        code = run([str(each) for each in arguments])
        output = capsys.readouterr()
        return SimpleNamespace(code=code, out=output.out, err=output.err)

    return invoke
