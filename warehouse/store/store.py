"""A store: its sweeps, a copy of each rubric that has scored them, and the columns that plugins added."""

import copy
import hashlib
import json
import logging
import re
import shlex
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from warehouse.errors import UsageError, did_you_mean, require_extra
from warehouse.kind import TargetKind
from warehouse.registry import adopt, declaration
from warehouse.rubric.loading import load_rubric, shipped_ids
from warehouse.rubric.model import Rubric
from warehouse.store.manifest import DataFile
from warehouse.store.storage import FolderStorage, Storage
from warehouse.store.sweep_folder import PACK, MissingFileError, SweepFolder
from warehouse.store.tables import SCORES
from warehouse.store.unpacking import unpacked

Location = str | Path
"""A store's folder or URL."""

FORMAT = 1
_MARKER = "store.json"
_PLUGINS = "plugins"
# A Path makes one slash of a URL's two.
_URL = re.compile(r"\s*((?i:s3|https?)(?=:/)|[A-Za-z][A-Za-z0-9+.-]+(?=://))://?(.*)", re.DOTALL)
_SWEEP_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def check_sweep_name(name: str) -> None:
    if not _SWEEP_NAME.fullmatch(name):
        raise UsageError(f"{name!r} cannot name a sweep; use up to 100 letters, digits, dots, hyphens or underscores.")


def storage_at(location: Location | Storage) -> Storage:
    if isinstance(location, Storage):
        return location
    if not (url := _URL.fullmatch(str(location))):
        return FolderStorage(Path(location))
    if (scheme := url[1].lower()) not in ("s3", "https", "http"):
        raise UsageError(f"A store cannot be at a URL of {scheme}://; give a folder, or a URL of s3:// or https://.")
    require_extra("s3", "obstore", "fsspec")
    from warehouse.store.remote.bucket import BucketStorage
    from warehouse.store.remote.published import PublishedStorage

    return (BucketStorage if scheme == "s3" else PublishedStorage)(f"{scheme}://{url[2].rstrip().rstrip('/')}")


def _misnamed(folder: SweepFolder) -> str:
    source = shlex.join([folder.storage.location, "--sweep", folder.name])
    return (
        f"The folder {folder.prefix!r} holds sweep {folder.stored_name!r}, and was copied or renamed by hand, so it is "
        f"left out; run sweepmark import {source} --as NAME, and then delete the folder."
    )


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("sweepmark").warning(message)


class Store:
    def __init__(self, location: Location | Storage) -> None:
        """Opens an existing store."""
        self.storage = storage_at(location)
        self._location = self.storage.location if isinstance(location, Storage) else location
        self._shown: tuple[str, ...] = ("*",)
        self.check_format()

    def check_format(self) -> None:
        """Checks the store's format, and registers the columns that the store declares."""
        if (marker := self.storage.read(key := _MARKER)) is None:
            raise UsageError(f"There is no store at {self._location}; run a sweep first, or name one with --store.")
        try:
            if (found := int(json.loads(marker)["format"])) > FORMAT:
                raise UsageError(
                    f"The store at {self._location} has format {found}, newer than {FORMAT}; upgrade Sweepmark."
                )
            for name in self.storage.names(_PLUGINS):
                if not name.startswith("."):
                    adopt(self.storage.read(key := f"{_PLUGINS}/{name}"))
        except (ValueError, KeyError, TypeError):
            raise self._damaged(key) from None

    @property
    def root(self) -> Path:
        """The store's folder or, for a remote store, the folder of its caches on this machine."""
        return self.storage.local_folder

    @staticmethod
    def is_at(location: Location | Storage) -> bool:
        return storage_at(location).read(_MARKER) is not None

    @classmethod
    def open_or_create(cls, location: Location) -> "Store":
        storage = storage_at(location)
        if storage.local_folder.is_file():
            raise UsageError(f"{location} is a file; give --store a folder.")
        # Look for sweeps first, since a store that another command is creating gets its marker before any sweep.
        has_sweeps = "sweeps" in storage.names("")
        if not cls.is_at(storage):
            if has_sweeps:
                raise UsageError(f"{location} is no store, yet has a sweeps folder; choose another --store.")
            storage.create(_MARKER, json.dumps({"format": FORMAT}))
        return cls(storage)

    @classmethod
    def holding(cls, folder: SweepFolder) -> "Store":
        return cls(folder.storage)

    def showing(self, patterns: Iterable[str]) -> "Store":
        """The same store, which seems to hold only the sweeps whose names match one of the shell patterns."""
        narrowed = copy.copy(self)
        narrowed._shown = tuple(patterns)
        return narrowed

    def __setstate__(self, state: dict[str, object]) -> None:
        """Registers the store's columns in the process that unpickles it."""
        vars(self).update(state)
        self.check_format()

    def declare(self, kind: TargetKind) -> None:
        """Records a kind's columns. Call it before the first facts of that kind are written."""
        if declared := declaration(kind):
            self.storage.create(f"{_PLUGINS}/{hashlib.sha256(declared.encode()).hexdigest()}.json", declared)

    def folder(self, name: str) -> SweepFolder:
        """The folder of a sweep, planned yet or not."""
        check_sweep_name(name)
        if (folder := SweepFolder(self.storage, name)).is_misnamed:
            raise UsageError(_misnamed(folder))
        return folder

    def sweep(self, name: str) -> SweepFolder:
        """Returns a sweep's folder. For a single scan in a pack, that is a read-only copy."""
        folder = self.holder(name)
        return folder if folder.name == name else unpacked(folder, name)

    def holder(self, name: str) -> SweepFolder:
        """The folder in the store that has a sweep's rows: its own, or a pack."""
        folder = self.folder(name)
        if self._shows(name):
            if folder.exists:
                return folder
            if folder.is_single_scan and (packed := self._packed(name.__eq__)):
                return packed[name]
        hint = did_you_mean(name, (other.name for other in self.sweeps() if not other.is_pack))
        raise UsageError(f"The store has no sweep {name}{hint}; the sweeps view lists those it has.")

    def sweeps(self, known: Iterable[SweepFolder] = ()) -> list[SweepFolder]:
        """Every folder that counts, packs among them. Of those that are `known`, only new manifests are read.

        A misnamed folder is reported and left out, since its rows would count as those of another sweep.
        """
        folders = self.every_folder(known)
        for folder in (each for each in folders if each.is_misnamed):
            _warn_once(_misnamed(folder))
        folders = [each for each in folders if not each.is_misnamed]
        # A pattern can show some of the scans of a pack that is not shown whole.
        if any(re.match(r"scan-\d", pattern) for pattern in self._shown):
            packed = {name: pack for name, pack in self._packed(self._shows).items() if not self._shows(pack.name)}
            return [each for each in folders if each.name not in packed] + [*map(unpacked, packed.values(), packed)]
        return folders

    def every_folder(self, known: Iterable[SweepFolder] = ()) -> list[SweepFolder]:
        """The folders that count, and the misnamed ones too."""
        return self._folders(self._shows, known)

    def _folders(self, is_wanted: Callable[[str], object], known: Iterable[SweepFolder] = ()) -> list[SweepFolder]:
        """A pack is committed before the folders that it replaces are deleted, so listing again at the end finds any
        new pack.
        """
        folders = {each.name: each for each in known if each.storage is self.storage and not each.was_deleted()}
        for each in folders.values():
            each.refresh()

        def opened(name: str) -> SweepFolder:
            return folders.get(name) or SweepFolder(self.storage, name)

        while True:
            names = filter(is_wanted, self.storage.names("sweeps"))
            folders = {each.name: each for each in self.storage.map(opened, names) if each.exists}
            later = (name for name in self.storage.names("sweeps") if name not in folders and re.match(PACK, name))
            if not any(SweepFolder(self.storage, name).exists for name in filter(is_wanted, later)):
                replaced = {name for each in folders.values() if each.is_pack for name in each.replaced_folders}
                return [each for name, each in folders.items() if name not in replaced]

    def _packed(self, is_wanted: Callable[[str], object]) -> dict[str, SweepFolder]:
        """The pack of each wanted single scan that is in one."""

        def read() -> dict[str, SweepFolder]:
            packs = self._folders(re.compile(PACK).match)
            return {name: pack for pack in packs for name in filter(is_wanted, pack.sweep_names())}

        try:
            return read()
        except MissingFileError:
            # Another command has just merged a pack into a larger one.
            return read()

    def sweep_names(self) -> list[str]:
        """Reads no manifest, so it also names the sweeps that are being planned."""
        return list(filter(self._shows, self.storage.names("sweeps")))

    def _shows(self, sweep: str) -> bool:
        """A pack is shown only by a pattern that matches every single scan, or every visitor's scan."""
        return any(fnmatchcase(re.sub(PACK, "scan-?", sweep), pattern) for pattern in self._shown)

    def check_rubric_name(self, rubric: Rubric) -> None:
        """Only a draft may change under its name."""
        if self.storage.read(f"rubrics/{rubric.id}.sha256") not in (None, rubric.content_hash.encode()):
            raise UsageError(
                f"The store was scored with other content under the name {rubric.id}; "
                "give this rubric a new version, or one that ends in -draft."
            )

    def keep_rubric(self, rubric: Rubric) -> None:
        if not rubric.is_draft:
            self.storage.create(f"rubrics/{rubric.id}.sha256", rubric.content_hash)
        self.check_rubric_name(rubric)
        self.storage.create(f"rubrics/{rubric.content_hash}.json", rubric.canonical_json)

    def rubric(self, content_hash: str) -> Rubric:
        key = f"rubrics/{content_hash}.json"
        try:
            return Rubric.model_validate_json(self.storage.read(key) or b"")
        except ValueError:
            raise self._damaged(key) from None

    def _damaged(self, key: str) -> UsageError:
        return UsageError(f"{self.storage.place(key)} is damaged; restore it from a copy of the store.")

    def rubrics(self) -> list[Rubric]:
        """Returns the rubrics under which some sweep has scores. For a draft that has changed, it is the content that
        scored last.
        """
        return self.newest_rubrics(file for folder in self.sweeps() for file in folder.files(SCORES.name))

    def newest_rubrics(self, scores: Iterable[DataFile]) -> list[Rubric]:
        hashes = {file.rubric: str(file.rubric_hash) for file in sorted(scores, key=lambda file: file.scored_at or "")}
        return list(map(self.rubric, hashes.values()))


def require_store(location: Location) -> None:
    """Creates the store if need be, and raises if it cannot be used."""
    Store.open_or_create(location)


def open_if_there(location: Location) -> Store | None:
    return Store(location) if Store.is_at(location) else None


def find_rubric(name_or_file: str, store: Store | None) -> Rubric:
    """A shipped rubric, a file, or else the store's copy of a rubric of that name."""
    if store and name_or_file not in shipped_ids() and not Path(name_or_file).is_file():
        kept = {rubric.id: rubric for rubric in store.rubrics()}
        return kept.get(name_or_file) or load_rubric(name_or_file, kept)
    return load_rubric(name_or_file)
