"""Makes a package scan's facts from its observations alone."""

from pipelines.formats.shapes import Json
from pipelines.mcp.reading import Extracted, read_groups, read_tables
from pipelines.package.observations import Observations
from pipelines.package.reading import PackageReader
from warehouse.package.facts import EXTRACTOR_VERSION, FACT_GROUPS

# Other groups have a step of their own name, or make no request.
_STEP_OF_GROUP = {
    "package": "release",
    "artifact": "release",
    "malware": "advisories",
    "tree": "sbom",
    "notice": "release",
}


def extract_facts(seen: Observations, reading: PackageReader | None = None) -> Json:
    def requests_of(group: str) -> list[int]:
        return list(seen.get(_STEP_OF_GROUP.get(group, group), {}).get("requests", []))

    facts = read_groups(reading or PackageReader(seen), FACT_GROUPS, requests_of, seen["release"]["name"])
    return {"extractor_version": EXTRACTOR_VERSION} | facts


def extract(seen: Observations) -> Extracted:
    """Returns a scan's facts, and its rows of dependencies, advisories and tools."""
    reading = PackageReader(seen)
    return extract_facts(seen, reading), read_tables(reading.tables(), seen["release"]["name"])
