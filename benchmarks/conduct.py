"""Slow sites at two concurrencies, judged by the server's own log. Usage: python -m benchmarks.conduct [SITES]"""

import asyncio
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from aiohttp import web as server

from benchmarks.loopback import measure, rows
from crawler.engine.settings import Limits
from sweepmark.demo import features
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH

SLOWNESS = 0.1
CRAWL_DELAY = 0.3
RETRY_AFTER = 2


class SlowServer:
    """Notes the most requests that were open at once, and turns each site's first request for a sitemap away."""

    def __init__(self):
        self.open, self.most, self.turned_away = Counter(), Counter(), {}

    async def not_found(self, request):
        keys = Counter((request.url.host, "address"))
        self.open += keys
        self.most |= Counter({key: self.open[key] for key in keys})
        await asyncio.sleep(SLOWNESS)
        self.open -= keys
        return server.Response(status=404)

    async def busy_once(self, request):
        if request.url.host in self.turned_away:
            return await self.not_found(request)
        self.turned_away[request.url.host] = monotonic()
        return server.Response(status=429, headers={"Retry-After": str(RETRY_AFTER)})


def run(sites, concurrency):
    """Returns the fingerprints, and whether the log shows every limit kept. All sites share one address."""
    log, limits = SlowServer(), Limits()
    with made_up_web() as web, TemporaryDirectory() as folder:
        for number in range(sites):
            site = web.add(f"s{number}.test", *features.COMMON[: number % 4], scheme="http")
            site.routes[ANY_PATH] = log.not_found
            if number % 25 == 0:
                site.robots = ["User-agent: *", f"Crawl-delay: {CRAWL_DELAY}"]
            elif number % 25 == 1:
                site.routes["/sitemap.xml"] = log.busy_once
        (listing := Path(folder, "list.txt")).write_text("\n".join(site.origin for site in web.sites.values()))
        options = (
            "--allow-net",
            "127.0.0.1",
            "--nameserver",
            f"127.0.0.1:{web.dns_port}",
            "--concurrency",
            concurrency,
        )
        cost = measure("-m", "sweepmark", "sweep", listing, "--store", f"{folder}/store", *options)
        results = rows(f"{folder}/store", "SELECT host, confidence, fingerprint FROM scores ORDER BY host")
    times, retried = defaultdict(list), {}
    for visit in web.visits:
        times[visit.host].append(visit.time)
        if visit.path == "/sitemap.xml":
            retried[visit.host] = visit.time
    delay = min(later - earlier for n in range(0, sites, 25) for earlier, later in pairwise(times[f"s{n}.test"]))
    pause = min(retried[host] - since for host, since in log.turned_away.items())
    per_address, per_site = log.most.pop("address"), max(log.most.values())
    print(
        f"concurrency {concurrency}: {cost.seconds:.0f} s; at most {per_site} at once to a site and {per_address} to "
        f"the address; shortest crawl delay {delay:.2f} s, shortest pause after Retry-After {pause:.2f} s"
    )
    at_once = per_site <= limits.requests_at_once_per_site and per_address <= limits.requests_at_once_per_address
    return results, at_once and delay >= CRAWL_DELAY and pause >= RETRY_AFTER


def main(sites=500):
    (few, few_kept), (many, many_kept) = run(sites, 10), run(sites, 500)
    same = sum(one == other and one[1] == 1 for one, other in zip(few, many, strict=True))
    print(f"{same} of {sites} fully measured, and the same")
    return 0 if few_kept and many_kept and same == sites else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
