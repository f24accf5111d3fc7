"""Chooses what a report is about: which sweeps, under which rubric, in which groups."""

from dataclasses import dataclass, replace
from typing import Any

import duckdb

from warehouse.errors import UsageError, did_you_mean
from warehouse.report.views import GROUPINGS, LABEL_PREFIX
from warehouse.rubric.loading import shipped_ids
from warehouse.rubric.model import Rubric
from warehouse.store import Store, find_rubric
from warehouse.sweep_folder import DataFile
from warehouse.tables import SCORES

TREND_SWEEPS = 12
_PACKAGE_GROUPINGS = ("ecosystem", "rank")
Row = dict[str, Any]


@dataclass(frozen=True)
class Subject:
    manifest: Row
    rubric: Rubric
    by: str
    groupings: list[str]
    """All that `by` could be."""
    is_made_up: bool
    trend: list[str]
    """The sweeps to compare, oldest first, ending with this one."""
    missing: int
    """Planned targets that the scores do not cover."""
    is_outdated: bool
    """The scores are from other content of a draft than was asked for."""

    @property
    def sweep(self) -> str:
        return str(self.manifest["sweep"])

    @property
    def is_sample(self) -> bool:
        return self.manifest["sample"] is not None


def listed_sweeps(views: duckdb.DuckDBPyConnection, named: str | None) -> list[Row]:
    """Newest first. A single scan is a sweep of its own, and no subject unless it is named."""
    query = "FROM sweeps WHERE list_name IS NOT NULL OR planned > 1 OR sweep = ? ORDER BY started_at DESC, sweep DESC"
    return list(views.sql(query, params=[named]).to_arrow_table().to_pylist(maps_as_pydicts="strict"))


def choose_subjects(
    store: Store, views: duckdb.DuckDBPyConnection, sweep: str | None, rubric: str | None, by: str | None
) -> list[Subject]:
    """The named sweep, or the newest of each kind that has scores. Sites come first."""
    named = store.sweep(sweep).name if sweep else None
    asked = find_rubric(rubric, store.root) if rubric else None
    wanted = asked.id if asked else None
    manifests = listed_sweeps(views, named)
    scores = {each["sweep"]: store.sweep(each["sweep"]).files(SCORES.name) for each in manifests}
    subjects: dict[str, Subject] = {}
    for position, manifest in enumerate(manifests):
        kind = manifest["kind"] or "site"
        file = _scores_to_show(scores[manifest["sweep"]], kind, wanted)
        if file and kind not in subjects and named in (None, manifest["sweep"]):
            earlier = [
                each["sweep"]
                for each in manifests[position + 1 :]
                if any(other.rubric_hash == file.rubric_hash for other in scores[each["sweep"]])
            ]
            subjects[kind] = _subject(views, manifest, store.rubric(str(file.rubric_hash)), asked, earlier, file.rows)
    if wanted and not subjects:
        lacking = f"Sweep {named} has no scores" if named else "No sweep has scores"
        raise UsageError(f"{lacking} under {wanted}; run sweepmark rescore with that rubric first.")
    return _grouped([subjects[kind] for kind in sorted(subjects, reverse=True)], by)


def _scores_to_show(files: list[DataFile], kind: str, wanted: str | None) -> DataFile | None:
    shipped: dict[str | None, int] = {name: position for position, name in enumerate(shipped_ids(kind))}
    return max(
        (file for file in files if wanted in (None, file.rubric)),
        key=lambda file: (shipped.get(file.rubric, -1), file.scored_at or ""),
        default=None,
    )


def groupings_of(kind: str) -> list[str]:
    return [name for name in GROUPINGS if kind == "site" or name in _PACKAGE_GROUPINGS]


def _subject(
    views: duckdb.DuckDBPyConnection,
    manifest: Row,
    rubric: Rubric,
    asked: Rubric | None,
    earlier: list[str],
    scans: int,
) -> Subject:
    ((has_ecosystems, is_made_up, labels),) = views.execute(
        """SELECT count(ecosystem) > 0, bool_or(labels['made_up'] = 'true'), flatten(list(DISTINCT map_keys(labels)))
        FROM scan_attempts WHERE sweep = ?""",
        [manifest["sweep"]],
    ).fetchall()
    groupings = groupings_of(rubric.kind)
    groupings += [f"{LABEL_PREFIX}{name}" if name in GROUPINGS else name for name in sorted(set(labels or ()))]
    by = "profile" if rubric.kind == "site" and not has_ecosystems else "ecosystem"
    trend = [*_comparable(views, manifest["sweep"], rubric, earlier), manifest["sweep"]]
    is_outdated = asked is not None and asked.content_hash != rubric.content_hash
    return Subject(manifest, rubric, by, groupings, bool(is_made_up), trend, manifest["planned"] - scans, is_outdated)


def _comparable(views: duckdb.DuckDBPyConnection, sweep: str, rubric: Rubric, earlier: list[str]) -> list[str]:
    """Leaves out pilots and other lists, which would shrink the targets that all sweeps have in common."""
    if not earlier:
        return []
    query = """WITH scored AS NOT MATERIALIZED (FROM scores WHERE rubric = $1 AND score IS NOT NULL)
        SELECT sweep FROM scored WHERE sweep IN $3 AND target_id IN (SELECT target_id FROM scored WHERE sweep = $2)
        GROUP BY sweep HAVING 10 * count(*) >= (SELECT count(*) FROM scored WHERE sweep = $2)
        QUALIFY 2 * count(*) >= max(count(*)) OVER ()"""
    alike = {name for (name,) in views.execute(query, [rubric.id, sweep, earlier]).fetchall()}
    return [name for name in earlier if name in alike][: TREND_SWEEPS - 1][::-1]


def _grouped(subjects: list[Subject], by: str | None) -> list[Subject]:
    """A page to which the grouping does not apply keeps its own."""
    if by is None or not subjects:
        return subjects
    by = by.strip().lower()
    if by.removeprefix(LABEL_PREFIX) not in GROUPINGS:
        by = by.removeprefix(LABEL_PREFIX)
    known = dict.fromkeys(name for subject in subjects for name in subject.groupings)
    if by not in known:
        raise UsageError(f"The sweep cannot be grouped by {by!r}{did_you_mean(by, known)}; choose {', '.join(known)}.")
    return [replace(subject, by=by) if by in subject.groupings else subject for subject in subjects]
