"""Memory, CPU and disk at two sizes: of one worker's sweep, and of the replays that read its answers.

Usage: python -m benchmarks.footprint [SITES]
"""

import os
import shutil
import sys
from pathlib import Path

from benchmarks.loopback import loopback, measure, rows

EXAMPLE = Path(__file__).parent.parent / "docs" / "example-rubric.yaml"
READS_TEXT = """
name: reads
version: "1"
extends: site@0.8
checks:
  teapot:
    {dimension: content, tier: emerging, weight: 1, rationale: It reads every homepage., reads: {home: /},
     rules: [{when: "home.text ILIKE '%teapot%'", status: pass, reason: present}, {status: fail, reason: absent}]}
"""
COPIES = (5, 20)


def report(name, sites, cost):
    memory = f"peak {cost.peak_mb:.0f} MB, heap {cost.peak_heap_mb:.0f} MB"
    busy = f"{cost.cpu_seconds / cost.seconds:.2f} cores busy"
    print(f"{name}, {sites:,} sites: {sites / cost.cpu_seconds:,.1f} a CPU second, {busy}, {memory}")


def describe(store, sites):
    ((whole, requests, received),) = rows(
        store, "SELECT (SELECT count(*) FROM scores WHERE confidence = 1), count(*), sum(body_bytes) FROM requests"
    )
    stored = sum(path.stat().st_size for path in store.rglob("*.parquet"))
    print(
        f"  {whole:,} fully measured; a site: {requests / sites:.0f} requests, {received / sites:,.0f} body bytes, "
        f"{stored / sites:,.0f} stored bytes"
    )


def main(most=50_000):
    with loopback() as web:
        (reads_text := web.folder / "reads.yaml").write_text(READS_TEXT)
        for sites in (most // 10, most):
            cost, store = web.sweep(sites, "http-names")
            report("sweep", sites, cost)
            describe(store, sites)
            for name, *options in (
                ("reading headers", "--rubric", EXAMPLE),
                ("reading text", "--rubric", reads_text),
                ("re-extraction", "--reextract", "--workers", 1),
                ("re-extraction on every core", "--reextract"),
            ):
                report(name, sites, measure("-m", "sweepmark", "rescore", "--store", store, *options))
        # One query scores all of a store's sweeps, so copies of a sweep stand in for a larger one.
        original = shutil.copytree(store, web.folder / "original", copy_function=os.link)
        for copies in COPIES:
            for number in range(len(list(store.glob("sweeps/*"))), copies):
                measure("-m", "sweepmark", "import", original, "--as", f"copy-{number}", "--store", store)
            cost = measure("-m", "sweepmark", "rescore", "--store", store, "--rubric", reads_text)
            report("reading text", most * copies, cost)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
