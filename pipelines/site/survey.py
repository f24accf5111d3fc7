"""Runs every probe over one site: to learn what to request next in a crawl, and to make the scan's facts."""

import logging
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import pyarrow as pa

from pipelines.formats.shapes import storable
from pipelines.observations import Ask
from pipelines.site.plan import added_asks, site_probes
from pipelines.site.probe import Probe
from pipelines.site.reading import MAX_FACT_CHARS, MAX_FACT_ITEMS, Reading
from pipelines.site.responses import Needed
from pipelines.site.site import Site
from warehouse.gaps import GAPS, READ

logger = logging.getLogger(__name__)


class Survey:
    def __init__(self, site: Site, probes: list[Probe] | None = None) -> None:
        """If `probes` is given, only their readers' requests are made."""
        self.site = site
        self._probes = probes or site_probes()
        self._built_in = {probe.name for probe in site_probes(with_plugins=False) if not probes}
        self._readings: dict[str, Reading] = {}
        self._fixed_paths_done = probes is not None

    def next_asks(self) -> list[Ask]:
        """Returns the next requests: the homepage, then the fixed paths, then follow-ups. Empty when the scan is
        complete.
        """
        if not self._fixed_paths_done:
            try:
                self._guarded("the homepage", self._ask_fixed_paths)
            except Needed as needed:
                return needed.asks
            self._fixed_paths_done = True
        asks = []
        for probe in (each for each in self._probes if not each.reads_whole_scan):
            try:
                self._read(probe)
            except Needed as needed:
                asks += needed.asks
        return asks

    def facts(self, groups: Collection[str] | None = None) -> dict[str, Any]:
        """Returns the facts of the given groups, or of all groups."""
        self.site.log.live = False
        facts: dict[str, Any] = {}
        for probe in (each for each in self._probes if groups is None or each.name in groups):
            facts |= facts_of(probe.name, self._read(probe))
        return facts

    def _read(self, probe: Probe) -> Reading:
        if probe.name not in self._readings:
            read = partial(probe.read if probe.name in self._built_in else partial(_checked_reading, probe), self.site)
            self._readings[probe.name] = self._guarded(probe.name, read)
        return self._readings[probe.name]

    def _guarded(self, what: str, read: Callable[[], Reading]) -> Reading:
        try:
            return read()
        except (Needed, OSError):
            # An OSError is trouble with our own disk, and must not be stored as a finding about the site.
            raise
        except Exception:
            logger.warning("Reading %s of %s raised an internal error", what, self.site.target.id, exc_info=True)
            return Reading({}, gap="internal_error")

    def _ask_fixed_paths(self) -> Reading:
        if (site := self.site).is_open:
            fixed = (ask for probe in self._probes for ask in probe.asks(site))
            site.log.follow([site.control_ask, site.negotiation_ask, *fixed, *added_asks(site).values()])
        return Reading({})


def facts_of(group: str, reading: Reading) -> dict[str, Any]:
    evidence = list(dict.fromkeys(hop.seq for each in reading.evidence for hop in each.hops))
    # The scan's own facts hold a rubric's paths, which must stay whole.
    facts = reading.facts if group == "scan" else _bounded(reading.facts)
    return {
        f"{group}_{name}": each for name, each in ({"state": reading.gap or READ, "evidence": evidence} | facts).items()
    }


def _checked_reading(probe: Probe, site: Site) -> Reading:
    """Raises if a plugin's reading cannot be stored, which would otherwise stop the whole part."""
    reading = probe.read(site)
    types = {fact.name: fact.type for fact in probe.facts.facts}
    for name, value in _bounded(reading.facts).items():
        pa.scalar(value, types[name])
    if reading.gap not in (None, *GAPS):
        raise ValueError(f"{reading.gap} is not a gap")
    return reading


def _bounded(value: Any) -> Any:
    """Bounds what a site can put into a fact."""
    if isinstance(value, str):
        return storable(value[:MAX_FACT_CHARS])
    if isinstance(value, list):
        return [_bounded(each) for each in value[:MAX_FACT_ITEMS]]
    return {key: _bounded(each) for key, each in value.items()} if isinstance(value, dict) else value
