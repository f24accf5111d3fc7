"""The two sides of a diff, and the scorings between them that differ in one thing each."""

import re
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.errors import UsageError
from warehouse.kind import TargetKind
from warehouse.registry import kind_named
from warehouse.rubric.loading import current_id, newest_rubric_for
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import score_batches
from warehouse.store.manifest import DataFile
from warehouse.store.parts import select
from warehouse.store.store import Store, find_rubric
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCORES
from warehouse.store.views import parquet_sql, scores_schema

_BATCHES_PER_ROW_GROUP = 8


@dataclass(frozen=True)
class Side:
    folder: SweepFolder
    rubric: Rubric
    extractor_version: int

    @property
    def name(self) -> str:
        return f"{self.folder.name}:{self.rubric.id}"

    @property
    def key(self) -> tuple[str, str, int]:
        return self.folder.name, self.rubric.content_hash, self.extractor_version


def resolve_sides(store: Store, before: str, after: str, kind: str | None) -> tuple[Side, Side]:
    """For sweeps with several kinds, it compares the given kind, that of a named rubric, or the first that
    both have.
    """
    named = [_named(store, text) for text in (before, after)]
    has = [[rubric.of] if rubric else folder.scanned_kinds for folder, rubric in named]
    if not (common := [each for each in has[0] if each in has[1] and (not kind or each is kind_named(kind))]):
        first, second = (" and ".join(each.plural for each in its_kinds) for its_kinds in has)
        raise UsageError(
            f"{before} has {first}, and {after} has {second}; name two that have {f'{kind}s' if kind else 'one kind'}."
        )
    return _side(*named[0], common[0]), _side(*named[1], common[0])


def _named(store: Store, text: str) -> tuple[SweepFolder, Rubric | None]:
    sweep, _, name = text.partition(":")
    if not sweep or re.search(r"[@/]|\.ya?ml$", sweep):
        raise UsageError(f"{text} names no sweep; write each side as SWEEP:RUBRIC, such as demo:{current_id()}.")
    folder = store.sweep(sweep)
    if not folder.scans():
        raise UsageError(f"Sweep {sweep} holds no scan yet; resume it first.")
    if not name:
        return folder, None
    # A draft rubric may have changed between sweeps, so take the content that scored this sweep.
    own = [file.rubric_hash for file in folder.files(SCORES.name) if file.rubric == name and file.rubric_hash]
    rubric = store.rubric(own[0]) if own else find_rubric(name, store)
    if not folder.scans(rubric.of):
        kind = folder.scanned_kinds[0]
        raise UsageError(
            f"{rubric.id} does not score the {kind.plural} of {sweep}; name one such as {current_id(kind.name)}."
        )
    return folder, rubric


def _side(folder: SweepFolder, rubric: Rubric | None, kind: TargetKind) -> Side:
    rubric = rubric or newest_rubric_for(kind.name, folder.extractor_version(kind))
    if folder.extractor_version(kind) < rubric.extractor_version:
        raise UsageError(f"{rubric.id} needs facts that sweep {folder.name} lacks; run sweepmark rescore first.")
    stored = folder.whole_scores(rubric)
    return Side(folder, rubric, _version_of(folder, stored) if stored else max(_versions(folder, kind, None)))


def _version_of(folder: SweepFolder, scores: DataFile) -> int:
    batches = folder.batches(scores, select(SCORES, ["extractor_version"]))
    return int(max(pc.max(batch["extractor_version"]).as_py() for batch in batches))


def _versions(folder: SweepFolder, kind: TargetKind, wanted: int | None) -> set[int]:
    return {folder.facts(scans.group, wanted).extractor_version or 0 for scans in folder.scan_files(kind)}


def steps_between(before: Side, after: Side) -> list[tuple[str, Side, Side]]:
    """Changes the extractor, then the sweep, then the rubric. A step that changes nothing is left out."""
    reread = replace(before, extractor_version=after.extractor_version)
    if reread.key != before.key and _versions(before.folder, before.rubric.of, after.extractor_version) != {
        after.extractor_version
    }:
        raise UsageError(
            f"{before.name} and {after.name} were read by different extractors, whose changes would pass for the "
            "targets'; run sweepmark rescore --reextract under each rubric first."
        )
    revisited = replace(after, rubric=before.rubric)
    steps = [("extractor", before, reread), ("sweep", reread, revisited), ("rubric", revisited, after)]
    return [(name, one, other) for name, one, other in steps if one.key != other.key]


class Scorings:
    """Gives SQL for a side's scores. What the store does not hold is scored into a scratch folder."""

    def __init__(self, scratch: Path) -> None:
        self._paths = (scratch / f"{number}.parquet" for number in count())
        self._known: dict[tuple[str, str, int], str | Path] = {}

    def sql(self, *sides: Side) -> str:
        """Several sides must have one rubric."""
        return parquet_sql(map(self._path, sides), scores_schema(sides[0].rubric))

    def _path(self, side: Side) -> str | Path:
        if side.key not in self._known:
            stored = side.folder.whole_scores(side.rubric)
            if stored and _version_of(side.folder, stored) == side.extractor_version:
                self._known[side.key] = side.folder.address(stored)
            else:
                self._known[side.key] = self._score(side)
        return self._known[side.key]

    def _score(self, side: Side) -> Path:
        path = next(self._paths)
        batches = score_batches(side.rubric, [side.folder], {side.folder.name: side.extractor_version})
        first = next(batches)
        with pq.ParquetWriter(path, first.schema) as writer:
            writer.write(first)
            while row_group := list(islice(batches, _BATCHES_PER_ROW_GROUP)):
                writer.write(pa.Table.from_batches(row_group))
        return path
