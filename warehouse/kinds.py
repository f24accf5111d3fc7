"""The kinds of target, and the tables in which a part holds each. A sweep has targets of one kind."""

from dataclasses import dataclass

from warehouse import package_facts, site_facts
from warehouse.columns import Table
from warehouse.package_tables import ADVISORIES, DEPENDENCIES, PACKAGE_OBSERVATIONS, TOOLS
from warehouse.tables import BODIES, DNS_ANSWERS, PACKAGE_FACTS, REQUESTS, SCAN_ATTEMPTS, SITE_FACTS


@dataclass(frozen=True)
class TargetKind:
    name: str
    facts: Table
    group_of_fact: dict[str, str]
    further_tables: tuple[Table, ...]

    @property
    def part_tables(self) -> tuple[Table, ...]:
        """Each file of a part lists its scans in the same order."""
        return SCAN_ATTEMPTS, REQUESTS, BODIES, *self.further_tables, self.facts


SITES = TargetKind("site", SITE_FACTS, site_facts.GROUP_OF_FACT, (DNS_ANSWERS,))
PACKAGES = TargetKind(
    "package", PACKAGE_FACTS, package_facts.GROUP_OF_FACT, (PACKAGE_OBSERVATIONS, DEPENDENCIES, ADVISORIES, TOOLS)
)
KINDS = {kind.name: kind for kind in (SITES, PACKAGES)}
