"""What replay, a diff and queries cost, beside another version in the same run.

Usage: python -m benchmarks.replay [--scans N] [--baseline REVISION] [--store STORE]
"""

import multiprocessing
import os
import random
import shutil
import sys
import time
from argparse import ArgumentParser
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.loopback import baseline, measure

# Every release can score under these.
OLDER_RUBRIC, RUBRIC = "site@0.6", "site@0.7"


def in_own_process(function, *arguments):
    """A child starts from its parent's peak memory, so this process must never hold any data."""
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(process.exitcode)


def make_store(demo, root, scans, name="big"):
    """Draws each group of facts from another demo site, so that hardly two scans are alike.

    Sweeps of other names have the same hosts.
    """
    import pyarrow as pa

    import sweepmark
    from pipelines.part_writer import facts_tags
    from warehouse.registry import kind_named
    from warehouse.store.compaction import SCANS_PER_FILE
    from warehouse.store.store import Store
    from warehouse.store.sweep_folder import new_id
    from warehouse.store.tables import SCAN_ATTEMPTS, SWEEPS

    kind = kind_named("site")
    naming, chance = random.Random(0), random.Random(name)
    real = sweepmark.connect(demo).sql("FROM site_facts").to_arrow_table().cast(kind.facts.schema)
    folder = Store.open_or_create(root).folder(name)
    description = {"sweep": name, "kind": "site", "planned": scans, "started_at": datetime.now(UTC)}
    # `describe` would add a key to the manifest that the first release cannot read.
    folder.commit([folder.write(SWEEPS, pa.Table.from_pylist([description], SWEEPS.schema))])
    for start in range(0, scans, SCANS_PER_FILE):
        numbers = range(start, min(scans, start + SCANS_PER_FILE))
        hosts = [f"{naming.getrandbits(40):x}.example" if n != scans // 2 else "wanted.example" for n in numbers]
        keys = {"scan_id": [f"{name}:{n}:1" for n in numbers], "sweep": [name] * len(numbers)}
        listing = keys | {"target": hosts, "target_id": hosts, "host": hosts, "attempt": [1] * len(numbers)}
        listing |= {
            "line": list(numbers),
            "rank": [n + 1 for n in numbers],
            "final_origin": [f"https://{host}" for host in hosts],
            "ecosystem": chance.choices("abcdefgh", k=len(numbers)),
            "scanned_at": [datetime.now(UTC)] * len(numbers),
        }
        facts = keys | {"extractor_version": [kind.extractor_version] * len(numbers)}
        for group in kind.fact_groups.values():
            drawn = pa.array(chance.choices(range(len(real)), k=len(numbers)))
            facts |= {column.name: real[column.name].take(drawn) for column in group.columns()}
        facts["home_words"] = [chance.randrange(1000) for _ in numbers]
        facts["home_controls"] = [chance.randrange(100, 150) for _ in numbers]
        facts["home_named_controls"] = [chance.randrange(40, 101) for _ in numbers]
        listing = {each: listing.get(each, [None] * len(numbers)) for each in SCAN_ATTEMPTS.schema.names}
        content, group_id = {SCAN_ATTEMPTS: listing, kind.facts: facts}, new_id()
        tables = {
            t: pa.table(content[t], t.schema) if t in content else t.schema.empty_table() for t in kind.part_tables
        }
        tags = {kind.facts: facts_tags(kind)}
        folder.commit([folder.write(t, rows, group=group_id, **tags.get(t, {})) for t, rows in tables.items()])


def time_queries(root):
    import sweepmark

    (wide,) = root.glob("sweeps/big/scores/*.parquet")
    questions = {
        "one check's adoption by ecosystem": (
            "SELECT ecosystem, avg((observed = 'pass')::INT) FROM outcomes WHERE check_id = 'llms-txt' GROUP BY 1",
            f"""SELECT ecosystem, avg((("check:llms-txt" >> 10) & 7 = 0)::INT) FROM '{wide}' GROUP BY 1""",
        ),
        "one host's outcomes": (
            "SELECT check_id, status, points, reason FROM outcomes WHERE host = 'wanted.example'",
            f"SELECT COLUMNS('^check:') FROM '{wide}' WHERE host = 'wanted.example'",
        ),
    }
    with sweepmark.connect(root) as views:

        def seconds(query):
            started = time.perf_counter()
            views.execute(query).fetchall()
            return time.perf_counter() - started

        for name, queries in questions.items():
            view, direct = (sorted(seconds(query) for _ in range(5))[2] for query in queries)
            print(f"{name}: {view:.3f} s by the view, {direct:.3f} s on the wide file, {view / direct:.1f} times")
        print("different scores:", views.sql("SELECT count(DISTINCT score) FROM scores").fetchall()[0][0])


def store_parser():
    parser = ArgumentParser()
    parser.add_argument("--scans", type=int, default=1_000_000, help="In all sweeps together.")
    parser.add_argument("--baseline", help="A git revision or a checkout to run too.")
    parser.add_argument("--store", type=Path, help="It is made if need be, kept, and never changed.")
    return parser


@contextmanager
def copies(options, sweeps=("big",)):
    """For this checkout, and then the baseline if there is one: the checkout and a copy of the store."""
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        if not (store := options.store or Path(scratch, "store")).exists():
            measure("-m", "sweepmark", "demo", "--store", demo := Path(scratch, "demo"))
            for name in sweeps:
                in_own_process(make_store, demo, store, options.scans // len(sweeps), name)
        checkouts = [None, *([stack.enter_context(baseline(options.baseline))] if options.baseline else [])]
        link = os.link if store.stat().st_dev == Path(scratch).stat().st_dev else shutil.copy
        yield [
            (checkout, shutil.copytree(store, Path(scratch, f"copy-{number}"), copy_function=link))
            for number, checkout in enumerate(checkouts)
        ]


def side_by_side(name, stores, *arguments):
    """Runs a command with each checkout on its store, and prints and returns the costs."""
    costs = [measure("-m", "sweepmark", *arguments, "--store", store, checkout=checkout) for checkout, store in stores]
    for label, cost in zip((name, "  the baseline"), costs, strict=False):
        print(f"{label}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, peak {cost.peak_mb:.0f} MB", flush=True)
    if len(costs) == 2:
        print("  {:.2f} of its time, {:.2f} of its CPU time, {:.2f} of its memory".format(*ratios(*costs)), flush=True)
    return costs


def ratios(cost, other):
    return cost.seconds / other.seconds, cost.cpu_seconds / other.cpu_seconds, cost.peak_mb / other.peak_mb


def main():
    with copies(store_parser().parse_args()) as stores:
        side_by_side("rescore", stores, "rescore", "--rubric", RUBRIC)
        in_own_process(time_queries, stores[0][1])
        side_by_side("diff of two rubrics", stores, "diff", f"big:{OLDER_RUBRIC}", f"big:{RUBRIC}")


if __name__ == "__main__":
    main()
