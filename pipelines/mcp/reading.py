"""Readers of the facts that packages and endpoints share, and the loop that runs a scan's readers."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any

import pyarrow as pa

from pipelines.formats.shapes import Json
from pipelines.mcp.captures import Capture, read_capture
from pipelines.mcp.judging import judge_facts
from pipelines.mcp.markers import find_in_capture
from pipelines.mcp.stability import stability_facts
from pipelines.mcp.surface import surface_facts
from pipelines.mcp.tools import hint_facts, tool_facts
from pipelines.observations import GapError
from warehouse.gaps import READ
from warehouse.store.columns import FactGroup, Table

_MAX_EVIDENCE = 50

Extracted = tuple[Json, dict[str, list[Json]]]
"""A scan's facts, and by table its further rows."""

logger = logging.getLogger(__name__)


def utc_time(stated: str | None) -> datetime | None:
    try:
        time = datetime.fromisoformat(stated or "")
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


class CaptureReader:
    """Each method reads the fact group of the same name. It may return a `state` beside the facts that it found."""

    def _whole(self, step: str) -> Any:
        """Returns the step's observation, or raises GapError if it has a gap."""
        raise NotImplementedError

    def _beside_capture(self, step: str) -> Any:
        self._whole("capture")
        return self._whole(step)

    @cached_property
    def _capture(self) -> Capture:
        return read_capture(self._whole("capture"))

    @cached_property
    def _marked(self) -> tuple[list[Json], list[Json]]:
        return find_in_capture(self._capture)

    def tools(self) -> Json:
        return tool_facts(self._capture)

    def markers(self) -> Json:
        """A marker that was found always counts. Finding none counts only if every list was read."""
        found = self._marked[0]
        return {"state": "list_failed" if self._capture.unlisted and not found else READ, "found": found}

    def cautions(self) -> Json:
        return {"state": "list_failed" if self._capture.unlisted else READ, "found": self._marked[1]}

    def hints(self) -> Json:
        return hint_facts(self._capture)

    def surface(self) -> Json:
        return surface_facts(self._capture)

    def stability(self) -> Json:
        baseline = self._beside_capture("baseline")
        pinned = {"baseline_version": baseline["version"], "baseline_at": utc_time(baseline["captured_at"])}
        return stability_facts(self._capture, baseline["tools"]) | pinned

    def judge(self) -> Json:
        """As with markers, the judge cannot clear texts that it was not shown."""
        facts = judge_facts(self._beside_capture("judge"))
        if self._capture.unlisted and facts.get("manipulative") is False:
            return facts | {"state": "list_failed", "manipulative": None}
        return facts


def read_groups(
    reader: CaptureReader, groups: Iterable[FactGroup], requests_of: Callable[[str], list[int]], target: str
) -> Json:
    """Runs each reader. One that raises an exception spoils only its own group."""
    facts: Json = {}
    for group in groups:
        try:
            found = {f"{group.name}_{name}": value for name, value in getattr(reader, group.name)().items()}
            # Check the types here, since a value that does not fit its column would stop the whole part from being
            # written.
            pa.array([found], _struct_of(group))
        except GapError as error:
            found = {f"{group.name}_state": error.code}
        except Exception:
            logger.warning("Reading the %s of %s raised an error", group.name, target, exc_info=True)
            found = {f"{group.name}_state": "internal_error"}
        facts |= {
            f"{group.name}_state": READ,
            f"{group.name}_evidence": requests_of(group.name)[:_MAX_EVIDENCE],
        } | found
    return facts


@cache
def _struct_of(group: FactGroup) -> pa.DataType:
    return pa.struct(column[:2] for column in group.columns())


def read_tables(readers: Mapping[Table, Callable[[], list[Json]]], target: str) -> dict[str, list[Json]]:
    rows = {}
    for table, read in readers.items():
        try:
            pa.RecordBatch.from_pylist(found := read(), table.schema)
            rows[table.name] = found
        except GapError:
            pass
        except Exception:
            logger.warning("Listing the %s of %s raised an error", table.name, target, exc_info=True)
    return rows


def rows_of_part(
    extract: Callable[[dict[str, Json]], Extracted], facts_table: Table, scans: pa.Table, observations: pa.Table
) -> dict[str, list[Json]]:
    """Returns all the rows that are made from a part's observations, by table."""
    stored: dict[str, dict[str, str]] = defaultdict(dict)
    for row in observations.select(["scan_id", "name", "content"]).to_pylist():
        stored[row["scan_id"]][row["name"]] = row["content"]
    made: dict[str, list[Json]] = defaultdict(list)
    for scan in scans.to_pylist():
        facts, rows = extract({name: json.loads(content) for name, content in stored[scan["scan_id"]].items()})
        for table, its_rows in (rows | {facts_table.name: [facts]}).items():
            made[table] += [row | scan for row in its_rows]
    return made
