"""The format of a manifest: the files that one commit adds to a sweep, and those that it removes."""

import json
from dataclasses import dataclass, field, fields

from warehouse.errors import UsageError


@dataclass(frozen=True)
class DataFile:
    """A Parquet file. Files of one `group` hold the same scans in the same order."""

    table: str
    path: str
    rows: int
    group: str | None = None
    extractor_version: int | None = None
    """Only a file of facts has one."""
    probes: str | None = None
    """NAME@VERSION of each plugin's probe whose facts the file has."""
    rubric: str | None = None
    rubric_hash: str | None = None
    scored_at: str | None = None
    """Tells which content of a draft is the newest."""
    superseded: int | None = None
    """Attempts that scores leave out, since another attempt at their target counts."""
    held_back: bool | None = None
    """Repeats that column of a sweep's description, so that no file has to be opened for it."""
    sweep: str | None = None
    """On a description: the name of the folder that it was written for. Those of the first release lack it."""
    replaces: str | None = None
    """On a pack's descriptions: the folders that it was merged from, which no longer count."""


@dataclass(frozen=True)
class Manifest:
    add: list[DataFile]
    remove: list[str] = field(default_factory=list)
    shards: list[int] = field(default_factory=list)
    discard: list[str] | None = None
    """Files that were never committed, and now never may be."""


def parse_manifest(content: bytes, place: str) -> Manifest:
    try:
        raw = json.loads(content)
        unknown = set(raw) - {each.name for each in fields(Manifest)}
        unknown |= {key for file in raw["add"] for key in file.keys() - DataFile.__annotations__}
        if not unknown:
            return Manifest([DataFile(**file) for file in raw["add"]], raw["remove"], raw["shards"], raw.get("discard"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise damaged_manifest(place) from None
    raise UsageError(f"A newer release wrote {place}, which has the key {min(unknown)!r}; upgrade Sweepmark.")


def damaged_manifest(place: str) -> UsageError:
    return UsageError(f"The manifest {place} is damaged; restore it from a copy of the store.")
