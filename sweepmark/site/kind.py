"""Joins the parts that only sites have. Every command loads this, so a method imports what is slow to import."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from pipelines.site.extraction import stored_scans
from pipelines.site.plan import built_in_paths, site_probes
from pipelines.site.probe import Probe
from pipelines.site.site import Site
from pipelines.site.survey import Survey
from pipelines.site.targets import name_site, parse_site, stored_site
from pipelines.urls import registrable_domain
from warehouse.kind import Extractor, Lookup, Naming, Row, TargetKind
from warehouse.registry import check_plugin_facts
from warehouse.site.blind_spots import blind_spots
from warehouse.site.records import dns_line, reword_for_section, site_fields, site_subject
from warehouse.site.tables import DNS_ANSWERS, RENDERS
from warehouse.site.target_ids import AFTER_ORIGIN_SQL, PREVIEW_MARK, WHOLE_SITE_SQL
from warehouse.sql import literal
from warehouse.store.columns import Table
from warehouse.store.tables import BODIES, REQUESTS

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

# The last extractor version that changed what every probe builds on, such as how a homepage is judged.
_SHARED_VERSION = 2
_POLICY_CHANGES = """INSERT INTO changes BY NAME
    SELECT target_id, pairs.host, 'site' AS cause, score_before, score_after,
        format('{}: {} -> {}', crawler, access_before, access_after) AS change
    FROM policy_changes JOIN pairs USING (target_id) WHERE on_both_sides"""


class SiteKind(TargetKind):
    name = "site"
    example = "a name such as example.com, or a URL"
    list_column = "domain"
    position = 0

    further_tables = (DNS_ANSWERS,)
    later_tables = (RENDERS,)
    extractor_version = _SHARED_VERSION
    seen_when = ("home_kind", "site")
    failed_requests_fact = "scan_failed_requests"

    has_profiles = True
    scan_columns = ("scanned_at", "host", "final_origin", "target_id")
    subject_field, subject_sql = "host", f"host || {AFTER_ORIGIN_SQL}"
    further_subject_fields = ("section", "previewOf")
    records_read_bodies = True
    unused_check_fields = ("not_covered", "caps_score")

    counts_by_origin = has_crawler_policy = True
    groupings = ("ecosystem", "profile", "suffix", "platform", "rank", "cdn")
    change_meaning = "the site answered differently"
    report_grouping = "profile"
    report_title = "How ready these sites are for AI agents"

    plan_version = "2"
    can_render = is_open_to_visitors = True
    unassessed = "no A2A agent card that could be read"

    def add_probe(self, probe: Probe, *, is_plugin: bool) -> None:
        if is_plugin:
            check_plugin_facts(probe.facts)
            if taken := self.group_of_fact.keys() & {column.name for column in probe.facts.columns()}:
                raise ValueError(f"there is a fact {min(taken)} already")
            if not all(path.startswith("/") and path.split() == [path] for path in (*probe.paths, *probe.fallbacks)):
                raise ValueError(f"each path of {probe.name} must start with / and have no space")
            self.plugin_groups.add(probe.name)
        else:
            self.extractor_version = max(self.extractor_version, probe.version)
        self.probes[probe.name] = probe
        self.add_facts(probe.facts)

    def name_target(self, text: str) -> Naming:
        return name_site(text)

    def name_with_path(self, text: str) -> Naming:
        return parse_site(text, keep_path=True).naming

    def lookup(self, text: str) -> Lookup:
        """A section that has no scan finds its whole site. A preview is found only by its own address."""
        whole, site = parse_site(text), parse_site(text, keep_path=True)
        ids = {each._replace(scheme=each.scheme or scheme).id for each in (whole, site) for scheme in ("https", "http")}
        among = f"split_part(target_id, '{PREVIEW_MARK}', 1) IN ({', '.join(map(literal, sorted(ids)))})"
        return Lookup(self.name, site.id, site.host, among=among if site.port else f"{among} OR {WHOLE_SITE_SQL}")

    def shard_key(self, host: str) -> str:
        return registrable_domain(host)

    def spider(self) -> Any:
        from crawler.site.spider import SiteSpider

        return SiteSpider

    def probe_plan(self, paths: Iterable[str]) -> list[str]:
        asked = {*paths, *(path for probe in site_probes() for path in probe.paths)}
        return [*super().probe_plan(()), *sorted(asked - built_in_paths())]

    def usual_requests(self) -> int:
        """For a site that has none of the documents. The control and the negotiation come on top of the paths."""
        return len(built_in_paths().union(*((*probe.paths, *probe.fallbacks) for probe in site_probes()))) + 2

    def outdated_groups(self, file: "DataFile | None") -> set[str]:
        version, had = (file.extractor_version or 0, (file.probes or "").split()) if file else (0, [])
        return {
            name
            for name, probe in self.probes.items()
            if version < _SHARED_VERSION
            or (f"{name}@{probe.version}" not in had if name in self.plugin_groups else version < probe.version)
        }

    def extractor(self, groups: set[str]) -> Extractor:
        def facts(*part: "pa.Table") -> Iterator[Row]:
            for scan, log, dns in stored_scans(*part):
                yield Survey(Site(stored_site(scan), log, dns, scan["probe_plan"])).facts(groups) | scan

        return Extractor((REQUESTS, BODIES, DNS_ANSWERS), lambda *part: {self.facts.name: facts(*part)})

    def record_rows(self) -> dict[Table, tuple[str, str]]:
        return {DNS_ANSWERS: ("", "*")}

    def record_fields(self, stored: "StoredScan", rubric: "Rubric", scored: Row, checks: list[Row]) -> Row:
        from sweepmark.site.snippets import add_snippets

        add_snippets(stored, rubric, checks)
        fields = site_fields(rubric, scored, stored.facts)
        if fields["section"]:
            reword_for_section(checks, fields["section"])
        return fields

    def subject_of(self, record: Row) -> str:
        return site_subject(record)

    def evidence(self, stored: "StoredScan", check: "Check", groups: list[str], requests: list[Row]) -> "Evidence":
        answers, host = stored.further[DNS_ANSWERS.name] if "dns" in groups else [], stored.facts["host"]
        origin = stored.facts["final_origin"] or f"https://{host}"
        url = requests[0]["url"] if requests else origin + next(iter(check.reads.values()), "/")
        lines = [dns_line(each) for each in answers if each["name"].startswith("_")]
        return [], lines, {"url": url, "origin": origin, "host": host}

    def print_record(self, record: Row) -> bool:
        from sweepmark.site.printing import print_site

        print_site(record, everything=True)
        return True

    def print_summary(self, record: Row) -> bool:
        from sweepmark.site.printing import print_site

        print_site(record, everything=False)
        return True

    def print_unscored(self, record: Row) -> bool:
        from sweepmark.site.printing import print_how_to_let_in

        print_how_to_let_in(record)
        return False

    def assess(self, store: "Store", scan: Row) -> "Assessed":
        from orchestration.site.attesting import assess_scan

        return assess_scan(store, scan)

    def assess_group(self, folder: "SweepFolder", file: "DataFile") -> "Iterator[tuple[Row, Assessed | None]]":
        from orchestration.site.attesting import assess_group

        return assess_group(folder, file)

    def blind_spots(self, rubric: "Rubric", check: "Check") -> list[str]:
        return blind_spots(rubric, check)

    def add_changes(self, database: "duckdb.DuckDBPyConnection", sides: "dict[Side, str]") -> None:
        database.execute(_POLICY_CHANGES)


SITES = SiteKind()
