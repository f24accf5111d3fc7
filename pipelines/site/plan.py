"""The requests that every scan makes, whatever the site turns out to be."""

from functools import cache

from pipelines.observations import Ask
from pipelines.site.probe import Probe
from pipelines.site.site import Site
from pipelines.urls import normal_url, path_of
from warehouse.kind import added_paths
from warehouse.registry import kind_named


def site_probes(*, with_plugins: bool = True) -> list[Probe]:
    kind = kind_named(Probe.kind)
    return [probe for name, probe in kind.probes.items() if with_plugins or name not in kind.plugin_groups]


@cache
def built_in_paths() -> frozenset[str]:
    """Leaves out the paths of plugins, so that installing one changes no built-in fact."""
    return frozenset({"/", "/robots.txt", *(path for each in site_probes(with_plugins=False) for path in each.paths)})


def is_always_asked(site: Site, url: str) -> bool:
    return site.is_own(url) and path_of(url) in built_in_paths()


def added_asks(site: Site) -> dict[str, Ask]:
    """The requests that rubrics and plugins add, by the path as they spell it."""
    urls = {path: normal_url(site.origin + path) for path in added_paths(site.probe_plan)}
    return {path: Ask(url, "rubric") for path, url in urls.items() if url}
