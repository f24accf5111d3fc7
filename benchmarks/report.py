"""What a report costs, beside another version's report of the same scans.

Usage: python -m benchmarks.report [--scans N] [--sweeps N] [--baseline REVISION] [--store STORE]
"""

import sys

from benchmarks.loopback import measure
from benchmarks.replay import RUBRIC, copies, ratios, side_by_side, store_parser

MAX_PAGE_BYTES = 5_000_000
MAX_RATIO = 2


def main():
    parser = store_parser()
    parser.add_argument("--sweeps", type=int, default=1, help="With more than one, the report shows what changed.")
    options, misses = parser.parse_args(), []
    sweeps = ["big", *(f"big-{number}" for number in range(1, options.sweeps))]
    with copies(options, sweeps) as stores:
        for checkout, store in stores:
            if not any(store.glob("sweeps/*/scores/*")):
                measure("-m", "sweepmark", "rescore", "--rubric", RUBRIC, "--store", store, checkout=checkout)
        # Grouping by platform also joins every scan to its facts.
        for by in ("ecosystem", "platform"):
            costs = side_by_side(f"report by {by}", stores, "report", "--by", by)
            page = (stores[0][1] / "report" / "index.html").stat().st_size
            print(f"  its page has {page / 1000:,.0f} kB")
            misses += [f"by {by}, the page is over 5 MB"] * (page >= MAX_PAGE_BYTES)
            if len(costs) == 2 and max(ratios(*costs)) > MAX_RATIO:
                misses.append(f"by {by}, it costs over twice the baseline's")
    if misses:
        sys.exit(f"Missed: {'; '.join(misses)}.")


if __name__ == "__main__":
    main()
