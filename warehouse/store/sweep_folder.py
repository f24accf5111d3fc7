"""One sweep's files, and the log of manifests that says which of them count."""

import json
import re
import secrets
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.errors import UsageError
from warehouse.registry import KINDS, TargetKind
from warehouse.store.columns import Table, conform
from warehouse.store.files import create_exclusively, locked, sync
from warehouse.store.tables import SCAN_ATTEMPTS, SCORES, SWEEPS

SINGLE_SCAN = r"^scan-\d{8}T\d{6}-"
"""How the name of a sweep begins that holds one scan and has no list."""


class CommitConflictError(UsageError):
    """Another run committed work that this run was about to commit."""


class SweepInUseError(UsageError):
    pass


@dataclass(frozen=True)
class DataFile:
    """A Parquet file. Files of one `group` hold the same scans in the same order."""

    table: str
    path: str
    rows: int
    group: str | None = None
    extractor_version: int | None = None
    rubric: str | None = None
    rubric_hash: str | None = None
    scored_at: str | None = None
    """Tells which content of a draft is the newest."""
    superseded: int | None = None
    """Attempts that scores leave out, since another attempt at their target counts."""
    held_back: bool | None = None
    """Repeats that column of a sweep's description, so that no file has to be opened for it."""


@dataclass(frozen=True)
class Manifest:
    add: list[DataFile]
    remove: list[str] = field(default_factory=list)
    shards: list[int] = field(default_factory=list)


def new_id() -> str:
    return secrets.token_hex(8)


class FileWriter:
    """Writes one Parquet file, which no view reads until a manifest lists it."""

    def __init__(self, folder: "SweepFolder", table: str, schema: pa.Schema, **tags: Any) -> None:
        self._table = table
        self._tags = tags
        self._rows = 0
        self._path = folder.path / table / f"{new_id()}.parquet"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Dictionaries and statistics of whole bodies cost much and serve no query.
        keyed = [name for name in schema.names if name != "body"] if "body" in schema.names else True
        self._writer = pq.ParquetWriter(
            self._path, schema, compression="zstd", use_dictionary=keyed, write_statistics=keyed
        )

    def write(self, rows: pa.Table | pa.RecordBatch) -> None:
        if len(rows):
            self._writer.write(rows, row_group_size=122_880)
            self._rows += len(rows)

    def write_all(self, batches: Iterable[pa.RecordBatch], row_group_bytes: int = 16 * 2**20) -> DataFile:
        """Gathers small batches into row groups, one of which is all that it holds, and closes the file."""
        held: list[pa.RecordBatch] = []
        held_bytes = 0
        for batch in batches:
            held.append(batch)
            held_bytes += batch.nbytes
            if held_bytes >= row_group_bytes:
                self.write(pa.Table.from_batches(held))
                held, held_bytes = [], 0
        self.write(pa.Table.from_batches(held, self._writer.schema))
        return self.close()

    def close(self) -> DataFile:
        self._writer.close()
        for path in (self._path, self._path.parent, self._path.parent.parent):
            sync(path)
        return DataFile(self._table, f"{self._table}/{self._path.name}", self._rows, **self._tags)


class SweepFolder:
    def __init__(self, store_root: Path, name: str) -> None:
        self.name = name
        self.path = store_root / "sweeps" / name
        self._locks = store_root / "locks"
        self._files: dict[str, DataFile] = {}
        self._manifests_read = 0
        self.refresh()

    @property
    def exists(self) -> bool:
        return self._manifests_read > 0

    @property
    def is_single_scan(self) -> bool:
        return bool(re.match(SINGLE_SCAN, self.name))

    @property
    def is_held_back(self) -> bool:
        return any(file.held_back for file in self.files(SWEEPS.name))

    def refresh(self) -> list[Manifest]:
        """Reads and returns the manifests that are new to this object."""
        new = []
        while (path := self._next_manifest_path()).exists():
            try:
                raw = json.loads(path.read_bytes())
                manifest = Manifest([DataFile(**file) for file in raw["add"]], raw["remove"], raw["shards"])
            except (ValueError, KeyError, TypeError):
                raise UsageError(f"The manifest {path} is damaged; restore it from a copy of the store.") from None
            for removed in manifest.remove:
                del self._files[removed]
            self._files.update((file.path, file) for file in manifest.add)
            self._manifests_read += 1
            new.append(manifest)
        return new

    def commit(self, add: Iterable[DataFile], remove: Iterable[DataFile] = (), shards: Collection[int] = ()) -> None:
        """Adds and removes files in one step. `shards` are those whose targets the new files may hold.

        Each manifest takes the next free number, so of two runs of one shard, the second to commit must meet the
        first one's manifest.
        """
        manifest = Manifest(list(add), [file.path for file in remove], sorted(shards))
        content = asdict(manifest, dict_factory=lambda pairs: {key: each for key, each in pairs if each is not None})
        while not create_exclusively(self._next_manifest_path(), json.dumps(content)):
            for other in self.refresh():
                if set(other.shards) & set(shards) or set(other.remove) & set(manifest.remove):
                    raise CommitConflictError(f"Another run is writing sweep {self.name}; let it finish first.")
        # Later manifests stay unread, so that the next commit still checks them for conflicts.
        for removed in manifest.remove:
            del self._files[removed]
        self._files.update((file.path, file) for file in manifest.add)
        self._manifests_read += 1

    def files(self, table: str, group: str | None = None) -> list[DataFile]:
        return [file for file in self._files.values() if file.table == table and group in (None, file.group)]

    def all_files(self, group: str | None = None) -> list[DataFile]:
        """Given a group, leaves out the files of the other groups."""
        return [file for file in self._files.values() if group is None or file.group in (None, group)]

    def group_of(self, scan_id: str, part_id: str | None) -> str | None:
        """The group of files that holds a scan. A part is a group of its own until it is merged."""
        files = self.files(SCAN_ATTEMPTS.name)
        if len(files) == 1:
            return files[0].group
        if part_id and self.files(SCAN_ATTEMPTS.name, part_id):
            return part_id
        ids = pa.schema([SCAN_ATTEMPTS.schema.field("scan_id")])
        for file in files:
            if any(batch["scan_id"].index(scan_id).as_py() >= 0 for batch in self.batches(file, ids)):
                return file.group
        return None

    @cached_property
    def kind(self) -> TargetKind:
        return KINDS[self.description()["kind"] or "site"]

    @property
    def scans(self) -> int:
        """Counts every attempt."""
        return sum(file.rows for file in self.files(SCAN_ATTEMPTS.name))

    def facts(self, group: str | None, extractor_version: int | None = None) -> DataFile:
        """A group's facts under one extractor version, or else its newest."""
        files = self.files(self.kind.facts.name, group)
        return max(files, key=lambda file: (file.extractor_version == extractor_version, file.extractor_version or 0))

    @property
    def extractor_version(self) -> int:
        """The newest version under which, or a later one, every scan has facts."""
        versions = sorted(
            (each.extractor_version, each.group) for each in self._files.values() if each.extractor_version
        )
        return min({group: version for version, group in versions}.values(), default=sys.maxsize)

    def whole_scores(self, rubric_hash: str) -> DataFile | None:
        """The scores under a rubric's content, unless scans were added after them."""
        files = (file for file in self.files(SCORES.name) if file.rubric_hash == rubric_hash)
        return next((file for file in files if file.rows + (file.superseded or 0) == self.scans), None)

    def write(self, table: Table, rows: pa.Table, **tags: Any) -> DataFile:
        writer = FileWriter(self, table.name, table.schema, **tags)
        writer.write(rows)
        return writer.close()

    def batches(self, file: DataFile, schema: pa.Schema, rows: int = 2048) -> Iterator[pa.RecordBatch]:
        """Streams the schema's columns of a file. A batch never spans row groups, which bounds its size."""
        path = self.path / file.path
        try:
            with pq.ParquetFile(path) as parquet:
                present = set(parquet.schema_arrow.names)
                columns = [name for name in schema.names if name in present]
                for group in range(parquet.num_row_groups):
                    for batch in parquet.iter_batches(rows, row_groups=[group], columns=columns, use_threads=False):
                        yield conform(batch, schema)
        except (FileNotFoundError, pa.ArrowInvalid):
            raise UsageError(f"{path} is missing or damaged; restore it from a copy of the store.") from None

    def description(self) -> dict[str, Any]:
        """The sweep's row of the `sweeps` view."""
        (file,) = self.files(SWEEPS.name)
        (row,) = next(self.batches(file, SWEEPS.schema)).to_pylist(maps_as_pydicts="strict")
        return dict(row)

    def describe(self, row: dict[str, Any], also_add: Sequence[DataFile] = ()) -> None:
        file = self.write(SWEEPS, pa.Table.from_pylist([row], SWEEPS.schema), held_back=row.get("held_back"))
        self.commit([file, *also_add], remove=self.files(SWEEPS.name))

    @contextmanager
    def running(self, *, shared: bool = False) -> Iterator[None]:
        """Keeps a second command away from this sweep. The shards of one run can share it."""
        with locked(self._locks / f"{self.name}.run", shared=shared, wait=False) as acquired:
            if not acquired:
                raise SweepInUseError(f"Sweep {self.name} is in use by another command; let that finish first.")
            self.refresh()
            yield

    def writing(self) -> AbstractContextManager[bool]:
        """Keeps `discard_uncommitted` away from files that are yet to be committed."""
        return locked(self._locks / f"{self.name}.write", shared=True)

    def discard_uncommitted(self) -> None:
        """Deletes files that a killed run left behind, and those that a manifest has replaced."""
        with locked(self._locks / f"{self.name}.write", wait=False) as acquired:
            if not acquired:
                return
            self.refresh()
            for path in self.path.glob("*/*"):
                name = f"{path.parent.name}/{path.name}"
                if name not in self._files and (path.suffix == ".parquet" or path.name.startswith(".")):
                    path.unlink()

    def _next_manifest_path(self) -> Path:
        return self.path / "manifests" / f"{self._manifests_read:08}.json"
