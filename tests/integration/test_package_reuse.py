"""When a stored scan of a package may stand for a new one, and when it may be signed."""

import hashlib

import pytest

from orchestration import reuse
from orchestration.planning import SweepRequest
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import single_target
from sweepmark.config import network_settings
from tests.support.harness import program
from tests.support.osv_records import serve_exports
from tests.support.package_builders import mcpb_bundle, wheel, wheel_name
from tests.support.registries import Registries
from tests.support.statements import KEY
from warehouse.rubric.loading import current_rubric
from warehouse.store.store import Store


@pytest.fixture
def registries():
    program("bwrap"), program("node")
    with Registries() as running:
        yield running


def test_only_a_whole_scan_of_a_target_that_names_its_digest_is_reused(registries, tmp_path, monkeypatch):
    shipped = {"node_modules/leaf/package.json": {"name": "leaf", "version": "1.0.0"}}
    bundle, store = mcpb_bundle(files=shipped), Store.open_or_create(tmp_path / "store")
    url = registries.add_file("/a.mcpb", bundle)
    registries.add_pypi(wheel_name(), wheel())
    options = registries.options() | {
        "osv": None,
        "osv_exports": serve_exports(registries),
        "allow_net": "127.0.0.1/32",
    }

    def request(target, **more):
        return SweepRequest(single_target(target), [current_rubric("package")], network_settings(**options | more))

    def needs_fresh(target, **more):
        return reuse.reusable_record(store, request(target, **more)) is None

    pinned, versioned = f"{url}#sha256={hashlib.sha256(bundle).hexdigest()}", "pkg:pypi/tiny-server@1.0.0"
    for name, target in {"bundle": pinned, "wheel": versioned}.items():
        run_sweep(store, name, request(target), publish=False)
    assert needs_fresh(pinned), "it came from a private address"
    monkeypatch.setattr(reuse, "is_public", lambda _: True)
    assert not needs_fresh(pinned)
    assert all(map(needs_fresh, (url, f"{url}#sha256={'0' * 64}", versioned)))
    assert needs_fresh(pinned, env=["A=1"]) and needs_fresh(pinned, osv="off")
    run_sweep(store, "unmeasured", request(pinned, osv="off"), publish=False)
    assert needs_fresh(pinned, osv="off"), "its advisories were not measured"


def test_a_file_that_has_changed_since_its_scan_is_not_signed(registries, cli, tmp_path):
    (tmp_path / "signing.key").write_bytes(KEY.private_bytes_raw())
    (file := tmp_path / wheel_name()).write_bytes(wheel())
    (tmp_path / "list.txt").write_text(file.name)
    assert cli("sweep", "list.txt", "--name", "then", *registries.flags()).code == 0
    attest = ("attest", file.name, "--key", "signing.key")
    signed = cli(*attest)
    file.write_bytes(wheel(files={"more.py": ""}))
    for command in (attest, ("show", file.name, "--sarif")):
        refused = cli(*command)
        assert (refused.code, refused.out, "has changed since its last scan" in refused.err) == (2, "", True)
    assert (signed.code, cli(*attest, "--sweep", "then").out) == (0, signed.out)
