"""Asks the registries whether a tree's dependencies are still maintained."""

from contextlib import suppress

from crawler.engine.clock import fair_timeout
from crawler.engine.tasks import for_each
from crawler.package.client import REQUESTS_AT_ONCE
from crawler.package.ecosystem import DependencyHealth
from crawler.package.job import Job
from crawler.package.release import REGISTRIES
from pipelines.observations import GapError
from pipelines.package.observations import Observation
from pipelines.package.trees import Dependency, Tree

_SECONDS = 180
_MAX_REMEMBERED = 200_000


async def observe_health(job: Job, tree: Tree) -> Observation:
    """Observes each dependency that its registry described in time, by purl."""
    # Most trees in a sweep share many packages, so answers are cached.
    known: dict[str, DependencyHealth] = job.shared.setdefault("health", {})
    if len(known) > _MAX_REMEMBERED:
        known = job.shared["health"] = {}

    async def ask(dependency: Dependency) -> None:
        with suppress(GapError):
            if dependency.purl not in known:
                registry = REGISTRIES[dependency.ecosystem]
                known[dependency.purl] = await registry.health(job, dependency.name, dependency.version)

    with suppress(TimeoutError):
        async with fair_timeout(_SECONDS):
            await for_each([each for each in tree.dependencies if each.ecosystem in REGISTRIES], ask, REQUESTS_AT_ONCE)
    return {"answers": {each.purl: known[each.purl]._asdict() for each in tree.dependencies if each.purl in known}}
