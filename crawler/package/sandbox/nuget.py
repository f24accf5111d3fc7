"""Unpacks a .NET tool, which ships with all that it needs but the runtime."""

import asyncio
import platform
import re
from pathlib import Path
from typing import Any

from packageurl import PackageURL

from crawler.package.archives.contents import observe_archive
from crawler.package.archives.unpack import unpack
from crawler.package.sandbox import runtimes
from crawler.package.sandbox.bubblewrap import PACKAGE, SandboxSpec
from crawler.package.sandbox.install import Install, Program, shipped_text
from pipelines.formats.shapes import Json, load_json, load_xml, mapping, text
from pipelines.observations import GapError
from pipelines.package.manifests import manifest_text
from pipelines.package.trees_formats import Identity

_SETTINGS = re.compile(r"tools/([^/]+)/([^/]+)/DotnetToolSettings\.xml", re.IGNORECASE)
_PLATFORMS = ("linux-arm64" if platform.machine() == "aarch64" else "linux-x64", "linux", "unix", "any")
_ENVIRONMENT = {
    "DOTNET_ROLL_FORWARD": "Major",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY": "0",
    # That feature maps one huge file, which the sandbox's limit on file size would refuse.
    "DOTNET_EnableWriteXorExecute": "0",
}


async def install_nuget(install: Install) -> Program:
    nuspec = _xml(manifest_text(install.archive) or "")
    name, version = (text(nuspec.findtext(f"{{*}}metadata/{{*}}{field}")) for field in ("id", "version"))
    file, archive = install.file, install.archive
    place, settings = _tool_settings(archive)
    if choices := {each.get("RuntimeIdentifier"): each.get("Id") for each in settings.iter("RuntimeIdentifierPackage")}:
        file, archive = await _for_this_platform(install, choices, version)
        place, settings = _tool_settings(archive)
    folder = install.folder / "package"
    await asyncio.to_thread(unpack, file, "nupkg", folder)
    command = settings.find("Commands/Command")
    entry_point = f"{place}/{'' if command is None else command.get('EntryPoint')}"
    if entry_point not in archive["entries"]:
        raise GapError("no_entry_point", "Its DotnetToolSettings.xml names no file of the package.")
    install.tree = shipped_dotnet_tree(("nuget", name, version), folder / entry_point)
    if command.get("Runner") == "executable":
        if f"{entry_point}.dll" not in archive["entries"] or f"{place}/libhostfxr.so" in archive["entries"]:
            return Program([f"{PACKAGE}/{entry_point}"], SandboxSpec({PACKAGE: folder}, _ENVIRONMENT))
        # The executable is only a launcher that looks for an installed .NET, so run the DLL.
        entry_point += ".dll"
    dotnet = runtimes.dotnet()
    spec = SandboxSpec(dotnet.mounts | {PACKAGE: folder}, _ENVIRONMENT)
    return Program([str(dotnet.executable), f"{PACKAGE}/{entry_point}"], spec)


def shipped_dotnet_tree(root: Identity, entry_point: Path) -> Json | None:
    deps = shipped_text(entry_point.with_name(f"{entry_point.name.removesuffix('.dll')}.deps.json"))
    return {"format": "dotnet", "root": root, "deps": deps} if mapping(load_json(deps)).get("targets") else None


def _xml(content: str) -> Any:
    if (element := load_xml(content.encode())) is None:
        raise GapError("archive_unreadable", "The package's nuspec or DotnetToolSettings.xml is missing or not XML.")
    return element


def _tool_settings(archive: Json) -> tuple[str, Any]:
    """The folder of the build for the newest framework, and its settings."""
    builds = list(filter(None, map(_SETTINGS.fullmatch, archive["files"])))
    if not builds:
        raise GapError("no_entry_point", "The package is not a .NET tool.")
    if not (fitting := [build for build in builds if build[2].lower() in _PLATFORMS]):
        raise GapError("unsupported_platform", f"The tool has no build for {_PLATFORMS[0]}.")
    newest = max(fitting, key=lambda build: [int(number) for number in re.findall(r"\d{1,4}", build[1])])
    return newest[0].rpartition("/")[0], _xml(archive["files"][newest[0]])


async def _for_this_platform(install: Install, choices: dict[str, str], version: str) -> tuple[Path, Json]:
    name = next((choices[each] for each in _PLATFORMS if re.fullmatch(r"[\w.-]+", choices.get(each) or "")), None)
    if name is None:
        raise GapError("unsupported_platform", f"The tool has no package for {_PLATFORMS[0]}.")
    file = await install.download(PackageURL("nuget", None, name, version).to_string(), None)
    if file is None:
        raise GapError("install_failed", f"Its package for this platform, {name}, could not be downloaded.")
    archive = await asyncio.to_thread(observe_archive, file, "nupkg")
    if archive["problem"]:
        raise GapError(**archive["problem"])
    return file, archive
