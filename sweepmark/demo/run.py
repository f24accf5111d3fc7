"""The demo: made-up sites of every profile, grade and kind of refusal, and a real sweep of them."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from crawler.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.progress import Stage
from orchestration.sweeping import run_sweep
from pipelines.target_lists import read_target_list
from sweepmark.demo import features
from sweepmark.demo.features import Feature
from sweepmark.demo.landings import OPTED_OUT, awkward_sites, unmeasured_sites
from sweepmark.demo.server import MadeUpWeb, made_up_web
from sweepmark.demo.sites import ANY_PATH, MadeUpSite, json_ld
from warehouse.rubric.loading import current_rubric
from warehouse.store import Store

# Shorter than a real sweep's, so that the sites which time out do not hold the demo up.
_LIMITS = Limits(request_seconds=2, scan_seconds=8)


def _saas(site: MadeUpSite) -> None:
    site.head.append(json_ld({"@type": "SoftwareApplication", "name": site.host}))
    site.body.append('<a href="/pricing">Pricing</a> <a href="/signup">Sign up</a>')


def _public_body(site: MadeUpSite) -> None:
    site.head.append(json_ld({"@type": "GovernmentOrganization", "name": site.host}))


# For each kind of site: what makes it one, then what its best site adds.
_KINDS: dict[str, tuple[Feature, ...]] = {
    "homepage": (lambda site: None,),
    "shop": (features.products, features.checkout_protocols),
    "market": (partial(features.products, sellers=3), features.checkout_protocols),
    "news": (features.articles,),
    "api": (features.api, features.api_operations),
    "app": (_saas, features.api, features.api_operations),
    "restaurant": (features.bookings,),
    "council": (_public_body,),
}
_EFFORTS = {"bare": 0, "basic": 2, "tidy": 4, "keen": 6, "ready": len(features.COMMON)}


def _scored_sites(web: MadeUpWeb) -> Iterator[tuple[MadeUpSite, str]]:
    for kind, (essence, *extras) in _KINDS.items():
        for effort, steps in _EFFORTS.items():
            yield (
                web.add(
                    f"{effort}-{kind}.test", *features.COMMON[:steps], essence, *(extras if effort == "ready" else ())
                ),
                kind,
            )
    catch_all = web.add("catch-all.test", features.readable_page)
    catch_all.routes[ANY_PATH] = catch_all.homepage()
    yield catch_all, "homepage"
    neglected = web.add("neglected.test", scheme="http")
    neglected.head.append('<meta name="robots" content="noindex">')
    yield neglected, "homepage"


def run_demo(store: Store, stage: Stage) -> str:
    """Returns the name of the new sweep."""
    name = next(name for n in count(1) if not store.folder(name := "demo" if n == 1 else f"demo-{n}").exists)
    with made_up_web() as web:
        sites = [*_scored_sites(web), *((site, "homepage") for site in (*awkward_sites(web), *unmeasured_sites(web)))]
        rows = [f"{rank},{site.origin},{kind},true" for rank, (site, kind) in enumerate(sites, 1)]
        listing = web.ca_bundle.with_name("made-up-sites.csv")
        listing.write_text("\n".join(["rank,url,ecosystem,made_up", *rows, f"{len(rows) + 1},not a site,,true"]))
        network = web.network(_LIMITS, frozenset([OPTED_OUT]))
        run_sweep(store, name, SweepRequest(read_target_list(str(listing)), [current_rubric()], network), stage=stage)
    return name
