"""Runs every reader over one site: to learn what to ask next in a crawl, and to make the scan's facts."""

import logging
from collections.abc import Callable
from typing import Any

from pipelines.formats.shapes import storable
from pipelines.observations import NOT_FOUND, Ask
from pipelines.site import access, agents, apis, commerce, content, discovery, home, mcp, oauth, pages
from pipelines.site.landing import SITE
from pipelines.site.plan import FALLBACK_PATHS, FIXED_PATHS, added_asks, fixed
from pipelines.site.reading import MAX_FACT_CHARS, MAX_FACT_ITEMS, Reading
from pipelines.site.responses import Needed
from pipelines.site.site import Site
from pipelines.site.statuses import gap_in
from pipelines.urls import host_of, public_suffix
from warehouse.gaps import READ, TEMPORARY_GAPS

# Raise it when the same observations come to give other facts.
EXTRACTOR_VERSION = 2

logger = logging.getLogger(__name__)

# When requests run short, the readers that come first here are served first.
READERS: dict[str, Callable[[Site], Reading]] = {
    "home": home.read_home,
    "markup": home.read_markup,
    "control": home.read_control,
    "robots": access.read_robots,
    "sitemap": discovery.read_sitemap,
    "schema": pages.read_schema,
    "negotiation": content.read_negotiation,
    "llms": content.read_llms,
    "docs": apis.read_docs,
    "mcp": mcp.read_mcp,
    "skills": agents.read_skills,
    "oauth": oauth.read_oauth,
    "openapi": apis.read_openapi,
    "catalog": apis.read_catalog,
    "products": commerce.read_products,
    "feed": content.read_feed,
    "twin": content.read_twin,
    "status": apis.read_status,
    "sandbox": apis.read_sandbox,
    "opensearch": content.read_opensearch,
    "signal": access.read_signal,
    "usage": access.read_usage,
    "policy": access.read_policy,
    "rsl": access.read_rsl,
    "security": access.read_security,
    "botauth": access.read_botauth,
    "llms_full": content.headed_markdown("llms_full"),
    "agents_md": content.headed_markdown("agents_md"),
    "auth_md": content.headed_markdown("auth_md"),
    "a2a": agents.read_a2a,
    "ard": agents.read_ard,
    "ucp": commerce.read_ucp,
    "acp": commerce.read_acp,
    "ap2": commerce.read_ap2,
}
# These look over everything that the scan saw, so they wait for its end, and ask for nothing.
CLOSING_READERS: dict[str, Callable[[Site], Reading]] = {
    "dns": discovery.read_dns,
    "ratelimit": access.read_ratelimit,
    "x402": commerce.read_x402,
    "mpp": commerce.read_mpp,
}


class Survey:
    def __init__(self, site: Site, probe_plan: str) -> None:
        self.site = site
        self._probe_plan = probe_plan
        self._readings: dict[str, Reading] = {}
        self._fixed_paths_done = False

    def next_asks(self) -> list[Ask]:
        """The homepage, then the fixed paths, then follow-ups. Empty when the scan is complete."""
        if not self._fixed_paths_done:
            try:
                self._read("fixed", self._ask_fixed_paths)
            except Needed as needed:
                return needed.asks
            self._fixed_paths_done = True
        asks = []
        for group, reader in READERS.items():
            try:
                self._readings[group] = self._readings.get(group) or self._read(group, reader)
            except Needed as needed:
                asks += needed.asks
        return asks

    def facts(self) -> dict[str, Any]:
        self.site.log.live = False
        facts: dict[str, Any] = {"extractor_version": EXTRACTOR_VERSION}
        for group, reader in (READERS | CLOSING_READERS | {"scan": self._read_scan}).items():
            reading = self._readings.get(group) or self._read(group, reader)
            facts[f"{group}_state"] = reading.gap or READ
            facts[f"{group}_evidence"] = list(dict.fromkeys(hop.seq for each in reading.evidence for hop in each.hops))
            for name, value in reading.facts.items():
                facts[f"{group}_{name}"] = value if group == "scan" else _bounded(value)
        return facts

    def _read(self, group: str, reader: Callable[[Site], Reading]) -> Reading:
        try:
            return reader(self.site)
        except (Needed, OSError):
            # An OSError is trouble with our own disk, which must not pass for a finding about the site.
            raise
        except Exception:
            logger.warning("Reading %s of %s raised an internal error", group, self.site.target.id, exc_info=True)
            return Reading({}, gap="internal_error")

    def _ask_fixed_paths(self, site: Site) -> Reading:
        if site.is_open:
            asks = [
                site.control_ask,
                site.negotiation_ask,
                *(ask for probe in FIXED_PATHS for ask in fixed(site, probe)),
            ]
            site.log.follow([*asks, *added_asks(site, self._probe_plan).values()])
        return Reading({})

    def _read_scan(self, site: Site) -> Reading:
        known = (path for each in (FIXED_PATHS, FALLBACK_PATHS) for paths in each.values() for path in paths)
        asks = {path: site.ask(path, "") for path in ("/robots.txt", *known)} | added_asks(site, self._probe_plan)
        answers = {"/": site.home} | dict(zip(asks, site.answers(asks.values()), strict=True))
        facts = {
            "hit_deadline": any(exchange.error == "deadline" for exchange in site.log.exchanges),
            "requests": sum(exchange.sent for exchange in site.log.exchanges),
            "failed_requests": _failed_requests(site),
            "suffix": public_suffix(host_of(site.origin)),
            "paths": [
                {
                    "path": path,
                    "seq": each.final.seq,
                    "state": each.gap or READ,
                    "is_catch_all": site.is_catch_all(each),
                }
                for path, each in answers.items()
                if each.hops
            ],
        }
        return Reading(facts, gap=None if site.is_open else "site_refused")


def _failed_requests(site: Site) -> int:
    """A wall that begins after the homepage counts too, since our own requests may have raised it."""
    if site.home_kind != SITE:
        return 0
    own = (each for each in site.log.latest() if each.status not in NOT_FOUND and site.is_own(each.url))
    gaps = [each.error or gap_in(site.log, each) for each in own if each.probe != "endpoint"]
    # Requests that were refused with 429 and made again count towards the cap.
    was_slowed = any(each.status == 429 for each in site.log.exchanges)
    return sum(gap in TEMPORARY_GAPS or gap == "challenge" or (was_slowed and gap == "request_cap") for gap in gaps)


def _bounded(value: Any) -> Any:
    """Bounds what a site can put into a fact."""
    if isinstance(value, str):
        return storable(value[:MAX_FACT_CHARS])
    if isinstance(value, list):
        return [_bounded(each) for each in value[:MAX_FACT_ITEMS]]
    return {key: _bounded(each) for key, each in value.items()} if isinstance(value, dict) else value
