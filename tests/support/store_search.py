"""Searches every file of a folder, with Parquet decoded."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def _content(path):
    if path.suffix != ".parquet":
        return path.read_bytes()
    try:
        table = pq.ParquetFile(path).read()
    except pa.ArrowInvalid:
        return path.read_bytes()
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as stream:
        stream.write_table(table)
    return path.read_bytes() + sink.getvalue().to_pybytes()


def files_with(folder, *words):
    """The files whose path or content has one of the words, in any case."""
    paths = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
    texts = ((name, (name.encode() + _content(path)).lower()) for name, path in paths.items())
    return sorted(name for name, text in texts if any(word.lower().encode() in text for word in words))
