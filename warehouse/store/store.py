"""A store: a folder of sweeps, and a copy of each rubric that has scored them."""

import json
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from warehouse.errors import UsageError, did_you_mean
from warehouse.rubric.loading import load_rubric, shipped_ids
from warehouse.rubric.model import Rubric
from warehouse.store.files import create_exclusively
from warehouse.store.sweep_folder import DataFile, SweepFolder
from warehouse.store.tables import SCORES

FORMAT = 1
_MARKER = "store.json"
_SWEEP_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def check_sweep_name(name: str) -> None:
    if not _SWEEP_NAME.fullmatch(name):
        raise UsageError(f"{name!r} cannot name a sweep; use up to 100 letters, digits, dots, hyphens or underscores.")


class Store:
    def __init__(self, root: Path, shown: Iterable[str] = ("*",)) -> None:
        """Opens an existing store. It seems to hold only the sweeps whose names match a shell pattern of `shown`."""
        self.root, self._shown = root.absolute(), tuple(shown)
        try:
            found = int(json.loads((self.root / _MARKER).read_bytes())["format"])
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"There is no store at {root}; run a sweep first, or name one with --store.") from None
        except (ValueError, KeyError, TypeError):
            raise UsageError(f"{root / _MARKER} is damaged; restore it from a copy of the store.") from None
        if found > FORMAT:
            raise UsageError(f"The store at {root} has format {found}, newer than {FORMAT}; upgrade Sweepmark.")

    @staticmethod
    def is_at(root: Path) -> bool:
        return (root / _MARKER).is_file()

    @classmethod
    def open_or_create(cls, root: Path) -> "Store":
        if root.exists() and not root.is_dir():
            raise UsageError(f"{root} is a file; give --store a folder.")
        # In this order, since a store that another command is creating has its marker before any sweep.
        has_sweeps = (root / "sweeps").exists()
        if not cls.is_at(root):
            if has_sweeps:
                raise UsageError(f"{root} is no store, yet has a sweeps folder; choose another --store.")
            create_exclusively(root / _MARKER, json.dumps({"format": FORMAT}))
        return cls(root)

    def folder(self, name: str) -> SweepFolder:
        """The folder of a sweep, planned yet or not."""
        check_sweep_name(name)
        return SweepFolder(self.root, name)

    def sweep(self, name: str) -> SweepFolder:
        folder = self.folder(name)
        if not (folder.exists and self._shows(name)):
            hint = did_you_mean(name, (other.name for other in self.sweeps()))
            raise UsageError(f"The store has no sweep {name}{hint}; the sweeps view lists those it has.")
        return folder

    def sweeps(self) -> list[SweepFolder]:
        return [folder for name in self.sweep_names() if (folder := SweepFolder(self.root, name)).exists]

    def sweep_names(self) -> list[str]:
        """Reads no manifest, so it also names the sweeps that are being planned."""
        return sorted(path.name for path in self.root.glob("sweeps/*") if self._shows(path.name))

    def _shows(self, sweep: str) -> bool:
        return any(fnmatchcase(sweep, pattern) for pattern in self._shown)

    def check_rubric_name(self, rubric: Rubric) -> None:
        """Only a draft may change under its name."""
        pin = self.root / "rubrics" / f"{rubric.id}.sha256"
        if pin.exists() and pin.read_text() != rubric.content_hash:
            raise UsageError(
                f"The store was scored with other content under the name {rubric.id}; "
                "give this rubric a new version, or one that ends in -draft."
            )

    def keep_rubric(self, rubric: Rubric) -> None:
        if not rubric.is_draft:
            create_exclusively(self.root / "rubrics" / f"{rubric.id}.sha256", rubric.content_hash)
        self.check_rubric_name(rubric)
        create_exclusively(self.root / "rubrics" / f"{rubric.content_hash}.json", rubric.canonical_json)

    def rubric(self, content_hash: str) -> Rubric:
        path = self.root / "rubrics" / f"{content_hash}.json"
        try:
            return Rubric.model_validate_json(path.read_bytes())
        except ValueError:
            raise UsageError(f"{path} is damaged; restore it from a copy of the store.") from None

    def rubrics(self) -> list[Rubric]:
        """Those under which some sweep has scores. Of a draft with several contents, the one that scored last."""
        return self.newest_rubrics(file for folder in self.sweeps() for file in folder.files(SCORES.name))

    def newest_rubrics(self, scores: Iterable[DataFile]) -> list[Rubric]:
        hashes = {file.rubric: str(file.rubric_hash) for file in sorted(scores, key=lambda file: file.scored_at or "")}
        return list(map(self.rubric, hashes.values()))


def find_rubric(name_or_file: str, store_root: Path) -> Rubric:
    """A shipped rubric, a file, or else the store's copy of a rubric of that name."""
    if name_or_file not in shipped_ids() and not Path(name_or_file).is_file() and Store.is_at(store_root):
        kept = {rubric.id: rubric for rubric in Store(store_root).rubrics()}
        return kept.get(name_or_file) or load_rubric(name_or_file, kept)
    return load_rubric(name_or_file)
