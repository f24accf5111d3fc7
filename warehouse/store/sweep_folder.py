"""One sweep's files, and the log of manifests that says which of them count."""

import json
import re
import secrets
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.errors import UsageError
from warehouse.kind import TargetKind
from warehouse.registry import kind_named, kinds
from warehouse.rubric.model import Rubric
from warehouse.store.columns import Table, conform
from warehouse.store.forgotten import ForgottenHosts
from warehouse.store.host_names import REMOVED_NAME, is_named_after_a_host
from warehouse.store.manifest import DataFile, Manifest, damaged_manifest, parse_manifest
from warehouse.store.storage import Storage
from warehouse.store.tables import SCAN_ATTEMPTS, SCORES, SWEEPS, TARGETS

PACK = r"^scan-pack-[0-9a-f]{16}"
"""How the name of a pack begins: a folder whose files hold many single scans, each under its own sweep's name."""
SINGLE_SCAN = rf"^scan-\d{{8}}T\d{{6}}-|{PACK}"
"""How the name of a sweep begins that holds one scan and has no list, or that of a pack of them."""
VISITORS_SUFFIX = "-visitor"
"""Ends the names of the scans that a public service's visitors asked for, and of their packs."""
_MOST_MANIFESTS_AT_ONCE = 64
_DISPOSABLE = re.compile(r"[^/]+/([^/]+\.parquet|\.[^/]*)")


class CommitConflictError(UsageError):
    """Another run committed work that this run was about to commit."""


class SweepInUseError(UsageError):
    pass


class MissingFileError(UsageError):
    """A file is damaged or gone. Another command may have replaced it."""


def new_id() -> str:
    return secrets.token_hex(8)


class FileWriter:
    """Writes one Parquet file, which no view reads until a manifest lists it."""

    def __init__(self, folder: "SweepFolder", table: str, schema: pa.Schema, name: str = "", **tags: Any) -> None:
        self._file = DataFile(table, f"{table}/{name or new_id()}.parquet", 0, **tags)
        self._rows = 0
        self._storing = ExitStack()
        path = self._storing.enter_context(folder.storage.writing(folder.key(self._file)))
        # Dictionaries and statistics of whole bodies cost much and serve no query.
        keyed = [name for name in schema.names if name != "body"] if "body" in schema.names else True
        # At level 3 zstd looks 2 MiB back, and so finds the last copy of a page that a site sends with small changes.
        self._writer = pq.ParquetWriter(
            path,
            schema,
            compression="zstd",
            compression_level={"body": 3},
            use_dictionary=keyed,
            write_statistics=keyed,
        )

    def write(self, rows: pa.Table | pa.RecordBatch) -> None:
        if len(rows):
            self._writer.write(rows, row_group_size=122_880)
            self._rows += len(rows)

    def write_all(self, batches: Iterable[pa.RecordBatch], row_group_bytes: int = 16 * 2**20) -> DataFile:
        """Writes all batches and closes the file. It holds only one row group in memory at a time."""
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
        self._storing.close()
        return replace(self._file, rows=self._rows)


class SweepFolder:
    def __init__(self, storage: Storage, name: str) -> None:
        self.name = name
        self.storage = storage
        self.prefix = f"sweeps/{name}"
        self._files: dict[str, DataFile] = {}
        self._groups: dict[str | None, list[DataFile]] = {}
        self.retired: set[str] = set()
        """The paths that manifests have removed or discarded."""
        self._manifests_read = 0
        self._last_manifest: Manifest | None = None
        self.refresh()

    @property
    def exists(self) -> bool:
        return bool(self._files)

    @property
    def is_single_scan(self) -> bool:
        return bool(re.match(SINGLE_SCAN, self.name))

    @property
    def is_pack(self) -> bool:
        return bool(re.match(PACK, self.name))

    @property
    def commits(self) -> int:
        return self._manifests_read

    @property
    def replaced_folders(self) -> list[str]:
        return [name for file in self.files(SWEEPS.name) for name in (file.replaces or "").split()]

    def sweep_names(self) -> list[str]:
        """The values of the column `sweep` in its files."""
        if not self.is_pack:
            return [self.name]
        batches = self.batches(self.files(SWEEPS.name)[0], pa.schema([SWEEPS.schema.field("sweep")]), 2**17)
        return [name for batch in batches for name in batch["sweep"].to_pylist()]

    @property
    def is_held_back(self) -> bool:
        return any(file.held_back for file in self.files(SWEEPS.name))

    @cached_property
    def stored_name(self) -> str:
        """The name under which the folder was written."""
        (file,) = self.files(SWEEPS.name)
        if file.sweep:
            return file.sweep
        return str(next(self.batches(file, pa.schema([SWEEPS.schema.field("sweep")])))["sweep"][0])

    @property
    def is_misnamed(self) -> bool:
        """Whether the folder was copied or renamed by hand."""
        files = self.files(SWEEPS.name)
        # A store of the first release may hold thousands of single scans, whose random names nobody types.
        if len(files) != 1 or (not files[0].sweep and re.fullmatch(r"scan-[\dT]+-[0-9a-f]{6}", self.name)):
            return False
        return self.stored_name != self.name

    def was_deleted(self) -> bool:
        """Whether the sweep that this object has read is gone. Another may have taken its name since."""
        if self._last_manifest is None:
            return False
        content = self.storage.read(key := self._manifest_key(self._manifests_read - 1))
        return content is None or parse_manifest(content, self.storage.place(key)) != self._last_manifest

    def refresh(self) -> list[Manifest]:
        """Reads and returns the manifests that are new to this object."""
        new: list[Manifest] = []
        while True:
            ahead = min(2 * len(new) + 1, _MOST_MANIFESTS_AT_ONCE)
            keys = [self._manifest_key(self._manifests_read + each) for each in range(ahead)]
            for key, content in zip(keys, self.storage.map(self.storage.read, keys), strict=True):
                if content is None:
                    return new
                new.append(manifest := parse_manifest(content, self.storage.place(key)))
                if not all(path in self._files for path in manifest.remove):
                    raise damaged_manifest(self.storage.place(key))
                self._apply(manifest)

    def commit(self, add: Iterable[DataFile], remove: Iterable[DataFile] = (), shards: Collection[int] = ()) -> None:
        """Adds and removes files in one step. `shards` are those whose targets the new files may hold.

        Each manifest takes the next free number, so of two runs of one shard, the second to commit must meet the
        first one's manifest.
        """
        manifest = Manifest(list(add), [file.path for file in remove], sorted(shards))
        conflict = CommitConflictError(f"Another run is writing sweep {self.name}; let it finish first.")
        while True:
            if any(file.path in self.retired for file in manifest.add) or not self._files.keys() >= {*manifest.remove}:
                raise conflict
            if self._append(manifest):
                return
            # If a request was repeated because its response was lost, the manifest that is already there is our own.
            newer = self.refresh()
            others = [other for other in newer if not (other.add and other == manifest)]
            if any(set(other.shards) & set(shards) for other in others):
                raise conflict
            if len(others) < len(newer):
                return

    def _append(self, manifest: Manifest) -> bool:
        """Returns False if the next number is taken."""
        content = asdict(manifest, dict_factory=lambda pairs: {key: each for key, each in pairs if each is not None})
        if is_free := self.storage.create(self._manifest_key(self._manifests_read), json.dumps(content)):
            # Later manifests stay unread, so that the next commit still checks them for conflicts.
            self._apply(manifest)
        return is_free

    def _apply(self, manifest: Manifest) -> None:
        for removed in map(self._files.pop, manifest.remove):
            self._groups[removed.group].remove(removed)
        for file in manifest.add:
            self._files[file.path] = file
            self._groups.setdefault(file.group, []).append(file)
        self.retired.update(manifest.remove, manifest.discard or ())
        self._manifests_read += 1
        self._last_manifest = manifest

    def key(self, file: DataFile) -> str:
        return f"{self.prefix}/{file.path}"

    def address(self, file: DataFile) -> str:
        """Names a file for DuckDB."""
        return self.storage.address(self.key(file))

    def place(self, file: DataFile) -> str:
        """Names a file in messages."""
        return self.storage.place(self.key(file))

    def files(self, table: str, group: str | None = None) -> list[DataFile]:
        among = self._files.values() if group is None else self._groups.get(group, ())
        return [file for file in among if file.table == table]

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
    def kinds(self) -> list[TargetKind]:
        return list(map(kind_named, self.description()["kind"].split(",")))

    @property
    def scanned_kinds(self) -> list[TargetKind]:
        """Unlike `kinds`, this opens no file."""
        return [kind for kind in kinds().values() if self.files(kind.facts.name)]

    def planned(self, kind: TargetKind) -> int:
        if self.kinds == [kind]:
            return int(self.description()["planned"])
        batches = self.batches(self.files(TARGETS.name)[0], pa.schema([TARGETS.schema.field("kind")]), 2**17)
        return sum(batch["kind"].to_pylist().count(kind.name) for batch in batches)

    def scan_files(self, kind: TargetKind | None = None) -> list[DataFile]:
        """One file of attempts for each group. A group holds scans of one kind, which its table of facts shows."""
        files = self.files(SCAN_ATTEMPTS.name)
        return files if kind is None else [file for file in files if self.files(kind.facts.name, file.group)]

    def scans(self, kind: TargetKind | None = None) -> int:
        """Counts every attempt."""
        return sum(file.rows for file in self.scan_files(kind))

    def facts(self, group: str | None, extractor_version: int | None = None) -> DataFile:
        """A group's facts under one extractor version, or else its newest."""
        files = (file for file in self._groups[group] if file.extractor_version)
        return max(files, key=lambda file: (file.extractor_version == extractor_version, file.extractor_version or 0))

    def extractor_version(self, kind: TargetKind) -> int:
        """Returns the highest version such that every scan of the kind has facts of that version or a later one."""
        return min(
            (self.facts(file.group).extractor_version or 0 for file in self.scan_files(kind)), default=sys.maxsize
        )

    def whole_scores(self, rubric: Rubric) -> DataFile | None:
        """The scores under a rubric's content, unless scans were added after them."""
        files = (file for file in self.files(SCORES.name) if file.rubric_hash == rubric.content_hash)
        return next((file for file in files if file.rows + (file.superseded or 0) == self.scans(rubric.of)), None)

    def write(self, table: Table, rows: pa.Table, **tags: Any) -> DataFile:
        writer = FileWriter(self, table.name, table.schema, **tags)
        writer.write(rows)
        return writer.close()

    def batches(self, file: DataFile, schema: pa.Schema, rows: int = 2048, start: int = 0) -> Iterator[pa.RecordBatch]:
        """Streams the schema's columns from a row on. A batch never spans row groups, which bounds its size."""
        with self.open(file) as parquet:
            present = set(parquet.schema_arrow.names)
            columns = [name for name in schema.names if name in present]
            for group in range(parquet.num_row_groups):
                if start >= (size := parquet.metadata.row_group(group).num_rows):
                    start -= size
                    continue
                for batch in parquet.iter_batches(rows, row_groups=[group], columns=columns, use_threads=False):
                    if start < len(batch):
                        yield conform(batch.slice(start) if start else batch, schema)
                    start = max(0, start - len(batch))

    @contextmanager
    def open(self, file: DataFile) -> Iterator[pq.ParquetFile]:
        try:
            with self.storage.open(self.key(file)) as source:
                yield pq.ParquetFile(source, pre_buffer=self.storage.is_remote)
        except (FileNotFoundError, pa.ArrowInvalid):
            problem = f"{self.place(file)} is missing or damaged; restore it from a copy of the store."
            raise MissingFileError(problem) from None

    def description(self) -> dict[str, Any]:
        """Returns the sweep's row of the `sweeps` view. For a pack, it is the first scan's row with the pack's name and
        size.
        """
        (file,) = self.files(SWEEPS.name)
        (row,) = next(self.batches(file, SWEEPS.schema, 1)).to_pylist(maps_as_pydicts="strict")
        return dict(row) | ({"sweep": self.name, "listed": file.rows, "planned": file.rows} if self.is_pack else {})

    def describe(self, row: dict[str, Any], also_add: Sequence[DataFile] = ()) -> None:
        assert not self.is_pack, "A pack has a description for each scan; see warehouse.store.packing."
        if (name := row.get("list_name")) and is_named_after_a_host(name, ForgottenHosts.of(self.storage).covers):
            row = row | {"list_name": REMOVED_NAME}
        rows = pa.Table.from_pylist([row], SWEEPS.schema)
        file = self.write(SWEEPS, rows, held_back=row.get("held_back"), sweep=self.name)
        self.commit([file, *also_add], remove=self.files(SWEEPS.name))

    @contextmanager
    def running(self, *, shared: bool = False) -> Iterator[None]:
        """Keeps a second command away from this sweep. The shards of one run can share it."""
        with self.storage.lease(f"{self.name}.run", shared=shared, wait=False) as acquired:
            if not acquired:
                expiry = f", or wait {self.storage.lease_seconds} s if it was killed" if self.storage.is_remote else ""
                raise SweepInUseError(f"Sweep {self.name} is in use by another command; let that finish first{expiry}.")
            self.refresh()
            yield

    def writing(self) -> AbstractContextManager[bool]:
        """Keeps `discard_uncommitted` away from files that are yet to be committed."""
        return self.storage.lease(f"{self.name}.write", shared=True)

    def discard_uncommitted(self) -> None:
        """Deletes files that a killed run left behind, and those that a manifest has replaced."""
        with self.storage.lease(f"{self.name}.write", wait=False) as acquired:
            if acquired:
                self.discard_unlisted()

    def discard_unlisted(self) -> None:
        """Deletes uncommitted files, for a caller that has already locked writers out.

        Where leases expire, a writer that seemed dead may still commit. So a manifest first marks its files as
        discarded. Whichever manifest comes second sees the other, and no committed file is ever deleted.
        """
        stored = self.storage.sizes(self.prefix)
        found = {path for path in stored if _DISPOSABLE.fullmatch(path)}
        self.refresh()
        if stored and not (self.commits or found):
            # A kill stopped `delete`, and a new sweep of this name must not meet the manifests that are left.
            self.delete()
        while self.storage.is_remote and (orphans := found - self._files.keys() - self.retired):
            if not self._append(Manifest([], discard=sorted(orphans))):
                self.refresh()
        list(self.storage.map(self.storage.delete, [f"{self.prefix}/{path}" for path in found - self._files.keys()]))

    def delete(self) -> None:
        """The first manifest goes first, so that a folder which is half deleted does not count."""
        self.storage.delete(self._manifest_key(0))
        self.storage.delete_folder(self.prefix)

    def _manifest_key(self, number: int) -> str:
        return f"{self.prefix}/manifests/{number:08}.json"
