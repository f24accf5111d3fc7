"""The demo: made-up sites of every profile, grade and kind of refusal, and a real sweep of them."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from aiohttp import web as aiohttp_web

from crawler.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.progress import Stage
from orchestration.sweeping import run_sweep
from pipelines.target_lists import read_target_list
from sweepmark.demo import features
from sweepmark.demo.features import Feature
from sweepmark.demo.server import MadeUpWeb, made_up_web
from sweepmark.demo.sites import ANY_PATH, MadeUpSite, Reply, json_ld, page, redirect
from warehouse.rubric.loading import current_rubric
from warehouse.store import Store

# Shorter than a real sweep's, so that the sites which time out do not hold the demo up.
_LIMITS = Limits(request_seconds=2, scan_seconds=8)
_OPTED_OUT = "opted-out.test"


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


async def _hang_up(request: aiohttp_web.BaseRequest) -> aiohttp_web.StreamResponse:
    assert request.transport
    request.transport.abort()
    return aiohttp_web.Response()


def _refusing_sites(web: MadeUpWeb) -> Iterator[MadeUpSite]:
    wall = page("Checking your browser before you go on.", "<title>Just a moment...</title>")
    shell = page('<div id="app"></div>', f"<script>{'render();' * 600}</script>")
    answers = {
        "bot-wall": ("/", wall),
        "members-only": ("/", Reply("Forbidden", status=403)),
        "overloaded": ("/", Reply("Slow down", status=429)),
        "broken": ("/", Reply("Oops", status=500)),
        "javascript-only": ("/", shell),
        "silent": ("/", Reply(delay=30)),
        "hangs-up": ("/", _hang_up),
        "redirect-loop": ("/", redirect("/")),
        "sluggish": (ANY_PATH, Reply(status=404, delay=1.5)),
        "no-crawlers": ("/robots.txt", Reply("User-agent: *\nDisallow: /\n")),
        "long-delay": ("/robots.txt", Reply("User-agent: *\nCrawl-delay: 600\n")),
        "robots-down": ("/robots.txt", Reply(status=503)),
    }
    for name, (path, answer) in answers.items():
        site = web.add(f"{name}.test")
        site.routes[path] = answer  # type: ignore[assignment]
        yield site
    web.add("wrong-certificate.test").has_valid_certificate = False
    web.add("private-address.test").address = "127.0.0.2"
    web.add("lapsed.test").address = None
    web.add("broken-dns.test").records.append(("broken-dns.test", "RCODE", "SERVFAIL"))
    web.add(_OPTED_OUT)
    for name in ("wrong-certificate.test", "private-address.test", "lapsed.test", "broken-dns.test", _OPTED_OUT):
        yield web.sites[name]


def run_demo(store: Store, stage: Stage) -> str:
    """Returns the name of the new sweep."""
    name = next(name for n in count(1) if not store.folder(name := "demo" if n == 1 else f"demo-{n}").exists)
    with made_up_web() as web:
        sites = [*_scored_sites(web), *((site, "homepage") for site in _refusing_sites(web))]
        rows = [f"{rank},{site.origin},{kind},true" for rank, (site, kind) in enumerate(sites, 1)]
        listing = web.ca_bundle.with_name("made-up-sites.csv")
        listing.write_text("\n".join(["rank,url,ecosystem,made_up", *rows, f"{len(rows) + 1},not a site,,true"]))
        network = web.network(_LIMITS, frozenset([_OPTED_OUT]))
        run_sweep(store, name, SweepRequest(read_target_list(str(listing)), [current_rubric()], network), stage=stage)
    return name
