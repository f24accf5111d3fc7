"""A copy of one finished sweep to publish and cite: a store of its own, with a description and checksums."""

import hashlib
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from warehouse.errors import UsageError
from warehouse.exporting import plain
from warehouse.store import FORMAT, Store
from warehouse.sweep_folder import DataFile, SweepFolder
from warehouse.tables import BODIES, SCORES
from warehouse.views import VIEWS, write_warehouse

CITATION_FILE = "citation.json"
CHECKSUMS_FILE = "SHA256SUMS"


def write_citable_copy(store: Store, sweep: str, out: Path, *, with_bodies: bool) -> str:
    """The copy appears whole or not at all. Returns the SHA-256 of its checksums, which identifies it."""
    if not out.absolute().parent.is_dir() or (out.exists() and (not out.is_dir() or any(out.iterdir()))):
        raise UsageError(
            f"{out} is taken, or lies in a folder that does not exist; give --citable a new or empty folder."
        )
    folder, out = store.sweep(sweep), out.resolve()
    with folder.writing(), TemporaryDirectory(prefix=".writing-", dir=out.parent) as scratch:
        folder.refresh()
        if folder.description()["finished_at"] is None:
            raise UsageError(f"Sweep {sweep} is unfinished; run it again to finish it first.")
        copy = Store.open_or_create(Path(scratch, "copy"))
        files = [file for table in VIEWS if with_bodies or table is not BODIES for file in folder.files(table.name)]
        _copy_files(folder, copy.folder(sweep), files)
        for file in folder.files(SCORES.name):
            copy.keep_rubric(store.rubric(str(file.rubric_hash)))
        (copy.root / CITATION_FILE).write_text(_citation(folder, files), encoding="utf-8")
        checksums = _checksums(copy.root)
        (copy.root / CHECKSUMS_FILE).write_bytes(checksums)
        # After the checksums, since it is disposable and DuckDB may write to it.
        write_warehouse(copy)
        shutil.rmtree(copy.root / "locks")
        copy.root.replace(out)
    return hashlib.sha256(checksums).hexdigest()


def _copy_files(source: SweepFolder, target: SweepFolder, files: list[DataFile]) -> None:
    for file in files:
        (target.path / file.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source.path / file.path, target.path / file.path)
    target.commit(files)


def _citation(folder: SweepFolder, files: list[DataFile]) -> str:
    """Holds no time of its own, so that every copy of one sweep has the same checksums."""
    rows: dict[str, int] = {}
    for file in files:
        rows[file.table] = rows.get(file.table, 0) + file.rows
    citation = {
        "sweep": folder.name,
        "format": FORMAT,
        "bodies": BODIES.name in rows,
        "rubrics": {file.rubric: file.rubric_hash for file in folder.files(SCORES.name)},
        "rows": rows,
        "manifest": plain(folder.description()),
    }
    return json.dumps(citation, indent=2) + "\n"


def _checksums(root: Path) -> bytes:
    """In the format of sha256sum."""
    lines = []
    for path in sorted(filter(Path.is_file, root.rglob("*"))):
        with path.open("rb") as file:
            lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.relative_to(root).as_posix()}\n")
    return "".join(lines).encode()
