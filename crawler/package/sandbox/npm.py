"""Installs an npm tarball with npm, which fetches from the registry alone and runs no script."""

import asyncio
import json
import re
import shutil
from base64 import b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

from yarl import URL

from crawler.package.archives.unpack import make_folders, remove
from crawler.package.sandbox import runtimes
from crawler.package.sandbox.bubblewrap import PACKAGE, SandboxSpec, sandbox_problem
from crawler.package.sandbox.install import (
    Install,
    Program,
    ResolverError,
    choose_command,
    named_executables,
    run_resolver,
    shipped_json,
)
from crawler.package.sandbox.npm_packages import SHRINKWRAP, hook_listing, packages_on_disk, pinned_packages
from pipelines.formats.shapes import Json, items, load_json, mapping, text
from pipelines.observations import GapError
from pipelines.package.hooks import read_hooks
from pipelines.package.manifests import manifest_text
from pipelines.package.trees_formats import npm_observation

_NAME = re.compile(r"(?:@[\w-][\w.-]*/)?[\w-][\w.-]*", re.ASCII)
_TARBALL = "file:../package.tgz"
_NEEDS = ("dependencies", "optionalDependencies", "peerDependencies")
_REGISTRY_RANGE = re.compile(r"npm:.+|(?!\.|.*\.(?:tgz|tar|gz)$)[^/\\:]*", re.IGNORECASE)
_MAX_NESTED_SHRINKWRAPS = 5
_OPTIONS = (
    *("--ignore-scripts", "--allow-git=none", "--allow-remote=none", "--allow-directory=none", "--allow-file=root"),
    *("--no-audit", "--no-fund", "--no-update-notifier", "--no-progress", "--loglevel=error", "--logs-max=0"),
    *("--fetch-retry-mintimeout=1000", "--fetch-retry-maxtimeout=10000"),
    # A user's own settings must not change the tree or its layout.
    *("--package-lock", "--lockfile-version=3", "--install-strategy=hoisted", "--include=optional", "--include=peer"),
    *("--bin-links", "--no-global", "--no-dry-run", "--no-engine-strict", "--no-legacy-peer-deps", "--umask=022"),
)


async def install_npm(install: Install) -> Program:
    packed = mapping(load_json(manifest_text(install.archive) or ""))
    manifest = _as_published(packed, install.published)
    name = text(manifest.get("name"))
    if not _NAME.fullmatch(name):
        raise GapError("archive_unreadable", "The tarball has no package.json with a valid name.")
    root, place = ("npm", name, text(manifest.get("version"))), f"node_modules/{name}"
    project = install.folder / "package"
    shutil.copyfile(install.file, install.folder / "package.tgz")
    make_folders(project)
    if _needs(manifest) != _needs(packed):
        _announce(project, place, manifest)
    added, not_followed = _added_by_runner(install, name)
    is_on_disk = sandbox_problem() is None
    try:
        wanted = {"dependencies": added | {name: _TARBALL}}
        locked = await _without_shrinkwraps(install, project, wanted, resolve_only=not is_on_disk)
    except ResolverError as error:
        with suppress(ResolverError):
            resolved = await _what_resolves(install, project, manifest)
            tree = npm_observation("resolver", root, _survey(install, project, resolved, ""), "")
            install.tree = tree | {"install_failed": True}
        if "EBADPLATFORM" in error.stderr:
            raise GapError("unsupported_platform", error.detail) from error
        raise
    tree = npm_observation("resolver", root, await asyncio.to_thread(_survey, install, project, locked, place), place)
    install.tree = tree | {"unresolved": not_followed}
    install.hooks.is_whole = is_on_disk
    commands = {each: [f"{PACKAGE}/node_modules/.bin/{each}"] for each in mapping(locked[place].get("bin"))}
    command = choose_command(commands, name.rpartition("/")[2])
    if command is None:
        raise GapError("no_entry_point", "Its package.json names no bin to run.")
    node, npm = runtimes.node(), runtimes.npm()
    has_scripts = any(each.get("hasInstallScript") and (project / at).is_dir() for at, each in locked.items())
    has_scripts |= bool(read_hooks("npm", [install.archive]).found)
    rebuild = [str(node.executable), str(npm / "bin/npm-cli.js"), "rebuild", f"--prefix={PACKAGE}", "--offline"]
    headers = f"npm_config_nodedir={node.executable.parent.parent}"
    required = (manifest, *(each for each in locked.values() if not each.get("optional")))
    return Program(
        commands[command],
        SandboxSpec(
            node.mounts | {str(npm): npm, PACKAGE: project},
            {"PATH": f"{node.search_path}:{PACKAGE}/node_modules/.bin"},
        ),
        scripts=[headers, *rebuild, "--dangerously-allow-all-scripts", "--no-update-notifier"] if has_scripts else [],
        executables=named_executables(commands, command, install.runner),
        unmet=runtimes.unmet_node(text(mapping(each.get("engines")).get("node")) for each in required),
    )


def _added_by_runner(install: Install, own_name: str) -> tuple[Json, list[str]]:
    """Returns the extra packages that npx is told to install, and the npx options that we do not follow."""
    added, not_followed = {}, list(install.runner.not_followed)
    for spec in install.runner.packages:
        name, _, wanted = spec[1:].partition("@")
        if not (_NAME.fullmatch(name := spec[0] + name) and _REGISTRY_RANGE.fullmatch(wanted)):
            not_followed.append("a --package that is not from the registry")
        elif name != own_name:
            added[name] = wanted or "latest"
    return added, not_followed


def _survey(install: Install, project: Path, locked: dict[str, Json], own_place: str) -> dict[str, Json]:
    """Notes the dependencies' hooks. Returns the lock with the packages that only the disk or a shrinkwrap names."""
    everything, hooks = dict(locked), install.hooks
    pins: dict[tuple[str, ...], Json] = {}

    def identity(folder: str, own: Json | None = None) -> Json:
        known = locked.get(folder, own or {})
        name = text(known.get("name")) or folder.rpartition("node_modules/")[2]
        return {"name": name, "version": text(known.get("version"))}

    for folder, manifest in packages_on_disk(project):
        if folder not in locked and text(manifest.get("version")):
            # Use a key that no dependency resolves to, since only the package's own manifest identifies it.
            everything[f"on disk: {folder}"] = identity(folder, manifest)
        if folder != own_place and (listing := hook_listing(project / folder, manifest)):
            hooks.packages.append(identity(folder, manifest) | {"archive": listing})
        pins |= {tuple(pin.values()): pin for pin in pinned_packages(shipped_json(project / folder / SHRINKWRAP))}
    fetched = [folder for folder, each in locked.items() if folder not in ("", own_place) and not each.get("inBundle")]
    hooks.to_look_up += [
        identity(folder) | {"integrity": "", "resolved": ""}
        for folder in fetched
        if locked[folder].get("hasInstallScript")
    ]
    same_files = {(*identity(folder).values(), locked[folder].get("integrity")) for folder in fetched}
    for number, pin in enumerate(pin for key, pin in pins.items() if key[:3] not in same_files):
        everything[f"pinned: {number}"] = pin
        hooks.to_look_up.append(pin)
    return everything


async def _without_shrinkwraps(install: Install, project: Path, wanted: Json, *, resolve_only: bool) -> dict[str, Json]:
    """Installs as npm 12 does, which ignores shrinkwraps. An earlier npm obeys those that its lock announces."""
    for _ in range(_MAX_NESTED_SHRINKWRAPS):
        locked = await _npm_install(install, project, wanted, resolve_only=resolve_only)
        if not (pinned := tuple(f"{at}/node_modules/" for at, each in locked.items() if each.pop("hasShrinkwrap", 0))):
            return locked
        await asyncio.to_thread(remove, project / "node_modules")
        kept = {at: each for at, each in locked.items() if not at.startswith(pinned)}
        (project / "package-lock.json").write_text(json.dumps({"lockfileVersion": 3, "packages": kept}))
    raise ResolverError(f"Its shrinkwraps are nested over {_MAX_NESTED_SHRINKWRAPS} deep.")


def _as_published(packed: Json, published: Json) -> Json:
    """A user's npm resolves from the registry's manifest. What only the tarball names is kept too."""
    named = {name for field in _NEEDS for name in mapping(published.get(field))}
    merged = dict(packed)
    if about_peers := mapping(published.get("peerDependenciesMeta")):
        merged["peerDependenciesMeta"] = mapping(packed.get("peerDependenciesMeta")) | about_peers
    for field in _NEEDS:
        own = {name: wanted for name, wanted in mapping(packed.get(field)).items() if name not in named}
        if needs := own | mapping(published.get(field)):
            merged[field] = needs
        else:
            merged.pop(field, None)
    return merged | {"bundleDependencies": _bundled(published)} if published else merged


def _bundled(manifest: Json) -> list[Any]:
    names = manifest.get("bundleDependencies", manifest.get("bundledDependencies"))
    return list(mapping(manifest.get("dependencies"))) if names is True else items(names)


def _needs(manifest: Json) -> tuple[Json, Json, list[Any]]:
    """Returns a manifest's dependencies in a normal form, so that a tarball can be compared with the registry's
    manifest.
    """
    required, optional, peers = (mapping(manifest.get(field)) for field in _NEEDS)
    return required | optional, peers, _bundled(manifest)


def _announce(project: Path, place: str, manifest: Json) -> None:
    """Writes into a lock file what npm would learn from the registry but does not read from a local tarball."""
    kept = ("name", "version", "bin", "os", "cpu", "libc", *_NEEDS, "peerDependenciesMeta")
    package = {field: manifest[field] for field in kept if field in manifest}
    package["resolved"] = _TARBALL
    if bundled := _bundled(manifest):
        package["bundleDependencies"] = bundled
    lock = {"lockfileVersion": 3, "packages": {"": {}, place: package}}
    (project / "package-lock.json").write_text(json.dumps(lock))


async def _what_resolves(install: Install, project: Path, manifest: Json) -> dict[str, Json]:
    """npm leaves out an optional dependency that it cannot resolve, and goes on with the others."""
    declared = {name: wanted for field in reversed(_NEEDS) for name, wanted in mapping(manifest.get(field)).items()}
    optional_peers = mapping(manifest.get("peerDependenciesMeta")).keys() - mapping(manifest.get("dependencies")).keys()
    from_registry = {
        name: wanted
        for name, wanted in declared.items()
        if isinstance(wanted, str) and _REGISTRY_RANGE.fullmatch(wanted) and name not in optional_peers
    }
    remove(project)
    locked = await _without_shrinkwraps(install, project, {"optionalDependencies": from_registry}, resolve_only=True)
    return locked | {"": manifest}


async def _npm_install(install: Install, project: Path, wanted: Json, *, resolve_only: bool) -> dict[str, Json]:
    make_folders(project)
    (project / "package.json").write_text(json.dumps(wanted))
    (project / "package.json").chmod(0o644)
    settings, cache = install.settings, install.settings.cache.resolve() / "npm"
    command = [str(runtimes.node().executable), str(runtimes.npm() / "bin/npm-cli.js"), "install", *_OPTIONS]
    command += [f"--prefix={project}", f"--cache={cache}", f"--package-lock-only={str(resolve_only).lower()}"]
    environment = {"NODE_EXTRA_CA_CERTS": str(settings.ca_bundle)} if settings.ca_bundle else {}
    command += [f"--{scope}={address}" for scope, address in settings.npm_scopes.items()]
    if settings.npm_registry:
        registry = URL(f"{settings.npm_registry.rstrip('/')}/")
        command.append(f"--registry={registry.with_user(None)}")
        # npm would write a password in the address into its cache, and one in an option shows in the process list.
        if registry.user or registry.password:
            login = b64encode(f"{registry.user or ''}:{registry.password or ''}".encode()).decode()
            environment[f"npm_config_//{registry.host_port_subcomponent}{registry.raw_path}:_auth"] = login
    await run_resolver(install, cache, command, environment)
    lock = project / "package-lock.json"
    locked: dict[str, Json] = json.loads(lock.read_bytes())["packages"]
    # Delete the lock files, since both hold the registry's address.
    lock.unlink()
    (project / "node_modules/.package-lock.json").unlink(missing_ok=True)
    return locked
