"""Where a sweep's CPU goes. Usage: python -m benchmarks.breakdown [SITES] [--tls] [--small]

It runs the sweep again under this module, which notes the stack after every few milliseconds of CPU time.
"""

import argparse
import atexit
import json
import re
import runpy
import signal
import sys
import time
from collections import Counter
from pathlib import Path

# A sample goes to the first of these that its stack matches. What matches none is done once for a sweep of any size.
WORK = {
    None: r"importlib",
    "parsing pages and documents": r"pipelines/formats/",
    "choosing requests and making facts": r"pipelines/site/",
    "writing and compacting parts": r"pipelines/part_writer|store/compaction",
    "decompressing, hashing and spooling bodies": r"engine/bodies|_decode_body",
    "DNS": r"engine/resolver|/dns/",
    "HTTP": r"engine/(connection|pool|response_head|handler)",
    "Scrapy": r"(scrapy|twisted)/[^;]*$",
    "limits, pacing, and recording answers": r"crawler/(?!engine/run\.py)",
    "the event loop, sockets and TLS": r"engine/run\.py",
}


def sample_sweepmark(output):
    seconds, last = Counter(), time.process_time()

    def note(_, frame):
        nonlocal last
        stack, spent = [], time.process_time() - last
        while frame:
            stack.append(f"{frame.f_code.co_filename}:{frame.f_code.co_qualname}")
            frame = frame.f_back
        seconds[";".join(reversed(stack))] += spent
        last = time.process_time()

    def save():
        signal.setitimer(signal.ITIMER_PROF, 0)
        output.write_text(json.dumps(seconds))

    signal.signal(signal.SIGPROF, note)
    signal.setitimer(signal.ITIMER_PROF, 0.003, 0.003)
    atexit.register(save)
    runpy.run_module("sweepmark", run_name="__main__")


def main():
    from benchmarks.loopback import loopback
    from benchmarks.pages import real_pages, small_pages

    parser = argparse.ArgumentParser()
    parser.add_argument("sites", type=int, nargs="?", default=500)
    parser.add_argument("--tls", action="store_true")
    parser.add_argument("--small", action="store_true", help="Serve made-up pages in place of real ones.")
    parser.add_argument("--stacks", type=Path, help="Keep the seconds of each stack in this JSON file.")
    options = parser.parse_args()
    with loopback(small_pages if options.small else real_pages, options.sites) as web:
        stacks = options.stacks or web.folder / "stacks.json"
        web.sweep(options.sites, "https" if options.tls else "http", module=("benchmarks.breakdown", "sample", stacks))
        seconds = Counter()
        for stack, spent in json.loads(stacks.read_text()).items():
            seconds[next((work for work, pattern in WORK.items() if re.search(pattern, stack)), None)] += spent
    print(f"starting, scoring and writing views: {seconds.pop(None):.1f} s")
    for work, spent in seconds.most_common():
        print(f"{1000 * spent / options.sites:5.1f} ms a site, {spent / seconds.total():4.0%} {work}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["sample"]:
        path, sys.argv[1:] = sys.argv[2], sys.argv[3:]
        sample_sweepmark(Path(path))
    else:
        main()
