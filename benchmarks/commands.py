"""The CPU time that a user waits for: `scan` of a loopback site, `show`, and a target's first page in the service.

Usage: python -m benchmarks.commands [--baseline REVISION] [--runs N]
"""

import re
import signal
import subprocess
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.loopback import baseline, measure, python_of
from sweepmark.demo import features
from sweepmark.demo.server import made_up_web
from tests.support.harness import network_flags
from tests.support.served import client_of


def first_pages(checkout, store, hosts):
    """What a new service spends on each host's page."""
    command = [python_of(checkout), "-m", "sweepmark", "serve", "--store", store, "--port", "0"]
    with psutil.Popen(command, cwd=checkout, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as service:
        try:
            with client_of(re.search(r"http://\S+", service.stdout.readline())[0]) as client:
                client.get("/health")
                for host in hosts:
                    before = sum(service.cpu_times()[:2])
                    client.get(f"/targets/{host}").raise_for_status()
                    yield sum(service.cpu_times()[:2]) - before
        finally:
            service.send_signal(signal.SIGINT)


def one_run(checkout, store, web):
    def cpu(*arguments):
        return measure("-m", "sweepmark", *arguments, "--store", store, checkout=checkout).cpu_seconds

    first, second = (cpu("scan", site.origin, *network_flags(web)) for site in web.sites.values())
    costs = {"scan, into a new store": first, "scan": second, "show": cpu("show", "b.test")}
    pages = ("the first page of a new service", "another target's first page")
    return costs | dict(zip(pages, first_pages(checkout, store, ["a.test", "b.test"]), strict=True))


def main():
    parser = ArgumentParser()
    parser.add_argument("--baseline", help="A git revision or a checkout to run too.")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, made_up_web() as web, ExitStack() as stack:
        web.add("a.test", features.readable_page)
        web.add("b.test", *features.COMMON)
        checkouts = [None, *([stack.enter_context(baseline(options.baseline))] if options.baseline else [])]
        runs = [
            [one_run(checkout, Path(scratch, f"{run}-{number}"), web) for number, checkout in enumerate(checkouts)]
            for run in range(options.runs)
        ]
    for name in runs[0][0]:
        ours, *theirs = (median(costs[name] for costs in of_checkout) for of_checkout in zip(*runs, strict=True))
        beside = "".join(f", {ours / each:.2f} of the baseline's {each:.2f}" for each in theirs)
        print(f"{name}: {ours:.2f} CPU s{beside}")


if __name__ == "__main__":
    main()
