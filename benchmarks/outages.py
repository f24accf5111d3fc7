"""Sweeps whose servers are gone for 30 s, under default limits. Usage: python -m benchmarks.outages [SITES]"""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from benchmarks.loopback import rows
from sweepmark.demo import features
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH, Reply
from tests.support.cut_network import WAYS, Forwarder
from tests.support.harness import network_flags, run_process, write_list

OUTAGE_SECONDS = 30
# The share of an undisturbed run's requests after which the servers go.
MOMENTS = {"start": 0, "middle": 0.5, "end": 0.97}


def run(sites, way=None, after_requests=0):
    with made_up_web() as web, Forwarder(web.https_port) as forwarder, TemporaryDirectory() as folder:
        web.https_port = forwarder.port
        for number in range(sites):
            site = web.add(f"s{number}.test", *features.COMMON[: number % 8])
            site.routes[ANY_PATH] = Reply(status=404, delay=0.02)
        if way:
            forwarder.cut_when(lambda: len(web.visits) >= after_requests, way, OUTAGE_SECONDS)
        listing, started = write_list(Path(folder), [site.origin for site in web.sites.values()]), monotonic()
        result = run_process("sweep", listing, "--concurrency", 20, *network_flags(web), cwd=folder)
        assert (result.returncode, forwarder.cuts) == (0, bool(way)), result.stderr
        store = Path(folder, "sweepmark-store")
        ((errors,),) = rows(store, "SELECT count(error) FROM requests")
        fingerprints = dict(rows(store, "SELECT host, fingerprint FROM scores"))
        return fingerprints, errors, len(web.visits), monotonic() - started


def main(sites):
    expected, _, requests, _ = run(sites)
    cases = list(product(WAYS, MOMENTS))
    with ThreadPoolExecutor(3) as pool:
        runs = pool.map(lambda case: run(sites, case[0], MOMENTS[case[1]] * requests), cases)
        print("| connections | from the | same fingerprints | failed requests stored | seconds |")
        for (way, moment), (fingerprints, errors, _, seconds) in zip(cases, runs, strict=True):
            same = len(fingerprints.items() & expected.items())
            print(f"| {way} | {moment} | {same} of {sites} | {errors} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
