"""Reads what npm has put on disk: each package's hooks, and the versions that its shrinkwrap pins."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from crawler.package.sandbox.install import shipped_json
from pipelines.formats.shapes import Json, mapping, text
from pipelines.package.hooks import INSTALL_SCRIPTS

SHRINKWRAP = "npm-shrinkwrap.json"


def packages_on_disk(project: Path) -> Iterator[tuple[str, Json]]:
    """Finds the installed packages by folder, as a lock file names them. A tarball can hold packages that no lock
    names.
    """
    waiting = ["node_modules"]
    while waiting:
        parent = waiting.pop()
        for name in sorted(os.listdir(project / parent)) if os.path.isdir(project / parent) else ():  # noqa: PTH112, PTH208
            if name.startswith("@"):
                waiting.append(f"{parent}/{name}")
            elif not name.startswith(".") and (project / parent / name).is_dir():
                waiting.append(f"{parent}/{name}/node_modules")
                yield f"{parent}/{name}", shipped_json(project / parent / name / "package.json")


def hook_listing(folder: Path, manifest: Json) -> Json | None:
    """Returns the files that decide what runs at install, as an archive listing. Returns None if nothing runs."""
    scripts = {name: command for name, command in mapping(manifest.get("scripts")).items() if name in INSTALL_SCRIPTS}
    entries = ["binding.gyp"] if (folder / "binding.gyp").is_file() else []
    if not (scripts or entries):
        return None
    kept = json.dumps({"scripts": scripts, "gypfile": manifest.get("gypfile") is not False})
    return {"kind": "npm", "entries": entries, "files": {"package.json": kept}}


def pinned_packages(shrinkwrap: Json) -> Iterator[Json]:
    """Returns each package's name, version, integrity and URL, from a lock file of any version."""
    listed = [
        (folder.rpartition("node_modules/")[2], mapping(each))
        for folder, each in mapping(shrinkwrap.get("packages")).items()
        if folder
    ]
    waiting = [] if listed else [shrinkwrap]
    while waiting:
        nested = [(name, mapping(each)) for name, each in mapping(waiting.pop().get("dependencies")).items()]
        listed += nested
        waiting += [each for _, each in nested]
    for installed_as, pin in listed:
        name, version = text(pin.get("name")) or installed_as, text(pin.get("version"))
        if version.startswith("npm:"):
            name, _, version = version.removeprefix("npm:").rpartition("@")
        if not (pin.get("inBundle") or pin.get("bundled")):
            yield {"name": name, "version": version} | {key: text(pin.get(key)) for key in ("integrity", "resolved")}
