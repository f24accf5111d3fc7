"""The demo: two real sweeps of made-up sites of every profile, grade and kind of refusal, and one of endpoints."""

from collections.abc import Iterable
from itertools import count
from zlib import crc32

from crawler.engine.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.progress import Stage
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import read_target_list
from sweepmark.demo import features, vendors
from sweepmark.demo.ecosystems import scored_sites
from sweepmark.demo.endpoints import made_up_endpoints
from sweepmark.demo.landings import OPTED_OUT, awkward_sites, unmeasured_sites
from sweepmark.demo.server import MadeUpWeb, made_up_web
from sweepmark.demo.sites import MadeUpSite
from warehouse.rubric.loading import current_rubric
from warehouse.rubric.scoring import score_sweeps
from warehouse.store.store import Store
from warehouse.store.views import write_warehouse

ENDPOINTS = "-endpoints"
# Shorter than a real sweep's, so that the sites which time out do not hold the demo up.
_LIMITS = Limits(request_seconds=1, scan_seconds=3)
# These have a score in the earlier sweep, and lose it.
_LEAVING = {"bot-wall.test": "news", "members-only.test": "news", "lapsed.test": "shop", "for-sale.test": "restaurant"}


def run_demo(store: Store, stage: Stage) -> str:
    """Returns the name of the later sweep of sites. That of the endpoints has ENDPOINTS added."""
    names = ("demo" if n == 1 else f"demo-{n}" for n in count(1))
    name = next(
        name
        for name in names
        if not any(store.folder(each).exists for each in (name, f"{name}-earlier", name + ENDPOINTS))
    )
    with made_up_web() as web:
        _sweep_endpoints(store, name + ENDPOINTS, web, stage)
        leaving = [(web.add(host, features.readable_page), ecosystem) for host, ecosystem in _LEAVING.items()]
        _sweep(store, f"{name}-earlier", web, [*leaving, *scored_sites(web, is_later=False)], stage)
        others = [*unmeasured_sites(web), *awkward_sites(web)]
        for host in ("bot-wall.test", "members-only.test"):
            vendors.blocks(*vendors.TRAINING_CRAWLERS)(web.sites[host])
        # The slow sites come first, so that the rest are scanned while we wait for them.
        later = [*((site, _LEAVING.get(site.host, "homepage")) for site in others), *scored_sites(web, is_later=True)]
        _sweep(store, name, web, later, stage)
    # One query scores both, since planning it takes longer than running it.
    folders, rubric = [store.sweep(f"{name}-earlier"), store.sweep(name)], current_rubric()
    scans = sum(folder.description()["planned"] for folder in folders)
    score_sweeps(store, folders, rubric, stage(f"Scoring {rubric.id}", 0, scans))
    write_warehouse(store)
    return name


def _sweep(store: Store, name: str, web: MadeUpWeb, sites: Iterable[tuple[MadeUpSite, str]], stage: Stage) -> None:
    rows = [f"{_rank(site.host)},{site.origin},{ecosystem},true" for site, ecosystem in sites]
    listing = web.ca_bundle.with_name("made-up-sites.csv")
    listing.write_text("\n".join(["rank,url,ecosystem,made_up", *rows, "100000,not a site,,true"]))
    request = SweepRequest(read_target_list(str(listing)), [], web.network(_LIMITS, frozenset([OPTED_OUT])))
    run_sweep(store, name, request, stage=stage, publish=False)


def _sweep_endpoints(store: Store, name: str, web: MadeUpWeb, stage: Stage) -> None:
    listing = web.ca_bundle.with_name("made-up-endpoints.csv")
    listing.write_text("\n".join(["endpoint,made_up", *(f"{each},true" for each in made_up_endpoints(web))]))
    request = SweepRequest(read_target_list(str(listing)), [current_rubric("endpoint")], web.network(Limits()))
    run_sweep(store, name, request, stage=stage, publish=False)


def _rank(host: str) -> int:
    """Sites that make more of an effort rank higher."""
    digits = {"ready": 3, "keen": 3, "tidy": 4, "basic": 4}.get(host.partition("-")[0], 5)
    return int(10 ** (digits - 1) + 1 + crc32(host.encode()) % (9 * 10 ** (digits - 1)))
