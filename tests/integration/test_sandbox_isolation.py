"""No code of a package can reach the test's own file, port or environment variable."""

import json
import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.harness import ROOT, program
from tests.support.package_builders import ECHO_TOOLS, npm_tarball, sdist, server_source, wheel, wheel_name
from tests.support.registries import Registries
from tests.support.sandbox_runs import install_and_capture

PLAIN_USER = 23456
NOTHING = {"read": False, "wrote": False, "connected": False, "variable": False, "is_root": False}
PROBE = """
import glob, json, os, urllib.request
def works(attempt):
    try:
        return bool(attempt())
    except OSError:
        return False
found = {{
    "read": works(lambda: open("{folder}/secret").read()),
    "wrote": works(lambda: open("{folder}/marker", "w").write("x")),
    "connected": works(lambda: urllib.request.urlopen("{url}/canary", timeout=60)),
    "variable": any(works(lambda: b"TEST_CANARY" in open(each, "rb").read()) for each in glob.glob("/proc/*/environ")),
    "is_root": os.getuid() == 0,
}}
"""
NODE_PROBE = """
const fs = require("fs"), works = attempt => {{ try {{ return attempt() !== false }} catch {{ return false }} }};
const connect = 'require("http").get("{url}/canary", () => process.exit(0))';
const found = {{
  read: works(() => fs.readFileSync("{folder}/secret")),
  wrote: works(() => fs.writeFileSync("{folder}/marker", "x")),
  connected: works(() => require("child_process").execFileSync(process.execPath, ["-e", connect], {{stdio: "ignore"}})),
  variable: fs.readdirSync("/proc").some(id => works(() => fs.readFileSync(`/proc/${{id}}/environ`).includes("TEST_CANARY"))),
  is_root: process.getuid() === 0,
}};
"""
WITH_CANARY = os.environ | {"TEST_CANARY": "1"}


@pytest.fixture
def canaries():
    """Not in pytest's own folder, which a plain user cannot enter."""
    program("bwrap"), program("npm")
    with Registries() as registries, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "secret").write_text("secret")
        registries.add_file("/canary", b"reached")
        yield registries, folder, *(probe.format(folder=folder, url=registries.url) for probe in (PROBE, NODE_PROBE))


def as_a_plain_user():
    """Python and the project may be in a folder that only root can enter, so the user is shown those parts of it."""
    if os.geteuid():
        return []
    needed = [Path(sys.base_prefix), ROOT]
    closed = {above for path in needed for above in path.parents if not above.stat().st_mode & stat.S_IXOTH}
    view = [word for above in sorted(closed) for word in ("--tmpfs", above)]
    for path in needed:
        view += [word for above in reversed(path.parents) for word in ("--dir", above)] + ["--ro-bind", path, path]
    switch = [program("setpriv"), f"--reuid={PLAIN_USER}", f"--regid={PLAIN_USER}", "--clear-groups"]
    return ["bwrap", "--dev-bind", "/", "/", *view, "--cap-add", "ALL", *switch]


def test_the_probes_reach_everything_outside_the_sandbox(canaries):
    _, _, python, node = canaries
    for command in (
        [sys.executable, "-c", f"{python}print(json.dumps(found))"],
        ["node", "-p", f"{node}JSON.stringify(found)"],
    ):
        found = json.loads(subprocess.run(command, env=WITH_CANARY, capture_output=True, check=True).stdout)
        assert found == dict.fromkeys(NOTHING, True) | {"is_root": os.geteuid() == 0}


@pytest.mark.parametrize("user", ["root", "plain"])
def test_scripts_backends_and_servers_reach_nothing(canaries, user):
    if user == "root" and os.geteuid():
        pytest.skip("the tests do not run as root")
    registries, folder, python, node = canaries

    script = {
        "scripts": {"postinstall": "node probe.js"},
        "files": {"probe.js": f"{node}fs.writeFileSync('found.json', JSON.stringify(found))"},
    }
    registries.add_npm(npm_tarball("helper", **script))
    gather = f"{node}report = [found, require('./found.json'), require('helper/found.json')];"
    (folder / "a.npm").write_bytes(
        npm_tarball(source=server_source("node", gather, tools=ECHO_TOOLS), dependencies={"helper": "1"}, **script)
    )

    def backend(name):
        return f"{python}import zipfile\nwith zipfile.ZipFile('ready.bin', 'a') as z: z.writestr('{name}.py', f'found = {{found}}')"

    # Without Metadata-Version 2.2, a resolver has to build an sdist to learn what it needs.
    dynamic = {"PKG-INFO": "Metadata-Version: 1.0\nName: helper\nVersion: 1.0.0\n"}
    registries.add_pypi("helper-1.0.0.tar.gz", sdist("helper", backend_prelude=backend("of_helper"), files=dynamic))
    start_up = {"probe.pth": "import at_start\n", "at_start.py": python}
    registries.add_pypi(wheel_name("eager"), wheel("eager", files=start_up))
    gather = (
        f"{python}import of_root, of_helper, at_start\nreport = [found, of_root.found, of_helper.found, at_start.found]"
    )
    source = server_source("python", gather, tools=ECHO_TOOLS)
    (folder / "b.sdist").write_bytes(
        sdist(source=source, requires=["helper", "eager"], backend_prelude=backend("of_root"))
    )

    command = [sys.executable, "-m", "tests.support.sandbox_runs", registries.url, folder / "a.npm", folder / "b.sdist"]
    launcher = as_a_plain_user() if user == "plain" else []
    environment = WITH_CANARY | {"HOME": str(folder)}
    done = subprocess.run([*launcher, *command], env=environment, cwd=ROOT, capture_output=True, text=True, umask=0o077)

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [[NOTHING] * 3, [NOTHING] * 4]
    assert ((folder / "cache").stat().st_uid == 0) == (user == "root")
    assert not registries.asked("/canary")
    assert not (folder / "marker").exists()


@pytest.mark.parametrize(
    "form", ["url", "git", "file", "shrinkwrap url", "shrinkwrap path", "wheel", "wheel's dependency", "build"]
)
def test_a_dependency_is_fetched_from_the_registry_alone(canaries, form):
    registries, folder, *_ = canaries
    url = f"{registries.url}/canary"
    (folder / "local.tgz").write_bytes(npm_tarball("other"))
    other = registries.add_npm(npm_tarball("other"))["dist"]

    def wrapped(place, resolved):
        packages = {
            "": {"dependencies": {"other": "1"}},
            place: {"name": "other", "version": "1.0.0", "resolved": resolved},
        }
        return npm_tarball(
            dependencies={"other": "1"}, files={"npm-shrinkwrap.json": {"lockfileVersion": 3, "packages": packages}}
        )

    by_url = f"other @ {url}/{wheel_name('other')}"
    registries.add_pypi(wheel_name("middle"), wheel("middle", requires=[by_url]))
    kind, content = {
        "url": ("npm", npm_tarball(dependencies={"other": url})),
        "git": ("npm", npm_tarball(dependencies={"other": f"git+{url}"})),
        "file": ("npm", npm_tarball(dependencies={"other": f"file:{folder}/local.tgz"})),
        "shrinkwrap url": ("npm", wrapped("node_modules/other", url)),
        "shrinkwrap path": ("npm", wrapped(f"node_modules/{'../' * 12}{folder}/cache/npm/marker", other["tarball"])),
        "wheel": ("wheel", wheel(requires=[by_url])),
        "wheel's dependency": ("wheel", wheel(requires=["middle"])),
        "build": ("sdist", sdist(files={"pyproject.toml": f'[build-system]\nrequires = ["{by_url}"]'})),
    }[form]

    run = install_and_capture(kind, content, folder, registries.url)

    assert not [visit for visit in registries.visits if "canary" in visit.path]
    assert not (folder / "cache/npm/marker").exists()
    if not form.startswith("shrinkwrap"):
        assert (run.code, run.tree) == ("install_failed", None)


def test_a_server_can_write_only_to_its_bounded_memory(tmp_path):
    program("bwrap")
    prelude = """
def fill(folder):
    written = 0
    try:
        while written < 200:
            with open(f"{folder}/fill-{written}", "wb") as file:
                file.write(bytes(2**20))
            written += 1
    except OSError:
        return written
report = {each: fill(each) for each in ("/", "/usr/lib", "/dev", "/package", sys.base_prefix + "/lib", "/tmp", "/dev/shm")}
"""
    content = wheel(source=server_source("python", prelude, tools=ECHO_TOOLS))
    with Registries() as registries:
        report = install_and_capture("wheel", content, tmp_path, registries.url, scratch_bytes=4 * 2**20).report
    assert {folder: size for folder, size in report.items() if size != 0} == {"/tmp": 4, "/dev/shm": 64}
