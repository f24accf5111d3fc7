"""Reads a list of targets in whatever form users have it, and selects from it."""

import hashlib
import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipelines.endpoint.targets import without_keys
from pipelines.formats.shapes import load_json, without_bom
from pipelines.lists.files import HEAD_LINES, Row, read_file, rows_of
from pipelines.lists.naming import Namer, list_namer, name_target, namer_of
from pipelines.lists.server_lists import server_rows, servers_in
from pipelines.observations import Exchange
from pipelines.package.signed_urls import shown_url
from pipelines.urls import has_public_suffix
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError, Naming, TargetKind
from warehouse.registry import default_kind, kind_claiming, kind_named, kinds
from warehouse.store.columns import TEXT
from warehouse.store.tables import REJECTED_LINES, REPEATED_LINES, TARGETS

_TARGET_COLUMNS = (
    *("domain", "host", "origin", "url", "purl", "hostname", "website", "site", "target"),
    *("domainname", "domains", "hosts", "urls", "sites", "websites", "endpoint"),
)
_RANK_COLUMNS = ("rank", "globalrank", "#")
_RADAR_BUCKET = re.compile(r"cloudflare-radar_top-(\d+)-domains")
_CRUX_BUCKET = re.compile(r"[15]0{3,}")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:[,. '\xa0\u202f]\d{3}){1,4}")
# Spreadsheets write 1.0, and R writes 1e+05.
_NUMBER = re.compile(r"\d{1,15}(?:[.,]\d{0,15})?(?:[eE]\+?0?\d)?")
_BATCH_ROWS = 2000
_MAX_COLUMNS_SEARCHED = 100
_LISTED = pa.schema([each for each in TARGETS.schema if each.name not in ("sweep", "shard")])
_REJECTED = pa.schema([each for each in REJECTED_LINES.schema if each.name != "sweep"])
_REPEATED = pa.schema([each for each in REPEATED_LINES.schema if each.name != "sweep"])
_Accepted = tuple[Any, ...]
_Rejected = dict[str, Any]


class EmptyListError(UsageError):
    pass


@dataclass(frozen=True)
class TargetList:
    name: str | None
    sha256: str
    targets: pa.Table
    rejected: pa.Table
    duplicates: int
    listed: int
    top: int | None = None
    sample: int | None = None
    seed: int | None = None
    exchanges: Sequence[Exchange] = ()
    """The requests for a registry's listing."""
    repeats: pa.Table = field(default_factory=_REPEATED.empty_table)
    """The lines that name a target again."""
    keep_paths: bool | None = None

    @cached_property
    def kinds(self) -> list[TargetKind]:
        present = self.targets["kind"].unique().to_pylist()
        return [kind for name, kind in kinds().items() if name in present]

    def targets_of(self, *wanted: TargetKind) -> pa.Table:
        is_all = set(self.kinds) <= set(wanted)
        return (
            self.targets
            if is_all
            else self.targets.filter(pc.is_in(self.targets["kind"], pa.array((kind.name for kind in wanted), TEXT)))
        )


@dataclass(frozen=True)
class _Layout:
    target: int
    rank: int | None
    names: list[str]
    is_bucketed: bool = False


def single_target(text: str, *, keep_path: bool = False) -> TargetList:
    return list_of_one(name_target(text, keep_path=keep_path))


def list_of_one(naming: Naming) -> TargetList:
    row = naming._asdict() | {"line": 1, "labels": {}}
    return list_of_rows(None, hashlib.sha256(naming.target.encode()).hexdigest(), [row])


def read_target_list(name: str, *, keep_paths: bool = False) -> TargetList:
    content = read_file(name)
    digest = hashlib.sha256(content).hexdigest()
    if name.lower().endswith(".json") or without_bom(content[:1024]).lstrip().startswith(b"{"):
        if not isinstance(document := load_json(content), dict):
            raise UsageError(f"{name} is no JSON object; correct it, or give a list with one target a line.")
        return list_of_rows(
            Path(name).name, digest, server_rows(servers_in(document), latest_only="servers" in document)
        )
    rows = rows_of(content, name)
    head = list(islice(rows, HEAD_LINES))
    usual = _usual_kind(head)
    layout, first_data_row = _find_layout(head, name, usual.name_target)
    is_own_column = [usual.list_column] == list(map(_key, layout.names[layout.target :][:1]))
    namer = namer_of(usual, keep_paths=keep_paths) if is_own_column else list_namer(usual, keep_paths=keep_paths)
    file_bucket = int(match[1]) if (match := _RADAR_BUCKET.search(Path(name).name)) and layout.rank is None else None
    data = chain(head[first_data_row:], rows)
    complaint = "no valid target{}; give one name, URL or purl a line, or a domain column"
    listing = _gather(Path(name).name, digest, (_read_row(*row, layout, namer, file_bucket) for row in data), complaint)
    return replace(listing, keep_paths=keep_paths)


def list_of_rows(name: str | None, digest: str, rows: Iterable[dict[str, Any]]) -> TargetList:
    """Each row belongs to `targets`, or to `rejected_lines` if it has a reason."""
    cells = (row if "reason" in row else tuple(map(row.get, _LISTED.names)) for row in rows)
    return _gather(
        name, digest, cells, "no server that can be scanned{}; give servers that list `packages` or `remotes`"
    )


def _gather(name: str | None, digest: str, rows: Iterator[_Accepted | _Rejected], complaint: str) -> TargetList:
    rejected: list[_Rejected] = []
    batches, repeats, listed = [], [], 0
    seen: set[str] = set()
    while chunk := list(islice(rows, _BATCH_ROWS)):
        listed += len(chunk)
        accepted, repeated = [], []
        for row in chunk:
            if isinstance(row, dict):
                rejected.append(row)
            elif row[2] not in seen:
                seen.add(row[2])
                accepted.append(row)
            else:
                repeated.append(row)
        batches += _as_batches(accepted)
        repeats += [batch.select(_REPEATED.names) for batch in _as_batches(repeated)]
    if not seen:
        example = " (line {line}: {text!r} {reason})".format(**rejected[0]) if rejected else ""
        raise EmptyListError(f"{name} names {complaint.format(example)}.")
    targets, bad = pa.Table.from_batches(batches, _LISTED), pa.Table.from_pylist(rejected, _REJECTED)
    again = pa.Table.from_batches(repeats, _REPEATED)
    return TargetList(name, digest, targets, bad, len(again), listed, repeats=again)


def _as_batches(rows: list[_Accepted]) -> list[pa.RecordBatch]:
    return [pa.record_batch(list(zip(*rows, strict=True)), _LISTED)] if rows else []


def _read_row(line: int, cells: list[str], layout: _Layout, namer: Namer, bucket: int | None) -> _Accepted | _Rejected:
    # A lone cell is the target, in whichever column the other rows keep theirs.
    text = cells[layout.target] if layout.target < len(cells) else cells[0] if len(cells) == 1 else ""
    try:
        kind, target, target_id, host, ecosystem = namer(text)
    except InvalidTargetError as error:
        shown = without_keys(shown_url(text or ",".join(cells)))[:200]
        return {"line": line, "text": shown, "reason": str(error) if text else "names no target"}
    rank, rank_bucket, labels = _other_columns(layout, cells, bucket)
    ecosystem = ecosystem or labels.pop("ecosystem", None)
    return kind, target, target_id, host, line, rank, rank_bucket, ecosystem, labels or ()


def _usual_kind(head: list[Row]) -> TargetKind:
    """The kind of most of a list's first lines. It decides which column holds the targets."""
    default, votes = default_kind(), Counter[TargetKind]()
    headings = [_key(cell) for cell in head[0][1]] if head else []
    # A list of sites can have a further column that is headed endpoint.
    heading = next((each for each in _TARGET_COLUMNS if each in headings), None)
    if named := [kind for kind in kinds().values() if heading and kind.list_column == heading]:
        return named[0]
    for _, cells in head:
        if claimed := [kind for kind in map(kind_claiming, cells) if kind is not default]:
            votes[claimed[0]] += 1
        elif any(_target_in(cell, default.name_target) for cell in cells):
            votes[default] += 1
    return max(kinds().values(), key=votes.__getitem__)


def _other_columns(layout: _Layout, cells: list[str], file_bucket: int | None) -> tuple[Any, ...]:
    """Finds the columns of the rank, the rank bucket and the labels."""
    rank = _rank(cells[layout.rank]) if layout.rank is not None and 1 < len(cells) > layout.rank else None
    labels = {}
    if len(cells) > 1 + (rank is not None):
        names = layout.names + [f"column{n + 1}" for n in range(len(layout.names), len(cells))]
        used = (layout.target, layout.rank if rank is not None else None)
        labels = {names[n]: cell for n, cell in enumerate(cells) if cell and n not in used}
    ranks = (None, rank) if layout.is_bucketed else (rank, file_bucket)
    return *ranks, labels


def _rank(cell: str) -> int | None:
    cell = cell.removeprefix("#")
    if cell.isdecimal():
        return int(cell) if len(cell) <= 15 else None
    if _GROUPED_DIGITS.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else 0.5
    return int(number) if number.is_integer() and number < 1e15 else None


def _target_in(cell: str, namer: Namer) -> Naming | None:
    try:
        return namer(cell)
    except InvalidTargetError:
        return None


def _find_layout(head: list[Row], name: str, namer: Namer) -> tuple[_Layout, int]:
    """Which column is which, and where the data starts. What stands above a header is a title."""
    rows, target_in = [cells for _, cells in head], partial(_target_in, namer=namer)
    first_site = next((n for n, cells in enumerate(rows) if any(map(target_in, cells))), len(rows))
    width = min(max(map(len, rows), default=1), _MAX_COLUMNS_SEARCHED)
    sites = [[site for cells in rows if n < len(cells) and (site := target_in(cells[n]))] for n in range(width)]
    for position, cells in enumerate(rows[: first_site + 5]):
        # After a row with a site in it, a lone word is a bad line rather than a header.
        has_site = any(target_in(cell) for cell in cells if len(cells) == 1 or _key(cell) not in _TARGET_COLUMNS)
        could_be_header = not has_site and (position <= first_site or len(cells) > 1)
        if could_be_header and (layout := _layout_by_header(cells, rows[position + 1 :], sites)):
            return layout, position + 1
    counts = [sum(1 + has_public_suffix(site.host) for site in column) for column in sites]
    if sum(count * 2 > max(counts) for count in counts) > 1:
        raise UsageError(
            f"More than one column of {name} holds targets; put one on each line, or head a column domain."
        )
    return _layout_by_content(rows[:first_site], rows[first_site:], counts.index(max(counts)))


def _key(column_name: str) -> str:
    return re.sub(r"[\s._-]|^#(?=.)", "", column_name.lower())


def _layout_by_header(header: list[str], rows: list[list[str]], sites: list[list[Naming]]) -> _Layout | None:
    keys = list(map(_key, header))
    named = [keys.index(each) for each in _TARGET_COLUMNS if each in keys]
    if not named:
        return None
    # If a `site` column holds titles and a `url` column holds sites, take the one that holds sites.
    counts = {n: len(sites[n]) if n < len(sites) else 0 for n in named}
    target = next(n for n in named if counts[n] * 2 >= max(counts.values()))
    rank = next((keys.index(each) for each in _RANK_COLUMNS if each in keys), None)
    ranked = (
        row
        for row in rows
        if rank is not None and max(rank, target) < len(row) and _target_in(row[target], default_kind().name_target)
    )
    ranks = {_rank(row[rank or 0]) for row in ranked} - {None}
    is_crux = keys[target] == "origin" and bool(ranks) and all(_CRUX_BUCKET.fullmatch(str(each)) for each in ranks)
    return _Layout(target, rank, _column_names(header), is_crux)


def _layout_by_content(above: list[list[str]], rows: list[list[str]], target: int) -> tuple[_Layout, int]:
    """Guesses the layout from the cells, for a list that has no header or one with unknown words."""
    firsts = [cells[0] for cells in rows if len(cells) > 1]
    rank = 0 if target > 0 and sum(_rank(cell) is not None for cell in firsts) * 2 > len(firsts) else None
    if not (above and rows and len(rows[0]) > 1):
        return _Layout(target, rank, []), 0
    if len(above[-1]) == len(rows[0]) and all(re.fullmatch(r"[^\d.]+", cell) for cell in above[-1]):
        return _Layout(target, rank, _column_names(above[-1])), len(above)
    titles = takewhile(lambda cells: " " in cells[0] and not any(cells[1:]), above)
    return _Layout(target, rank, []), len(list(titles))


def _column_names(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = cell.lower().removeprefix("#").strip() or f"column{position}"
        names[f"{name}_{position}" if name in names else name] = None
    return list(names)


def select_targets(
    listing: TargetList, top: int | None, sample: int | None, seed: int | None, only: Sequence[str] = ()
) -> TargetList:
    """Takes the kinds first, then the top of those, then a sample of that, and keeps the list's order."""
    targets, repeats = listing.targets, listing.repeats
    if only and not len(targets := listing.targets_of(*map(kind_named, only))):
        has = " and ".join(kind.plural for kind in listing.kinds)
        raise EmptyListError(f"{listing.name} names only {has}; give --kind one of those, or leave it out.")
    if top is not None:
        targets = _top(targets, top)
        for rank in ("rank", "rank_bucket"):
            repeats = repeats.filter(pc.fill_null(pc.less_equal(repeats[rank], pc.max(targets[rank])), True))
    if sample is not None:
        seed = seed or 0
        ids = targets["target_id"].to_pylist()
        # A hash, unlike a random generator, draws the same sites on every Python and in any order of the list.
        drawn = heapq.nsmallest(
            sample, range(len(ids)), key=lambda n: hashlib.sha256(f"{seed}:{ids[n]}".encode()).digest()
        )
        targets = targets.take(sorted(drawn))
    repeats = repeats.filter(pc.is_in(repeats["target_id"], targets["target_id"])) if len(repeats) else repeats
    return replace(listing, targets=targets, repeats=repeats, top=top, sample=sample, seed=seed)


def _refuse_unread_ranks(targets: pa.Table) -> None:
    """A rank that could not be read is kept as a label. Unlike n/a, one with a digit may belong in the top."""
    for name in _RANK_COLUMNS:
        cells = pc.map_lookup(targets["labels"], name, "first")
        if (row := pc.index(pc.match_substring_regex(cells, r"^[^#]*\d"), True).as_py()) >= 0:
            raise UsageError(
                f"Line {targets['line'][row]} of the list has the rank {cells[row].as_py()[:50]!r}; "
                "--top needs a whole number there, or an empty cell."
            )


def _top(targets: pa.Table, count: int) -> pa.Table:
    _refuse_unread_ranks(targets)
    buckets = targets["rank_bucket"]
    if buckets.null_count == len(targets):
        return targets.take(pc.sort_indices(targets, [("rank", "ascending")])[:count].sort())
    bounds = sorted(pc.unique(buckets.drop_null()).to_pylist())
    sizes = {pc.sum(pc.less_equal(buckets, bound)).as_py(): bound for bound in bounds}
    bound = count if count in bounds or count > bounds[-1] else sizes.get(count)
    if bound is None:
        raise UsageError(
            f"This list ranks in buckets, in which order is random, so it has no top {count}; "
            f"give --top one of {', '.join(map(str, bounds))}, or use --sample."
        )
    return targets.filter(pc.less_equal(buckets, bound))
