"""Joins the responses that a rubric `reads` to the scans of one part."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.gaps import READ
from warehouse.response_text import joined_headers, media_type_of, text_of
from warehouse.rubric.compiler import CompiledRubric
from warehouse.rubric.read_fields import READ_TYPE
from warehouse.store.columns import INTEGER, TEXT

REQUEST_COLUMNS = ("scan_id", "part_id", "seq", "status", "response_headers", "body_sha256")
# Many scans can share one stored body, so the texts of a part can be far larger than the part.
_TEXT_PER_BATCH = 4 * 2**20


def with_reads(
    compiled: CompiledRubric, scans: pa.Table, requests: pa.Table, bodies: pa.Table, *, every_text: bool = False
) -> Iterator[pa.Table]:
    """Yields `scans`, which has scan_id and scan_paths, in slices that have a column pair for each path read."""
    found = {path: _responses(path, scans, requests) for path in compiled.reads}
    with_text = {path for path in compiled.reads if every_text or compiled.needs_text(path)}
    with_json = {path for path in compiled.reads if every_text or compiled.needs_field(path, "json")}
    body_rows = {digest: row for row, digest in enumerate(bodies["body_sha256"].to_pylist())}
    unasked = [
        "not_collected" if state == READ else state if state in ("site_refused", "not_collected") else "internal_error"
        for state in scans["scan_state"].to_pylist()
    ]
    start, text_size = 0, 0
    columns: dict[str, list[Any]] = {}
    for row in range(len(scans)):
        for path, name in compiled.reads.items():
            response = found[path].get(row)
            state = response["state"] if response else unasked[row]
            value = None
            if response and state == READ:
                headers = joined_headers((pair["name"], pair["value"]) for pair in response["response_headers"])
                content_type, text = headers.get("content-type", ""), ""
                if path in with_text and response["body_sha256"] and not response["is_catch_all"]:
                    text = text_of(bodies["body"][body_rows[response["body_sha256"]]].as_py(), content_type)
                    text_size += len(text)
                value = response | {"media_type": media_type_of(content_type), "text": text, "headers": headers}
                if path in with_json and _is_json(text):
                    value["json"] = text
                    text_size += len(text)
            columns.setdefault(name, []).append(value)
            columns.setdefault(f"{name}_state", []).append(state)
        if text_size >= _TEXT_PER_BATCH or row == len(scans) - 1:
            piece = scans.slice(start, row + 1 - start)
            for name, values in columns.items():
                piece = piece.append_column(name, pa.array(values, TEXT if name.endswith("_state") else READ_TYPE))
            yield piece
            start, text_size, columns = row + 1, 0, {}


def _is_json(text: str) -> bool:
    try:
        # DuckDB refuses half of a surrogate pair, which Python reads. JSON itself has no NaN.
        json.dumps(json.loads(text), ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return False
    return True


def _responses(path: str, scans: pa.Table, requests: pa.Table) -> dict[int, dict[str, Any]]:
    """By row of `scans`, the request at which the path ended."""
    lists = scans["scan_paths"].combine_chunks()
    entries = pc.list_flatten(lists)
    wanted = pc.equal(pc.struct_field(entries, "path"), path)
    rows = pc.list_parent_indices(lists).filter(wanted)
    entries = entries.filter(wanted)
    # A scan's requests are adjacent and in order, so a request's row is its scan's first row plus its seq.
    first_rows = pc.index_in(scans["scan_id"].take(rows), requests["scan_id"].combine_chunks())
    answers = requests.select(["status", "response_headers", "body_sha256"]).take(
        pc.add(first_rows, pc.struct_field(entries, "seq").cast(INTEGER))
    )
    return {
        row: entry | answer
        for row, entry, answer in zip(rows.to_pylist(), entries.to_pylist(), answers.to_pylist(), strict=True)
    }
