"""Merges the folders of single scans into packs, so that a store holds few files however many scans it has.

No row changes, so each scan stays a sweep of its own in every view. A pack holds scans that have the same tables,
facts and scores, and can therefore be extracted and scored as one finished sweep is.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.store.attempts import superseded_ids
from warehouse.store.columns import TEXT
from warehouse.store.manifest import DataFile
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SINGLE_SCAN, VISITORS_SUFFIX, FileWriter, SweepFolder, new_id
from warehouse.store.tables import SWEEPS
from warehouse.store.unpacking import contents_of
from warehouse.store.views import write_warehouse

LOOSE_SCANS = 4
"""The folders of single scans are merged once there are this many."""
FULL_PACK = 4000
"""A pack of this many scans takes no more, which bounds the time of a merge."""
# Each folder holds two leases while it is merged.
_FOLDERS_AT_ONCE = 100
_ROW_GROUP_BYTES = 4 * 2**20
_LEASE = "packing"
_SWEEP_LEASES = ("run", "write")


def without_packing(store: Store) -> AbstractContextManager[bool]:
    """Keeps the folders of single scans from being packed while a command changes them."""
    return store.storage.lease(_LEASE, shared=True)


def pack_single_scans(store: Store, *, is_published: bool = False) -> None:
    """Merges the folders that are due, deletes what killed commands left, and rewrites warehouse.duckdb.

    If `is_published` is set, that file is already up to date, so it is rewritten only if the folders changed.
    """
    with store.storage.lease(_LEASE, wait=False) as acquired:
        before = store.sweep_names()
        if acquired:
            discard_leftovers(store)
            alike = defaultdict(list)
            for folder in filter(can_be_packed, store.sweeps()):
                contents = frozenset(map(contents_of, folder.all_files()))
                alike[folder.name.endswith(VISITORS_SUFFIX), contents].append(folder)
            for folders in alike.values():
                _merge_due(store, folders)
        if not is_published or store.sweep_names() != before:
            # The views move to the new files before the old ones go.
            write_warehouse(store)
            if acquired:
                discard_leftovers(store)


def remove_from_pack(store: Store, pack: SweepFolder, sweeps: Collection[str]) -> None:
    """Replaces the pack with one that lacks these single scans. Call it within `without_packing`."""
    discard_leftovers(store)
    with pack.running():
        if set(pack.sweep_names()) - set(sweeps):
            _merge(store, [pack], sweeps)
            # The views move to the new files before the old ones go.
            write_warehouse(store)
        _delete_with_leases(pack)


def can_be_packed(folder: SweepFolder) -> bool:
    """The files of an earlier release are not packed until a rescoring extracts them again, so that they can still be
    cited.
    """
    kinds, files = folder.scanned_kinds if folder.is_single_scan else [], folder.all_files()
    return (
        len(kinds) == 1
        and folder.extractor_version(kinds[0]) == kinds[0].extractor_version
        and len(set(map(contents_of, files))) == len(files)
        and all("sweep" in table.schema.names for table in (*kinds[0].part_tables, *kinds[0].later_tables))
        and all(file.rows + (file.superseded or 0) == folder.scans() for file in files if file.rubric_hash is not None)
        and (folder.is_pack or folder.description()["finished_at"] is not None)
    )


def discard_leftovers(store: Store) -> None:
    """Deletes folders that a pack has replaced, and the folders of single scans that stopped before storing a scan."""
    folders = store.sweeps()
    replaced = {name for folder in folders for name in folder.replaced_folders}
    stored = {folder.name for folder in folders if folder.scans()}
    names = [name for name in store.sweep_names() if re.match(SINGLE_SCAN, name) and name not in stored]
    for folder in (SweepFolder(store.storage, name) for name in names):
        with ExitStack() as leases:
            if not _hold(folder, leases) or not (folder.name in replaced or _is_empty(folder)):
                continue
            if folder.storage.is_remote and folder.is_pack and folder.name not in replaced:
                # The writer may only have stalled. This commits a manifest that keeps it from committing later.
                folder.discard_unlisted()
            else:
                _delete_with_leases(folder)


def discard_unused_leases(store: Store) -> None:
    """Deletes the lock files of sweeps that have no files, since they would keep those sweeps' names in the store."""
    locks = (name.rpartition(".") for name in store.storage.names("locks"))
    for name in {name for name, _, lease in locks if name and lease in _SWEEP_LEASES}:
        if not store.storage.sizes(prefix := f"sweeps/{name}"):
            with ExitStack() as leases:
                if _hold(folder := SweepFolder(store.storage, name), leases) and not store.storage.sizes(prefix):
                    _delete_with_leases(folder)


def _is_empty(folder: SweepFolder) -> bool:
    """A folder that has lost a manifest only seems empty, and can still be repaired."""
    manifests = [name for name in folder.storage.names(f"{folder.prefix}/manifests") if not name.startswith(".")]
    return not folder.scans() and len(manifests) == folder.commits


def _delete_with_leases(folder: SweepFolder) -> None:
    folder.delete()
    for lease in _SWEEP_LEASES:
        folder.storage.discard_lease(f"{folder.name}.{lease}")


def _hold(folder: SweepFolder, leases: ExitStack) -> bool:
    names = (f"{folder.name}.{lease}" for lease in _SWEEP_LEASES)
    is_held = all(leases.enter_context(folder.storage.lease(name, wait=False)) for name in names)
    folder.refresh()
    return is_held


def joins_merge(pack_scans: int, other_scans: int) -> bool:
    """A pack is rewritten only if it grows by an eighth or more. That keeps packs few, and a scan is seldom copied."""
    return pack_scans < FULL_PACK and pack_scans <= 8 * other_scans


def _size(folder: SweepFolder) -> int:
    return folder.files(SWEEPS.name)[0].rows


def _merge_due(store: Store, folders: list[SweepFolder]) -> None:
    loose = [each for each in folders if not each.is_pack]
    packs = [each for each in folders if each.is_pack]
    for start in range(0, len(loose) - LOOSE_SCANS + 1, _FOLDERS_AT_ONCE):
        due = loose[start : start + _FOLDERS_AT_ONCE]
        for pack in sorted(packs, key=_size):
            if joins_merge(_size(pack), sum(map(_size, due))):
                due.insert(0, pack)
        commits = {each: each.commits for each in due}
        with ExitStack() as leases:
            held = [each for each in due if _hold(each, leases) and each.commits == commits[each]]
            if len(held) > 1:
                packs = [*(each for each in packs if each not in held), _merge(store, held)]


def _merge(store: Store, folders: list[SweepFolder], without: Collection[str] = ()) -> SweepFolder:
    pack = store.folder(f"scan-pack-{new_id()}{VISITORS_SUFFIX * folders[0].name.endswith(VISITORS_SUFFIX)}")
    # Also list the folders that the old packs hide and that still exist. They would otherwise count again once those
    # packs are deleted.
    there = set(store.sweep_names())
    replaces = [name for each in folders for name in (each.name, *each.replaced_folders) if name in there]
    ids = (scan for each in folders for scan in superseded_ids(each).to_pylist())
    superseded = sum(scan.partition(":")[0] not in without for scan in ids)
    group, merged = new_id(), []
    with pack.running():
        for files in zip(*(sorted(each.all_files(), key=contents_of) for each in folders), strict=True):
            sources = list(zip(folders, files, strict=True))
            schema = pa.unify_schemas(list(_schemas(sources)))
            writer = FileWriter(pack, files[0].table, schema)
            batches = (batch for folder, file in sources for batch in folder.batches(file, schema, 256))
            if without:
                names = pa.array(without, TEXT)
                batches = (each.filter(pc.invert(pc.is_in(each["sweep"], names))) for each in batches)
            written = writer.write_all(batches, _ROW_GROUP_BYTES)
            newest = max(files, key=lambda file: file.scored_at or "")
            merged.append(
                replace(
                    newest,
                    path=written.path,
                    rows=written.rows,
                    group=newest.group and group,
                    superseded=superseded if newest.rubric and superseded else None,
                    sweep=pack.name if newest.table == SWEEPS.name else None,
                    replaces=" ".join(replaces) if newest.table == SWEEPS.name else None,
                )
            )
        pack.commit(merged)
    return pack


def _schemas(sources: list[tuple[SweepFolder, DataFile]]) -> Iterator[pa.Schema]:
    for folder, file in sources:
        with folder.open(file) as parquet:
            yield parquet.schema_arrow
