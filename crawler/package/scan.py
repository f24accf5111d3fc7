"""Takes a package through the steps of a scan. A step that fails is an observation too, and the others go on."""

import asyncio
import hashlib
import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from crawler.engine.resolver import is_out_of_resources
from crawler.engine.tasks import together
from crawler.package.dependency_hooks import observe_dependency_hooks
from crawler.package.health import observe_health
from crawler.package.history import Captures
from crawler.package.job import Job
from crawler.package.judge import observe_judge
from crawler.package.oci import image_parts, observe_image
from crawler.package.oci_attachments import observe_attachments
from crawler.package.osv import observe_advisories
from crawler.package.provenance import observe_provenance
from crawler.package.release import fetch_dependency, named, observe_release
from crawler.package.sandbox.capture import observe_capture
from crawler.package.sandbox.installing import Installed, installed, installed_image
from crawler.package.sandbox.redaction import Redactor, secrets_among
from crawler.package.sandbox.settings import InstallSettings
from crawler.package.source import observe_policy, observe_repository
from pipelines.formats.shapes import mapping, text
from pipelines.mcp.captures import Capture, read_capture
from pipelines.mcp.steps import gap_of
from pipelines.observations import GapError
from pipelines.package.observations import Observation, release_gap
from pipelines.package.reading import tree_of
from pipelines.package.republication import has_fixed_version
from pipelines.package.trees import Tree
from warehouse.errors import UsageError

_SURFACE = ("instructions", "tools", "prompts", "resources")

logger = logging.getLogger(__name__)


async def observe_package(job: Job, captures: Captures, ca_bundle: Path | None) -> None:
    """Runs every step, and puts the observations in job.seen."""
    await _step(job, "release", _release)
    job.seen["release"] = named(job.target) | job.seen["release"]
    if release_gap(job.seen["release"]):
        # A registry takes malware down, so the list may know a package that it no longer has.
        await match_advisories(job)
        return
    await together(
        _source(job),
        _attachments(job) if job.target.ecosystem == "oci" else _step(job, "provenance", observe_provenance),
        _server(job, captures, ca_bundle),
    )


async def match_advisories(job: Job) -> None:
    await _step(job, "advisories", partial(_with_tree, observe_advisories))


async def _with_tree(observe: Callable[[Job, Tree], Awaitable[Mapping[str, Any]]], job: Job) -> Mapping[str, Any]:
    return await observe(job, await asyncio.to_thread(tree_of, job.seen))


async def _step(job: Job, name: str, observe: Callable[[Job], Awaitable[Mapping[str, Any]]]) -> Observation:
    """Runs one step, and stores its observation with the `seq` of each request that it made."""
    own = replace(job, client=job.client.branch())
    try:
        observation = dict(await observe(own))
    except GapError as error:
        observation = error.observation()
    except Exception as error:
        # A full disk, say, tells nothing about a package, and must stop the sweep.
        if is_out_of_resources(error) or isinstance(error, UsageError):
            raise
        logger.warning("The %s of %s raised an internal error", name, job.target.id, exc_info=True)
        observation = GapError("internal_error", type(error).__name__).observation()
    job.seen[name] = observation | {"requests": own.client.asked}
    return observation


async def _release(job: Job) -> Observation:
    release = dict(await (observe_image if job.target.ecosystem == "oci" else observe_release)(job))
    listed = text(mapping(job.entry.get("repository")).get("url"))
    return release | {"repository": release.get("repository") or listed or None}


async def _source(job: Job) -> None:
    repository = await _step(job, "repository", observe_repository)
    if repository.get("is_public"):
        await _step(job, "policy", partial(observe_policy, repository=repository["url"]))


async def _attachments(job: Job) -> None:
    async def observe(job: Job) -> Mapping[str, Any]:
        sboms, provenance = await observe_attachments(job)
        job.seen["provenance"] = {**provenance, "requests": job.client.asked}
        return sboms

    await _step(job, "sbom", observe)
    await match_advisories(job)


async def _server(job: Job, captures: Captures, ca_bundle: Path | None) -> None:
    """Installs the package, and looks its tree up while its server is listed."""
    lookups: list[asyncio.Task[object]] = []
    release, values = job.seen["release"], job.launch_values
    # Redact the earlier surface in the same way, or each text that holds a test value would seem to have changed.
    redact = Redactor([*values.env.values(), *secrets_among(values.arguments)])

    async def install_and_list(own: Job) -> Observation:
        if gap := own.release.get("gap"):
            raise GapError(gap, own.release.get("detail", ""))
        settings = await asyncio.to_thread(_install_settings, own, ca_bundle)
        async with _installed(own, settings) as package:
            if package.tree:
                job.seen["tree"] = package.tree
                lookups.append(asyncio.create_task(_look_up_tree(job)))
            if job.target.ecosystem in ("npm", "pypi", "mcpb"):
                gap = None if package.hooks.is_whole else package.problem.code if package.problem else "sandbox_missing"
                observe = partial(observe_dependency_hooks, hooks=package.hooks, gap=gap)
                lookups.append(asyncio.create_task(_step(job, "dependency_hooks", observe)))
            capture = await observe_capture(package, job.entry, values.env, settings.limits, values.arguments)
            return capture | {"launch": _launch_digest(job, redact)}

    async def baseline(job: Job) -> Observation:
        pinned = captures.baseline(release, job.scanned_at)
        return {key: redact(value) if key in _SURFACE else value for key, value in pinned.items()}

    async def same_version(job: Job) -> Observation:
        earlier = captures.same_version(release, job.seen["capture"].get("launch"), job.scanned_at)
        surface = {key: redact(value) for key, value in earlier.get("capture", {}).items()}
        return earlier | {"capture": surface, "has_test_values": bool(values.env or values.arguments)}

    try:
        seen = await _step(job, "capture", install_and_list)
        await _step(job, "baseline", baseline)
        await _step(job, "republication", same_version)
        # A judge is not asked about an empty capture, but the step still tells whether there was one.
        await _step(job, "judge", partial(observe_judge, capture=Capture() if gap_of(seen) else read_capture(seen)))
        await asyncio.gather(*lookups)
    finally:
        for lookup in lookups:
            lookup.cancel()
    if "tree" not in job.seen and job.target.ecosystem != "oci":
        await match_advisories(job)


def _launch_digest(job: Job, redact: Redactor) -> str:
    """Two captures with the same digest were launched alike. Test values are left out of it."""
    values, release = job.launch_values, job.seen["release"]
    launch = [job.entry.get(key) or None for key in ("runtimeArguments", "packageArguments", "environmentVariables")]
    launch += [sorted(values.env), redact(list(values.arguments))]
    launch += [None if has_fixed_version(release) else release["files"][0]["digests"]]
    return hashlib.sha256(json.dumps(launch, sort_keys=True).encode()).hexdigest()


async def _look_up_tree(job: Job) -> None:
    await together(match_advisories(job), _step(job, "health", partial(_with_tree, observe_health)))


def _install_settings(job: Job, ca_bundle: Path | None) -> InstallSettings:
    """The install runs in another folder and uv does not read pip's settings, so both are told the addresses."""
    given = job.settings
    if job.target.ecosystem == "npm":
        return InstallSettings(job.cache, given.npm_address(), (), ca_bundle, npm_scopes=given.npm_scopes())
    indexes: tuple[str, ...] = ()
    if job.target.ecosystem in ("pypi", "mcpb"):
        with suppress(GapError):
            indexes = (given.pypi_address(),)
    return InstallSettings(job.cache, None, indexes, ca_bundle)


def _installed(job: Job, settings: InstallSettings) -> AbstractAsyncContextManager[Installed]:
    if job.target.ecosystem == "oci":
        return installed_image(*image_parts(job), settings)
    archive = job.seen["archives"]["archives"][0]
    download = partial(fetch_dependency, job)
    return installed(
        job.target.ecosystem, job.artifact, archive, settings, download, job.release["manifest"], job.entry
    )
