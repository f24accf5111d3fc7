"""Many single scans at little cost: copies of real ones under new names."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse.store.sweep_folder import FileWriter
from warehouse.store.unpacking import contents_of


def scan_name(number, suffix=""):
    return f"scan-20261201T000000-{number:06x}{suffix}"


def clone_scans(originals, folder, names):
    """Fills a folder, which may be a pack. Each copy has a host of its own, which is its name with .test."""
    files, owners = [], [n % len(originals) for n in range(len(names))]
    superseded = sum(originals[n].scans() - 1 for n in owners)
    for alike in zip(*(sorted(each.all_files(), key=contents_of) for each in originals), strict=True):
        tables = [pq.read_table(each.address(file)) for each, file in zip(originals, alike, strict=True)]
        rows = pa.concat_tables(tables[n] for n in owners).combine_chunks()
        sweeps = pa.array(
            [name for name, n in zip(names, owners, strict=True) for _ in range(len(tables[n]))], "string"
        )
        hosts = pc.binary_join_element_wise(pc.utf8_lower(sweeps), "test", ".")
        new = {"sweep": sweeps, "target_id": hosts, "host": hosts}
        for column in {"scan_id", "part_id"} & set(rows.schema.names):
            ends = pc.replace_substring_regex(rows[column], "^[^:]*:", "")
            new[column] = pc.binary_join_element_wise(sweeps, ends, ":")
        for column in new.keys() & set(rows.schema.names):
            rows = rows.set_column(rows.schema.get_field_index(column), column, new[column])
        written = FileWriter(folder, alike[0].table, rows.schema).write_all(rows.to_batches(256), 4 * 2**20)
        tags = {"group": alike[0].group and "cloned", "superseded": (alike[0].rubric and superseded) or None}
        files.append(
            replace(alike[0], path=written.path, rows=written.rows, sweep=alike[0].sweep and folder.name, **tags)
        )
    folder.commit(files)
