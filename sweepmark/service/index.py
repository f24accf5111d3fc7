"""One narrow row for each stored scan, kept in memory, so that no page has to search the whole store."""

import logging
import re
import threading
from collections import defaultdict
from typing import Any, Literal, NamedTuple

import duckdb

from warehouse.errors import UsageError
from warehouse.kind import Lookup, Row, TargetKind
from warehouse.records.lookup import best_match_sql
from warehouse.registry import kinds
from warehouse.rubric.codes import cause_sql, gap_code
from warehouse.rubric.formula import column
from warehouse.rubric.loading import current_rubric, newest_rubric_for
from warehouse.rubric.model import Rubric
from warehouse.sql import literal, open_database
from warehouse.store.manifest import DataFile
from warehouse.store.snapshot import read_snapshot
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SINGLE_SCAN, SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS, SCORES, SWEEPS
from warehouse.store.views import parquet_sql, scores_schema

REFRESH_SECONDS = 2
PAGE_ROWS = 50
NOT_MEASURED = "NA"
_RELATED_ROWS = 10
Order = Literal["best", "worst", "newest", "name"]
_ORDERS: dict[Order, str] = {
    "best": "score DESC NULLS LAST, target_id",
    "worst": "score NULLS LAST, target_id",
    "newest": "scanned_at DESC, target_id",
    "name": "target_id",
}
_FAULTS = ", ".join(cause_sql(str(gap_code(gap))) for gap in ("internal_error", "rule_error"))
_SHARED = "sweep, scan_id, target_id, host, scanned_at"
_SCANS = """CREATE TABLE scans (
    source INTEGER, sweep VARCHAR, scan_id VARCHAR, part_id VARCHAR, kind VARCHAR, target_id VARCHAR, host VARCHAR,
    ecosystem VARCHAR, scanned_at TIMESTAMPTZ, rubric VARCHAR, score DOUBLE, score_max DOUBLE, grade VARCHAR,
    profile VARCHAR, blocked_reason VARCHAR, faulty_checks VARCHAR[], is_listed BOOLEAN DEFAULT true);
    CREATE TABLE other_names (source INTEGER, scan_id VARCHAR, name VARCHAR)"""
# As in latest_scores, a target keeps its score while a sweep that is not yet scored scans it again.
_MARK_LISTED = """UPDATE scans SET is_listed = NOT is_listed WHERE rowid IN (
    SELECT rowid FROM scans WHERE target_id IN (FROM touched) QUALIFY is_listed <> (row_number() OVER (
        PARTITION BY target_id ORDER BY rubric IS NULL, scanned_at DESC, scan_id DESC) = 1))"""
_IS_SINGLE = f"regexp_matches(sweep, {literal(SINGLE_SCAN)})"
# A single scan of a site copies its ecosystem from a list that may not be shown, so we go by the lists that are.
_KEEP_ECOSYSTEM = f"""UPDATE scans SET ecosystem = listed.ecosystem FROM (
    SELECT target_id, arg_max_null(ecosystem, scanned_at) AS ecosystem FROM scans
    WHERE NOT {_IS_SINGLE} AND target_id IN (FROM touched SEMI JOIN (FROM scans WHERE {_IS_SINGLE}) USING (target_id))
    GROUP BY target_id
) AS listed WHERE scans.target_id = listed.target_id AND scans.ecosystem IS NULL AND {_IS_SINGLE}"""


class _Source(NamedTuple):
    """A file of scores under the newest rubric that can score its sweep or, if there is none, a file of attempts."""

    path: str
    rubric: Rubric | None
    named_kind: TargetKind | None = None
    """If given, the file is read only for the other names that targets of this kind turned out to have."""


class Filters(NamedTuple):
    kind: str = ""
    profile: str = ""
    grade: str = ""
    """A grade, or NOT_MEASURED."""


class ScanIndex:
    """A store's files never change, so each is read once. Readers go on while a refresh is under way."""

    def __init__(self, store: Store) -> None:
        self.listed_sweeps: dict[str, list[DataFile]] = {}
        """The scores of each sweep that is no single scan."""
        self.reported_files: frozenset[DataFile] = frozenset()
        """Those scores and their sweeps' descriptions. A report changes only when these do."""
        self.is_readable = True
        self._store = store
        self._database = open_database()
        self._database.execute(f"SET temp_directory = ''; {_SCANS}")
        self._folders: dict[SweepFolder, tuple[int, list[_Source]]] = {}
        self._sources: dict[_Source, int] = {}
        self._refreshing = threading.Lock()

    def refresh(self) -> None:
        with self._refreshing:
            read_snapshot(self._store, lambda _: self._refresh())

    def follow(self, stop: threading.Event) -> None:
        """Takes in what other commands write, until it is stopped."""
        while not stop.wait(REFRESH_SECONDS):
            try:
                self.refresh()
                self.is_readable = True
            except (UsageError, OSError, duckdb.Error) as error:
                if self.is_readable:
                    logging.getLogger(__name__).error(error)
                self.is_readable = False

    @property
    def rubrics(self) -> dict[str, Rubric]:
        return {kind: current_rubric(kind) for kind in kinds()}

    def history(self, lookup: Lookup) -> list[Row]:
        """The scans of the target that matches best, newest first. An exact match wins, as it has its own page."""
        best = best_match_sql("scans", lookup._replace(prefers_exact=True))
        return self._rows(f"""FROM scans WHERE target_id = (SELECT target_id FROM ({best}))
            QUALIFY row_number() OVER (PARTITION BY sweep ORDER BY scanned_at DESC, rubric IS NULL) = 1
            ORDER BY scanned_at DESC, scan_id DESC""")

    def search(self, text: str, filters: Filters, order: Order, page: int) -> tuple[list[Row], int]:
        """A page of the targets whose name contains the text or whose ecosystem it is, and how many there are."""
        # A purl spells an npm scope with %40.
        name = re.sub(r"(^|/)@", r"\1%40", re.sub(r"(?i)^(?:https://)?(?:www\.(?=.))?|(?<=.)/$", "", text))
        found = f"""FROM scans WHERE is_listed AND $3 IN ('', kind)
            AND ($4 = '' OR profile = $4 AND score IS NOT NULL) AND ($5 = '' OR grade = $5)
            AND ($1 = '' OR contains({_folded("target_id")}, {_folded("$2")}) OR lower(ecosystem) = lower($1)
                OR scan_id IN (SELECT scan_id FROM other_names WHERE contains({_folded("name")}, {_folded("$2")})))"""
        rest = f"ORDER BY {_ORDERS[order]} LIMIT {PAGE_ROWS} OFFSET {(page - 1) * PAGE_ROWS}"
        (counted,) = self._rows(f"SELECT count(*) AS targets {found}", text, name, *filters)
        return self._rows(f"{found} {rest}", text, name, *filters), counted["targets"]

    def related(self, scan: Row) -> list[Row]:
        """The latest scans of the other targets with this one's host, with or without www."""
        host = scan["host"].removeprefix("www.")
        return self._rows(
            f"""FROM scans WHERE is_listed AND host IN ($1, $2) AND target_id <> $3
            ORDER BY scanned_at DESC LIMIT {_RELATED_ROWS}""",
            *(host, f"www.{host}", scan["target_id"]),
        )

    def scans_with_ids(self, scan_ids: list[str]) -> list[Row]:
        query = "FROM scans WHERE rubric IS NOT NULL AND scan_id IN (SELECT unnest($1::VARCHAR[]))"
        return self._rows(f"{query} ORDER BY scanned_at DESC LIMIT {_RELATED_ROWS}", scan_ids)

    def counts(self) -> dict[str, int]:
        """Targets of each kind."""
        rows = self._rows("SELECT kind, count(*) AS targets FROM scans WHERE is_listed GROUP BY kind")
        return dict.fromkeys(kinds(), 0) | {row["kind"]: row["targets"] for row in rows}

    def faults(self) -> list[Row]:
        """Each check that raised an internal error: in how many scans, and when last."""
        return self._rows(
            """SELECT rubric, "check", count(*) AS scans, max(scanned_at) AS last_seen FROM (
                SELECT rubric, unnest(faulty_checks) AS "check", scanned_at FROM scans WHERE faulty_checks IS NOT NULL
            ) GROUP BY ALL ORDER BY last_seen DESC, rubric, "check" """
        )

    def _rows(self, query: str, *parameters: Any) -> list[Row]:
        with self._database.cursor() as cursor:
            return list(cursor.sql(query, params=list(parameters)).to_arrow_table().to_pylist())

    def _refresh(self) -> None:
        known, self._folders = self._folders, {}
        # Raises if the store is gone, which would otherwise pass for an empty one.
        self._store.check_format()
        for folder in self._store.sweeps(known):
            commits, sources = known.get(folder, (0, []))
            self._folders[folder] = folder.commits, sources if commits == folder.commits else self._sources_of(folder)
        wanted = {source for _, sources in self._folders.values() for source in sources}
        if wanted != self._sources.keys():
            self._load(wanted)
        listed = [each for each in self._folders if not (each.is_single_scan or each.is_held_back)]
        self.listed_sweeps = {folder.name: folder.files(SCORES.name) for folder in listed}
        self.reported_files = frozenset(
            file for folder in listed for table in (SCORES, SWEEPS) for file in folder.files(table.name)
        )

    def _sources_of(self, folder: SweepFolder) -> list[_Source]:
        """Scores that are older than the last scans stand beside the attempts, as they do in latest_scores."""
        sources: list[_Source] = []
        if folder.is_held_back:
            return sources
        for kind in folder.scanned_kinds:
            rubric = newest_rubric_for(kind.name, folder.extractor_version(kind))
            scores = (file for file in folder.files(SCORES.name) if file.rubric_hash == rubric.content_hash)
            sources += [_Source(folder.address(file), rubric) for file in scores]
            if not folder.whole_scores(rubric):
                sources += [_Source(folder.address(file), None) for file in folder.scan_files(kind)]
            if kind.resolved_sql or kind.counts_by_origin:
                files = (folder.facts(each.group) if kind.resolved_sql else each for each in folder.scan_files(kind))
                sources += [_Source(folder.address(file), None, kind) for file in files]
        return sources

    def _load(self, wanted: set[_Source]) -> None:
        sources = {source: number for source, number in self._sources.items() if source in wanted}
        gone = [number for source, number in self._sources.items() if source not in wanted]
        new: dict[tuple[Rubric | None, TargetKind | None], list[_Source]] = defaultdict(list)
        for source in wanted - sources.keys():
            new[source.rubric, source.named_kind].append(source)
        first_new = number = max(self._sources.values(), default=0) + 1
        with self._database.cursor() as cursor:
            cursor.execute("BEGIN")
            for (rubric, kind), files in new.items():
                paths = [file.path for file in files]
                select = _select_names(paths, kind, number) if kind else _select(paths, rubric, number)
                cursor.execute(f"INSERT INTO {'other_names' if kind else 'scans'} BY NAME {select}")
                sources |= {file: number + position for position, file in enumerate(files)}
                number += len(files)
            is_gone = f"source IN (SELECT unnest({gone}::INTEGER[]))"
            cursor.execute(f"""CREATE TEMP TABLE touched AS
                SELECT target_id FROM scans WHERE source >= {first_new} OR {is_gone};
                DELETE FROM other_names WHERE {is_gone};
                DELETE FROM scans WHERE {is_gone}; {_MARK_LISTED}; {_KEEP_ECOSYSTEM}; COMMIT""")
        self._sources = sources


def _ecosystem(kind: str) -> str:
    copying = [name for name, each in kinds().items() if each.takes_listed_labels]
    return f"CASE WHEN NOT ({_IS_SINGLE} AND {kind} IN {copying}) THEN ecosystem END AS ecosystem"


def _select_names(paths: list[str], kind: TargetKind, first_source: int) -> str:
    """What a package resolved to, or where a site landed. A search finds the www. form without this."""
    shared = f"SELECT {first_source} + file_index AS source, scan_id"
    if kind.resolved_sql:
        return f"{shared}, {kind.resolved_sql} AS name FROM {parquet_sql(paths, kind.facts.schema)}"
    return f"""{shared}, final_origin AS name FROM {parquet_sql(paths, SCAN_ATTEMPTS.schema)}
        WHERE split_part(split_part(final_origin, '//', 2), ':', 1) NOT IN (host, 'www.' || host)"""


def _folded(sql: str) -> str:
    """PyPI takes -, _ and . for one another, and so do people."""
    return f"replace(replace(lower({sql}), '_', '-'), '.', '-')"


def _select(paths: list[str], rubric: Rubric | None, first_source: int) -> str:
    shared = f"SELECT {first_source} + file_index AS source, {_SHARED}"
    if rubric is None:
        attempts = parquet_sql(paths, SCAN_ATTEMPTS.schema)
        return f"""{shared}, part_id, kind, {_ecosystem("kind")}
            FROM {attempts} WHERE read_less IS NOT true"""
    faulty = {name: f"{cause_sql(column('check', name))} IN ({_FAULTS})" for name in rubric.checks}
    names = ", ".join(f"CASE WHEN {condition} THEN {literal(name)} END" for name, condition in faulty.items())
    return f"""{shared}, {literal(rubric.kind)} AS kind, {_ecosystem(literal(rubric.kind))},
        rubric, score, score_max, grade, profile, blocked_reason,
        CASE WHEN {" OR ".join(faulty.values())} THEN list_filter([{names}], lambda name: name IS NOT NULL) END
            AS faulty_checks
        FROM {parquet_sql(paths, scores_schema(rubric))}"""
