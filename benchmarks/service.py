"""What the service's pages cost as a store grows. Usage: python -m benchmarks.service [SCANS [STORE]]

A STORE that `benchmarks.replay` kept saves making one. It is not changed.
"""

import multiprocessing
import shutil
import statistics
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.loopback import measure
from benchmarks.replay import in_own_process, make_store
from pipelines.part_writer import PART_SCANS
from sweepmark.demo.server import made_up_web
from tests.support.harness import ROOT, network_flags
from tests.support.served import eventually, served_by_command
from warehouse.registry import kind_named
from warehouse.store.parts import read_columns
from warehouse.store.store import Store
from warehouse.store.sweep_folder import FileWriter, new_id
from warehouse.store.tables import REQUESTS, SCAN_ATTEMPTS

DEMO = ROOT / "tests" / "golden" / "store"
REPEATS = 7


def demo_rows(table):
    return read_columns(Store(DEMO).sweep("demo"), table, table.schema.names)


def replaced(rows, **columns):
    for name, values in columns.items():
        if name in rows.schema.names:
            rows = rows.set_column(rows.schema.get_field_index(name), rows.schema.field(name), [values])
    return rows


def add_requests(root):
    """A page reads only its scan's group of files, so one group gets requests. Returns targets spread over it."""
    folder, requests = Store(root).sweep("big"), demo_rows(REQUESTS)
    longest = requests["scan_id"][pc.index(requests["seq"], pc.max(requests["seq"])).as_py()]
    requests = requests.filter(pc.field("scan_id") == longest)
    file = folder.files(SCAN_ATTEMPTS.name)[-1]
    scans = pa.Table.from_batches(folder.batches(file, SCAN_ATTEMPTS.schema))
    writer = FileWriter(folder, REQUESTS.name, REQUESTS.schema, group=file.group)
    for batch in scans.to_batches(2000):
        owners = batch["scan_id"].take([n for n in range(len(batch)) for _ in range(len(requests))])
        writer.write(replaced(pa.concat_tables([requests] * len(batch)).combine_chunks(), scan_id=owners))
    folder.commit([writer.close()], remove=folder.files(REQUESTS.name, file.group))
    return scans["target_id"].to_pylist()[:: len(scans) // (2 * REPEATS + 1)]


def write_parts(root, parts, written):
    """Stands in for a sweep, at many times its pace: commits the demo's scans under new names until it is ended."""
    folder, kind = Store(root).folder("writing"), kind_named("site")
    folder.describe({"sweep": "writing", "kind": "site"})
    tables = {table: demo_rows(table) for table in kind.part_tables}
    for number in range(parts + 10_000):
        group, files = new_id(), []
        for table, rows in tables.items():
            named = {
                name: [f"{number}-{each}" for each in rows[name].to_pylist()]
                for name in {"scan_id", "target_id", "host"} & set(rows.schema.names)
            }
            rows = replaced(rows, sweep=["writing"] * len(rows), part_id=[group] * len(rows), **named)
            files.append(folder.write(table, rows, group=group, extractor_version=1 if table is kind.facts else None))
        folder.commit(files)
        if number >= parts:
            written.set()
            time.sleep(0.5)


@contextmanager
def service(name, store, web):
    started = time.monotonic()
    with served_by_command(store, *network_flags(web)) as client:
        client.get("/health")
        print(f"{name}: answers after {time.monotonic() - started:.1f} s", flush=True)
        yield client
        print(f"  memory {psutil.Process(client.pid).memory_info().rss / 2**20:.0f} MB")


def timed(client, what, paths, baseline=None):
    """CPU time is the whole service's, and so includes what it does meanwhile."""
    process = psutil.Process(client.pid)
    before = sum(process.cpu_times()[:2])
    seconds = [client.get(path).raise_for_status().elapsed.total_seconds() for path in paths]
    cpu, median = (sum(process.cpu_times()[:2]) - before) / len(paths), statistics.median(seconds)
    ratio = f", {median / baseline[what]:.1f} times the demo's" if baseline else ""
    print(f"  {what}: {median:.2f} s (worst {max(seconds):.2f} s, {cpu:.2f} CPU s){ratio}", flush=True)
    return median


def pages(client, targets, baseline=None):
    first, *targets = (f"/targets/{target}" for target in targets)
    client.get(first)
    paths = {
        "a target's page": targets,
        "the same again": targets,
        "the list": [f"/targets?page={number + 1}" for number in range(REPEATS)],
        "a search": [f"/targets?q=e{number}" for number in range(REPEATS)],
    }
    return {what: timed(client, what, each, baseline) for what, each in paths.items()}


def main(scans="1000000", kept=None):
    with TemporaryDirectory() as scratch, made_up_web() as web:
        small, big = Path(scratch, "small"), Path(scratch, "big")
        demo_targets = demo_rows(SCAN_ATTEMPTS)["target_id"].to_pylist()[: 5 * (REPEATS + 1) : 5]
        with service("the demo's 59 scans", shutil.copytree(DEMO, small), web) as client:
            baseline = pages(client, demo_targets)

        if kept:
            shutil.copytree(kept, big)
        else:
            in_own_process(make_store, DEMO, big, int(scans))
        measure("-m", "sweepmark", "rescore", "--store", big)
        targets = add_requests(big)
        with service(f"{Store(big).sweep('big').scans():,} scans", big, web) as client:
            pages(client, targets[: 2 * REPEATS + 2 : 2], baseline)
            parts = int(scans) // PART_SCANS
            context = multiprocessing.get_context("spawn")
            writer = context.Process(target=write_parts, args=(big, parts, written := context.Event()), daemon=True)
            writer.start()
            eventually(written.is_set, 3600)
            print(f"and while a sweep of {parts:,} parts writes two more a second:")
            pages(client, targets[1 : 2 * REPEATS + 2 : 2], baseline)
            print("for that sweep's own targets, which have no stored score:")
            timed(client, "a target's page", [f"/targets/{n}-{each}" for n, each in enumerate(demo_targets)], baseline)
            writer.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
