"""Resolves and installs Python packages with uv, which is never allowed to build one. The sandbox does that."""

import asyncio
import json
import platform
import re
import secrets
import shutil
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import sys_tags
from uv import find_uv_bin

from crawler.engine.process import MIB
from crawler.package.archives.contents import observe_archive
from crawler.package.archives.unpack import unpack
from crawler.package.archives.walk import ZIP_MAGIC
from crawler.package.sandbox import runtimes
from crawler.package.sandbox.bubblewrap import SandboxSpec, sandboxed
from crawler.package.sandbox.install import Install, ResolverError, finish, run_resolver
from crawler.package.sandbox.redaction import quoted
from crawler.package.sandbox.site_packages import start_up_files, start_up_hooks
from pipelines.formats.shapes import Json, items, load_json, text
from pipelines.observations import GapError
from pipelines.package.hooks_metadata import load_toml, table
from pipelines.package.hooks_python import LEGACY_BACKEND
from pipelines.package.trees_formats import Identity, requirement

_BUILDS = 10
_BUILT_WHEEL_BYTES = 256 * MIB
_NEEDS_BUILD = re.compile(r"Wheels are required for `([\w.-]+)`")
_ANNOTATED = ("--annotation-style=line", "--no-build")
_FILES_NEVER_CHANGE = 'cache-control = { files = "max-age=365000000, immutable" }'


@dataclass
class Uv:
    install: Install
    python: runtimes.Runtime = field(default_factory=runtimes.own_python)
    missing_python: str | None = None
    """A version to resolve for, though this machine lacks it."""
    metadata: list[Json] = field(default_factory=list)
    """Metadata given to uv, so that it does not read or build these packages."""
    builds: int = 0
    build_tools: str = ""
    """The pinned requirements of every build so far."""

    async def choose_python(self, required: str) -> None:
        # After ===, a specifier may hold a path, and uv would run what is there.
        if not re.fullmatch(r"[\d\s.,*<>=!~]*", required):
            return
        try:
            specifier = SpecifierSet(required)
        except InvalidSpecifier:
            return
        if platform.python_version() in specifier:
            return
        try:
            found = await self._run("python", "find", "--system", "--no-project", "--", str(specifier))
            self.python = runtimes.in_prefix(Path(found.strip()))
        except ResolverError:
            fitting = (f"3.{minor}" for minor in range(8, 30) if f"3.{minor}.99" in specifier)
            self.missing_python = next(fitting, "3")

    async def resolve(self, lines: list[str], pins: Iterable[str] = ()) -> str:
        """Returns the pinned requirements, each with its dependents. A dependency that has no wheel is built on the
        way.
        """
        unbuilt: set[str] = set()
        while True:
            try:
                if not unbuilt:
                    return await self._compile(lines, pins, *_ANNOTATED)
                await self._build_dependencies(lines, pins, unbuilt)
                unbuilt = set()
            except ResolverError as error:
                more = set(_NEEDS_BUILD.findall(error.stderr)) - unbuilt
                if not more or self.builds + len(unbuilt) >= _BUILDS:
                    raise
                unbuilt |= more

    async def resolve_some(self, lines: list[str]) -> tuple[str, list[str]]:
        """Resolves what it can, and also returns the requirements that failed."""
        try:
            return await self._compile(lines, (), *_ANNOTATED), []
        except ResolverError:
            if len(lines) < 2:
                return "", lines
        halves = (lines[: len(lines) // 2], lines[len(lines) // 2 :])
        failed = [line for half in halves for line in (await self.resolve_some(half))[1]]
        return await self._compile([line for line in lines if line not in failed], (), *_ANNOTATED), failed

    def note_tree(self, root: Identity, compiled: str, unresolved: list[str], *, failed: bool = False) -> None:
        # The package itself is pinned by its path in our temporary folder.
        compiled = compiled.replace(self.install.folder.as_uri(), "file://")
        output = {"compiled": compiled, "build_tools": self.build_tools}
        self.install.tree = {"format": "uv", "root": root, "unresolved": unresolved, "install_failed": failed} | output

    async def environment(self, compiled: str) -> Path:
        """Makes a new environment. uv runs its Python, so a second install there would run the first one's code."""
        self._require_python()
        folder = self._new_path()
        await self._run("venv", "--no-project", "--relocatable", f"--python={self.python.executable}", str(folder))
        if compiled.strip():
            # Copy the files, so that code in an environment cannot change the cache through a hard link.
            options = ("--no-deps", "--no-build", "--link-mode=copy", f"--python={folder}")
            of_uv = start_up_files(folder).items()
            await self._run("pip", "install", *options, "-r", self._written(compiled, ".txt"))
            added = dict(each for each in start_up_files(folder).items() if each not in of_uv)
            self.install.hooks.packages += await asyncio.to_thread(list, start_up_hooks(added))
        return folder

    async def build(self, sdist: Path, archive: Json) -> tuple[Path, Json]:
        """Builds an sdist in the sandbox, and returns the wheel and its listing."""
        self.builds += 1
        source = self._new_path()
        await asyncio.to_thread(unpack, sdist, "sdist", source)
        system = table(load_toml(archive["files"].get("pyproject.toml", "")), "build-system")
        requires = items(system.get("requires", ["setuptools>=40.8.0"]))
        backend = [text(system.get("build-backend", LEGACY_BACKEND)), items(system.get("backend-path"))]
        output = await self._run_backend(source, requires, [*backend, True])
        if not output.startswith(ZIP_MAGIC):
            output = await self._run_backend(source, requires + items(load_json(output)), [*backend, False])
        (wheel := self._new_path()).write_bytes(output)
        return wheel, await _listed(wheel, "wheel")

    async def _run_backend(self, source: Path, requires: list[object], arguments: list[object]) -> bytes:
        lines, refused = from_index(requires)
        if refused:
            raise GapError("install_failed", f"Its build needs {quoted(refused[0])}, which is not from the index.")
        compiled = await self.resolve(lines) if lines else ""
        self.build_tools += f"\n{compiled}"
        tools = await self.environment(compiled)
        environment = {"PATH": f"/tools/bin:{self.python.search_path}"}
        spec = SandboxSpec(self.python.mounts | {"/tools": tools, "/source": source}, environment)
        script = Path(__file__).with_name("build_wheel.py").read_text()
        limits = self.install.settings.limits
        async with sandboxed(spec, ["/tools/bin/python", "-c", script, json.dumps(arguments)], limits) as process:
            status, output = await finish(process, limits.install_seconds, _BUILT_WHEEL_BYTES)
        if status:
            raise GapError("install_failed", f"Its build failed, without a network: {quoted(process.stderr)}")
        return output

    async def _build_dependencies(self, lines: list[str], pins: Iterable[str], names: set[str]) -> None:
        # If uv is told that these packages have no dependencies, it chooses their sdists without building them.
        options = ["--format=pylock.toml", "--only-binary=:all:", *(f"--no-binary={name}" for name in names)]
        locked = tomllib.loads(await self._compile(lines, pins, *options, told=[{"name": name} for name in names]))
        chosen = [each for each in locked["packages"] if each["name"] in names]
        self.builds += not chosen
        for package in chosen:
            sdist = table(package, "sdist")
            file = await self.install.download(sdist.get("url", ""), table(sdist, "hashes").get("sha256"))
            if file is None:
                raise GapError("install_failed", f"The sdist of {package['name']} could not be downloaded.")
            listing = await _listed(file, "sdist")
            self.install.hooks.packages.append(
                {key: package[key] for key in ("name", "version")} | {"archive": listing}
            )
            wheel, archive = await self.build(file, listing)
            # Name the wheel after the requested package, so that one package's build cannot stand in for another
            # package.
            name_wheel(wheel, archive, package["name"], package["version"], self.install.folder / "built")

    async def _compile(self, lines: list[str], pins: Iterable[str], *options: str, told: Iterable[Json] = ()) -> str:
        files = ["-c", self._written("\n".join(pins), ".txt"), self._written("\n".join(lines), ".in")]
        target = [f"--python-version={self.missing_python}.99"] if self.missing_python else []
        python = f"--python={self.python.executable}"
        return await self._run("pip", "compile", "--no-header", python, *target, *options, *files, told=told)

    async def _run(self, *arguments: str, told: Iterable[Json] = ()) -> str:
        settings, built = self.install.settings, self.install.folder / "built"
        lines = [f"find-links = [{_toml(str(built))}]"] if built.is_dir() else []
        for index in settings.pypi_indexes:
            is_last = index == settings.pypi_indexes[-1]
            lines += ["[[index]]", f"url = {_toml(index)}", f"default = {_toml(is_last)}", _FILES_NEVER_CHANGE]
        for entry in (*self.metadata, *told):
            lines += ["[[dependency-metadata]]", *(f"{key} = {_toml(value)}" for key, value in entry.items())]
        cache = settings.cache.resolve() / "uv"
        options = [f"--config-file={self._written(chr(10).join(lines), '.toml')}", f"--cache-dir={cache}"]
        command = [find_uv_bin(), *options, "--no-python-downloads", "--no-progress", *arguments]
        environment = {"SSL_CERT_FILE": str(settings.ca_bundle)} if settings.ca_bundle else {}
        return await run_resolver(self.install, cache, command, environment)

    def _require_python(self) -> None:
        if version := self.missing_python:
            raise GapError("runtime_missing", f"It needs Python {version}. Run: uv python install {version}")

    def _new_path(self, suffix: str = "") -> Path:
        return self.install.folder / (secrets.token_hex(8) + suffix)

    def _written(self, content: str, suffix: str) -> str:
        (path := self._new_path(suffix)).write_text(content, encoding="utf-8")
        return path.name


def from_index(lines: Iterable[object]) -> tuple[list[str], list[str]]:
    """Splits requirements into those that an index can meet and the others. uv would fetch a URL from any host."""
    taken, refused = [], []
    for line in lines:
        parsed = requirement(line)
        if parsed and not parsed.url:
            taken.append(str(parsed))
        elif not parsed or not is_for_an_extra(str(parsed)):
            refused.append(str(line))
    return taken, refused


def is_for_an_extra(line: str) -> bool:
    return re.search(r";.*\bextra ==", line) is not None


def name_wheel(wheel: Path, archive: Json, name: str, version: str, folder: Path) -> Path:
    """Copies a wheel to the standard file name, from which uv reads its name and version."""
    about = next((content for path, content in archive["files"].items() if path.endswith(".dist-info/WHEEL")), "")
    tags = re.findall(r"^Tag: *([\w.]{1,30}-[\w.]{1,30}-[\w.]{1,90})", about, re.MULTILINE | re.ASCII)
    ours = set(map(str, sys_tags()))
    tag = min(tags, key=lambda each: each not in ours, default="py3-none-any")
    folder.mkdir(exist_ok=True)
    return Path(shutil.copyfile(wheel, folder / f"{name.replace('-', '_')}-{version}-{tag}.whl"))


async def _listed(file: Path, kind: str) -> Json:
    archive = await asyncio.to_thread(observe_archive, file, kind)
    if archive["problem"]:
        raise GapError("install_failed", f"A {kind} of the install was refused. {archive['problem']['detail']}")
    return archive


def _toml(value: object) -> str:
    """Printable strings, lists of them and flags are written alike in JSON and TOML."""
    return json.dumps(value, ensure_ascii=False)
