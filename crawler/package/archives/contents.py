"""Lists a package's archive and keeps its build files, so that hooks can be classified again without it."""

import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import unquote

from crawler.package.archives.walk import (
    FILE,
    FOLDER,
    GZIP_MAGIC,
    ZIP_MAGIC,
    ArchiveBudget,
    Member,
    ambiguous,
    magic_of,
    reading,
    safe_name,
    tar_members,
    zip_members,
)
from pipelines.formats.shapes import Json, utf8
from pipelines.observations import GapError
from pipelines.package.hooks_metadata import modules_read_by_backend
from pipelines.package.manifests import MANIFEST_PATHS

_BUILD_FILES = {
    "sdist": r"pyproject\.toml|setup\.cfg|hatch\.toml",
    "wheel": r"[^/]+\.dist-info/(WHEEL|entry_points\.txt)|([^/]+\.data/.+/)?[^/]*\.pth",
    "nupkg": r"\.mcp/server\.json|tools/[^/]+/[^/]+/DotnetToolSettings\.xml",
}
_KEPT_BYTES = 8 * 2**20


def observe_archive(file: Path, kind: str, budget: ArchiveBudget | None = None) -> Json:
    """Lists an archive whose `kind` is npm, sdist, wheel, nupkg or mcpb. If reading fails, the listing holds the files
    read so far.
    """
    archive: Json = {"kind": kind, "entries": [], "files": {}, "problem": None}
    wanted = re.compile(f"{MANIFEST_PATHS[kind]}|{_BUILD_FILES.get(kind, '(?!)')}", re.IGNORECASE)
    try:
        with reading():
            _keep(members(file, kind, budget), wanted.fullmatch, archive["files"], archive["entries"])
            if kind == "sdist" and (modules := modules_read_by_backend(archive)):
                _keep(members(file, kind), modules.__contains__, archive["files"], [])
    except GapError as problem:
        archive["problem"] = problem.as_problem()
    return archive


def members(file: Path, kind: str, budget: ArchiveBudget | None = None) -> Iterator[Member]:
    """Lists the archive's files, under the names that its installer would give them."""
    magic = magic_of(file)
    is_zip = kind != "npm" and (kind != "sdist" or magic.startswith(ZIP_MAGIC))
    if kind == "sdist" and magic.startswith(GZIP_MAGIC) and zipfile.is_zipfile(file):
        raise ambiguous("the file is both a tar and a zip")
    top, seen = None, set()
    for member in (zip_members if is_zip else tar_members)(file, budget or ArchiveBudget()):
        if member.kind == FOLDER:
            continue
        if member.kind != FILE:
            raise GapError("archive_link", f"{member.name[:200]!a} is a {member.kind}, not a file.")
        name = _installed_name(member.name, kind)
        if kind in ("npm", "sdist"):
            folder, _, name = name.partition("/")
            top = top or folder
            if kind == "sdist" and (folder != top or not name):
                raise ambiguous("the sdist is not all in one folder")
        # npm's own packer has written some files twice, and every reader takes the last.
        if name in seen and (kind != "npm" or name == "package.json"):
            raise ambiguous(f"there are two entries named {name[:200]!a}")
        seen.add(name)
        if name:
            yield member._replace(name=name)


def _installed_name(name: str, kind: str) -> str:
    if kind in ("wheel", "sdist") and "\\" in name:
        raise ambiguous(f"{name[:200]!a} is another path on Windows")
    if kind in ("nupkg", "mcpb"):
        return safe_name((unquote(name) if kind == "nupkg" else name).replace("\\", "/"))
    return name


def _keep(files: Iterator[Member], is_wanted: Callable[[str], object], kept: Json, names: list[str]) -> None:
    bytes_left, folded = _KEPT_BYTES, set()
    for member in files:
        names.append(member.name)
        if not is_wanted(member.name):
            continue
        if member.name.lower() in folded:
            raise ambiguous(f"{member.name[:200]!a} is there twice, in different letter case")
        folded.add(member.name.lower())
        bytes_left -= member.size
        if bytes_left < 0:
            raise GapError(
                "archive_bomb", f"{member.name[:200]!a} takes the build files over {_KEPT_BYTES // 2**20} MiB."
            )
        with member.open() as stream:
            kept[member.name] = utf8(stream.read(member.size))
