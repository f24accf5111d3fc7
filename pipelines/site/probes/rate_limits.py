"""The rate limit headers in any response of the site."""

from pipelines.observations import Ask
from pipelines.site.probe import Probe
from pipelines.site.probes.apis import read_openapi
from pipelines.site.reading import Reading, first_gap
from pipelines.site.site import Site
from warehouse.store.columns import TEXTS, fact_group

_RATELIMIT_HEADERS = ("ratelimit", "ratelimit-policy", "ratelimit-limit", "ratelimit-remaining", "ratelimit-reset")


def read_ratelimit(site: Site) -> Reading:
    seen = {}
    for exchange in site.log.exchanges:
        for name, value in exchange.headers.items():
            if "rate" in name and any(map(str.isdigit, value)) and site.is_own(exchange.url):
                seen[name] = exchange
    current = [name for name in _RATELIMIT_HEADERS if name in seen]
    legacy = sorted(name for name in seen if name.startswith(("x-ratelimit-", "x-rate-limit-")))
    shown = [seen[name] for name in (*current, *legacy)][:1]
    evidence = site.log.follow([Ask(each.url, each.probe) for each in shown], may_ask=False) or [site.home]
    # These headers mostly come with an API's answers, so their absence says little if the API was out of reach.
    api = read_openapi(site)
    gap = first_gap(site.home.gap, api.gap, *(each.gap for each in api.evidence if each.gap != "forbidden"))
    return Reading({"headers": current, "legacy_headers": legacy}, evidence, gap)


RATELIMIT = Probe(
    fact_group(
        "ratelimit",
        "the response headers",
        headers=(TEXTS, "RateLimit headers seen on the site's origin."),
        legacy_headers=(TEXTS, "X-RateLimit headers seen there."),
    ),
    read_ratelimit,
    reads_whole_scan=True,
)
