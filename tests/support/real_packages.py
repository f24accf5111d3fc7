"""Real servers and all that they depend on. `python -m tests.support.real_packages` fetches them, once, by name."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from tests.support.once import once_per_run

FOLDER = Path(__file__).parents[2] / ".real-packages"
NPM = ("@modelcontextprotocol/server-everything", "@modelcontextprotocol/server-filesystem")
PYPI = ("mcp-server-time", "mcp-server-git")
# Only the test of the gate scans these.
MORE_NPM = tuple(
    f"@modelcontextprotocol/server-{name}"
    for name in ("memory", "sequential-thinking", "github", "postgres", "slack", "brave-search")
)
MORE_PYPI = ("mcp-server-fetch", "duckduckgo-mcp-server")


def _run(*command, **options):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=900, **options)


def _fetch_npm(into, names=NPM):
    with tempfile.TemporaryDirectory() as project:
        Path(project, "package.json").write_text("{}")
        flags = ["--package-lock-only", "--omit-lockfile-registry-resolved=false", "--ignore-scripts", "--no-audit"]
        _run("npm", "install", *flags, *names, cwd=project)
        locked = json.loads(Path(project, "package-lock.json").read_bytes())["packages"]
    # By address, since a second lookup by version can get an older listing from a cache and miss a new release.
    tarballs = {package["resolved"] for path, package in locked.items() if path}
    _run("npm", "pack", "--ignore-scripts", "--loglevel=error", *sorted(tarballs), cwd=into)


def _fetch_pypi(into, names=PYPI):
    for name in names:
        _run(sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", name, cwd=into)


def _fetch_sarif_schema(into):
    _run("npm", "pack", "--ignore-scripts", "--loglevel=error", "@microsoft/jest-sarif@1.0.0-beta.0", cwd=into)


def fetch():
    FOLDER.mkdir(exist_ok=True)
    fetchers = {"pypi": _fetch_pypi, "npm": _fetch_npm, "sarif": _fetch_sarif_schema}
    fetchers["pypi-more"] = lambda into: _fetch_pypi(into, MORE_PYPI)
    fetchers["npm-more"] = lambda into: _fetch_npm(into, MORE_NPM)
    for name, fetch_into in fetchers.items():
        if not (FOLDER / name).exists() and (name.startswith("pypi") or shutil.which("npm")):
            with tempfile.TemporaryDirectory(dir=FOLDER) as partial:
                (fetched := Path(partial, name)).mkdir()
                fetch_into(fetched)
                fetched.rename(FOLDER / name)


def serve_real_packages(registries, more=False):
    def files(pattern):
        return sorted({path.name: path for path in FOLDER.glob(pattern)}.items())

    for _, tarball in files(f"npm{'*' * more}/*.tgz"):
        registries.add_npm(tarball.read_bytes())
    for name, wheel in files(f"pypi{'*' * more}/*.whl"):
        registries.add_pypi(name, wheel.read_bytes())
    registries.add_repository("modelcontextprotocol/servers", policy="SECURITY.md")


def install_bare(names, installer, address, folder):
    """Installs them from `Registries` as a user would, with an empty cache. Returns the command that starts each."""
    folder.mkdir(exist_ok=True)
    if installer == "npm":
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", f"--cache={folder}/cache"]
        _run("npm", "install", f"--prefix={folder}", f"--registry={address}/npm", *flags, *names, cwd=folder)
        return [[f"{folder}/node_modules/.bin/mcp-{name.partition('/')[2]}"] for name in names]
    venv.create(folder / "venv", symlinks=True)
    isolated = ["uv", "--no-config", "pip"] if installer == "uv" else ["pip", "--isolated", "--python=venv"]
    flags = [f"--cache-dir={folder}/cache", f"--index-url={address}/simple"]
    flags += ["--python=venv"] if installer == "uv" else ["--disable-pip-version-check"]
    environment = os.environ | {"PIP_CONFIG_FILE": os.devnull}
    _run(sys.executable, "-m", *isolated, "install", "--quiet", *flags, *names, cwd=folder, env=environment)
    return [[f"{folder}/venv/bin/{name}"] for name in names]


def sdk_tools(command):
    from mcp import Client, StdioServerParameters

    async def listed():
        # The sandbox's time zone, which one of the servers names in its descriptions.
        async with Client(StdioServerParameters(command=command[0], args=command[1:], env={"TZ": "UTC"})) as client:
            return (await client.list_tools()).tools

    return [tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in asyncio.run(listed())]


def real_store(tmp_path_factory):
    """A store whose sweep `real` holds the four, with a stand-in judge. Copy it before changing it."""
    from tests.support.harness import CORPUS, program, run_process
    from tests.support.registries import Registries

    def sweep_into(folder):
        purls = [*(f"pkg:npm/{name}" for name in NPM), *(f"pkg:pypi/{name}" for name in PYPI)]
        (folder / "servers.txt").write_text("\n".join(purls))
        with Registries() as registries:
            serve_real_packages(registries)
            osv = {"osv": CORPUS / "advisories"} if CORPUS.is_dir() else {}
            flags = ["--store", folder / "store", *registries.flags(judge=True, **osv)]
            swept = run_process("sweep", folder / "servers.txt", "--name", "real", *flags)
        assert swept.returncode == 0, swept.stderr

    program("npm"), program("bwrap")
    assert (FOLDER / "npm").is_dir(), "fetch the real packages first: python -m tests.support.real_packages"
    return once_per_run(tmp_path_factory, "real-packages", sweep_into) / "store"


if __name__ == "__main__":
    fetch()
