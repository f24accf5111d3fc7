"""The scan as a whole: its requests, and where each known path ended."""

from pipelines.observations import NOT_FOUND
from pipelines.site.landing import SITE
from pipelines.site.plan import added_asks, site_probes
from pipelines.site.probe import Probe
from pipelines.site.reading import Reading
from pipelines.site.site import Site
from pipelines.site.statuses import gap_in
from pipelines.urls import host_of, public_suffix
from warehouse.gaps import READ, TEMPORARY_GAPS
from warehouse.store.columns import FLAG, INTEGER, TEXT, fact_group, records_of


def read_scan(site: Site) -> Reading:
    known = (path for probe in site_probes(with_plugins=False) for path in (*probe.paths, *probe.fallbacks))
    asks = {path: site.ask(path, "") for path in ("/robots.txt", *known)} | added_asks(site)
    answers = {"/": site.home} | dict(zip(asks, site.answers(asks.values()), strict=True))
    facts = {
        "hit_deadline": any(exchange.error == "deadline" for exchange in site.log.exchanges),
        "requests": sum(exchange.sent for exchange in site.log.exchanges),
        "failed_requests": _failed_requests(site),
        "suffix": public_suffix(host_of(site.origin)),
        "paths": [
            {"path": path, "seq": each.final.seq, "state": each.gap or READ, "is_catch_all": site.is_catch_all(each)}
            for path, each in answers.items()
            if each.hops
        ],
    }
    return Reading(facts, gap=None if site.is_open else site.closed_gap)


def _failed_requests(site: Site) -> int:
    """A wall that begins after the homepage counts too, since our own requests may have raised it."""
    if site.home_kind != SITE:
        return 0
    own = (each for each in site.log.latest() if each.status not in NOT_FOUND and site.is_own(each.url))
    gaps = [each.error or gap_in(site.log, each) for each in own if each.probe != "endpoint"]
    # Requests that were refused with 429 and made again count towards the cap.
    was_slowed = any(each.status == 429 for each in site.log.exchanges)
    return sum(gap in TEMPORARY_GAPS or gap == "challenge" or (was_slowed and gap == "request_cap") for gap in gaps)


SCAN = Probe(
    fact_group(
        "scan",
        "the scan",
        hit_deadline=(FLAG, "The scan reached its deadline."),
        requests=(INTEGER, "Requests sent."),
        failed_requests=(INTEGER, "Requests to the site that failed for a reason which may be temporary."),
        suffix=(TEXT, "Public suffix of the host on which the homepage landed."),
        paths=(
            records_of(path=TEXT, seq=INTEGER, state=TEXT, is_catch_all=FLAG),
            "For each path asked with a plain GET, the request at which it ended. A rubric's reads use this.",
        ),
    ),
    read_scan,
    reads_whole_scan=True,
)
