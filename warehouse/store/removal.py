"""Takes hosts out of one sweep, for `forget`, for imports, and for copies that exclude them.

A target is removed, with all of its attempts, if it is on one of the hosts, is a preview of one, or leads to one. A
target that only fetched a document from one of the hosts stays. It loses those "borrowed" responses and the facts
made from them, and is scored again. A page of a registry's listing is removed if it names one of the hosts, and
so is the name of the list.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.kind import Row
from warehouse.rubric.compiler import compile_rubric
from warehouse.rubric.scoring import score_batches, scored_version
from warehouse.site.tables import DNS_ANSWERS, RENDERS
from warehouse.site.target_ids import PREVIEW_MARK
from warehouse.store.attempts import superseded_ids
from warehouse.store.columns import FLAG, TEXT, Table, conform
from warehouse.store.host_names import REMOVED_NAME, HostTest, is_named_after_a_host, names_a_host
from warehouse.store.manifest import DataFile
from warehouse.store.parts import select
from warehouse.store.staging import StagedFolder
from warehouse.store.store import Store
from warehouse.store.sweep_folder import FileWriter, SweepFolder
from warehouse.store.tables import (
    BODIES,
    REJECTED_LINES,
    REPEATED_LINES,
    REQUESTS,
    SCAN_ATTEMPTS,
    SCORES,
    SWEEPS,
    TARGETS,
)

_EXCLUDED = "excluded"
_REMOVED_REQUEST: Row = {
    **dict.fromkeys(("status", "error_detail", "body_sha256", "ip")),
    "url": "https://removed.invalid/",
    "sent": False,
    "error": _EXCLUDED,
    "truncated": False,
    "request_headers": [],
    "response_headers": [],
    "body_bytes": 0,
    "elapsed_ms": 0,
}
_HOST_OF_URL = r"^[a-z+]+://\[?(?P<host>[0-9a-f:.]+\]|[^/:?#]+)"
_BATCH_ROWS = 2**15


def _among(column: pa.Array, values: Iterable[str | None]) -> pa.Array:
    return pc.is_in(column, pa.array(values, TEXT))


def _pairs(rows: pa.Table, first: str, second: str) -> pa.Array:
    return pc.binary_join_element_wise(rows[first], rows[second], " ")


def on_hosts(hosts: pa.Array, covers: HostTest) -> pa.Array:
    """Returns, for each value, whether it is a host that `covers` matches. A package's purl is not a host."""
    distinct = pc.unique(hosts).drop_null().to_pylist()
    return _among(hosts, [host for host in distinct if host and "/" not in host and covers(host.rstrip("]"))])


def urls_on_hosts(urls: pa.Array, covers: HostTest) -> pa.Array:
    return on_hosts(pc.struct_field(pc.extract_regex(urls, _HOST_OF_URL), "host"), covers)


def targets_on_hosts(rows: pa.Table, covers: HostTest) -> pa.Array:
    previewed = pc.struct_field(pc.extract_regex(rows["target_id"], f"{PREVIEW_MARK}(?P<origin>.*)"), "origin")
    by_url = pc.or_(urls_on_hosts(rows["target"], covers), urls_on_hosts(previewed, covers))
    return pc.or_(on_hosts(rows["host"], covers), by_url)


def _edited(rows: pa.Table, chosen: pa.Array, edit: Callable[[Row], Row]) -> pa.Table:
    """Returns the rows in the same order, with `edit` applied to the chosen ones."""
    if not (positions := pc.indices_nonzero(chosen).to_pylist() if len(rows) else []):
        return rows
    order = list(range(len(rows)))
    for new, old in enumerate(positions, len(rows)):
        order[old] = new
    edited = pa.Table.from_pylist(list(map(edit, rows.take(positions).to_pylist())), rows.schema)
    return pa.concat_tables([rows, edited]).take(order)


class Removal:
    """Finds what a folder holds of the hosts, by reading a few narrow columns. The object is true if it found any."""

    def __init__(
        self, folder: SweepFolder, covers: HostTest, *, by_address: bool = False, lines: Collection[int] = ()
    ) -> None:
        """With `by_address`, `covers` is also applied to the IP address that answered. The targets at `lines` are
        removed too.
        """
        self.folder, self._covers, self._by_address = folder, covers, by_address
        self.targets: dict[str, str] = {}
        """The id of each target to remove. The key is its sweep and that id."""
        self.landing: set[str] = set()
        """The keys of the targets that are on another host, but lead to one of the removed hosts."""
        self.borrowed: dict[str | None, set[int]] = defaultdict(set)
        """For each scan that stays, the seq of its requests to the hosts. A registry's pages are under None."""
        self.scans: set[str] = set()
        self._parts: set[str] = set()
        self._groups: set[str | None] = set()
        is_at_line = pc.field("line").isin(pa.array(lines, pa.int32()))
        for _, rows in self._read(TARGETS, "sweep", "target", "target_id", "host", "line"):
            self._take_targets(rows.filter(targets_on_hosts(rows, covers)))
            self._take_targets(rows.filter(is_at_line))
        listed = set(self.targets)
        self._find_scans()
        self._find_pages()
        self.rescored = self.borrowed.keys() - {None}
        self.landing = self.targets.keys() - listed
        rejected = (row for _, rows in self._read(REJECTED_LINES, "text") for row in rows["text"].to_pylist())
        self.rejected = [text for text in rejected if names_a_host(text, covers)]
        names = (name for _, rows in self._read(SWEEPS, "list_name") for name in rows["list_name"].to_pylist())
        self.list_names = {name for name in names if is_named_after_a_host(name, covers)}
        self._has_renders = any(urls_on_hosts(rows["url"], covers).true_count for _, rows in self._read(RENDERS, "url"))

    def __bool__(self) -> bool:
        return bool(self.targets or self.borrowed or self.rejected or self.list_names or self._has_renders)

    @property
    def takes_all(self) -> bool:
        return len(self.targets) == sum(file.rows for file in self.folder.files(TARGETS.name))

    def _read(self, table: Table, *names: str) -> Iterator[tuple[DataFile, pa.RecordBatch]]:
        for file in self.folder.files(table.name):
            yield from ((file, rows) for rows in self.folder.batches(file, select(table, names), _BATCH_ROWS))

    def _take_targets(self, rows: pa.RecordBatch) -> None:
        self.targets.update(
            zip(_pairs(rows, "sweep", "target_id").to_pylist(), rows["target_id"].to_pylist(), strict=True)
        )

    def _is_removed(self, rows: pa.Table) -> pa.Array:
        return _among(_pairs(rows, "sweep", "target_id"), self.targets)

    def _asked_of_hosts(self, requests: pa.Table) -> pa.Array:
        by_name = urls_on_hosts(requests["url"], self._covers)
        return pc.or_(by_name, on_hosts(requests["ip"], self._covers)) if self._by_address else by_name

    def _find_scans(self) -> None:
        landed = set()
        for file, rows in self._read(REQUESTS, "scan_id", "part_id", "seq", "probe", "url", "error", "ip"):
            for row in rows.filter(self._asked_of_hosts(rows)).to_pylist():
                if row["scan_id"] and (row["seq"] == 0 or row["probe"] == "homepage"):
                    landed.add(row["scan_id"])
                # A refused request holds nothing from the host, only a link that the other target published.
                elif row["error"] != _EXCLUDED and row["scan_id"] not in landed:
                    self.borrowed[row["scan_id"]].add(row["seq"])
                    self._parts.add(row["part_id"])
                    self._groups.add(file.group)
        for _, rows in self._read(SCAN_ATTEMPTS, "scan_id", "sweep", "target_id", "final_origin"):
            lands = pc.or_(_among(rows["scan_id"], landed), urls_on_hosts(rows["final_origin"], self._covers))
            self._take_targets(rows.filter(lands))
        for file, rows in self._read(SCAN_ATTEMPTS, "scan_id", "sweep", "part_id", "target_id") if self.targets else ():
            for row in rows.filter(self._is_removed(rows)).to_pylist():
                self.scans.add(row["scan_id"])
                self.borrowed.pop(row["scan_id"], None)
                self._parts.add(row["part_id"])
                self._groups.add(file.group)

    def _find_pages(self) -> None:
        of_scans = {file.group for file in self.folder.scan_files()}
        for file in (each for each in self.folder.files(BODIES.name) if each.group not in of_scans):
            pages = (row for rows in self.folder.batches(file, BODIES.schema, 16) for row in rows.to_pylist())
            naming = [page["body_sha256"] for page in pages if names_a_host(page["body"], self._covers)]
            (requests,) = self.folder.files(REQUESTS.name, file.group)
            for rows in self.folder.batches(requests, REQUESTS.schema):
                for row in rows.filter(_among(rows["body_sha256"], naming)).to_pylist():
                    self.borrowed[None].add(row["seq"])
                    self._parts.add(row["part_id"])
                    self._groups.add(file.group)

    def write(self, target: SweepFolder, *, with_bodies: bool = True) -> list[DataFile]:
        """Writes what is left into the same folder or another, and returns all of its files for the caller to commit.

        In another folder each file keeps its name, so that every such copy has the same checksums. Unless `with_bodies`
        is set, bodies are left out if no rubric can need them. The store of `target` must hold the folder's rubrics.
        """
        if self.takes_all:
            return []
        wanted = [file for file in self.folder.all_files() if with_bodies or self.rescored or file.table != BODIES.name]
        left = StagedFolder(target, [self._rewrite(file, target) for file in wanted])
        for emptied in (file for file in left.scan_files() if not file.rows):
            left.commit([], remove=[file for file in left.all_files() if file.group == emptied.group])
        for old in self.folder.files(SCORES.name) if self.targets or self.rescored else ():
            self._correct_scores(old, left, target)
        return left.all_files()

    def _writer(self, file: DataFile, target: SweepFolder, schema: pa.Schema, suffix: str = "") -> FileWriter:
        name = "" if target is self.folder else PurePosixPath(file.path).stem + suffix
        return FileWriter(target, file.table, schema, name)

    def _rewrite(self, file: DataFile, target: SweepFolder) -> DataFile:
        if not (file.group in self._groups if file.group else self):
            if target is not self.folder:
                with target.storage.writing(target.key(file)) as path, path.open("wb") as copy:
                    self.folder.storage.download(self.folder.key(file), copy)
            return file
        kept_bodies = self._kept_bodies(file.group) if file.table == BODIES.name else set()
        with self.folder.open(file) as parquet:
            writer = self._writer(file, target, SWEEPS.schema if file.table == SWEEPS.name else parquet.schema_arrow)
            for group in range(parquet.num_row_groups):
                rows = parquet.read_row_group(group, use_threads=False)
                writer.write(self._left_of(file, rows, kept_bodies))
        written = writer.close()
        return replace(file, path=written.path, rows=written.rows)

    def _left_of(self, file: DataFile, rows: pa.Table, kept_bodies: set[tuple[str, str]]) -> pa.Table:
        if file.table == SWEEPS.name:
            return self._recounted(rows)
        if file.table == REJECTED_LINES.name:
            return rows.filter(pc.invert(_among(rows["text"], self.rejected)))
        if file.table in (TARGETS.name, REPEATED_LINES.name):
            return rows.filter(pc.invert(self._is_removed(rows)))
        if file.table == BODIES.name:
            keys = zip(rows["part_id"].to_pylist(), rows["body_sha256"].to_pylist(), strict=True)
            return rows.filter(pa.array((key[0] not in self._parts or key in kept_bodies for key in keys), FLAG))
        rows = rows.filter(pc.invert(_among(rows["scan_id"], self.scans)))
        has_borrowed = _among(rows["scan_id"], self.borrowed)
        if file.table == DNS_ANSWERS.name:
            return rows.filter(pc.invert(on_hosts(rows["name"], self._covers)))
        if file.table == RENDERS.name:
            return rows.filter(pc.invert(urls_on_hosts(rows["url"], self._covers)))
        if file.table == REQUESTS.name:
            return _edited(rows, has_borrowed, lambda row: row | _REMOVED_REQUEST if self._is_borrowed(row) else row)
        if file.extractor_version:
            return _edited(rows, has_borrowed, self._without_borrowed_facts)
        return _edited(rows, has_borrowed, self._without_borrowed_step) if "content" in rows.column_names else rows

    def _is_borrowed(self, request: Row) -> bool:
        return request["seq"] in self.borrowed.get(request["scan_id"], ())

    def _kept_bodies(self, group: str | None) -> set[tuple[str, str]]:
        """Returns the bodies in the changed parts that a remaining request refers to, since scans can share a body."""
        (file,) = self.folder.files(REQUESTS.name, group)
        schema, kept = select(REQUESTS, ("scan_id", "part_id", "seq", "body_sha256")), set()
        for rows in self.folder.batches(file, schema, _BATCH_ROWS):
            for row in rows.filter(_among(rows["part_id"], self._parts)).to_pylist():
                if row["scan_id"] not in self.scans and not self._is_borrowed(row):
                    kept.add((row["part_id"], row["body_sha256"]))
        return kept

    def _without_borrowed_facts(self, facts: Row) -> Row:
        """Clears the fact groups that cite a removed request. It goes by the evidence columns, so it works for any
        extractor version, and without the plugin that made the facts.
        """
        gone = self.borrowed[facts["scan_id"]]
        for kind in (each for each in self.folder.kinds if facts.keys() <= set(each.facts.schema.names)):
            for name, group in kind.fact_groups.items():
                if gone.intersection(facts.get(f"{name}_evidence") or ()):
                    facts |= dict.fromkeys(column.name for column in group.columns())
                    facts |= {f"{name}_state": _EXCLUDED, f"{name}_evidence": []}
        for path in facts.get("scan_paths") or ():
            path["state"] = _EXCLUDED if path["seq"] in gone else path["state"]
        return facts

    def _without_borrowed_step(self, step: Row) -> Row:
        """Clears an observation of a package or an endpoint if it lists a removed request."""
        if self.borrowed[step["scan_id"]].isdisjoint(json.loads(step["content"]).get("requests", ())):
            return step
        return step | {"gap": _EXCLUDED, "content": json.dumps({"gap": _EXCLUDED, "detail": ""})}

    def _recounted(self, descriptions: pa.Table) -> pa.Table:
        """Corrects the counts in each description. A pack has a description for each of its single scans."""
        targets, repeats = Counter(key.partition(" ")[0] for key in self.targets), Counter[str]()
        for _, rows in self._read(REPEATED_LINES, "sweep", "target_id"):
            repeats.update(rows.filter(self._is_removed(rows))["sweep"].to_pylist())
        left = [row for batch in descriptions.to_batches() for row in conform(batch, SWEEPS.schema).to_pylist()]
        for row in left:
            less = {
                "planned": targets[row["sweep"]],
                "duplicates": repeats[row["sweep"]],
                "rejected": len(self.rejected),
            }
            row |= {name: row[name] - count for name, count in (less | {"listed": sum(less.values())}).items()}
            row["removed"] = (row["removed"] or 0) + less["planned"] or None
            if row["list_name"] in self.list_names:
                row["list_name"] = REMOVED_NAME
        return pa.Table.from_pylist([row for row in left if row["planned"]], SWEEPS.schema)

    def _correct_scores(self, old: DataFile, left: StagedFolder, target: SweepFolder) -> None:
        rubric = Store.holding(target).rubric(str(old.rubric_hash))
        (file,) = (each for each in left.files(SCORES.name) if each.rubric_hash == old.rubric_hash)
        superseded = len(superseded_ids(left, rubric.of)) or None
        compiled = compile_rubric(rubric) if self.rescored else None
        can_score = compiled and (left.files(BODIES.name) or not any(map(compiled.needs_text, compiled.reads)))
        if not file.rows:
            new = []
        elif not self.folder.whole_scores(rubric):
            # These scores are out of date. They must still look so, so that the sweep scores again when it ends.
            new = [replace(file, superseded=None)]
        elif can_score:
            batches = score_batches(rubric, [left], {left.name: scored_version(self.folder, rubric)})
            first = next(batches)
            writer = self._writer(old, target, first.schema, "-2")
            new = [replace(file, path=writer.write_all(chain([first], batches)).path, superseded=superseded)]
        else:
            new = [replace(file, superseded=superseded)]
        left.commit(new, remove=[file])
