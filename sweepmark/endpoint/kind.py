"""Joins the parts that only endpoints have. Every command loads this, so a method imports what is slow to import."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pipelines.endpoint.targets import PREFIX, is_endpoint, name_endpoint
from pipelines.urls import registrable_domain
from sweepmark.mcp_kind import McpKind
from warehouse.endpoint.changes import ASKED_DIFFERENTLY, FURTHER_CHANGES
from warehouse.endpoint.tables import ENDPOINT_OBSERVATIONS, FACT_GROUPS
from warehouse.gaps import READ
from warehouse.kind import Extractor, Naming, Row
from warehouse.mcp.records import TOOL_ROWS, capture_fields, capture_lines
from warehouse.mcp.tables import TOOLS
from warehouse.store.columns import Table

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

    from warehouse.analysis.diff.sides import Side
    from warehouse.mcp.verdicts import Assessor
    from warehouse.records.record import Evidence, StoredScan
    from warehouse.rubric.model import Check, Rubric
    from warehouse.store.sweep_folder import SweepFolder


class EndpointKind(McpKind):
    name = "endpoint"
    example = "the server's URL with mcp+ in front, such as mcp+https://example.com/mcp"
    list_column = "endpoint"
    position = 2
    cache_folders = ("judge",)

    own_fact_groups = FACT_GROUPS
    further_tables = (ENDPOINT_OBSERVATIONS, TOOLS)
    observations = ENDPOINT_OBSERVATIONS
    seen_when = ("connection_state", READ)

    subject_field = "endpoint"
    change_meaning = "the endpoint answered differently"
    further_changes = FURTHER_CHANGES
    report_title = "How these remote MCP servers score"
    report_section = "Servers"
    report_grouping = "transport_name"
    takes_headers = True
    unassessed = "no answer of an MCP server"

    def gap_owner(self, gap: str) -> str:
        """Blames the publisher for a refused handshake or a failed list. In the sandbox the scanner may cause these,
        but a remote server runs as its owner set it up.
        """
        return "publisher" if gap in ("handshake_refused", "list_failed") else super().gap_owner(gap)

    def claims(self, text: str) -> bool:
        return is_endpoint(text)

    def name_target(self, text: str) -> Naming:
        """Accepts a URL without mcp+ too, since a list's column that is headed endpoint may hold plain URLs."""
        return name_endpoint(text if is_endpoint(text) else PREFIX + text.strip())

    def shard_key(self, host: str) -> str:
        return registrable_domain(host)

    def spider(self) -> Any:
        from crawler.endpoint.spider import EndpointSpider

        return EndpointSpider

    def usual_requests(self) -> int:
        """Counts the requests to an open server with sessions: the handshake, one list, two probes, the closing of the
        session, and two for a card.
        """
        return 9

    def with_secrets_of(self, text: str, network: Any) -> Any:
        from crawler.endpoint.settings import EndpointSettings

        if not is_endpoint(text):
            return network
        return replace(network, kinds=(network.of(EndpointSettings).adding(text, {}), *network.kinds))

    def vantage(self, network: Any) -> dict[str, str]:
        from crawler.package.settings import PackageSettings

        asked = ("judge_url", "judge_model", "github_url", "gitlab_url")
        return {name: value for name, value in network.of(PackageSettings).vantage().items() if name in asked}

    def prepare(self, network: Any, targets: "pa.Table", folder: "SweepFolder") -> None:
        from crawler.endpoint.settings import EndpointSettings

        if not folder.is_single_scan:
            network.of(EndpointSettings).check_for_sweep(targets["target_id"].to_pylist())

    def may_reuse(self, target: Row, facts: Row, network: Any) -> bool:
        """Never reuses a scan, since a remote server can change its tools at any moment and a scan is cheap."""
        return False

    def extractor(self, groups: set[str]) -> Extractor:
        from pipelines.endpoint.reading import extract
        from pipelines.mcp.reading import rows_of_part

        return Extractor((ENDPOINT_OBSERVATIONS,), partial(rows_of_part, extract, self.facts), (TOOLS,))

    def record_rows(self) -> dict[Table, tuple[str, str]]:
        return {TOOLS: TOOL_ROWS}

    def record_fields(self, stored: "StoredScan", rubric: "Rubric", scored: Row, checks: list[Row]) -> Row:
        facts = stored.facts
        own = {
            "finalUrl": facts["connection_url"],
            "transport": facts["transport_name"],
            "serverName": facts["server_name"],
            "serverVersion": facts["server_version"],
            "asksLogin": facts["access_asks_login"],
            "withCredentials": facts["access_had_credentials"],
        }
        shared = super().record_fields(stored, rubric, scored, checks)
        return shared | own | capture_fields(facts, stored.further[TOOLS.name])

    def evidence(self, stored: "StoredScan", check: "Check", groups: list[str], requests: list[Row]) -> "Evidence":
        return capture_lines(groups, stored.facts), [], {"target": stored.facts["target"]}

    def print_record(self, record: Row) -> bool:
        from sweepmark.endpoint.printing import print_endpoint

        print_endpoint(record)
        return True

    def print_unscored(self, record: Row) -> bool:
        from sweepmark.endpoint.printing import print_observed

        return print_observed(record)

    def add_changes(self, database: "duckdb.DuckDBPyConnection", sides: "dict[Side, str]") -> None:
        super().add_changes(database, sides)
        database.execute(ASKED_DIFFERENTLY)

    def report_queries(self, sweep: str, rubric: "Rubric") -> dict[str, str]:
        from warehouse.endpoint.report import server_queries

        return server_queries(sweep, rubric)

    def report_finding(self, rows: Mapping[str, list[Row]]) -> tuple[str, str] | None:
        from warehouse.endpoint.report import server_finding

        return server_finding(rows["answers"])

    def assessor(self) -> "Assessor":
        from warehouse.endpoint.findings import ASSESSOR

        return ASSESSOR


ENDPOINTS = EndpointKind()
