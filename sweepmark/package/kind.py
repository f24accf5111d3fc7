"""Joins the parts that only packages have. Every command loads this, so a method imports what is slow to import."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipelines.package.targets import is_package, name_package, parse_package
from sweepmark.mcp_kind import McpKind
from warehouse.errors import require_extra
from warehouse.gaps import READ, package_gap_owner
from warehouse.kind import Extractor, Lookup, Naming, Row
from warehouse.mcp.tables import TOOLS
from warehouse.package.facts import ECOSYSTEMS, EXTRACTOR_VERSION, FACT_GROUPS
from warehouse.package.records import PACKAGE_ROWS, finding_lines, package_fields
from warehouse.package.tables import ADVISORIES, DEPENDENCIES, PACKAGE_OBSERVATIONS
from warehouse.store.columns import Table

if TYPE_CHECKING:
    import pyarrow as pa

    from warehouse.mcp.verdicts import Assessor
    from warehouse.records.record import Evidence, StoredScan
    from warehouse.rubric.model import Check, Rubric
    from warehouse.store.sweep_folder import SweepFolder

# Another scan with the same options would end in the same state.
_LASTING_STATES = (READ, "not_covered", "no_judge", "no_baseline", "no_malware_list", "unsupported_forge")


class PackageKind(McpKind):
    name = "package"
    example = "a purl such as pkg:npm/NAME or pkg:pypi/NAME@1.0"
    list_column = "purl"
    position = 1

    own_fact_groups = FACT_GROUPS
    further_tables = (PACKAGE_OBSERVATIONS, DEPENDENCIES, ADVISORIES, TOOLS)
    observations = PACKAGE_OBSERVATIONS
    extractor_version = EXTRACTOR_VERSION
    seen_when = ("package_state", READ)

    counts_every_check = True
    subject_field = "purl"
    subject_sql = "coalesce(package_purl, target_id)"
    resolved_sql = "if(package_is_local, NULL, package_purl)"
    ecosystems = ECOSYSTEMS
    ecosystem_fact = "package_ecosystem"
    unused_check_fields = ("reads", "not_scored")
    fixable_gaps = ("no_sbom", "unpublished")

    census_columns = f"package_ecosystem AS registry, tools_state = '{READ}' AS captured"
    # A rule that reads the clock reads the whole dependency tree too, so a change there is a finding.
    clock_is_variance = False
    varies_by_vantage = False
    change_meaning = "the package, its dependencies or the advisories against them changed"
    further_changes = """SELECT target_id, 'version ' || a.package_version || ': digest changed' FROM both_sides
        WHERE a.package_version = b.package_version AND a.artifact_sha256 <> b.artifact_sha256"""
    report_title = "How high these MCP packages can score"

    software = ("packaging", "sigstore", "pypi-attestations", "univers", "cvss")
    needs_contact = False
    # A package's labels say how to start it.
    takes_listed_labels = False

    def gap_owner(self, gap: str) -> str:
        return package_gap_owner(gap)

    def claims(self, text: str) -> bool:
        return is_package(text)

    def name_target(self, text: str) -> Naming:
        return name_package(text)

    def lookup(self, text: str) -> Lookup:
        """If the purl has no version, any version matches."""
        package = parse_package(text)
        return Lookup(self.name, package.id, None if package.version else package.package, prefers_exact=False)

    def local_file(self, text: str) -> Path | None:
        return parse_package(text).path

    def spider(self) -> Any:
        from crawler.package.spider import PackageSpider

        return PackageSpider

    def require_installed(self) -> None:
        require_extra("packages", "sigstore", "pypi_attestations", "univers", "cvss", "uv")

    def vantage(self, network: Any) -> dict[str, str]:
        from crawler.package.settings import PackageSettings

        return dict(network.of(PackageSettings).vantage())

    def prepare(self, network: Any, targets: "pa.Table", folder: "SweepFolder") -> None:
        from crawler.package.spider import check_inputs

        check_inputs(network, targets, folder)

    def showing_progress(self, stage: Any) -> AbstractContextManager[object]:
        from crawler.package.osv_exports import showing_downloads

        return showing_downloads(stage)

    cache_folders = ("artifacts", "judge", "npm", "uv")

    def expire_caches(self, cache: Path) -> None:
        from crawler.package.osv_exports import expire_exports

        expire_exports(cache)

    def may_reuse(self, target: Row, facts: Row, network: Any) -> bool:
        """Only a digest still names the same file later, and launch settings change what a server lists."""
        from crawler.package.settings import PackageSettings

        package = parse_package(target["target"])
        digest = package.sha256 or (package.version or "").partition("sha256:")[2]
        has_settings = target["labels"] or network.of(PackageSettings).server_values.by_target
        is_lasting = all(facts[state] in _LASTING_STATES for state in self.states)
        return facts["artifact_sha256"] == digest and is_lasting and not has_settings

    def extractor(self, groups: set[str]) -> Extractor:
        require_extra("packages", "univers", "cvss")
        from pipelines.mcp.reading import rows_of_part
        from pipelines.package.extraction import extract

        return Extractor(
            (PACKAGE_OBSERVATIONS,), partial(rows_of_part, extract, self.facts), (DEPENDENCIES, ADVISORIES, TOOLS)
        )

    def record_rows(self) -> dict[Table, tuple[str, str]]:
        return PACKAGE_ROWS

    def record_fields(self, stored: "StoredScan", rubric: "Rubric", scored: Row, checks: list[Row]) -> Row:
        return super().record_fields(stored, rubric, scored, checks) | package_fields(stored.facts, stored.further)

    def evidence(self, stored: "StoredScan", check: "Check", groups: list[str], requests: list[Row]) -> "Evidence":
        return finding_lines(groups, stored.facts), [], {"target": stored.facts["target"]}

    def gap_detail(self, gap: str, facts: Row) -> str:
        if gap in (facts["package_state"], facts["artifact_state"]):
            return facts["package_problem"] or ""
        return (facts["capture_problem"] or "") if gap == facts["tools_state"] else ""

    def print_record(self, record: Row) -> bool:
        from sweepmark.package.printing import print_package

        print_package(record)
        return True

    def assessor(self) -> "Assessor":
        from warehouse.package.findings import ASSESSOR

        return ASSESSOR


PACKAGES = PackageKind()
