"""Takes a sweep from another store: checks each file, copies it, and commits all in one step."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.errors import UsageError, did_you_mean
from warehouse.rubric.loading import shipped_ids, shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.store.citable import CHECKSUMS_FILE, parse_checksums
from warehouse.store.forgotten import ForgottenHosts
from warehouse.store.manifest import DataFile
from warehouse.store.removal import Removal
from warehouse.store.snapshot import read_snapshot
from warehouse.store.staging import StagedFolder
from warehouse.store.store import Store
from warehouse.store.sweep_folder import FileWriter, MissingFileError, SweepFolder, new_id
from warehouse.store.tables import SCORES, SWEEPS

_DATA_FILE = re.compile(r"([a-z][a-z0-9_]*)/[\w-]+\.parquet")
_ROWS_AT_ONCE = 2**14


class SourceStore:
    """A store to import from. It is only read. If it is a citable copy, whatever is read must match its checksums."""

    def __init__(self, location: str) -> None:
        if not Store.is_at(location):
            raise UsageError(
                f"There is no store at {location}; give the folder or URL that holds its store.json, or WARC files."
            )
        self.store, self.location = Store(location), location
        listed = self.store.storage.read(CHECKSUMS_FILE)
        self._checksums = None if listed is None else parse_checksums(listed)

    def folders(self, wanted: list[str]) -> list[SweepFolder]:
        """Returns the folders of the wanted sweeps, or of all. A folder that was renamed by hand is included."""
        folders = self.store.every_folder()
        if not wanted:
            return folders
        packed = [name for each in folders if each.is_pack for name in each.sweep_names() if name in wanted]
        return [*(each for each in folders if each.name in wanted), *map(self.store.sweep, packed)]

    def check(self, key: str, digest: str | None) -> None:
        """Raises if a file does not match the copy's checksums. `digest` is None if the file is missing."""
        if self._checksums is not None and self._checksums.get(key) != digest:
            raise UsageError(
                f"{self.store.storage.place(key)} does not match {CHECKSUMS_FILE}; fetch the copy again or, "
                f"if you changed it yourself, delete its {CHECKSUMS_FILE}."
            )

    def check_manifests(self, folder: SweepFolder) -> None:
        if self._checksums is not None:
            storage, within = self.store.storage, f"{folder.prefix}/manifests"
            keys = {f"{within}/{name}" for name in storage.names(within) if name.endswith(".json")}
            for key in keys | {key for key in self._checksums if key.startswith(f"{within}/")}:
                content = storage.read(key)
                self.check(key, None if content is None else hashlib.sha256(content).hexdigest())

    def rubrics(self, folder: SweepFolder) -> Iterator[Rubric]:
        for content_hash in {str(file.rubric_hash) for file in folder.files(SCORES.name)}:
            rubric = self.store.rubric(content_hash)
            shipped = shipped_rubric(rubric.id) if rubric.id in shipped_ids() else rubric
            if not rubric.content_hash == shipped.content_hash == content_hash:
                raise UsageError(f"The {rubric.id} of {self.location} has been altered; import an unchanged copy.")
            yield rubric


def choose_sweeps(sources: list[SourceStore], wanted: list[str]) -> list[tuple[SourceStore, SweepFolder]]:
    chosen = [(source, folder) for source in sources for folder in source.folders(wanted)]
    places = " or ".join(source.location for source in sources)
    for name in sorted(set(wanted) - {folder.name for _, folder in chosen}):
        hint = did_you_mean(name, (each.name for source in sources for each in source.folders([])))
        raise UsageError(f"There is no sweep {name} in {places}{hint}; leave out --sweep to import all.")
    if not chosen:
        raise UsageError(f"There is no sweep in {places}; give a store that has one.")
    return chosen


def take_over_forgotten(store: Store, sources: list[SourceStore]) -> int:
    """An empty store that imports from one source is that source's new home, so it forgets the same hosts. Returns how
    many hosts the sources have forgotten and the store has not.
    """
    theirs = ForgottenHosts(frozenset().union(*(ForgottenHosts.of(each.store.storage).digests for each in sources)))
    if theirs and len(sources) == 1 and not store.every_folder():
        theirs.record_in(store.storage)
    return len(theirs.digests - ForgottenHosts.of(store.storage).digests)


def require_free(store: Store, names: Iterable[str]) -> None:
    """Refuses a name that a sweep already has, in its own folder or in a pack."""
    taken = {name for folder in store.every_folder() for name in (folder.name, *folder.sweep_names())}
    for name in filter(taken.__contains__, names):
        raise _taken(name)


def _taken(name: str) -> UsageError:
    return UsageError(f"The store has a sweep {name} already; choose others with --sweep, or a new name with --as.")


def import_sweep(
    store: Store,
    source: SourceStore,
    folder: SweepFolder,
    name: str,
    vantage: str | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> SweepFolder:
    """Stores a folder of the source as `name`. `advance` is called with the number of rows of each copied file."""
    target = store.folder(name)

    def copy() -> None:
        folder.refresh()
        source.check_manifests(folder)
        if len(folder.files(SWEEPS.name)) != 1 or not all(map(_has_usual_path, folder.all_files())):
            raise UsageError(f"The manifests of {folder.name} in {source.location} are damaged; import a whole copy.")
        rubrics = list(source.rubrics(folder))
        for rubric in rubrics:
            store.check_rubric_name(rubric)
        files = []
        for file in folder.all_files():
            copied = _copy_file(source, folder, file, target, vantage if file.table == SWEEPS.name else None)
            files.append(replace(copied, replaces=None))
            advance(file.rows)
        for kind in folder.kinds:
            store.declare(kind)
        for rubric in rubrics:
            store.keep_rubric(rubric)
        if forgotten := ForgottenHosts.of(store.storage):
            staged = StagedFolder(target, files)
            files = Removal(staged, forgotten.covers).write(staged)
        if files:
            target.commit(files)

    with target.running():
        if target.exists:
            raise _taken(name)
        target.discard_uncommitted()
        try:
            with target.writing():
                read_snapshot(source.store, lambda _: copy())
        finally:
            # On a full disk, the first error is the one to report.
            with suppress(OSError, UsageError):
                target.discard_uncommitted()
    return target


def _has_usual_path(file: DataFile) -> bool:
    match = _DATA_FILE.fullmatch(str(file.path))
    return match is not None and match[1] == file.table


def _copy_file(
    source: SourceStore, folder: SweepFolder, file: DataFile, target: SweepFolder, vantage: str | None
) -> DataFile:
    """A file that needs no change is copied byte for byte, so that a citable copy of it has the same checksums."""
    stored_name = folder.stored_name
    with TemporaryFile(dir=target.storage.local_folder) as staged:
        folder.storage.download(folder.key(file), staged)
        staged.seek(0)
        source.check(folder.key(file), hashlib.file_digest(staged, "sha256").hexdigest())
        try:
            parquet = pq.ParquetFile(staged)
            groups = _row_groups(parquet, file, set(folder.sweep_names()) if folder.is_pack else {stored_name})
            if target.name == stored_name and vantage is None:
                for _ in groups:
                    pass
                return _store_as_it_is(staged, file, target)
            writer = FileWriter(target, file.table, parquet.schema_arrow)
            for rows in groups:
                rows = rows if target.name == stored_name else _renamed(rows, stored_name, target.name)
                writer.write(rows if vantage is None else _seen_from(rows, vantage))
        except (pa.ArrowException, KeyError, ValueError, OSError) as error:
            # Arrow raises an OSError without a number for a page that it cannot decode.
            if getattr(error, "errno", None):
                raise
            raise MissingFileError(f"{folder.place(file)} is damaged; import a whole copy.") from None
        return replace(file, path=writer.close().path, sweep=target.name if file.table == SWEEPS.name else None)


def _row_groups(parquet: pq.ParquetFile, file: DataFile, sweeps: set[str]) -> Iterator[pa.Table]:
    """Decodes every page, and raises ValueError unless the rows are those that the manifest lists."""
    if parquet.metadata.num_rows != file.rows:
        raise ValueError
    for group in range(parquet.num_row_groups):
        for rows in parquet.iter_batches(_ROWS_AT_ONCE, row_groups=[group], use_threads=False):
            if set(rows["sweep"].unique().to_pylist()) - sweeps:
                raise ValueError
            yield pa.Table.from_batches([rows])


def _store_as_it_is(staged: IO[bytes], file: DataFile, target: SweepFolder) -> DataFile:
    if file.path in target.retired:
        file = replace(file, path=f"{file.table}/{new_id()}.parquet")
    staged.seek(0)
    with target.storage.writing(target.key(file)) as path, path.open("wb") as copy:
        shutil.copyfileobj(staged, copy)
    return file


def _renamed(rows: pa.Table, old: str, new: str) -> pa.Table:
    """Gives the rows the new sweep's name, also in their scan ids, which begin with that name."""
    for name in {"sweep", "scan_id"} & set(rows.column_names):
        renamed = pc.utf8_replace_slice(rows[name], 0, len(old), new)
        rows = rows.set_column(rows.column_names.index(name), rows.field(name), renamed)
    return rows


def _seen_from(description: pa.Table, vantage: str) -> pa.Table:
    rows = description.to_pylist(maps_as_pydicts="strict")
    named = [row | {"vantage": (row["vantage"] or {}) | {"name": vantage}} for row in rows]
    return pa.Table.from_pylist(named, description.schema)
