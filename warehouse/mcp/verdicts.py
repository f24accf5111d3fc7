"""Assesses stored scans of MCP servers, one or many at once."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pyarrow as pa

from warehouse.errors import UsageError
from warehouse.gaps import GAPS
from warehouse.kind import Row
from warehouse.records.record import load_scan, outcomes_of
from warehouse.rubric.loading import shipped_rubric
from warehouse.rubric.model import Rubric
from warehouse.store.manifest import DataFile
from warehouse.store.parts import RowStream, select
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder
from warehouse.store.tables import SCAN_ATTEMPTS
from warehouse.verdicts.issuing import Assessed, Found, Unobserved, marker_found

_SCANS_AT_ONCE = 512
_OF_AN_EMPTY_SERVER = ("no_tools", "nothing_served")
_NOTHING_LISTED = "The server lists no tool, prompt or resource, so there was nothing to assess."


class Assessor(NamedTuple):
    rubric: Callable[[], Rubric]
    """The rubric whose outcomes a verdict is made of, whichever one gave the score."""
    assess: Callable[[Row, list[Row]], Assessed | None]
    """Takes the columns of scan_attempts with the facts, and the outcomes. None if nothing could be read."""
    state: str
    """The name of the fact that says why nothing could be read."""

    def of_scan(self, store: Store, listed: Row) -> Assessed:
        ((scan, assessed),) = self.of_rows(load_scan(store, listed, with_bodies=False).row)
        if assessed is None:
            cause = GAPS[scan[self.state]].meaning
            raise UsageError(
                f"{scan['target_id']} could not be read ({cause}), so there is nothing to judge; scan it again."
            )
        return assessed

    def of_group(self, folder: SweepFolder, file: DataFile) -> Iterator[tuple[Row, Assessed | None]]:
        table = self.rubric().of.facts
        schema = select(table, {*table.schema.names} - {"scan_id", "sweep"})
        facts = RowStream(folder.batches(folder.facts(file.group), schema), schema)
        for batch in folder.batches(file, SCAN_ATTEMPTS.schema, _SCANS_AT_ONCE):
            yield from self.of_rows(facts.beside(pa.Table.from_batches([batch])))

    def of_rows(self, scans: pa.Table) -> Iterator[tuple[Row, Assessed | None]]:
        for scan, outcomes in zip(scans.to_pylist(), outcomes_of(self.rubric(), scans), strict=True):
            yield scan, self.assess(scan, outcomes)


def add_outcomes(
    assessed: Assessed,
    scan: Row,
    outcomes: list[Row],
    findings: Callable[[Row, Row], Iterator[Found]],
    gaps_within: Callable[[Row, Row], Iterator[Unobserved]],
) -> Assessed:
    """Both functions take an outcome and the scan. The second is called only for a check that was measured."""
    lists_nothing = any(outcome["reason"] == "nothing_listed" for outcome in outcomes)
    is_older = scan["extractor_version"] < shipped_rubric(str(assessed.rules.rubric)).extractor_version
    for outcome in outcomes:
        check, reason, found = outcome["id"], outcome["reason"], list(findings(outcome, scan))
        if lists_nothing and reason in _OF_AN_EMPTY_SERVER:
            found = [each for each in found if each.cause != reason]
            assessed.unobserved.append(Unobserved(check, "nothing_listed", "publisher", _NOTHING_LISTED, bool(found)))
        elif reason == "not_collected" and is_older:
            meaning = f"Not measured: {GAPS['older_scan'].meaning}."
            assessed.unobserved.append(Unobserved(check, "older_scan", "scanner", meaning))
        elif outcome["status"] == "na":
            owner = outcome["gapOwner"] or "publisher"
            assessed.unobserved.append(Unobserved(check, reason, owner, outcome["detail"], bool(found)))
        else:
            assessed.unobserved += gaps_within(outcome, scan)
        assessed.found += found
    return assessed


def capture_findings(outcome: Row, scan: Row) -> Iterator[Found]:
    """A finding is reported even if its check as a whole could not be measured."""
    check = outcome["id"]
    if check == "injection-markers" and (scan["markers_found"] or scan["cautions_found"]):
        yield from (marker_found(**each) for each in scan["markers_found"] or ())
        yield from (marker_found(**each)._replace(cause="cautions_found") for each in scan["cautions_found"] or ())
    elif outcome["status"] in ("warn", "fail"):
        yield Found(check, outcome["reason"], outcome["detail"])
    if check == "surface-stability":
        for each in scan["changes_found"] or ():
            since = f"Since version {scan['stability_baseline_version']}, {each['place']}: {each['change']}."
            yield Found(check, "changed", since + (f" Now: {each['after']}" if each["after"] else ""))


def unlisted_gaps(outcome: Row, scan: Row) -> Iterator[Unobserved]:
    if outcome["id"] in ("injection-markers", "manipulation") and (unlisted := scan["tools_unlisted"]):
        reason = f"The server did not answer these in full: {', '.join(unlisted)}."
        yield Unobserved(outcome["id"], "list_failed", "scanner", reason, in_part=True)
