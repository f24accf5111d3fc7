"""A kind of target, such as a site or a package. All that differs between kinds is an attribute or a method here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from warehouse.errors import UsageError
from warehouse.gaps import GAPS, READ
from warehouse.store.columns import FactGroup, Table
from warehouse.store.tables import BODIES, EXTRACTOR_VERSION, REQUESTS, SCAN_ATTEMPTS, SCAN_ID, SWEEP

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

    from warehouse.analysis.diff.sides import Side
    from warehouse.records.record import Evidence, StoredScan
    from warehouse.rubric.model import Check, Rubric
    from warehouse.store.manifest import DataFile
    from warehouse.store.store import Store
    from warehouse.store.sweep_folder import SweepFolder
    from warehouse.verdicts.issuing import Assessed

Row = dict[str, Any]


class InvalidTargetError(ValueError):
    """Its message completes the sentence "The target ..."."""


class Naming(NamedTuple):
    """A target as the store names it."""

    kind: str
    target: str
    target_id: str
    host: str
    ecosystem: str | None = None


class Lookup(NamedTuple):
    """Which scans a user means by a name."""

    kind: str
    target_id: str
    host: str | None = None
    """Scans of any other target with this host match too."""
    prefers_exact: bool = True
    """A scan of the target itself comes before a newer one of another target on the host."""
    among: str = "true"
    """SQL over target_id for those of the host's other targets that match."""


class Extractor(NamedTuple):
    """Makes facts from the stored observations of one part."""

    tables: tuple[Table, ...]
    rows_of_part: Callable[..., Mapping[str, Iterable[Row]]]
    """Takes the part's scans, and then its rows of each of `tables`. Returns new rows by the name of their table."""
    derived: tuple[Table, ...] = ()
    """The tables that it fills besides the facts."""


def added_paths(probe_plan: str) -> list[str]:
    """Returns the added paths of a probe plan, which follow the version of each kind's requests."""
    return [word for word in probe_plan.split() if word.startswith("/")]


class TargetKind:
    """The defaults suit a kind that a plugin adds. A store can be read with this class alone, but not scanned into."""

    name: str
    example = ""
    """Completes "give ...", in the message about a target that is not valid."""
    list_column: str | None = None
    """A list's column with this heading holds targets of this kind alone."""
    position = 100
    """Kinds are listed in this order. The first one takes every target that no other kind claims."""

    # Tables
    own_fact_groups: tuple[FactGroup, ...] = ()
    further_tables: tuple[Table, ...] = ()
    later_tables: tuple[Table, ...] = ()
    """Tables that a step after the scan fills, outside the parts."""
    extractor_version = 1
    seen_when: tuple[str, str] | None = None
    """The fact, and its value, which show that a scan saw the target itself."""
    failed_requests_fact: str | None = None

    # Scoring
    rubric_folder = Path(__file__).parent / "rubrics"
    has_profiles = False
    """Its rubrics have tiers, profiles and levels. The rubrics of other kinds have caps and a ceiling instead."""
    counts_every_check = False
    """No check is ever out of scope, and what was not collected loses its points too."""
    scan_columns: tuple[str, ...] = ("scanned_at",)
    """The columns of scan_attempts that a rubric can read."""
    subject_field = "targetId"
    subject_sql = "target_id"
    """What a fingerprint binds: the field of the record, and SQL for its value."""
    further_subject_fields: tuple[str, ...] = ()
    """The other fields that `subject_of` reads."""
    records_read_bodies = False
    resolved_sql: str | None = None
    """SQL over the facts for the id that a target turned out to have, where that can differ from the listed one."""
    ecosystems: tuple[str, ...] = ()
    ecosystem_fact: str | None = None
    unused_check_fields: tuple[str, ...] = ("reads", "not_scored", "not_covered")
    fixable_gaps: tuple[str, ...] = ()
    """Gaps that the check's own fix closes."""

    # Counting
    counts_by_origin = False
    """Targets that land on one origin count once."""
    groupings: tuple[str, ...] = ("ecosystem", "rank")
    census_columns = ""
    """SQL over the facts for the census's columns registry and captured."""
    clock_is_variance = True
    """A change in a rule that reads the scan's time is no finding."""
    varies_by_vantage = True
    """A target may answer differently in different places."""
    change_meaning = "the target answered differently"
    has_crawler_policy = False
    report_title = "How these targets score"
    report_section: str | None = None
    report_grouping = "ecosystem"
    """What a report groups by if no target has an ecosystem."""

    # Scanning
    plan_version = "1"
    """Changes when a scan comes to ask for something else."""
    software: tuple[str, ...] = ()
    """Libraries whose versions a sweep records, besides those that every sweep does."""
    needs_contact = True
    """Its targets are other people's servers, so a large sweep must say who runs it."""
    takes_listed_labels = True
    """A single scan keeps the rank and labels that the newest list gave the target."""
    takes_headers = False
    """--header gives it credentials."""
    can_render = False
    cache_folders: tuple[str, ...] = ()
    """The folders of a store's cache that can hold something of a target, which `forget` therefore empties."""
    is_open_to_visitors = False
    """The web service scans such a target for anyone who asks."""

    def __init__(self) -> None:
        self.fact_groups = {group.name: group for group in self.own_fact_groups}
        self.probes: dict[str, Any] = {}
        self.plugin_groups: set[str] = set()
        """The groups that a store must declare, so that it opens without the plugin."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A kind is sent to another process by its name, since every process has its own instance."""
        from warehouse.registry import kind_named

        return kind_named, (self.name,)

    @property
    def plural(self) -> str:
        return f"{self.name}s"

    def add_facts(self, group: FactGroup) -> None:
        """Adds the columns that are new to this kind."""
        known = self.fact_groups.get(group.name, group)
        new = tuple(fact for fact in group.facts if fact.name not in (each.name for each in known.facts))
        self.fact_groups[group.name] = known._replace(facts=known.facts + new)
        for cached in ("facts", "group_of_fact"):
            vars(self).pop(cached, None)

    def add_probe(self, probe: Any, *, is_plugin: bool) -> None:
        raise ValueError(f"{self.plural} take no probes")

    @cached_property
    def facts(self) -> Table:
        columns = (column for group in self.fact_groups.values() for column in group.columns())
        description = f"A {self.name} scan's measurements under one extractor version: values, never verdicts."
        return Table(f"{self.name}_facts", description, (SCAN_ID, SWEEP, EXTRACTOR_VERSION, *columns))

    @cached_property
    def group_of_fact(self) -> dict[str, str]:
        return {column.name: name for name, group in self.fact_groups.items() for column in group.columns()}

    @property
    def probe_versions(self) -> set[str]:
        """NAME@VERSION of each probe that a plugin has added."""
        return {f"{name}@{probe.version}" for name, probe in self.probes.items() if name in self.plugin_groups}

    @property
    def states(self) -> list[str]:
        return [f"{name}_state" for name in self.fact_groups]

    @property
    def part_tables(self) -> tuple[Table, ...]:
        """Each file of a part lists its scans in the same order."""
        return SCAN_ATTEMPTS, REQUESTS, BODIES, *self.further_tables, self.facts

    @cached_property
    def rubric_files(self) -> dict[str, bytes]:
        """Returns the rubrics that ship with this kind, by id."""
        return {path.stem: path.read_bytes() for path in self.rubric_folder.glob(f"{self.name}@*.yaml")}

    def amount_read(self, facts: Mapping[str, Any]) -> int:
        """Ranks attempts at a target: by whether it was seen, and then by the groups of facts that were read."""
        was_seen = self.seen_when is not None and facts.get(self.seen_when[0]) == self.seen_when[1]
        return 1000 * was_seen + sum(facts.get(state) == READ for state in self.states)

    def gap_owner(self, gap: str) -> str:
        return GAPS[gap].owner

    # Naming

    def claims(self, text: str) -> bool:
        """Whether the text is meant as a target of this kind, valid or not."""
        return False

    def name_target(self, text: str) -> Naming:
        """Names a target, or raises InvalidTargetError."""
        self._needs_plugin()

    def name_with_path(self, text: str) -> Naming:
        """Names a target for `scan` and --keep-paths. This differs only in a kind that otherwise drops a URL's path."""
        return self.name_target(text)

    def lookup(self, text: str) -> Lookup:
        return Lookup(self.name, self.name_target(text).target_id)

    def local_file(self, text: str) -> Path | None:
        """The file on this machine that a target names, if any. The fact artifact_sha256 holds its digest."""
        return None

    def shard_key(self, host: str) -> str:
        """Targets with one key are scanned by one worker."""
        return host

    # Scanning. `network` is the crawler's NetworkSettings, which this layer cannot import.

    def spider(self) -> Any:
        self._needs_plugin()

    def probe_plan(self, paths: Iterable[str]) -> list[str]:
        """Returns the version of this kind's requests, then each path that it requests for a rubric or a plugin."""
        return [f"{self.name}-{self.plan_version}"]

    def usual_requests(self) -> int | None:
        """Returns the usual number of requests for the estimate of --dry-run, or None if it cannot be known."""
        return None

    def require_installed(self) -> None:
        """Raises UsageError if scanning it needs an extra that is missing."""

    def with_secrets_of(self, text: str, network: Any) -> Any:
        """The settings for a scan of a target as it was typed, with any secrets that its stored name leaves out."""
        return network

    def vantage(self, network: Any) -> dict[str, str]:
        """Returns this kind's own settings, for the sweep's manifest."""
        return {}

    def prepare(self, network: Any, targets: "pa.Table", folder: "SweepFolder") -> None:
        """Runs before a sweep's first scan, and refuses settings that would fail for every target."""

    def showing_progress(self, stage: Any) -> AbstractContextManager[object]:
        return nullcontext()

    def expire_caches(self, cache: Path) -> None:
        """Runs before a scan with --fresh."""

    def may_reuse(self, target: Row, facts: Row, network: Any) -> bool:
        """Whether a recent scan, made with the same settings, can stand for a new one."""
        return True

    # Extraction

    def outdated_groups(self, file: "DataFile | None") -> set[str]:
        """Returns the groups of facts that today's code may read differently from the file. Without a file, it returns
        all.
        """
        is_older = file is None or (file.extractor_version or 0) < self.extractor_version
        return {group.name for group in self.own_fact_groups if is_older}

    def extractor(self, groups: set[str]) -> Extractor:
        """Returns an extractor that makes at least these groups of facts."""
        self._needs_plugin()

    # Records

    def subject_of(self, record: Row) -> Any:
        """Returns what the fingerprint binds, as `subject_sql` does. It must not trust the record, which
        may be forged.
        """
        return record.get(self.subject_field)

    def record_rows(self) -> dict[Table, tuple[str, str]]:
        """The further tables that a record reads. For each, SQL to add to its condition, and the columns to select."""
        return {}

    def record_fields(self, stored: "StoredScan", rubric: "Rubric", scored: Row, checks: list[Row]) -> Row:
        """The fields that only this kind's records have."""
        return {
            self.subject_field: stored.facts["target_id"],
            "level": None,
            "profile": None,
            "ceiling": scored["ceiling"],
            "cappedBy": rubric.capping_check({check["id"] for check in checks if check["status"] == "fail"}),
            "dimensionWeights": rubric.dimensions,
        }

    def evidence(self, stored: "StoredScan", check: "Check", groups: list[str], requests: list[Row]) -> "Evidence":
        """`groups` are the groups of facts that the check reads, and `requests` those behind them."""
        return [], [], {"target": stored.facts["target"]}

    def gap_detail(self, gap: str, facts: Row) -> str:
        """What the scan itself said of a gap."""
        return ""

    def contradictions(self, record: Row, capped_by: str | None) -> Iterator[tuple[str, Any, Any]]:
        """Returns each kind-specific field that the record's outcomes contradict, with the stated and the possible
        value.
        """
        return iter(())

    def print_record(self, record: Row) -> bool:
        """Prints a record that has a score. Returns False to leave that to the plain layout."""
        return False

    def print_summary(self, record: Row) -> bool:
        """Like `print_record`, for the shorter form without --all."""
        return self.print_record(record)

    def print_unscored(self, record: Row) -> bool:
        """Prints what was seen of a target that has no score. Returns False to have its requests listed instead."""
        return False

    # Verdicts

    unassessed = "nothing that could be read"

    def assess(self, store: "Store", scan: Row) -> "Assessed":
        raise UsageError(f"Sweepmark has no verdict for a {self.name}; use its record, from show --json.")

    def assess_group(self, folder: "SweepFolder", file: "DataFile") -> "Iterator[tuple[Row, Assessed | None]]":
        """For each scan in a file of attempts, gives its scan_id, its target_id, and its assessment if it has one."""
        return ((scan, None) for batch in folder.batches(file, SCAN_ATTEMPTS.schema) for scan in batch.to_pylist())

    def sarif_rubric(self) -> "Rubric | None":
        """The rubric of its verdict, if SARIF holds the verdict's findings. Otherwise it holds the record's fixes."""
        return None

    # Analysis

    def blind_spots(self, rubric: "Rubric", check: "Check") -> list[str]:
        """SQL over the facts for each case in which the check could pass, but not fail."""
        return []

    def report_queries(self, sweep: str, rubric: "Rubric") -> dict[str, str]:
        """The SQL of further figures, by name. The template named by `report_section` shows them."""
        return {}

    def report_finding(self, rows: Mapping[str, list[Row]]) -> tuple[str, str] | None:
        """A headline and its detail to open the report with, given the rows of each figure."""
        return None

    def add_changes(self, database: "duckdb.DuckDBPyConnection", sides: "dict[Side, str]") -> None:
        """Adds to the table `changes` of a diff of two sweeps. Each side comes with SQL for its scores."""

    def _needs_plugin(self) -> NoReturn:
        raise UsageError(f"The plugin that added {self.plural} is not installed; install it again for this.")
