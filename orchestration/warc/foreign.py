"""Makes site scans from the WARC files of any crawler. The probes read the archive as they would read the web."""

import hashlib
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile

from crawler.engine.bodies import BodySpool
from orchestration.planning import software_versions
from orchestration.progress import Stage
from orchestration.warc.archived_responses import ArchivedResponses
from orchestration.warc.exported import exported_sweep
from orchestration.warc.tally import RecordTally
from pipelines.formats.warc import ArchiveRecord, read_records
from pipelines.observations import PAGE_BODY_CAP, Ask, Scan
from pipelines.part_writer import PartWriter
from pipelines.site.responses import ExchangeLog, Response
from pipelines.site.site import Site
from pipelines.site.survey import Survey
from pipelines.site.targets import parse_site
from pipelines.urls import host_of, normal_url, origin_of
from warehouse.errors import UsageError
from warehouse.kind import Row
from warehouse.registry import kind_named
from warehouse.store.attempts import scan_id
from warehouse.store.forgotten import ForgottenHosts
from warehouse.store.sweep_folder import SweepFolder

# The extra MiB leaves room for the HTTP head and for the size lines of a chunked body.
_BLOCK_LIMIT = PAGE_BODY_CAP + 2**20


class _ArchiveLog(ExchangeLog):
    """Takes each exchange from the archive when it is first asked for. One that is missing is not_collected."""

    def __init__(self, archived: ArchivedResponses) -> None:
        super().__init__(live=False)
        self.spool, self.dates = BodySpool(), list[datetime]()
        self._archived, self._tried = archived, set[tuple[str, bool]]()

    def follow(self, asks: Iterable[Ask], *, may_ask: bool = True) -> list[Response]:
        return list(map(self._taking, asks))

    def _taking(self, ask: Ask) -> Response:
        while True:
            response, step = self._follow(ask)
            if step is None or step.key in self._tried:
                return response
            self._tried.add(step.key)
            if (capture := self._archived.answer(step, self.spool)) is None:
                return response
            self.add(capture.exchange)
            self.dates.append(capture.date)


def scan_archives(paths: list[Path], folder: SweepFolder, tally: RecordTally, stage: Stage) -> Row:
    """Stores a scan of each site that has a response in the files, and returns the sweep's description."""
    kind, forgotten = kind_named("site"), ForgottenHosts.of(folder.storage)
    plan, dates = " ".join(kind.probe_plan(())), list[datetime]()
    try:
        # Neither file has a name, so a kill leaves nothing behind.
        with closing(sqlite3.connect("")) as index, TemporaryFile(dir=folder.storage.local_folder) as payloads:
            archived, advance = ArchivedResponses(index, payloads), stage("Reading files", 0, len(paths))
            for path in paths:
                for record in read_records(path, _BLOCK_LIMIT, tally.damage):
                    if exported_sweep(record):
                        raise UsageError(
                            f"{path} holds a sweep that Sweepmark exported; import each such file by itself."
                        )
                    _take(record, archived, forgotten, tally)
                advance(1)
            sites = archived.finish()
            advance = stage("Extracting", 0, sites)
            parts = PartWriter(folder, kind, (), lambda: advance(1))
            for line, (origin, first_seen) in enumerate(archived.sites(), 1):
                row = kind.name_target(origin)._asdict() | {"line": line, "shard": 0, "labels": {}, "attempt": 1}
                row |= {"sweep": folder.name, "scan_id": scan_id(folder.name, line, 1), "probe_plan": plan}
                parts.add(_scan(row, log := _ArchiveLog(archived), first_seen))
                dates += log.dates or [first_seen]
                dates = [min(dates), max(dates)]
            parts.commit()
            tally.used, tally.without_payload = archived.used(), archived.revisits_without_payload()
    except sqlite3.OperationalError as error:
        raise OSError(f"The index of the archive could not be written to the temporary folder ({error})") from None
    return {
        "kind": kind.name,
        "started_at": min(dates, default=None),
        "finished_at": max(dates, default=None),
        "list_name": paths[0].name + f" and {len(paths) - 1:,} more" * (len(paths) > 1),
        "list_sha256": _digest(paths),
        "listed": sites,
        "planned": sites,
        "rejected": 0,
        "duplicates": 0,
        "shards": 1,
        "resumed_with": [],
        "probe_plan": plan,
        "limits": {},
        "vantage": {"source": "warc"},
        "software": software_versions([kind]),
    }


def _take(record: ArchiveRecord, archived: ArchivedResponses, forgotten: ForgottenHosts, tally: RecordTally) -> None:
    if record.type not in ("response", "revisit"):
        tally.other_records += 1
        if record.type == "request":
            archived.add_request(record)
    # WARC 1.0's grammar puts the address in angle brackets, and Wget writes it that way.
    elif (url := normal_url((record.headers.get("WARC-Target-URI") or "").strip("<>"))) is None:
        tally.not_http += 1
    elif forgotten.covers(host_of(url)):
        tally.forgotten += 1
    # A revisit record may be empty. It then adds nothing to the original response, but it is not damaged.
    elif archived.add_response(record, url) or (record.type == "revisit" and not record.block):
        tally.readable += 1
    else:
        tally.damage.records += 1
        tally.damage.skipped_bytes += record.length


def _scan(row: Row, log: _ArchiveLog, first_seen: datetime) -> Scan:
    site = Site(parse_site(row["target"]), log, [], row["probe_plan"])
    facts = Survey(site).facts()
    origin = origin_of(facts["home_url"]) if facts.get("home_url") else None
    if not site.home.hops and (robots := site.robots_at(site.origin)[0]).hops and robots.route.stays_at_home:
        # This makes the site count once, even if its robots.txt was also requested with www.
        origin = robots.route.listed_origin
    scanned = row | {"scanned_at": min(log.dates, default=first_seen), "final_origin": origin}
    return Scan(scanned, log.exchanges, {}, facts, log.spool.close)


def _digest(paths: list[Path]) -> str:
    """Returns the file's SHA-256. For several files, it hashes their digests, sorted and one to a line."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    lines = "".join(f"{each}\n" for each in sorted(digests))
    return digests[0] if len(digests) == 1 else hashlib.sha256(lines.encode()).hexdigest()
