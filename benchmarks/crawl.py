"""What a sweep costs. Usage: python -m benchmarks.crawl planning|baselines|tls|hostile|latency [SITES]"""

import asyncio
import gzip
import itertools
import os
import statistics
import sys
from functools import partial

from aiohttp import web as server

from benchmarks.loopback import loopback, measure, rows
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH, Reply

PLAN = """
import pathlib, sys
from crawler.engine.settings import NetworkSettings
from orchestration.planning import SweepRequest, plan_sweep
from pipelines.lists.target_lists import read_target_list
from warehouse.store.store import Store
folder = Store.open_or_create(pathlib.Path(sys.argv[2])).folder("planned")
plan_sweep(folder, SweepRequest(read_target_list(sys.argv[1]), [], NetworkSettings()))
"""


def planning(web, sites=1_000_000):
    """From a list like Tranco's, and one like CrUX's, to a stored plan."""
    for header, row in (("", "{0},site-{0}.com\n"), ("origin,rank\n", "https://www.site-{0}.com,1000\n")):
        with (path := web.folder / "list.csv").open("w") as file:
            file.writelines(itertools.chain([header], map(row.format, range(1, sites + 1))))
        cost = measure("-c", PLAN, path, web.folder / f"store-{len(header)}")
        print(
            f"{row.format(1).strip()}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, peak {cost.peak_mb:.0f} MB"
        )


def baselines(web, sites=2000, runs=3, kind="http"):
    """The whole sweep beside programs that only fetch the same URLs: medians of interleaved runs."""
    costs = {"sweepmark": [], "scrapy": [], "aiohttp": []}
    for _ in range(runs):
        cost, store = web.sweep(sites, kind)
        costs["sweepmark"].append(cost.cpu_seconds)
        urls = web.folder / "urls.txt"
        urls.write_text("\n".join(url for (url,) in rows(store, "SELECT url FROM requests WHERE sent")))
        for name in ("scrapy", "aiohttp"):
            fetched = measure("-m", "benchmarks.baselines", name, urls, web.dns_port, web.folder / "ca.pem")
            costs[name].append(fetched.cpu_seconds)
    ours = statistics.median(costs["sweepmark"])
    for name, seconds in costs.items():
        median = statistics.median(seconds)
        print(f"{name}: {1000 * median / sites:.1f} CPU ms a site, {median / ours:.2f} times the sweep's")


def tls(web, sites=2000, runs=1):
    """The same comparison by name, over TLS."""
    baselines(web, sites, runs, "https")


def hostile(web, sites=10):
    """Sites that flood every path with bytes that never repeat, beside as many that send a bomb or trickle."""
    bomb = gzip.compress(b" " * 2**24) * 64

    async def send(request, chunk, pause):
        response = server.StreamResponse()
        await response.prepare(request)
        for _ in range(1000):
            await response.write(chunk())
            await asyncio.sleep(pause)
        return response

    answers = {
        "flood": partial(send, chunk=partial(os.urandom, 2**16), pause=0),
        "bomb": Reply(bomb, headers=[("Content-Encoding", "gzip")]),
        "trickle": partial(send, chunk=lambda: b"a", pause=1),
    }
    with made_up_web() as made_up:
        for (kind, answer), number in itertools.product(answers.items(), range(sites)):
            site = made_up.add(f"{kind}-{number}.test", scheme="http")
            site.robots, site.routes[ANY_PATH] = ["User-agent: *"], answer
        (web.folder / "list.txt").write_text("\n".join(site.origin for site in made_up.sites.values()))
        network = ("--allow-net", "127.0.0.1", "--nameserver", f"127.0.0.1:{made_up.dns_port}")
        cost = measure("-m", "sweepmark", "sweep", web.folder / "list.txt", "--store", web.folder / "store", *network)
    print(f"{3 * sites} hostile sites: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU s, peak {cost.peak_mb:.0f} MB")


def latency(web, sites=2000):
    """Every answer takes 200 ms. Concurrency and workers must change the time taken, and no result."""
    results = []
    for options in (("--concurrency", 100), ("--concurrency", 500), ("--workers", 2)):
        cost, store = web.sweep(sites, "slow", *options)
        results.append(rows(store, "SELECT host, confidence, fingerprint FROM scores ORDER BY host"))
        print(*options, f": {cost.seconds:.0f} s, {cost.cpu_seconds / cost.seconds:.2f} cores busy")
    same = sum(len(set(each)) == 1 and each[0][1] == 1 for each in zip(*results, strict=True))
    print(f"{same} of {sites} fully measured, and the same")


if __name__ == "__main__":
    benchmark = {each.__name__: each for each in (planning, baselines, tls, hostile, latency)}[sys.argv[1]]
    with loopback() as running:
        benchmark(running, *map(int, sys.argv[2:]))
