"""A copy of finished sweeps to publish and cite: a store of its own, with a description and checksums."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse.errors import UsageError
from warehouse.rubric.loading import shipped_ids
from warehouse.store.dataset import Dataset
from warehouse.store.deposit import write_deposit_files
from warehouse.store.exporting import plain
from warehouse.store.manifest import DataFile
from warehouse.store.packing import can_be_packed
from warehouse.store.store import FORMAT, Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import BODIES, LISTED_COLUMNS, SCAN_ATTEMPTS, SCORES, TARGETS
from warehouse.store.unpacking import unpacked
from warehouse.store.views import all_views, write_warehouse

CITATION_FILE = "citation.json"
CHECKSUMS_FILE = "SHA256SUMS"
_WITH_LISTING = (TARGETS.name, SCAN_ATTEMPTS.name, SCORES.name)


class CitableCopy(NamedTuple):
    digest: str
    """The SHA-256 of its checksums, which identifies it."""
    left_out: list[str]
    """The rubrics that have scored its sweeps, and are not in it."""


def write_citable_copy(
    store: Store, sweeps: Sequence[str], out: Path, dataset: Dataset, *, drafts: Sequence[str] = (), with_bodies: bool
) -> CitableCopy:
    """The copy appears whole or not at all. Of the rubrics that Sweepmark does not ship, it holds only `drafts`."""
    if not out.absolute().parent.is_dir() or (out.exists() and (not out.is_dir() or any(out.iterdir()))):
        raise UsageError(
            f"{out} is taken, or lies in a folder that does not exist; give --citable a new or empty folder."
        )
    folders, out = list(map(store.sweep, sweeps)), out.resolve()
    with ExitStack() as held, TemporaryDirectory(prefix=".writing-", dir=out.parent) as scratch:
        for folder in folders:
            held.enter_context(folder.writing())
            folder.refresh()
            if folder.description()["finished_at"] is None:
                raise UsageError(f"Sweep {folder.name} is unfinished; run it again to finish it first.")
        scored = {str(file.rubric) for folder in folders for file in folder.files(SCORES.name)}
        for name in sorted(set(drafts) - scored):
            raise UsageError(f"{name} has not scored what is copied; give --rubric one of {', '.join(sorted(scored))}.")
        left_out = scored - {*shipped_ids(), *drafts}
        copy, citations = Store.open_or_create(Path(scratch, "copy")), []
        for folder in folders:
            # So that the checksums are the same before and after a single scan is moved into a pack.
            folder = unpacked(folder, folder.name) if can_be_packed(folder) and not folder.is_pack else folder
            tables = (table for table in all_views() if with_bodies or table is not BODIES)
            files = [file for table in tables for file in folder.files(table.name) if file.rubric not in left_out]
            for kind in folder.kinds:
                copy.declare(kind)
            _copy_files(folder, copy.folder(folder.name), files)
            for content_hash in filter(None, (file.rubric_hash for file in files)):
                copy.keep_rubric(store.rubric(content_hash))
            citations.append(_citation(folder, files))
        citation = citations[0] if len(citations) == 1 else {"format": FORMAT, "sweeps": citations}
        (copy.root / CITATION_FILE).write_text(json.dumps(citation, indent=2) + "\n", encoding="utf-8")
        checksums = _checksums(copy.root)
        (copy.root / CHECKSUMS_FILE).write_bytes(checksums)
        digest = hashlib.sha256(checksums).hexdigest()
        write_deposit_files(copy, dataset, parse_checksums(checksums), digest)
        # After the checksums, since it is disposable and DuckDB may write to it.
        write_warehouse(copy)
        for disposable in ("locks", "cache"):
            copy.storage.delete_folder(disposable)
        copy.root.replace(out)
    return CitableCopy(digest, sorted(left_out))


def _copy_files(source: SweepFolder, target: SweepFolder, files: list[DataFile]) -> None:
    for file in files:
        with target.storage.writing(target.key(file)) as path:
            with path.open("wb") as copy:
                source.storage.download(source.key(file), copy)
            if source.is_single_scan and source.kinds[0].takes_listed_labels and file.table in _WITH_LISTING:
                _blank_listing(path)
    target.commit(files)


def _blank_listing(path: Path) -> None:
    """Blanks the columns that a single scan took from a list, since that list is not being published."""
    schema, rows = (table := pq.read_table(path, partitioning=None)).schema, table.to_pylist()
    if any(row.get(name) for row in rows for name in LISTED_COLUMNS):
        blank = dict.fromkeys(LISTED_COLUMNS)
        pq.write_table(pa.Table.from_pylist([row | blank for row in rows], schema), path, compression="zstd")


def _citation(folder: SweepFolder, files: list[DataFile]) -> dict[str, Any]:
    """The citation holds no export time, so that every copy of one sweep has the same checksums."""
    rows: dict[str, int] = {}
    for file in files:
        rows[file.table] = rows.get(file.table, 0) + file.rows
    manifest = folder.description()
    # These columns came later, and would change the checksums of older sweeps. A finished sweep is never held back.
    del manifest["held_back"]
    for name in [name for name in ("keep_paths", "removed") if manifest[name] is None]:
        del manifest[name]
    return {
        "sweep": folder.name,
        "format": FORMAT,
        "bodies": BODIES.name in rows,
        "rubrics": {file.rubric: file.rubric_hash for file in files if file.rubric},
        "rows": rows,
        "manifest": plain(manifest),
    }


def parse_checksums(content: bytes) -> dict[str, str]:
    """Each file's SHA-256, by its key."""
    lines = re.findall(r"^([0-9a-f]{64})  (.+?)\r?$", content.decode(errors="replace"), re.MULTILINE)
    return {key: digest for digest, key in lines}


def _checksums(root: Path) -> bytes:
    """In the format of sha256sum."""
    lines = []
    for path in sorted(filter(Path.is_file, root.rglob("*"))):
        with path.open("rb") as file:
            lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.relative_to(root).as_posix()}\n")
    return "".join(lines).encode()
