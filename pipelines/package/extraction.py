"""Makes a package scan's facts from its observations alone. A reader that raises spoils only its own group."""

import json
import logging
from collections import defaultdict

import pyarrow as pa

from pipelines.formats.shapes import Json
from pipelines.observations import GapError
from pipelines.package.observations import Observations
from pipelines.package.reading import PackageReader
from warehouse.gaps import READ
from warehouse.package.facts import EXTRACTOR_VERSION, FACT_GROUPS
from warehouse.registry import kind_named

_MAX_EVIDENCE = 50
# Other groups have a step of their own name, or make no request.
_STEP_OF_GROUP = {
    "package": "release",
    "artifact": "release",
    "malware": "advisories",
    "tree": "sbom",
    "notice": "release",
}

logger = logging.getLogger(__name__)


def extract_facts(seen: Observations, reading: PackageReader | None = None) -> Json:
    reading = reading or PackageReader(seen)
    facts: Json = {"extractor_version": EXTRACTOR_VERSION}
    for group in FACT_GROUPS:
        try:
            found = {f"{group.name}_{name}": value for name, value in getattr(reading, group.name)().items()}
            # A value that does not fit its column would stop the whole part.
            pa.RecordBatch.from_pylist([found], pa.schema(column[:2] for column in group.columns()))
        except GapError as error:
            found = {f"{group.name}_state": error.code}
        except Exception:
            logger.warning("Reading the %s of %s raised an error", group.name, seen["release"]["name"], exc_info=True)
            found = {f"{group.name}_state": "internal_error"}
        requests = seen.get(_STEP_OF_GROUP.get(group.name, group.name), {}).get("requests", [])
        facts |= {f"{group.name}_state": READ, f"{group.name}_evidence": requests[:_MAX_EVIDENCE]} | found
    return facts


def extract(seen: Observations) -> tuple[Json, dict[str, list[Json]]]:
    """Its facts, and its rows of dependencies, advisories and tools."""
    reading, rows = PackageReader(seen), {}
    schemas = {table.name: table.schema for table in kind_named("package").further_tables}
    for name, read in reading.tables().items():
        try:
            pa.RecordBatch.from_pylist(found := read(), schemas[name])
            rows[name] = found
        except GapError:
            pass
        except Exception:
            logger.warning("Listing the %s of %s raised an error", name, seen["release"]["name"], exc_info=True)
    return extract_facts(seen, reading), rows


def rows_of_part(scans: pa.Table, observations: pa.Table) -> dict[str, list[Json]]:
    """By table, all the rows that are made from a part's observations."""
    stored: dict[str, dict[str, str]] = defaultdict(dict)
    for row in observations.select(["scan_id", "name", "content"]).to_pylist():
        stored[row["scan_id"]][row["name"]] = row["content"]
    made: dict[str, list[Json]] = defaultdict(list)
    for scan in scans.to_pylist():
        facts, rows = extract({name: json.loads(content) for name, content in stored[scan["scan_id"]].items()})
        for table, its_rows in (rows | {kind_named("package").facts.name: [facts]}).items():
            made[table] += [row | scan for row in its_rows]
    return made
