"""What a report costs, beside rescoring the same scans. Usage: python -m benchmarks.report [SCANS [STORE]]

A STORE that is given is made if need be, and kept.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.loopback import measure
from benchmarks.replay import in_own_process, make_store

MAX_PAGE_BYTES = 5_000_000


def describe(cost):
    return f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, peak {cost.peak_mb:.0f} MB"


def main(scans="1000000", store=None):
    with TemporaryDirectory() as scratch:
        demo, out, store = Path(scratch, "demo"), Path(scratch, "report"), Path(store or Path(scratch, "store"))
        if not store.exists():
            measure("-m", "sweepmark", "demo", "--store", demo)
            in_own_process(make_store, demo, store, int(scans))
        rescore = measure("-m", "sweepmark", "rescore", "--store", store)
        print(f"rescore: {describe(rescore)}", flush=True)
        misses = []
        # Grouping by platform also joins every scan to its facts.
        for by in ("ecosystem", "platform"):
            report = measure("-m", "sweepmark", "report", "--store", store, "--out", out, "--by", by)
            page = (out / "index.html").stat().st_size
            wall, cpu = report.seconds / rescore.seconds, report.cpu_seconds / rescore.cpu_seconds
            print(f"report by {by}: {describe(report)}, page {page / 1000:,.0f} kB")
            print(f"  {wall:.2f} of the rescore's time, {cpu:.2f} of its CPU time", flush=True)
            if wall >= 1 or page >= MAX_PAGE_BYTES:
                misses.append(by)
    if misses:
        sys.exit(f"Slower than the rescore, or a page over 5 MB: by {' and '.join(misses)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
