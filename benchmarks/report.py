"""What a report costs, beside rescoring the same scans, and beside the report of another checkout.

Usage: python -m benchmarks.report [--scans N] [--sweeps N] [--against CHECKOUT] [--store STORE]
"""

import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.loopback import measure
from benchmarks.replay import in_own_process, make_store

MAX_PAGE_BYTES = 5_000_000
MAX_RATIO = 2
# Every release can read its scores.
RUBRIC = "site@0.7"


def describe(cost):
    return f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, peak {cost.peak_mb:.0f} MB"


def ratios(cost, other):
    return cost.seconds / other.seconds, cost.cpu_seconds / other.cpu_seconds, cost.peak_mb / other.peak_mb


def main():
    parser = ArgumentParser()
    parser.add_argument("--scans", type=int, default=1_000_000, help="in all sweeps together")
    parser.add_argument("--sweeps", type=int, default=1, help="with more than one, the report shows what changed")
    parser.add_argument("--against", type=Path, help="a checkout of another version")
    parser.add_argument("--store", type=Path, help="it is made if need be, and kept")
    options, misses = parser.parse_args(), []
    with TemporaryDirectory() as scratch:
        demo, out, store = Path(scratch, "demo"), Path(scratch, "report"), options.store or Path(scratch, "store")
        if not store.exists():
            measure("-m", "sweepmark", "demo", "--store", demo)
            for number in range(options.sweeps):
                in_own_process(make_store, demo, store, options.scans // options.sweeps, f"big-{number}")
        rescore = measure("-m", "sweepmark", "rescore", "--rubric", RUBRIC, "--store", store)
        print(f"rescore: {describe(rescore)}", flush=True)
        # Grouping by platform also joins every scan to its facts.
        for by in ("ecosystem", "platform"):
            command = ("-m", "sweepmark", "report", "--store", store.absolute(), "--by", by, "--out")
            report = measure(*command, out)
            page = (out / "index.html").stat().st_size
            print(f"report by {by}: {describe(report)}, page {page / 1000:,.0f} kB")
            print("  {:.2f} of the rescore's time, {:.2f} of its CPU time".format(*ratios(report, rescore)), flush=True)
            misses += [f"by {by}, the page is over 5 MB"] * (page >= MAX_PAGE_BYTES)
            misses += [f"by {by}, it is slower than the rescore"] * (report.seconds >= rescore.seconds)
            if checkout := options.against and options.against.absolute():
                other = measure(
                    *command, out.with_name("other"), under=("env", "-C", checkout, f"PYTHONPATH={checkout}")
                )
                print(f"  the other checkout: {describe(other)}")
                print(
                    "  {:.2f} of its time, {:.2f} of its CPU time, {:.2f} of its memory".format(*ratios(report, other))
                )
                misses += [f"by {by}, it costs over twice the other"] * (max(ratios(report, other)) > MAX_RATIO)
    if misses:
        sys.exit(f"Missed: {'; '.join(misses)}.")


if __name__ == "__main__":
    main()
