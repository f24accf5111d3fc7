"""Fixtures that install a package from loopback registries, and run it in the sandbox."""

import pytest

from tests.support.harness import program
from tests.support.package_builders import (
    npm_tarball,
    wheel,
    wheel_name,
)
from tests.support.registries import Registries
from tests.support.sandbox_runs import install_and_capture


@pytest.fixture
def registries():
    program("bwrap")
    with Registries() as running:
        yield running


@pytest.fixture
def run(registries, tmp_path):
    return lambda kind, content, **options: install_and_capture(kind, content, tmp_path, registries.url, **options)


@pytest.fixture
def npm(registries):
    program("npm")
    for name, version, needs in [
        ("a", "1.0.0", {"c": "^1"}),
        ("b", "1.0.0", {"c": "^2"}),
        ("c", "1.0.0", {}),
        ("c", "1.5.0", {}),
        ("c", "2.0.0", {}),
        ("peer", "1.0.0", {}),
    ]:
        registries.add_npm(npm_tarball(name, version, source="//", dependencies=needs))


@pytest.fixture
def pypi(registries):
    for name, requires in {
        "a": ["C[more]"],
        "b": [],
        "c": ["d; extra == 'more'", "b; extra == 'other'"],
        "d": [],
    }.items():
        extras = ["Provides-Extra: more", "Provides-Extra: other"]
        registries.add_pypi(wheel_name(name), wheel(name, source="#", requires=requires, headers=extras))
