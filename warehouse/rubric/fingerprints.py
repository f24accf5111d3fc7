"""A scan's fingerprint: the SHA-256 of a JSON text that holds its subject, the rubric's version and every outcome.

The scoring query writes the start of the text. Python adds the outcomes and hashes it, in a third of DuckDB's time.
"""

import json
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.rubric.codes import CAUSE_SHIFT, OutcomeKind, kind_of, points_of
from warehouse.rubric.model import Rubric
from warehouse.sql import literal
from warehouse.store.columns import INTEGER, TEXT

_WITHOUT_CAUSE = pa.scalar(2**CAUSE_SHIFT - 1, INTEGER)


def start_sql(rubric: Rubric) -> str:
    """Returns SQL for the start of the text, up to the first outcome. The SQL reads the column `subject`."""
    before = literal(f'{{"v":2,"{rubric.of.subject_field}":')
    after = literal(f',"rubric":{json.dumps(rubric.version)},"checks":[')
    return f"concat({before}, to_json(subject)::VARCHAR, {after})"


def with_fingerprints(rubric: Rubric, scores: pa.RecordBatch) -> pa.RecordBatch:
    """`scores` has each check's code, and the value of `start_sql` in its column `fingerprint`."""
    codes = pa.concat_arrays([scores[f"check:{name}"] for name in sorted(rubric.checks)])
    by_scan, positions = _layout(len(scores), len(rubric.checks))
    # The fingerprint leaves out the cause, so a key uses those bits for the check's position.
    keys = pc.bit_wise_or(pc.bit_wise_and(codes.take(by_scan), _WITHOUT_CAUSE), positions).dictionary_encode()
    entries = pa.array([_entry(rubric, key) for key in keys.dictionary.to_pylist()], TEXT).take(keys.indices)
    # Arrow keeps the strings of an array end to end, so a scan's entries are one slice of its bytes.
    _, offsets, content = entries.buffers()
    edges, text = memoryview(offsets).cast("i")[: len(entries) + 1 : len(rubric.checks)], memoryview(content)
    rows = zip(scores["fingerprint"].cast(pa.binary()).to_pylist(), pairwise(edges), strict=True)
    digests = pa.array([sha256(start + text[first:last]).hexdigest() for start, (first, last) in rows], TEXT)
    return scores.set_column(scores.schema.get_field_index("fingerprint"), "fingerprint", digests)


@lru_cache(maxsize=2)
def _layout(scans: int, checks: int) -> tuple[pa.Array, pa.Array]:
    """Returns the indices that regroup the codes by scan instead of by check, and the position of each code's check in
    that new order.
    """
    order = pa.array((check * scans + scan for scan in range(scans) for check in range(checks)), INTEGER)
    return order, pa.array([check << CAUSE_SHIFT for check in range(checks)] * scans, INTEGER)


@lru_cache(maxsize=2**13)
def _entry(rubric: Rubric, key: int) -> str:
    """Returns one outcome as it is written in the text, with the punctuation that follows it."""
    names, position, kind = sorted(rubric.checks), key >> CAUSE_SHIFT, kind_of(key)
    entry = f'[{json.dumps(names[position])},"{kind.status}",{points_of(key):g},{kind <= OutcomeKind.NOT_MEASURED:d}]'
    return entry + ("," if position + 1 < len(names) else "]}")
