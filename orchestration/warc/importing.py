"""Makes one sweep from WARC files: stores its scans, scores them, and commits all in one step."""

from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from orchestration.planning import rubrics_for
from orchestration.progress import Stage
from orchestration.warc.exported import ExportReader, is_export
from orchestration.warc.foreign import scan_archives
from orchestration.warc.tally import RecordTally
from warehouse.errors import UsageError
from warehouse.kind import Row
from warehouse.rubric.loading import shipped_ids, shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import score_sweeps
from warehouse.store.compaction import compact
from warehouse.store.forgotten import ForgottenHosts
from warehouse.store.importing import require_free
from warehouse.store.parts import read_columns
from warehouse.store.removal import Removal
from warehouse.store.staging import StagedFolder
from warehouse.store.store import Store
from warehouse.store.sweep_folder import FileWriter, SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS, TARGETS


def import_warcs(
    store: Store, paths: list[Path], name: str, vantage: str | None, stage: Stage
) -> tuple[RecordTally, list[Rubric]]:
    """Imports the files as one sweep. Returns the tally of records and the rubrics that scored the sweep."""
    folder, tally = store.folder(name), RecordTally()
    with folder.running():
        require_free(store, [name])
        folder.discard_uncommitted()
        try:
            with folder.writing():
                staged = StagedFolder(folder)
                description, wanted = _store_scans(paths, staged, tally, stage)
                if vantage is not None:
                    description["vantage"] = (description["vantage"] or {}) | {"name": vantage}
                staged = _planned(staged, description, _no_scans(paths, tally))
                kinds = [kind for kind in staged.kinds if staged.scans(kind)]
                given = (shipped_rubric(each) for each in wanted if each in shipped_ids())
                rubrics = rubrics_for(kinds, [each for each in given if each.of in kinds])
                compact(staged)
                for rubric in rubrics:
                    store.declare(rubric.of)
                    score_sweeps(store, [staged], rubric, stage(f"Scoring {rubric.id}", 0, staged.planned(rubric.of)))
                folder.commit(staged.all_files())
        finally:
            # On a full disk, the first error is the one to report.
            with suppress(OSError, UsageError):
                folder.discard_uncommitted()
    return tally, rubrics


def _store_scans(paths: list[Path], staged: SweepFolder, tally: RecordTally, stage: Stage) -> tuple[Row, list[str]]:
    """Stores the scans. Returns the sweep's description and, for an export, the rubrics that had scored it."""
    if len(paths) > 1 or not is_export(paths[0]):
        return scan_archives(paths, staged, tally, stage), []
    (reader := ExportReader(paths[0], staged, tally)).store_scans(stage)
    return reader.description, reader.rubrics


def _no_scans(paths: list[Path], tally: RecordTally) -> UsageError:
    place = f"{paths[0]} holds" if len(paths) == 1 else f"The {len(paths):,} files hold"
    return UsageError(
        f"{place} no HTTP response to import, among {tally.responses + tally.other_records:,} whole records and "
        f"{tally.damage.records:,} damaged; give WARC files with responses of hosts that the store has not forgotten."
    )


def _planned(staged: StagedFolder, description: Row, if_empty: UsageError) -> StagedFolder:
    """Adds the sweep's description, and a target for each line that has a scan. Then removes forgotten hosts, and
    targets that lost an attempt to damage.
    """
    # Attempts are compared by their numbers, so a target that has lost one to damage cannot be scored.
    attempts = read_columns(staged, SCAN_ATTEMPTS, ["line", "attempt"])
    counts = attempts.group_by("line").aggregate([("attempt", "count"), ("attempt", "min"), ("attempt", "max")])
    broken = counts.filter(pc.field("attempt_count") != pc.field("attempt_max"))
    first_left = dict(zip(broken["line"].to_pylist(), broken["attempt_min"].to_pylist(), strict=True))
    batches = (batch for file in staged.scan_files() for batch in staged.batches(file, SCAN_ATTEMPTS.schema))
    firsts = (
        batch.filter(
            pa.array(
                attempt == first_left.get(line, 1)
                for line, attempt in zip(batch["line"].to_pylist(), batch["attempt"].to_pylist(), strict=True)
            )
        )
        for batch in batches
    )
    targets = FileWriter(staged, TARGETS.name, TARGETS.schema).write_all(
        each.select(TARGETS.schema.names) for each in firsts
    )
    if not targets.rows:
        raise if_empty
    lacking = description["planned"] - targets.rows
    description |= {"sweep": staged.name, "planned": targets.rows, "listed": description["listed"] - lacking}
    description |= {"removed": (description.get("removed") or 0) + lacking or None}
    staged.describe(description, also_add=[targets])
    if (forgotten := ForgottenHosts.of(staged.storage)) or first_left:
        staged = StagedFolder(staged, Removal(staged, forgotten.covers, lines=first_left).write(staged))
    if not staged.exists:
        raise if_empty
    return staged
