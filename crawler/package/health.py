"""Asks the registries whether a tree's dependencies are kept up."""

import asyncio
from contextlib import suppress

from crawler.package.job import Job
from crawler.package.registry import Health
from crawler.package.release import REGISTRIES
from pipelines.package.observations import GapError, Observation
from pipelines.package.trees import Dependency, Tree

_SECONDS = 180
_AT_ONCE = 8
_MAX_REMEMBERED = 200_000


async def observe_health(job: Job, tree: Tree) -> Observation:
    """Holds, by purl, each dependency that its registry answered for in time."""
    # Most trees in a sweep are much alike.
    known: dict[str, Health] = job.shared.setdefault("health", {})
    if len(known) > _MAX_REMEMBERED:
        known = job.shared["health"] = {}
    waiting = (each for each in tree.dependencies if each.ecosystem in REGISTRIES and each.purl not in known)

    async def ask(dependency: Dependency) -> None:
        with suppress(GapError):
            registry = REGISTRIES[dependency.ecosystem]
            known[dependency.purl] = await registry.health(job, dependency.name, dependency.version)

    async def drain() -> None:
        for dependency in waiting:
            await ask(dependency)

    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS), asyncio.TaskGroup() as lanes:
            for _ in range(_AT_ONCE):
                lanes.create_task(drain())
    return {"answers": {each.purl: known[each.purl]._asdict() for each in tree.dependencies if each.purl in known}}
