"""Unpacks an MCPB bundle, and installs the dependencies of one whose type is uv."""

import asyncio
import posixpath
import re
from collections import Counter
from pathlib import Path

from crawler.package.archives.unpack import unpack
from crawler.package.sandbox import runtimes
from crawler.package.sandbox.bubblewrap import PACKAGE, SYSTEM_PATH, SandboxSpec
from crawler.package.sandbox.install import Install, Program, shipped_json, shipped_text
from crawler.package.sandbox.nuget import shipped_dotnet_tree
from crawler.package.sandbox.pypi import partial_tree_on_failure
from crawler.package.sandbox.uv import Uv, from_index
from pipelines.formats.shapes import Json, items, load_json, mapping, mappings, text
from pipelines.observations import GapError
from pipelines.package.hooks_metadata import load_toml, table
from pipelines.package.manifests import manifest_text
from pipelines.package.trees_formats import Identity, npm_observation, requirement

_VENV = "/venv"
_MANIFESTS_BYTES = 2**25
_NODE_MANIFEST = re.compile(r"(?:.*/)?node_modules/((?:@[^/]+/)?[^/@.][^/]*)/package\.json")
_NODE_FIELDS = ("name", "version", "dependencies", "optionalDependencies", "devDependencies")
_UV_OPTIONS_WITH_VALUE = ("--directory", "--project", "--python", "--with", "--extra", "--group", "--env-file")
_UV_OPTIONS_THAT_ADD = ("--with", "--with-editable", "--with-requirements", "--extra", "--all-extras", "--group")
_INLINE_METADATA = re.compile(r"^# /// script\r?$", re.MULTILINE)


async def install_mcpb(install: Install) -> Program:
    manifest = mapping(load_json(manifest_text(install.archive) or ""))
    server, root = table(manifest, "server"), ("mcpb", text(manifest.get("name")), text(manifest.get("version")))
    if not server:
        raise GapError("archive_unreadable", "The bundle has no manifest.json that describes a server.")
    folder, names = install.folder / "package", install.archive["entries"]
    await asyncio.to_thread(unpack, install.file, "mcpb", folder)
    config = table(server, "mcp_config")
    config = config | table(config, "platform_overrides", "linux") | {"env": _environment(config)}
    kind, entry_point = server.get("type"), posixpath.normpath(text(server.get("entry_point")))
    entry_point = entry_point if entry_point in names else ""
    command = [text(config.get("command")), *map(str, items(config.get("args")))]
    mounts, path, unmet = {PACKAGE: folder}, SYSTEM_PATH, None
    install.hooks.is_whole = kind != "uv" and command[0] != "uv"
    if kind == "node":
        install.tree = await asyncio.to_thread(_node_tree, root, folder, names, entry_point)
        node = runtimes.node()
        mounts, path = node.mounts | mounts, node.search_path
        command = command if command[0] else ["node", entry_point]
        unmet = runtimes.unmet_node([text(table(manifest, "compatibility", "runtimes").get("node"))])
    elif kind in ("python", "uv"):
        uv, compiled = Uv(install), ""
        pyproject = load_toml(shipped_text(folder / "pyproject.toml"))
        project = table(pyproject, "project")
        required = project.get("requires-python") or table(manifest, "compatibility", "runtimes").get("python")
        await uv.choose_python(re.sub(r"(?<=\d) +(?=[<>=!])", ",", text(required)))
        if kind == "uv" or command[0] == "uv":
            async with partial_tree_on_failure(uv, root, items(project.get("dependencies"))) as lines:
                compiled = await uv.resolve(lines, _locked(folder))
            script = shipped_text(folder / entry_point)
            uv.note_tree(root, compiled, _not_followed(pyproject, command, script))
            command = _without_uv(command, entry_point, table(project, "scripts"))
            config["env"].setdefault("PYTHONPATH", f"{PACKAGE}/src:{PACKAGE}")
        else:
            install.tree = await asyncio.to_thread(_python_tree, root, folder, names, project)
            command = command if command[0] else ["python", entry_point]
        mounts = uv.python.mounts | mounts | {_VENV: await uv.environment(compiled)}
        install.hooks.is_whole = True
        path = f"{_VENV}/bin:{uv.python.search_path}"
    elif entry_point:
        install.tree = shipped_dotnet_tree(root, folder / entry_point)
        command = command if command[0] else [entry_point]
    platforms = items(table(manifest, "compatibility").get("platforms"))
    if kind not in ("node", "python", "uv") and platforms and "linux" not in platforms:
        raise GapError("unsupported_platform", "The bundle's manifest does not list linux among its platforms.")
    if not command[0]:
        raise GapError("no_entry_point", "The bundle's manifest names no command.")
    if command[0] in names:
        command[0] = f"{PACKAGE}/{command[0]}"
    spec = SandboxSpec(mounts, {"PATH": path} | config["env"], PACKAGE)
    return Program(command, spec, user_config=table(manifest, "user_config"), unmet=unmet)


def _environment(config: Json) -> dict[str, str]:
    merged = table(config, "env") | table(config, "platform_overrides", "linux", "env")
    return {name: str(value) for name, value in merged.items()}


def _check_size(folder: Path, manifests: list[str]) -> None:
    if sum((folder / name).stat().st_size for name in manifests) > _MANIFESTS_BYTES:
        raise GapError(
            "archive_bomb", f"The bundle's package manifests are over {_MANIFESTS_BYTES // 2**20} MiB in all."
        )


def _node_tree(root: Identity, folder: Path, names: list[str], entry_point: str) -> Json | None:
    """Returns None if the bundle neither declares nor ships packages, since they may be compiled into its code."""

    def manifest(name: str) -> Json:
        return {field: value for field, value in shipped_json(folder / name).items() if field in _NODE_FIELDS}

    shipped = list(filter(None, map(_NODE_MANIFEST.fullmatch, names)))
    _check_size(folder, [found[0] for found in shipped])
    manifests = {posixpath.dirname(found[0]): manifest(found[0]) for found in shipped}
    above = [posixpath.dirname(each) for each in (entry_point, *map(str, Path(entry_point).parents))]
    own = [each for each in above if posixpath.join(each, "package.json") in names]
    declaring = [each for each in own if manifest(posixpath.join(each, "package.json")).get("dependencies")]
    if start := declaring[:1]:
        manifests[start[0]] = manifest(posixpath.join(start[0], "package.json"))
        return npm_observation("bundle", root, manifests, start[0])
    if not shipped:
        return None
    home = min((found[0].partition("node_modules/")[0] for found in shipped), key=len)
    on_top = {found[1]: "*" for found in shipped if found[0] == f"{home}node_modules/{found[1]}/package.json"}
    return npm_observation("bundle", root, manifests | {home.rstrip("/"): {"dependencies": on_top}}, home.rstrip("/"))


def _python_tree(root: Identity, folder: Path, names: list[str], project: Json) -> Json | None:
    """Returns None if no package in the bundle has metadata, since its code may still hold copies of packages."""
    files = [name for name in names if name.endswith((".dist-info/METADATA", ".egg-info/PKG-INFO"))]
    if not files:
        return None
    _check_size(folder, files)
    shipped = [shipped_text(folder / name).partition("\n\n")[0] for name in files]
    listed = [line.partition("#")[0] for line in shipped_text(folder / "requirements.txt").splitlines()]
    # Only names are read from these lines. An option or a URL could hold a password.
    declared = [each.name for each in map(requirement, items(project.get("dependencies")) + listed) if each]
    return {"format": "core-metadata", "root": root, "shipped": shipped, "declared": declared}


def _not_followed(pyproject: Json | None, command: list[str], script: str) -> list[str]:
    """Names the places where `uv run` would find requirements beyond the plain list that we resolve."""
    project = table(pyproject, "project")
    is_listed = isinstance(project.get("dependencies"), list) and "dependencies" not in items(project.get("dynamic"))
    options = [word.partition("=")[0] for word in command]
    return [
        *([] if is_listed else ["the dependencies that pyproject.toml does not list"]),
        *(["the dependencies in its script's own metadata"] if _INLINE_METADATA.search(script) else []),
        *(f"what {option} adds" for option in options if option in _UV_OPTIONS_THAT_ADD),
        *(f"{name} from its own source" for name in table(pyproject, "tool", "uv", "sources")),
    ]


def _locked(folder: Path) -> list[str]:
    """Returns the versions in the bundle's uv.lock. The URLs in the lock are not followed."""
    packages = mappings(mapping(load_toml(shipped_text(folder / "uv.lock"), 2**23)).get("package"))
    versions = Counter(text(each.get("name")) for each in packages)
    single = [each for each in packages if versions[text(each.get("name"))] == 1]
    return from_index(f"{each.get('name')}=={each.get('version')}" for each in single)[0]


def _without_uv(command: list[str], entry_point: str, scripts: Json) -> list[str]:
    """Returns the command that `uv run` would start in the environment that we have made."""
    words = command[command.index("run") + 1 :] if "run" in command else []
    while words and words[0].startswith("-") and words[0] != "-m":
        words = words[2:] if words[0] in _UV_OPTIONS_WITH_VALUE else words[1:]
    first, *rest = words or [entry_point]
    if first in scripts:
        module, _, function = text(scripts[first]).partition(":")
        return ["python", "-c", f"import sys, {module}; sys.exit({module}.{function}())", *rest]
    return ["python", first, *rest] if first == "-m" or first.endswith(".py") else [first, *rest]
