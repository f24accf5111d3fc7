"""Takes one single scan out of a pack, so that whatever reads a sweep's folder can read it."""

import hashlib
import shutil
import weakref
from collections import deque
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.store.attempts import superseded_ids
from warehouse.store.manifest import DataFile
from warehouse.store.storage import FolderStorage
from warehouse.store.sweep_folder import FileWriter, SweepFolder
from warehouse.store.tables import SCORES, SWEEPS

_copies = weakref.WeakValueDictionary[tuple[str, tuple[str, ...]], SweepFolder]()
# Recent copies are kept alive, since a connection may still read one after its folder object is dropped.
_recent = deque[SweepFolder](maxlen=256)


def unpacked(source: SweepFolder, name: str) -> SweepFolder:
    """Copies a scan to a temporary folder. The files have the same bytes, whichever folder held the scan."""
    key = name, tuple(map(source.address, source.all_files()))
    if (copy := _copies.get(key)) is None:
        copy = SweepFolder(FolderStorage(root := Path(mkdtemp(prefix="sweepmark-"))), name)
        weakref.finalize(copy, shutil.rmtree, root, ignore_errors=True)
        files = sorted(source.all_files(), key=contents_of)
        copy.commit(_copy(source, file, copy) for file in files if file.table != SCORES.name)
        tags = {"scored_at": copy.description()["finished_at"].isoformat()}
        tags["superseded"] = len(superseded_ids(copy)) or None
        copy.commit(replace(_copy(source, file, copy), **tags) for file in files if file.table == SCORES.name)
        _copies[key] = copy
        _recent.append(copy)
    return copy


def contents_of(file: DataFile) -> tuple[str, int, str, str]:
    """Returns a key that tells apart the files of a finished single scan, or of a pack."""
    return file.table, file.extractor_version or 0, file.probes or "", file.rubric_hash or ""


def _copy(source: SweepFolder, file: DataFile, copy: SweepFolder) -> DataFile:
    with source.open(file) as parquet:
        column = next(n for n, each in enumerate(parquet.schema) if each.path == "sweep")
        pieces = [parquet.schema_arrow.empty_table()]
        for group in range(parquet.num_row_groups):
            names = parquet.metadata.row_group(group).column(column).statistics
            if names is not None and names.has_min_max and not names.min <= copy.name <= names.max:
                continue
            is_its = pc.equal(parquet.read_row_group(group, ["sweep"], use_threads=False)["sweep"], copy.name)
            if pc.any(is_its).as_py():
                pieces.append(parquet.read_row_group(group, use_threads=False).filter(is_its))
    rows = pa.concat_tables(pieces).combine_chunks()
    writer = FileWriter(
        copy,
        file.table,
        rows.schema,
        hashlib.sha256(repr((copy.name, contents_of(file))).encode()).hexdigest()[:16],
        group=file.group and copy.name,
        sweep=copy.name if file.table == SWEEPS.name else None,
        **{tag: getattr(file, tag) for tag in ("extractor_version", "probes", "rubric", "rubric_hash")},
    )
    writer.write(rows)
    return writer.close()
