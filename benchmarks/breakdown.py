"""Where a sweep's CPU goes, by sampling it with the py-spy on PATH. Usage: python -m benchmarks.breakdown [SITES]"""

import re
import shutil
import sys
from collections import Counter

from benchmarks.loopback import loopback

# A sample goes to the first of these that its stack matches.
WORK = {
    "starting: imports and planning": r"importlib|orchestration/planning",
    "parsing pages and documents": r"pipelines/formats/",
    "choosing requests and making facts": r"pipelines/site/",
    "writing parts": r"pipelines/part_writer",
    "compacting, scoring and writing views": r"warehouse/(compaction|scoring|views|summary)",
    "aiohttp": r"aiohttp/|aiohappyeyeballs/",
    "Scrapy's engine": r"(scrapy|twisted)/[^;]*$",
    "limits, pacing, and recording answers": r"crawler/(?!run\.py)",
    "the event loop, sockets and the rest": r"",
}


def main(sites=2000):
    py_spy = shutil.which("py-spy") or sys.exit("This benchmark needs py-spy on PATH.")
    with loopback() as web:
        stacks = web.folder / "stacks.txt"
        web.sweep(sites, "http", under=[py_spy, "record", "--format", "raw", "--output", stacks, "--"])
        samples = Counter()
        for line in stacks.read_text().splitlines():
            stack, _, count = line.rpartition(" ")
            if "sweepmark/__main__.py" in stack:
                samples[next(work for work, pattern in WORK.items() if re.search(pattern, stack))] += int(count)
    for work, count in samples.most_common():
        print(f"{count / samples.total():4.0%} {work}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
