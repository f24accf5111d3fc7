"""Chooses what a report is about: which sweeps, under which rubric, in which groups."""

from dataclasses import dataclass, replace

import duckdb

from warehouse.analysis.census.choices import Choices, unknown_grouping
from warehouse.errors import UsageError
from warehouse.kind import Row
from warehouse.registry import kind_named, kinds
from warehouse.rubric.loading import shipped_ids
from warehouse.rubric.model import Rubric
from warehouse.store.manifest import DataFile
from warehouse.store.store import Store, find_rubric
from warehouse.store.tables import SCORES

TREND_SWEEPS = 12


@dataclass(frozen=True)
class Subject:
    manifest: Row
    rubric: Rubric
    by: str
    choices: Choices
    """All that `by` could be."""
    is_made_up: bool
    trend: list[str]
    """The sweeps to compare, oldest first, ending with this one."""
    planned: int
    """Targets of the rubric's kind."""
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
    """Returns the sweeps, newest first. Single scans are reported on only when they are named."""
    query = "FROM sweeps WHERE list_name IS NOT NULL OR planned > 1 OR sweep = ? ORDER BY started_at DESC, sweep DESC"
    return list(views.sql(query, params=[named]).to_arrow_table().to_pylist(maps_as_pydicts="strict"))


def choose_subjects(
    store: Store, views: duckdb.DuckDBPyConnection, sweep: str | None, rubric: str | None, by: str | None
) -> list[Subject]:
    """The named sweep, or the newest of each kind that has scores and is not held back. Sites come first."""
    named = store.sweep(sweep).name if sweep else None
    asked = find_rubric(rubric, store) if rubric else None
    wanted = asked.id if asked else None
    manifests = [each for each in listed_sweeps(views, named) if not each["held_back"] or each["sweep"] == named]
    scores = {each["sweep"]: store.sweep(each["sweep"]).files(SCORES.name) for each in manifests}
    subjects: dict[str, Subject] = {}
    for position, manifest in enumerate(manifests):
        for kind in map(kind_named, manifest["kind"].split(",")):
            files = [file for file in scores[manifest["sweep"]] if store.rubric(str(file.rubric_hash)).of is kind]
            file = _scores_to_show(files, kind.name, wanted)
            if file and kind.name not in subjects and named in (None, manifest["sweep"]):
                earlier = [
                    each["sweep"]
                    for each in manifests[position + 1 :]
                    if any(other.rubric_hash == file.rubric_hash for other in scores[each["sweep"]])
                ]
                counts = store.sweep(manifest["sweep"]).planned(kind), file.rows
                shown = store.rubric(str(file.rubric_hash))
                subjects[kind.name] = _subject(views, manifest, shown, asked, earlier, *counts)
    if wanted and not subjects:
        lacking = f"Sweep {named} has no scores" if named else "No sweep has scores"
        raise UsageError(f"{lacking} under {wanted}; run sweepmark rescore with that rubric first.")
    return _grouped([subjects[kind] for kind in kinds() if kind in subjects], by)


def _scores_to_show(files: list[DataFile], kind: str, wanted: str | None) -> DataFile | None:
    shipped: dict[str | None, int] = {name: position for position, name in enumerate(shipped_ids(kind))}
    return max(
        (file for file in files if wanted in (None, file.rubric)),
        key=lambda file: (shipped.get(file.rubric, -1), file.scored_at or ""),
        default=None,
    )


def _subject(
    views: duckdb.DuckDBPyConnection,
    manifest: Row,
    rubric: Rubric,
    asked: Rubric | None,
    earlier: list[str],
    planned: int,
    scans: int,
) -> Subject:
    ((has_ecosystems, is_made_up),) = views.execute(
        "SELECT count(ecosystem) > 0, bool_or(labels['made_up'] = 'true') FROM scan_attempts "
        "WHERE sweep = ? AND kind = ?",
        [manifest["sweep"], rubric.kind],
    ).fetchall()
    choices = Choices.of(views, manifest["sweep"], rubric)
    by = "ecosystem" if has_ecosystems else rubric.of.report_grouping
    trend = [*_comparable(views, manifest["sweep"], rubric, earlier), manifest["sweep"]]
    is_outdated = asked is not None and asked.content_hash != rubric.content_hash
    return Subject(manifest, rubric, by, choices, bool(is_made_up), trend, planned, planned - scans, is_outdated)


def _comparable(views: duckdb.DuckDBPyConnection, sweep: str, rubric: Rubric, earlier: list[str]) -> list[str]:
    """Leaves out pilots and other lists, which would shrink the targets that all sweeps have in common."""
    if not earlier:
        return []
    query = """WITH scored AS NOT MATERIALIZED (FROM scores WHERE rubric = $1 AND score IS NOT NULL)
        SELECT sweep FROM scored WHERE sweep IN $3 AND site_name(target_id) IN (
            SELECT unnest([site_name(target_id), site_name(final_origin)]) FROM scan_attempts WHERE sweep = $2)
        GROUP BY sweep HAVING 10 * count(*) >= (SELECT count(*) FROM scored WHERE sweep = $2)
        QUALIFY 2 * count(*) >= max(count(*)) OVER ()"""
    alike = {name for (name,) in views.execute(query, [rubric.id, sweep, earlier]).fetchall()}
    return [name for name in earlier if name in alike][: TREND_SWEEPS - 1][::-1]


def _grouped(subjects: list[Subject], by: str | None) -> list[Subject]:
    """Applies the grouping. A page that it does not fit keeps its default grouping."""
    if by is None or not subjects:
        return subjects
    groupings = [subject.choices.grouping(by) for subject in subjects]
    if not any(groupings):
        raise unknown_grouping(by, [subject.choices for subject in subjects])
    return [replace(subject, by=each or subject.by) for subject, each in zip(subjects, groupings, strict=True)]
