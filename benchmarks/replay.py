"""What replay and queries cost, beside a crawl in the same run. Usage: python -m benchmarks.replay [SCANS]"""

import multiprocessing
import random
import sys
import time
from datetime import UTC, datetime

from benchmarks.loopback import loopback, measure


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
    from warehouse.store.tables import SCAN_ATTEMPTS

    kind = kind_named("site")
    naming, chance = random.Random(0), random.Random(name)
    real = sweepmark.connect(demo).sql("FROM site_facts").to_arrow_table().cast(kind.facts.schema)
    folder = Store.open_or_create(root).folder(name)
    folder.describe({"sweep": name, "kind": "site", "planned": scans, "started_at": datetime.now(UTC)})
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


def report(name, scans, cost, crawl_rate):
    rate = scans / cost.seconds
    pace = f"{rate:,.0f} a second, {rate / crawl_rate:,.0f} times the crawl"
    print(f"{name}, {scans:,} scans: {cost.seconds:.1f} s, {pace}, peak {cost.peak_mb:.0f} MB")


def main(scans=1_000_000):
    with loopback() as web:
        crawl, _ = web.sweep(sites := scans // 500, "http-names")
        report("crawl", sites, crawl, crawl_rate := sites / crawl.seconds)
        measure("-m", "sweepmark", "demo", "--store", web.folder / "demo")
        for count in (scans // 10, scans):
            store = web.folder / f"store-{count}"
            in_own_process(make_store, web.folder / "demo", store, count)
            report("rescore", count, measure("-m", "sweepmark", "rescore", "--store", store), crawl_rate)
        in_own_process(time_queries, store)
        report(
            "diff of two rubrics",
            scans,
            measure("-m", "sweepmark", "diff", "big:site@0.6", "big", "--store", store),
            crawl_rate,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
