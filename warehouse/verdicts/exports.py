"""Signs the citable copy of a sweep, and checks a copy's files against its signature."""

import hashlib
import re
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from warehouse.errors import UsageError
from warehouse.store.dataset import DEPOSIT_FILES
from warehouse.verdicts.checklist import Checklist, Rejected, StrictModel, demand, quoted, validated
from warehouse.verdicts.dsse import Statement, sign

SWEEP_EXPORT = "urn:sweepmark:predicate:sweep-export:v1"
SIGNATURE_FILE = "signature.json"
_CHECKSUMS = "SHA256SUMS"
_CHECKSUM_LINE = re.compile(r"([0-9a-f]{64})  (.+)")
_LEFT_BY_USE = re.compile(r"(locks|report)/|(warehouse\.duckdb(\.wal)?|(.*/)?\.DS_Store)$")


class _Export(StrictModel):
    sweep: str
    files: dict[str, str] | None = None
    """The SHA-256 of the files that describe the copy, which its checksums leave out."""


def sign_export(folder: Path, key: Ed25519PrivateKey) -> Path:
    """The subject is the list of checksums, which binds the data. The predicate binds the files that describe them."""
    sweeps = sorted(each.name for each in folder.glob("sweeps/*") if each.is_dir())
    if not (folder / _CHECKSUMS).is_file() or not sweeps:
        raise UsageError(f"{folder} is no citable copy of a sweep; make one with sweepmark export --citable.")
    checksums = (folder / _CHECKSUMS).read_bytes()
    described = {name: _sha256(folder / name) for name in DEPOSIT_FILES if (folder / name).is_file()}
    try:
        _check_files(folder, checksums, described, Checklist())
    except Rejected as rejection:
        raise UsageError(f"{rejection.reason.removesuffix('.')}; export the sweep again, and sign that.") from None
    # No sweep's name holds a comma.
    predicate = {"sweep": ", ".join(sweeps), "files": described}
    envelope = sign(key, {_CHECKSUMS: hashlib.sha256(checksums).hexdigest()}, SWEEP_EXPORT, predicate)
    (folder / SIGNATURE_FILE).write_text(f"{envelope}\n", encoding="utf-8")
    return folder / SIGNATURE_FILE


def check_export(statement: Statement, folder: Path | None, checklist: Checklist) -> str:
    """Returns what the statement is about."""
    export = validated(_Export, statement.predicate, "fields")
    if folder is None or not (folder / _CHECKSUMS).is_file():
        raise Rejected("files", f"There is no {_CHECKSUMS} beside the envelope; verify it in the export's folder.")
    is_signed = _sha256(folder / _CHECKSUMS) == statement.subject[0].digest.sha256
    demand(is_signed, "files", f"{_CHECKSUMS} is not the one that was signed.")
    _check_files(folder, (folder / _CHECKSUMS).read_bytes(), export.files or {}, checklist)
    return f"the export of sweep {export.sweep}"


def _check_files(folder: Path, checksums: bytes, described: dict[str, str], checklist: Checklist) -> None:
    """A file that was added could change what the store shows, so it counts as much as one that was changed."""
    lines = [_CHECKSUM_LINE.fullmatch(line) for line in checksums.decode(errors="replace").splitlines()]
    demand(all(lines), "files", f"{_CHECKSUMS} has a line that is no checksum.")
    listed = described | {line[2]: line[1] for line in lines if line}
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    present = {path.relative_to(folder).as_posix() for path in paths}
    unlisted = sorted(present - listed.keys() - {_CHECKSUMS, SIGNATURE_FILE})
    for name in unlisted:
        demand(_LEFT_BY_USE.match(name), "files", f"{quoted(name)} is not among the export's files.")
    for name, digest in listed.items():
        demand(name in present and (folder / name).is_file(), "files", f"{quoted(name)} is missing.")
        demand(_sha256(folder / name) == digest, "files", f"{quoted(name)} has changed since the export.")
    checklist.passed("files", f"All {len(listed):,} files are as they were signed, and none was added to the data.")
    if unsigned := ", ".join(sorted({name.partition("/")[0] for name in unlisted} & {"report", "warehouse.duckdb"})):
        checklist.warnings.append(
            f"Not signed: {unsigned}. sweepmark sql and sweepmark.connect read signed files only."
        )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
