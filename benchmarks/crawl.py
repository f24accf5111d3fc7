"""What a sweep costs. Usage: python -m benchmarks.crawl BENCHMARK [--sites N] [--baseline REVISION_OR_PATH] ..."""

import argparse
import asyncio
import gzip
import itertools
import os
import statistics
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web as server

from benchmarks.loopback import baseline, loopback, measure, rows
from benchmarks.pages import CORPUS, echoing_pages, real_pages
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH, Reply

# A run of this many sites shows what starting costs.
FEW = 6
TRAFFIC = """SELECT count(*) AS requests,
    sum(list_filter(response_headers, lambda h: h.name = 'Content-Length')[1].value::BIGINT)::BIGINT AS received
    FROM requests WHERE sent"""
PLAN = """
import pathlib, sys
from crawler.engine.settings import NetworkSettings
from orchestration.planning import SweepRequest, plan_sweep
from pipelines.lists.target_lists import read_target_list
from warehouse.store.store import Store
folder = Store.open_or_create(pathlib.Path(sys.argv[2])).folder("planned")
plan_sweep(folder, SweepRequest(read_target_list(sys.argv[1]), [], NetworkSettings()))
"""


def stored_bytes(store):
    return sum(path.stat().st_size for path in store.rglob("*.parquet"))


def report_cpu(costs, sites):
    """`costs` has, by program, a pair of costs for each run: of a few sites, and of all."""
    each_site = {
        name: [1000 * (many.cpu_seconds - few.cpu_seconds) / (sites - FEW) for few, many in runs]
        for name, runs in costs.items()
    }
    for name, runs in costs.items():
        ratios = sorted(theirs / ours for theirs, ours in zip(each_site[name], each_site["this checkout"], strict=True))
        print(
            f"{name}: {statistics.median(each_site[name]):.1f} CPU ms a site, {statistics.median(ratios):.2f} times "
            f"this checkout's ({ratios[0]:.2f} to {ratios[-1]:.2f}); "
            f"{min(few.cpu_seconds for few, _ in runs):.1f} s to start; "
            f"peak {max(many.peak_mb for _, many in runs):.0f} MB"
        )


def real(options, sites=376):
    """Real homepages: interleaved runs of each checkout, less what starting costs."""
    costs, results = {name: [] for name in options.checkouts}, {}
    with loopback(partial(real_pages, source=options.pages), sites) as web:
        for _, (name, checkout) in itertools.product(range(options.runs), options.checkouts.items()):
            few, store = web.sweep(FEW, options.scheme, checkout=checkout)
            fixed_bytes = stored_bytes(store)
            many, store = web.sweep(sites, options.scheme, checkout=checkout)
            costs[name].append((few, many))
            if name not in results:
                stored, ((requests, received),) = stored_bytes(store) - fixed_bytes, rows(store, TRAFFIC)
                results[name] = set(rows(store, "SELECT rubric, host, fingerprint FROM scores"))
                print(
                    f"{name}, a site: {requests / sites:.0f} requests, {received / sites / 1000:.0f} kB received, "
                    f"{stored / (sites - FEW) / 1000:.0f} kB stored"
                )
    report_cpu(costs, sites)
    if len(results) > 1 and len({rubric for each in results.values() for rubric, *_ in each}) == 1:
        print(f"{len(set.intersection(*results.values()))} of {sites} have the same fingerprint in every checkout")


def small(options, sites=300):
    """Small pages: the whole sweep beside programs that only fetch the same URLs, less what starting costs."""
    costs = {name: [] for name in (*options.checkouts, "scrapy", "aiohttp")}
    with loopback(sites=sites) as web:
        urls = {count: web.folder / f"urls-{count}.txt" for count in (FEW, sites)}

        def run(name, count):
            if name not in options.checkouts:
                return measure("-m", "benchmarks.baselines", name, urls[count], web.dns_port, web.folder / "ca.pem")
            cost, store = web.sweep(count, options.scheme, checkout=options.checkouts[name])
            if not urls[count].exists():
                urls[count].write_text("\n".join(url for (url,) in rows(store, "SELECT url FROM requests WHERE sent")))
            return cost

        for _, name in itertools.product(range(options.runs), costs):
            costs[name].append((run(name, FEW), run(name, sites)))
    report_cpu(costs, sites)


def echo(options, sites=6):
    """The disk taken by a site whose 600 KB error page, or catch-all page, differs at each request."""
    for status in (404, 200):
        with loopback(partial(echoing_pages, status=status), sites) as web:
            copy = len(gzip.compress((web.folder / "pages" / f"miss-{web.addresses[0]}").read_bytes(), 6))
            for name, checkout in options.checkouts.items():
                cost, store = web.sweep(sites, "http", checkout=checkout)
                stored = stored_bytes(store) / sites
                print(
                    f"{name}, status {status}: {stored / 1000:,.0f} kB a site, or {stored / copy:.1f} gzipped copies; "
                    f"{cost.cpu_seconds:.0f} CPU s, peak {cost.peak_mb:.0f} MB"
                )


def shared(options, sites=600):
    """Every third site is on one address, as behind a CDN, and every answer takes 500 ms."""
    began = """SELECT epoch(max(scanned_at) FILTER (host NOT LIKE 's0.%') - min(scanned_at)) AS others,
        count(*) FILTER (confidence = 1) AS whole FROM scores"""
    with loopback(sites=sites, latency=0.5) as web:
        origins = [f"http://s{n if n % 3 else 0}.site{n}.test:{web.slow_port}" for n in range(sites)]
        for name, checkout in options.checkouts.items():
            cost, store = web.sweep_origins(origins, checkout=checkout)
            ((others, whole),) = rows(store, began)
            print(
                f"{name}: the last other site began after {others:.0f} s of {cost.seconds:.0f}; {whole} fully measured"
            )


def planning(options, sites=1_000_000):
    """From a list like Tranco's, and one like CrUX's, to a stored plan."""
    folder = options.folder
    for header, row in (("", "{0},site-{0}.com\n"), ("origin,rank\n", "https://www.site-{0}.com,1000\n")):
        with (path := folder / "list.csv").open("w") as file:
            file.writelines(itertools.chain([header], map(row.format, range(1, sites + 1))))
        cost = measure("-c", PLAN, path, folder / f"store-{len(header)}")
        print(
            f"{row.format(1).strip()}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU s, peak {cost.peak_mb:.0f} MB"
        )


def hostile(options, sites=10):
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
            # A site that trickles on every path would only add minutes of waiting for its time limits.
            site.robots, site.routes["/llms.txt" if kind == "trickle" else ANY_PATH] = ["User-agent: *"], answer
        (options.folder / "list.txt").write_text("\n".join(site.origin for site in made_up.sites.values()))
        network = ("--allow-net", "127.0.0.1", "--nameserver", f"127.0.0.1:{made_up.dns_port}")
        cost = measure(
            "-m", "sweepmark", "sweep", options.folder / "list.txt", "--store", options.folder / "store", *network
        )
    print(f"{3 * sites} hostile sites: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU s, peak {cost.peak_mb:.0f} MB")


def latency(options, sites=2000):
    """Every answer takes 200 ms. Concurrency and workers must change the time taken, and no result."""
    results = []
    with loopback(sites=sites) as web:
        for flags in (("--concurrency", 100), ("--concurrency", 500), ("--workers", 2)):
            cost, store = web.sweep(sites, "slow", *flags)
            results.append(rows(store, "SELECT host, confidence, fingerprint FROM scores ORDER BY host"))
            print(*flags, f": {cost.seconds:.0f} s, {cost.cpu_seconds / cost.seconds:.2f} cores busy")
    same = sum(len(set(each)) == 1 and each[0][1] == 1 for each in zip(*results, strict=True))
    print(f"{same} of {sites} fully measured, and the same")


def main():
    benchmarks = {each.__name__: each for each in (real, small, echo, shared, planning, hostile, latency)}
    parser = argparse.ArgumentParser()
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--sites", type=int)
    parser.add_argument("--runs", type=int, default=3, help="For real and small.")
    parser.add_argument("--tls", dest="scheme", action="store_const", const="https", default="http", help="With DNS.")
    parser.add_argument("--baseline", action="append", default=[], help="A git revision or a checkout to run too.")
    parser.add_argument("--pages", type=Path, default=CORPUS, help="A folder of real homepages, as *.html.gz.")
    options = parser.parse_args()
    with ExitStack() as stack:
        options.folder = Path(stack.enter_context(TemporaryDirectory()))
        options.checkouts = {"this checkout": None}
        options.checkouts |= {name: stack.enter_context(baseline(name)) for name in options.baseline}
        benchmarks[options.benchmark](options, *filter(None, [options.sites]))


if __name__ == "__main__":
    main()
