"""Classifies what runs when a package is installed, from its stored listing and build files. Nothing is run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipelines.formats.shapes import Json, clipped, load_json, mapping, text
from pipelines.observations import GapError
from pipelines.package.hooks_python import sdist_hooks, wheel_hooks
from pipelines.package.manifests import manifest_text

NATIVE_BUILD, OPAQUE, DROPPER = "native_build", "opaque", "dropper"
INSTALL_SCRIPTS = ("preinstall", "install", "postinstall")

_SHOWN_HOOKS = 100
_WORST_FIRST = (DROPPER, OPAQUE, NATIVE_BUILD)
_BUILD_TOOLS = (
    "node-gyp|node-gyp-build|node-gyp-build-optional-packages|node-pre-gyp|prebuild|prebuild-install|prebuildify|"
    "cmake-js|napi|neon|tsc"
)
_NATIVE_BUILD = re.compile(rf"(?:{_BUILD_TOOLS})(?:[ \t]+[\w@./=:,+-]+)*", re.ASCII)
_SHELL = r"(?:sh|bash|zsh|dash|ksh|node|python[\d.]*|perl|ruby|iex|powershell|pwsh)\b"
_DROPPER = re.compile(
    "|".join(
        (
            r"\b(?:https?|ftp)://",
            rf"\b(?:curl|wget|iwr|irm|invoke-webrequest)\b.{{0,500}}?(?<!\|)\|\s*(?:sudo\s+)?(?:\S{{0,50}}/)?{_SHELL}",
            r"(?:[$<]\(|`)\s*(?:curl|wget)\b",
            r"\bnode(?:js|\.exe)?\s+(?:-\S{1,100}\s+){0,10}(?:-e|-p|-pe|--eval|--print)(?![\w-])",
            r"\bpython[\d.]{0,5}\s+-c\b|\b(?:perl|ruby)\s+-e\b",
            r"\bbase64\s+(?:-\S{1,20}\s+){0,5}(?:-[a-z]{0,3}d|--decode)|\batob\s*\(|frombase64string|['\"]base64['\"]\s*\)",
            r"\b(?:powershell|pwsh)\b.{0,200}?\s-e(?:nc\w*)?\s",
            r"\bchmod\s+(?:-\S{1,20}\s+){0,5}(?:[ugoa]*[+=][rw]*x|0?[1357][0-7]{2}\b)",
        )
    ),
    re.IGNORECASE | re.DOTALL,
)
_PYTHON_DROPPER = re.compile(rf"{_DROPPER.pattern}|\bb(?:64|32|85)decode\b", _DROPPER.flags)
# Popular libraries write these. The first is `node FILE` with its errors hidden. The others run nothing.
_HARMLESS_FORM = re.compile(
    r"""(?:node\s+-e\s+"try\s*\{\s*require\('\./[\w./-]+'\);?\s*\}\s*catch\s*(?:\(\w+\))?\s*\{\s*\}\s*\""""
    r"""|node\s+-e\s+"console\.log\('[^'"`$\\\n]*'\);?\"|chmod[ \t]+(?:[ua]?\+x|755)(?:[ \t]+(?:\./)?\w[\w./*-]*)+"""
    r"""|echo[ \t]+[^`$|;&<>\n]*)(?:\s*\|\|\s*(?:true|exit 0))?"""
)
# NuGet runs the PowerShell scripts in Visual Studio, and MSBuild imports the others into each build.
_NUGET_HOOK = re.compile(
    r"tools/(?:[^/]+/)?(?:init|install|uninstall)\.ps1"
    r"|build(?:Transitive|MultiTargeting|CrossTargeting)?/.+\.(?:props|targets)",
    re.IGNORECASE,
)


class Hooks(NamedTuple):
    found: list[Json]
    """The name, command and kind of each, worst first."""
    problem: GapError | None
    """Why there may be more."""


def read_hooks(ecosystem: str, archives: list[Json], scripts: Json | None = None) -> Hooks:
    """`scripts` are those in the npm registry's metadata, which can differ from the tarball's."""
    if ecosystem in ("oci", "mcpb"):
        return Hooks([], None)
    problem = next((GapError(**archive["problem"]) for archive in archives if archive["problem"]), None)
    if not problem and (not archives or not all(map(_is_a_package, archives))):
        problem = GapError("archive_unreadable", "The package has no manifest that can be read.")
    hooks = [*_script_hooks(mapping(scripts)), *(hook for archive in archives for hook in _hooks_in(archive))]
    worst_first = sorted(dict.fromkeys(hooks), key=lambda hook: _WORST_FIRST.index(hook[2]))
    found = [
        {"name": clipped(name), "command": clipped(command), "kind": kind}
        for name, command, kind in worst_first[:_SHOWN_HOOKS]
    ]
    return Hooks(found, problem)


def dependency_hooks(packages: list[Json]) -> list[Json]:
    """Returns the hooks, worst first. Each package has either an `archive` listing or the `scripts` that its registry
    states.
    """
    hooks = dict.fromkeys(
        (package["name"], package["version"], name, command, OPAQUE if _HARMLESS_FORM.fullmatch(command) else kind)
        for package in packages
        for name, command, kind in (
            _hooks_in(package["archive"]) if "archive" in package else _script_hooks(package["scripts"])
        )
    )
    worst_first = sorted(hooks, key=lambda hook: _WORST_FIRST.index(hook[-1]))[:_SHOWN_HOOKS]
    members = ("package", "version", "name", "command", "kind")
    return [dict(zip(members, map(clipped, hook), strict=True)) for hook in worst_first]


def classify_command(command: str) -> str:
    if _DROPPER.search(command):
        return DROPPER
    steps = [step.strip() for step in re.split(r"&&|\|\||;", command)]
    doing = [step for step in steps if step not in ("true", "exit 0")]
    return NATIVE_BUILD if doing and all(map(_NATIVE_BUILD.fullmatch, doing)) else OPAQUE


def _is_a_package(archive: Json) -> bool:
    manifest = manifest_text(archive)
    if archive["kind"] == "npm":
        return isinstance(load_json(manifest or ""), dict)
    return manifest is not None or archive["kind"] == "sdist"


def _script_hooks(scripts: Json) -> Iterator[tuple[str, str, str]]:
    for name in INSTALL_SCRIPTS:
        if command := text(scripts.get(name)):
            yield name, command, classify_command(command)


def _hooks_in(archive: Json) -> Iterator[tuple[str, str, str]]:
    if archive["kind"] == "npm":
        manifest = mapping(load_json(manifest_text(archive) or ""))
        scripts = mapping(manifest.get("scripts"))
        has_its_own = scripts.get("install") or scripts.get("preinstall")
        if "binding.gyp" in archive["entries"] and not has_its_own and manifest.get("gypfile") is not False:
            scripts = scripts | {"install": "node-gyp rebuild"}
        yield from _script_hooks(scripts)
    elif archive["kind"] == "nupkg":
        for name in filter(_NUGET_HOOK.fullmatch, archive["entries"]):
            yield name, "runs when the package is installed in a project, or that project is built", OPAQUE
    elif archive["kind"] == "sdist":
        yield from ((name, what, OPAQUE) for name, what in sdist_hooks(archive))
    else:
        # In a .pth file, these lines are themselves the code that runs.
        yield from (
            (name, what, DROPPER if _PYTHON_DROPPER.search(what) else OPAQUE) for name, what in wheel_hooks(archive)
        )
