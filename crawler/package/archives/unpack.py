"""Unpacks bundles and image layers. Nothing is written outside the folder, and all of it is readable by anyone."""

import errno
import os
import posixpath
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from crawler.package.archives.contents import members
from crawler.package.archives.walk import (
    DEVICE,
    FILE,
    FOLDER,
    SYMLINK,
    ArchiveBudget,
    Member,
    reading,
    safe_name,
    tar_members,
)
from pipelines.observations import GapError

_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_LINK_HOPS = 40
_DEPTH = 200
_IMAGE_ENTRIES = 500_000
# Zips made on Windows mark nothing as executable, and the sandbox's user owns none of the files.
_MODE = 0o755


def unpack(file: Path, kind: str, folder: Path) -> None:
    make_folders(folder)
    with reading(), _writing():
        for member in members(file, kind):
            make_folders((folder / member.name).parent)
            _write(member, folder / member.name)


def unpack_layers(layers: list[Path], root: Path, size: int, seconds: float) -> None:
    make_folders(root)
    budget, deadline = ArchiveBudget(_IMAGE_ENTRIES, size), monotonic() + seconds
    with reading(), _writing():
        for layer in layers:
            # A whiteout hides only files of lower layers, even if it comes after a file of its own layer.
            made: set[Path] = set()
            for member in tar_members(layer, budget, is_layer=True):
                if monotonic() > deadline:
                    raise GapError("install_over_limit", f"Unpacking the image took more than {seconds:g} s.")
                if member.name:
                    _apply(member, root, made)


def make_folders(folder: Path) -> None:
    if not folder.is_dir():
        make_folders(folder.parent)
        folder.mkdir()
        folder.chmod(_MODE)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _within(root: Path, name: str) -> Path:
    """The path that a name has for a process whose root is `root`, with every link followed."""
    done: list[str] = []
    ahead, hops = name.split("/")[::-1], 0
    while ahead:
        part = ahead.pop()
        if part == "..":
            del done[-1:]
        elif part not in ("", "."):
            path = root.joinpath(*done, part)
            if path.is_symlink():
                target, hops = str(path.readlink()), hops + 1
                done = [] if target.startswith("/") else done
                ahead += target.split("/")[::-1]
            else:
                done.append(part)
            if hops > _LINK_HOPS or len(done) > _DEPTH:
                raise GapError("archive_link", f"The links in {name[:200]!a} loop, or lead too deep.")
    return root.joinpath(*done)


def _apply(member: Member, root: Path, made: set[Path]) -> None:
    above, name = posixpath.split(member.name)
    folder = _within(root, above)
    if name == _OPAQUE:
        made.update([folder, *folder.parents])
        _hide(folder, made)
    elif name.startswith(_WHITEOUT):
        if hidden := safe_name(name.removeprefix(_WHITEOUT)):
            _hide(folder / hidden, made)
    elif member.kind != DEVICE:
        path = folder / name
        make_folders(folder)
        if folder not in made:
            made.update(path.parents)
        made.add(path)
        if member.kind != FOLDER or path.is_symlink() or not path.is_dir():
            remove(path)
            _create(member, path, root)


def _create(member: Member, path: Path, root: Path) -> None:
    if member.kind == FOLDER:
        make_folders(path)
    elif member.kind == FILE:
        _write(member, path)
    elif member.kind == SYMLINK:
        path.symlink_to(member.link)
    else:
        above, name = posixpath.split(safe_name(member.link.lstrip("/")))
        os.link(_within(root, above) / name, path, follow_symlinks=False)


def _hide(path: Path, made: set[Path]) -> None:
    if path not in made:
        remove(path)
    elif path.is_dir() and not path.is_symlink():
        for child in list(path.iterdir()):
            _hide(child, made)


def _write(member: Member, path: Path) -> None:
    with member.open() as source, path.open("xb") as target:
        shutil.copyfileobj(source, target)
    path.chmod(_MODE)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise GapError("install_over_limit", "The disk has no room to unpack the package.") from error
        raise GapError("archive_unreadable", f"The archive's entries clash: {error.strerror}.") from error
