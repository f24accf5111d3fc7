"""Installs a wheel or an sdist into an environment of its own."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from packaging.metadata import RawMetadata, parse_email
from packaging.utils import canonicalize_name
from packaging.version import Version

from crawler.package.sandbox.bubblewrap import PACKAGE, SandboxSpec, sandbox_problem
from crawler.package.sandbox.install import Install, Program, choose_command, named_executables
from crawler.package.sandbox.redaction import quoted
from crawler.package.sandbox.uv import Uv, from_index, is_for_an_extra, name_wheel
from pipelines.formats.shapes import Json
from pipelines.observations import GapError
from pipelines.package.manifests import manifest_text
from pipelines.package.trees_formats import Identity, requirement

_NAME_LENGTH = 100
_UNBUILT = "what its build would add"


async def install_pypi(install: Install) -> Program:
    uv, wheel, archive = Uv(install), install.file, install.archive
    metadata = _metadata(archive)
    await uv.choose_python(metadata.get("requires_python", ""))
    if archive["kind"] == "sdist":
        async with partial_tree_on_failure(uv, _identity(metadata), [*metadata.get("requires_dist", []), _UNBUILT]):
            wheel, archive = await uv.build(wheel, archive)
        metadata = _metadata(archive)
    root = _, name, version = _identity(metadata)
    async with partial_tree_on_failure(uv, root, metadata.get("requires_dist", [])) as requires:
        # List the requirements ourselves, so that uv follows only these, however it would read the wheel.
        extras = [
            each for each in metadata.get("provides_extra", []) if re.fullmatch(r"[^\W_]+([._-][^\W_]+)*", each, re.A)
        ]
        uv.metadata.append({"name": name, "version": version, "requires-dist": requires, "provides-extra": extras})
        named = name_wheel(wheel, archive, name, version, install.folder / "root")
        own_extras, added, not_followed = _added_by_runner(install, name)
        compiled = await uv.resolve([f"{name}[{','.join(own_extras)}] @ {named.as_uri()}", *added])
        uv.note_tree(root, compiled, not_followed)
    if problem := sandbox_problem():
        raise problem
    mounts = uv.python.mounts | {PACKAGE: await uv.environment(compiled)}
    install.hooks.packages = [each for each in install.hooks.packages if each["name"] != name]
    install.hooks.is_whole = True
    commands, chosen = _commands(archive, name)
    spec = SandboxSpec(mounts, {"PATH": f"{PACKAGE}/bin:{uv.python.search_path}"})
    return Program(commands[chosen], spec, executables=named_executables(commands, chosen, install.runner))


def _added_by_runner(install: Install, own_name: str) -> tuple[list[str], list[str], list[str]]:
    """What uvx is told to install: extras of the package itself, other requirements, and what we do not follow."""
    extras, added, not_followed = [], [], list(install.runner.not_followed)
    for spec in install.runner.packages:
        # uvx also takes NAME@VERSION, and several requirements with commas between them.
        for line in re.split(r",\s*(?=[A-Za-z])(?![^\[]*\])", spec):
            parsed = requirement(re.sub(r"@(?=\d)", "==", line.removesuffix("@latest")))
            if parsed is None or parsed.url:
                not_followed.append("a --from or --with that is not from the index")
            elif canonicalize_name(parsed.name) == own_name:
                extras += sorted(parsed.extras)
            else:
                added.append(str(parsed))
    return extras, added, not_followed


@asynccontextmanager
async def partial_tree_on_failure(uv: Uv, root: Identity, declared: list[str]) -> AsyncIterator[list[str]]:
    """Yields the requirements. If the block fails, the stored tree holds those that can be resolved."""
    lines, refused = from_index(declared)
    try:
        if beyond := [line for line in refused if line != _UNBUILT]:
            raise GapError("install_failed", f"It needs {quoted(beyond[0])}, which is not from the index.")
        yield lines
    except GapError:
        with suppress(GapError):
            compiled, failed = await uv.resolve_some([line for line in lines if not is_for_an_extra(line)])
            uv.note_tree(root, compiled, failed + refused, failed=True)
        raise


def _metadata(archive: Json) -> RawMetadata:
    return parse_email(manifest_text(archive) or "")[0]


def _identity(metadata: RawMetadata) -> Identity:
    try:
        name, version = canonicalize_name(metadata["name"], validate=True), str(Version(metadata["version"]))
    except (KeyError, ValueError):
        name = version = ""  # type: ignore[assignment]
    if not 0 < len(name + version) <= _NAME_LENGTH:
        raise GapError("archive_unreadable", "The package's metadata has no valid name and version.")
    return "pypi", name, version


def _commands(archive: Json, package: str) -> tuple[dict[str, list[str]], str]:
    """Returns the command for each of the package's executables, and the name of the default one."""
    declared = next((text for name, text in archive["files"].items() if name.endswith("/entry_points.txt")), "")
    section = declared.partition("[console_scripts]")[2].partition("\n[")[0]
    scripts = [line.partition("=")[0].strip() for line in section.splitlines() if "=" in line]
    scripts += [Path(name).name for name in archive["entries"] if re.fullmatch(r"[^/]+\.data/scripts/[^/]+", name)]
    if script := choose_command(scripts, package):
        return {each: [f"{PACKAGE}/bin/{each}"] for each in scripts}, script
    modules = [name.partition("/")[0] for name in archive["entries"] if name.partition("/")[2] == "__main__.py"]
    if module := choose_command(modules, package.replace("-", "_")):
        return {package: [f"{PACKAGE}/bin/python", "-m", module]}, package
    raise GapError("no_entry_point", "The wheel has no console script, and no package with a __main__.py.")
