"""The two sides of a diff, and the scorings between them that differ in one thing each."""

import re
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.errors import UsageError
from warehouse.rubric.loading import current_id, newest_rubric_for
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import score_batches
from warehouse.store.parts import select
from warehouse.store.store import Store, find_rubric
from warehouse.store.sweep_folder import DataFile, SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS, SCORES
from warehouse.store.views import parquet_sql, scores_schema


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


def resolve_side(store: Store, text: str) -> Side:
    sweep, _, name = text.partition(":")
    if not sweep or re.search(r"[@/]|\.ya?ml$", sweep):
        raise UsageError(f"{text} names no sweep; write each side as SWEEP:RUBRIC, such as demo:{current_id()}.")
    folder = store.sweep(sweep)
    if not folder.scans:
        raise UsageError(f"Sweep {sweep} holds no scan yet; resume it first.")
    # A draft can have scored each sweep with other content, and this sweep's is the one meant.
    own = [file.rubric_hash for file in folder.files(SCORES.name) if file.rubric == name and file.rubric_hash]
    name = name or newest_rubric_for(folder.kind.name, folder.extractor_version).id
    rubric = store.rubric(own[0]) if own else find_rubric(name, store.root)
    if rubric.kind != folder.kind.name:
        kind = folder.kind.name
        raise UsageError(f"{rubric.id} does not score the {kind}s of {sweep}; name one such as {current_id(kind)}.")
    if folder.extractor_version < rubric.extractor_version:
        raise UsageError(f"{rubric.id} needs facts that sweep {sweep} lacks; run sweepmark rescore first.")
    stored = folder.whole_scores(rubric.content_hash)
    return Side(folder, rubric, _version_of(folder, stored) if stored else max(_versions(folder, None)))


def _version_of(folder: SweepFolder, scores: DataFile) -> int:
    batches = folder.batches(scores, select(SCORES, ["extractor_version"]))
    return int(max(pc.max(batch["extractor_version"]).as_py() for batch in batches))


def _versions(folder: SweepFolder, wanted: int | None) -> set[int]:
    return {folder.facts(scans.group, wanted).extractor_version or 0 for scans in folder.files(SCAN_ATTEMPTS.name)}


def steps_between(before: Side, after: Side) -> list[tuple[str, Side, Side]]:
    """Changes the extractor, then the sweep, then the rubric. A step that changes nothing is left out."""
    reread = replace(before, extractor_version=after.extractor_version)
    if reread.key != before.key and _versions(before.folder, after.extractor_version) != {after.extractor_version}:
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
        self._known: dict[tuple[str, str, int], Path] = {}

    def sql(self, *sides: Side) -> str:
        """Several sides must have one rubric."""
        return parquet_sql(map(self._path, sides), scores_schema(sides[0].rubric))

    def _path(self, side: Side) -> Path:
        if side.key not in self._known:
            stored = side.folder.whole_scores(side.rubric.content_hash)
            if stored and _version_of(side.folder, stored) == side.extractor_version:
                self._known[side.key] = side.folder.path / stored.path
            else:
                self._known[side.key] = self._score(side)
        return self._known[side.key]

    def _score(self, side: Side) -> Path:
        path = next(self._paths)
        batches = score_batches(side.rubric, [side.folder], {side.folder.name: side.extractor_version})
        first = next(batches)
        with pq.ParquetWriter(path, first.schema) as writer:
            writer.write(first)
            for batch in batches:
                writer.write(batch)
        return path
