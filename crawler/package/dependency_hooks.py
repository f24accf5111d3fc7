"""Completes what an install showed of its dependencies' hooks, with what npm's registry says of them.

npm runs the scripts in the registry's manifest, which need not be those in the tarball.
"""

from crawler.engine.clock import fair_timeout
from crawler.engine.tasks import for_each
from crawler.package import npm
from crawler.package.client import REQUESTS_AT_ONCE
from crawler.package.job import Job
from crawler.package.sandbox.install import DependencyHooks
from pipelines.formats.shapes import Json, mapping, text
from pipelines.observations import GapError
from pipelines.package.hooks import INSTALL_SCRIPTS
from pipelines.package.observations import Observation, registry_gap

_SECONDS = 180


async def observe_dependency_hooks(job: Job, hooks: DependencyHooks, gap: str | None) -> Observation:
    """Observes the hooks of the dependencies. `gap` says why the install did not show all of them."""
    packages, errors = list(hooks.packages), [GapError(gap)] if gap else []

    async def look_up(package: Json) -> None:
        try:
            if scripts := await _published_scripts(job, package):
                packages.append({"name": package["name"], "version": package["version"], "scripts": scripts})
        except GapError as error:
            named = GapError(error.code, f"{package['name']} {package['version']}: {error.detail}")
            errors.append(registry_gap(named, missing="unresolved"))

    try:
        async with fair_timeout(_SECONDS):
            await for_each(hooks.to_look_up, look_up, REQUESTS_AT_ONCE)
    except TimeoutError:
        errors.append(GapError("registry_unavailable", f"The registry took over {_SECONDS} s to describe them."))
    packages.sort(key=lambda each: (each["name"], each["version"]))
    return {"packages": packages} | (errors[0].observation() if errors else {})


async def _published_scripts(job: Job, package: Json) -> Json:
    manifest = await npm.published_manifest(job, package["name"], package["version"])
    dist = mapping(manifest.get("dist"))
    hashes = {*text(dist.get("integrity")).split(), npm.sha1_integrity(dist)}
    # A shrinkwrap can put any file under a harmless name.
    is_same_file = package["integrity"] and hashes.issuperset(package["integrity"].split())
    if package["resolved"] not in ("", dist.get("tarball")) and not is_same_file:
        raise GapError("unresolved", "A shrinkwrap takes it from elsewhere than the registry.")
    return {name: command for name, command in mapping(manifest.get("scripts")).items() if name in INSTALL_SCRIPTS}
