"""The built distribution runs outside the checkout. It borrows this environment's dependencies, so it needs no index."""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.harness import ROOT, query

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def modules_outside_the_core():
    """The top-level modules that an install without extras lacks."""
    core, waiting = {"sweepmark"}, [(each, "") for each in PROJECT["project"]["dependencies"]]
    while waiting:
        line, extra = waiting.pop()
        requirement = Requirement(line)
        if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
            name = canonicalize_name(requirement.name)
            extras = [*requirement.extras, *([] if name in core else [""])]
            waiting += [(needed, each) for each in extras for needed in metadata.requires(name) or ()]
            core.add(name)
    providers = metadata.packages_distributions()
    return [module for module, names in providers.items() if core.isdisjoint(map(canonicalize_name, names))]


@pytest.mark.skipif(not shutil.which("git"), reason="missing program: git")
def test_the_demo_and_vet_run_without_extras_from_a_wheel_built_from_a_git_url(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for package in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        shutil.copytree(ROOT / package, source / package)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *arguments, cwd=source)
    pip, offline = (sys.executable, "-m", "pip"), ("--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")
    run(*pip, "wheel", *offline, f"git+{source.as_uri()}", "--wheel-dir", tmp_path)
    run(*pip, "install", *offline, *tmp_path.glob("*.whl"), "--target", installed)
    hidden = f"import sys; sys.modules.update(dict.fromkeys({modules_outside_the_core()}))"
    (installed / "sitecustomize.py").write_text(hidden)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    assert run(sys.executable, "-c", "import warehouse; print(warehouse.__file__)", **outside).startswith(
        str(installed)
    )
    assert "made up" in run(sys.executable, installed / "bin" / "sweepmark", "demo", **outside)
    assert query(tmp_path / "sweepmark-store", "SELECT max(score) FROM scores") == [(100,)]
    (tmp_path / ".mcp.json").write_text(
        '{"mcpServers": {"time": {"command": "uvx", "args": ["mcp-server-time==1.0"]}}}'
    )
    vetted = subprocess.run([sys.executable, installed / "bin" / "sweepmark", "vet"], capture_output=True, **outside)
    assert (vetted.returncode, b"needs the packages extra" in vetted.stderr) == (2, True), vetted.stderr


def test_the_extra_all_has_every_other_extra():
    extras = PROJECT["project"]["optional-dependencies"]
    assert extras["all"] == [f"sweepmark[{','.join(name for name in extras if name != 'all')}]"]
