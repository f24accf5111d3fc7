"""The kinds of target, and the tables in which a part holds each. A sweep has targets of one kind."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from warehouse.gaps import READ
from warehouse.package import facts as package_facts
from warehouse.package.tables import ADVISORIES, DEPENDENCIES, PACKAGE_OBSERVATIONS, TOOLS
from warehouse.site import facts as site_facts
from warehouse.store.columns import Table
from warehouse.store.tables import BODIES, DNS_ANSWERS, PACKAGE_FACTS, REQUESTS, SCAN_ATTEMPTS, SITE_FACTS


@dataclass(frozen=True)
class TargetKind:
    name: str
    facts: Table
    group_of_fact: dict[str, str]
    further_tables: tuple[Table, ...]
    seen_when: tuple[str, str]
    """The fact, and its value, which show that a scan saw the target itself."""

    @cached_property
    def states(self) -> list[str]:
        return sorted({f"{group}_state" for group in self.group_of_fact.values()})

    def amount_read(self, facts: Mapping[str, Any]) -> int:
        """Ranks attempts at a target: by whether it was seen, and then by the groups of facts that were read."""
        fact, value = self.seen_when
        return 1000 * (facts.get(fact) == value) + sum(facts.get(state) == READ for state in self.states)

    @property
    def part_tables(self) -> tuple[Table, ...]:
        """Each file of a part lists its scans in the same order."""
        return SCAN_ATTEMPTS, REQUESTS, BODIES, *self.further_tables, self.facts


SITES = TargetKind("site", SITE_FACTS, site_facts.GROUP_OF_FACT, (DNS_ANSWERS,), ("home_kind", "site"))
PACKAGES = TargetKind(
    "package",
    PACKAGE_FACTS,
    package_facts.GROUP_OF_FACT,
    (PACKAGE_OBSERVATIONS, DEPENDENCIES, ADVISORIES, TOOLS),
    ("package_state", READ),
)
KINDS = {kind.name: kind for kind in (SITES, PACKAGES)}
