"""Removes hosts or sweeps from a store, and makes copies without some hosts.

Each sweep changes in one commit, and every step can be repeated. So after a kill the store is whole, and the same
command finishes the work.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from warehouse.errors import UsageError
from warehouse.store.forgotten import ForgottenHosts
from warehouse.store.host_names import HostTest, names_a_host
from warehouse.store.packing import discard_leftovers, discard_unused_leases, remove_from_pack, without_packing
from warehouse.store.removal import Removal
from warehouse.store.snapshot import read_snapshot
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder, SweepInUseError
from warehouse.store.tables import SCORES
from warehouse.store.views import write_warehouse


def _every_folder(store: Store) -> list[SweepFolder]:
    """Includes folders that no view shows, such as that of a sweep that was killed during planning."""
    folders = (SweepFolder(store.storage, name) for name in store.sweep_names())
    return [folder for folder in folders if folder.exists or store.storage.sizes(folder.prefix)]


def find_hosts(store: Store, hosts: ForgottenHosts) -> list[Removal]:
    def find() -> list[Removal]:
        return list(filter(None, (Removal(folder, hosts.covers) for folder in _every_folder(store) if folder.exists)))

    return read_snapshot(store, lambda _: find())


def forget_hosts(store: Store, hosts: ForgottenHosts) -> None:
    """Removes the hosts from every folder. If some folders cannot be cleared, it clears the others and then raises."""
    hosts.record_in(store.storage)
    problems: dict[str, UsageError] = {}
    with without_packing(store):
        discard_leftovers(store)
        folders = _every_folder(store)
        for folder in folders:
            with _noting(problems, folder), folder.running(), folder.writing():
                if folder.exists and (removal := Removal(folder, hosts.covers)):
                    _delete_caches(store, (name for kind in folder.kinds for name in kind.cache_folders))
                    old, left = set(folder.all_files()), removal.write(folder)
                    folder.commit([file for file in left if file not in old], remove=old.difference(left))
        _delete_caches(store, ["listings"])
        _delete_reports(store, store.storage.names("reports"))
        for log in store.root.glob("dagster/storage/*/compute_logs/*"):
            if names_a_host(log.read_bytes(), hosts.covers):
                log.unlink()
        # The views move to the new files before the old ones go.
        write_warehouse(store)
        for folder in folders:
            with _noting(problems, folder), folder.running():
                _delete_unlisted(folder)
        discard_leftovers(store)
        discard_unused_leases(store)
    if problems:
        name, problem = next(iter(problems.items()))
        others = f" and {len(problems) - 1:,} more" if len(problems) > 1 else ""
        raise UsageError(f"{problem} Until you then run forget again, {name}{others} may still hold the host.")


@contextmanager
def _noting(problems: dict[str, UsageError], folder: SweepFolder) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        problems.setdefault(folder.name, error)


def _delete_unlisted(folder: SweepFolder) -> None:
    """Deletes the files that no manifest lists. If the manifests list no file, it deletes the whole folder."""

    def unlisted() -> set[str]:
        stored = {path for path in folder.storage.sizes(folder.prefix) if path.endswith(".parquet")}
        return stored - {file.path for file in folder.all_files()}

    manifests = [name for name in folder.storage.names(f"{folder.prefix}/manifests") if not name.startswith(".")]
    if len(manifests) > folder.commits and unlisted():
        raise UsageError(f"Sweep {folder.name} has lost a manifest; restore it, or delete the sweep's folder.")
    folder.discard_uncommitted()
    if unlisted():
        raise SweepInUseError(f"Sweep {folder.name} is in use by another command; let that finish first.")
    if not folder.exists:
        folder.delete()


def is_half_forgotten(store: Store, sweep: str) -> bool:
    return not (folder := store.folder(sweep)).exists and bool(store.storage.sizes(folder.prefix))


def forget_sweep(store: Store, sweep: str) -> None:
    _delete_reports(store, [sweep])
    with without_packing(store):
        discard_leftovers(store)
        folder = store.folder(sweep) if is_half_forgotten(store, sweep) else store.holder(sweep)
        if folder.name != sweep:
            remove_from_pack(store, folder, [sweep])
            write_warehouse(store)
            return
        with folder.running():
            if folder.exists:
                folder.commit([], remove=folder.all_files())
            write_warehouse(store)
            _delete_unlisted(folder)
        discard_unused_leases(store)


def _delete_caches(store: Store, names: Iterable[str]) -> None:
    for folder in (store.root / "cache" / name for name in names):
        if folder.exists():
            shutil.rmtree(folder)


def _delete_reports(store: Store, sweeps: Sequence[str]) -> None:
    """Deletes the last report, and those that Dagster wrote for the sweeps. The user's own files are left alone."""
    for sweep in sweeps if store.storage.is_remote else ():
        store.storage.delete_folder(f"reports/{sweep}")
    folders = [store.root / "report", *(store.root / "reports" / sweep for sweep in sweeps)]
    for folder in filter(Path.is_dir, folders):
        # Imported here, since it loads the library for charts.
        from warehouse.analysis.report.writing import report_files

        with suppress(UsageError):
            files = {*report_files(folder), *folder.rglob(".writing-*")}
            # The pages go last, since they list the other files.
            for path in sorted(files, key=lambda path: path.suffix == ".html"):
                path.unlink(missing_ok=True)
            for each in sorted({folder, *(path.parent for path in files)}, reverse=True):
                with suppress(OSError):
                    each.rmdir()


@contextmanager
def copy_without(
    store: Store, sweeps: Sequence[str], covers: HostTest, beside: Path | None, *, with_bodies: bool
) -> Iterator[tuple[Store, int]]:
    """Yields a temporary store and the number of targets that were left out of it. It holds the named sweeps, or all
    sweeps, without the hosts that `covers` matches.
    """
    with TemporaryDirectory(prefix=".writing-", dir=beside) as scratch:
        copy, removed = Store.open_or_create(Path(scratch)), 0
        for folder in list(map(store.sweep, sweeps)) or store.sweeps():
            with folder.writing():
                folder.refresh()
                for kind in folder.kinds:
                    copy.declare(kind)
                for file in folder.files(SCORES.name):
                    copy.keep_rubric(store.rubric(str(file.rubric_hash)))
                removal, target = Removal(folder, covers, by_address=True), copy.folder(folder.name)
                if files := removal.write(target, with_bodies=with_bodies):
                    target.commit(files)
                elif sweeps:
                    raise UsageError(f"--exclude names every target of sweep {folder.name}; leave that sweep out.")
            removed += len(removal.targets)
        yield copy, removed
