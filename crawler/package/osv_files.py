"""OSV records on disk, indexed by package in SQLite. The index is kept until one of the files changes."""

import hashlib
import json
import os
import sqlite3
import threading
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import yaml

from pipelines.formats.shapes import Json, mapping, mappings, text
from pipelines.package.advisories import about
from pipelines.package.advisories_names import EXPORTS, export_of, package_key
from pipelines.package.advisories_records import is_malware, trimmed
from warehouse.errors import UsageError
from warehouse.files import locked, scratch_beside

MAX_RECORD_BYTES = 32 * 2**20
_MAX_YAML_DEPTH = 64
_RECORD_ENDINGS = (".json", ".yaml", ".yml")
# Raise it when the tables or the form of a trimmed record change.
_INDEX_VERSION = 2
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE affected (ecosystem, name, id, copy, is_malware, record);
    CREATE TEMP TABLE copies (id, modified, copy);
"""
# OSV's schema says that the latest copy of a record replaces the others.
_FINISH = """
    DELETE FROM affected WHERE copy IN (
        SELECT copy FROM (SELECT copy, row_number() OVER (PARTITION BY id ORDER BY modified DESC) AS age FROM copies)
        WHERE age > 1
    );
    CREATE INDEX by_package ON affected (ecosystem, name);
    CREATE TABLE coverage AS SELECT DISTINCT ecosystem, is_malware FROM affected;
"""


class OsvIndex:
    """Raises UsageError if a file cannot be read, since it may be the one that matters."""

    def __init__(self, source: Path, cache: Path) -> None:
        source = source.resolve()
        folder = cache / "osv" / hashlib.sha256(os.fsencode(source)).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        try:
            index = folder / f"{_fingerprint(source)}.sqlite"
            with locked(folder / "lock"):
                if not index.exists():
                    for stale in folder.glob("*.sqlite"):
                        stale.unlink()
                    _build(source, index)
                self._database = sqlite3.connect(index, check_same_thread=False)
                self._coverage = set(self._database.execute("SELECT ecosystem, is_malware FROM coverage"))
        except (PermissionError, FileNotFoundError) as error:
            raise _unreadable(error.filename, error.strerror) from None
        except sqlite3.Error as error:
            raise UsageError(f"The index of --osv failed ({error}); make room in {folder}, or delete it.") from None
        except UnicodeEncodeError as error:
            raise _unreadable(source, f"{error.object!a} is not Unicode") from None
        self._turn = threading.Lock()

    def covers(self, ecosystem: str, *, malware: bool) -> bool:
        """Whether it has any advisory, or any record of malware, for the ecosystem."""
        return (ecosystem, malware) in self._coverage

    def records(self, key: tuple[str, str]) -> list[Json]:
        """Returns the records that name a package, each trimmed to what it says about that package."""
        with self._turn:
            query = "SELECT record FROM affected WHERE ecosystem IN (?, ?) AND name = ?"
            rows = self._database.execute(query, (export_of(key[0]), *key)).fetchall()
        return [about(json.loads(record), {key}) for (record,) in rows]


def _files(source: Path) -> Iterator[Path]:
    if not source.is_dir():
        yield source
    for folder, folders, names in os.walk(source, onerror=_raise) if source.is_dir() else ():
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if _is_wanted(name, (*_RECORD_ENDINGS, ".zip")))


def _raise(error: OSError) -> None:
    raise error


def _is_wanted(name: str, endings: tuple[str, ...]) -> bool:
    """Skips hidden files, which belong to a git checkout or were added by macOS."""
    return name.lower().endswith(endings) and "/." not in f"/{name.removeprefix('./')}"


def _fingerprint(source: Path) -> str:
    digest = hashlib.sha256(f"{_INDEX_VERSION} {EXPORTS}".encode())
    for path in _files(source):
        status = path.stat()
        digest.update(os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"))
    return digest.hexdigest()


def _build(source: Path, index: Path) -> None:
    with scratch_beside(index) as scratch, closing(sqlite3.connect(scratch)) as database:
        database.executescript(_TABLES)
        copy = 0
        for copy, record in enumerate((trimmed(raw) for path in _files(source) for raw in _records_in(path)), 1):
            database.execute("INSERT INTO copies VALUES (?, ?, ?)", (record["id"], record["modified"], copy))
            by_package = defaultdict(list)
            for block in record["affected"]:
                by_package[package_key(**block["package"])].append(block)
            for key, blocks in by_package.items():
                row = (*key, record["id"], copy, is_malware(record["id"]), json.dumps(record | {"affected": blocks}))
                database.execute("INSERT INTO affected VALUES (?, ?, ?, ?, ?, ?)", row)
        if not copy:
            raise UsageError(f"{source} holds no OSV record; give --osv JSON or YAML records, or zips of them.")
        database.executescript(_FINISH)
        scratch.replace(index)


def _records_in(path: Path) -> Iterator[Json]:
    if path.suffix.lower() != ".zip":
        with path.open("rb") as file:
            yield from _parse(file, str(path))
        return
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if _is_wanted(member.filename, _RECORD_ENDINGS):
                    with archive.open(member) as file:
                        yield from _parse(file, f"{path}/{member.filename}")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _unreadable(path, "it is no whole zip") from error


def _parse(file: IO[bytes], name: str) -> list[Json]:
    """Parses one record, a list of records or a saved API response. Any other document gives no records."""
    body = file.read(2**16)
    if len(body) == 2**16:  # asking for the whole cap at once would allocate it for every record
        body += file.read(MAX_RECORD_BYTES)
    if len(body) > MAX_RECORD_BYTES:
        raise _unreadable(name, f"it is over {MAX_RECORD_BYTES // 2**20} MiB")
    is_json = name.lower().endswith(".json")
    try:
        documents = [json.loads(body)] if is_json else _load_yaml(body, name)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise _unreadable(name, f"it is not {'JSON' if is_json else 'YAML'}: {cause}") from None
    listed = (mapping(document).get("vulns", document) for document in documents)
    records = [
        record
        for each in listed
        for record in mappings(each) or [mapping(each)]
        if "affected" in record or "withdrawn" in record
    ]
    for record in records:
        if not text(record.get("id")) or (record.get("affected") or []) != mappings(record.get("affected")):
            raise _unreadable(name, "it has no id, or its affected is no list of objects")
    return records


def _load_yaml(body: bytes, name: str) -> list[Any]:
    """Scalars stay text, so that 2.10 is not 2.1."""
    depth = 0
    for event in yaml.parse(body, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_YAML_DEPTH or isinstance(event, yaml.AliasEvent):
            raise _unreadable(name, "it has YAML aliases, or is nested too deeply")
    return list(yaml.load_all(body, yaml.CBaseLoader))


def _unreadable(name: object, why: object) -> UsageError:
    return UsageError(f"{name} cannot be read as OSV records ({why}); mend it, or take it out of --osv.")
