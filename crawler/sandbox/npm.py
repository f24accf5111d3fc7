"""Installs an npm tarball with npm, which fetches from the registry alone and runs no script."""

import json
import re
import shutil
from base64 import b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

from yarl import URL

from crawler.sandbox import runtimes
from crawler.sandbox.bubblewrap import PACKAGE, Room, sandbox_problem
from crawler.sandbox.install import TOGETHER, Install, Program, ResolverError, choose_command, run_resolver
from pipelines.documents.shapes import Json, items, load_json, mapping, text
from pipelines.packages.archives import manifest_text
from pipelines.packages.archives_unpack import make_folders, remove
from pipelines.packages.hooks import read_hooks
from pipelines.packages.problems import Problem
from pipelines.packages.trees_formats import npm_tree

_NAME = re.compile(r"(?:@[\w-][\w.-]*/)?[\w-][\w.-]*", re.ASCII)
_TARBALL = "file:../package.tgz"
_NEEDS = ("dependencies", "optionalDependencies", "peerDependencies")
_OPTIONS = (
    *("--ignore-scripts", "--allow-git=none", "--allow-remote=none", "--allow-directory=none", "--allow-file=root"),
    *("--no-audit", "--no-fund", "--no-update-notifier", "--no-progress", "--loglevel=error", "--logs-max=0"),
    *("--fetch-retry-mintimeout=1000", "--fetch-retry-maxtimeout=10000"),
    # A user's own settings must not change the tree or its layout.
    *("--package-lock", "--lockfile-version=3", "--install-strategy=hoisted", "--include=optional", "--include=peer"),
    *("--bin-links", "--no-global", "--no-dry-run", "--no-engine-strict", "--umask=022"),
)


async def install_npm(install: Install) -> Program:
    packed = mapping(load_json(manifest_text(install.archive) or ""))
    manifest = _as_published(packed, install.published)
    name = text(manifest.get("name"))
    if not _NAME.fullmatch(name):
        raise Problem("archive_unreadable", "The tarball has no package.json with a valid name.")
    root, place = ("npm", name, text(manifest.get("version"))), f"node_modules/{name}"
    project = install.folder / "package"
    shutil.copyfile(install.file, install.folder / "package.tgz")
    make_folders(project)
    has_shrinkwrap = "npm-shrinkwrap.json" in install.archive["entries"]
    if has_shrinkwrap or _needs(manifest) != _needs(packed):
        _announce(project, place, manifest, has_shrinkwrap=has_shrinkwrap)
    try:
        wanted = {"dependencies": {name: _TARBALL}}
        locked = await _npm_install(install, project, wanted, resolve_only=sandbox_problem() is not None)
    except ResolverError as error:
        with suppress(ResolverError):
            tree = npm_tree("resolver", root, await _what_resolves(install, project, manifest), "")
            install.tree = tree | {"unresolved": tree["unresolved"] or [TOGETHER]}
        if "EBADPLATFORM" in error.complaint:
            raise Problem("unsupported_platform", error.detail) from error
        raise
    install.tree = npm_tree("resolver", root, locked, place)
    command = choose_command(mapping(locked[place].get("bin")), name.rpartition("/")[2])
    if command is None:
        raise Problem("no_entry_point", "Its package.json names no bin to run.")
    node, npm = runtimes.node(), runtimes.npm()
    has_scripts = any(each.get("hasInstallScript") and (project / at).is_dir() for at, each in locked.items())
    has_scripts |= bool(read_hooks("npm", [install.archive]).found)
    rebuild = [str(node.executable), str(npm / "bin/npm-cli.js"), "rebuild", f"--prefix={PACKAGE}", "--offline"]
    headers = f"npm_config_nodedir={node.executable.parent.parent}"
    return Program(
        [f"{PACKAGE}/node_modules/.bin/{command}"],
        Room(
            node.mounts | {str(npm): npm, PACKAGE: project},
            {"PATH": f"{node.search_path}:{PACKAGE}/node_modules/.bin"},
        ),
        scripts=[headers, *rebuild, "--dangerously-allow-all-scripts", "--no-update-notifier"] if has_scripts else [],
    )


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
    """In a form that is the same for a tarball and for what an honest publisher's npm told the registry of it."""
    required, optional, peers = (mapping(manifest.get(field)) for field in _NEEDS)
    return required | optional, peers, _bundled(manifest)


def _announce(project: Path, place: str, manifest: Json, *, has_shrinkwrap: bool) -> None:
    """Tells npm in a lock what it would learn from the registry, and does not read from a local tarball."""
    kept = ("name", "version", "bin", "os", "cpu", "libc", *_NEEDS, "peerDependenciesMeta")
    package = {field: manifest[field] for field in kept if field in manifest}
    package |= {"resolved": _TARBALL, "hasShrinkwrap": has_shrinkwrap}
    if bundled := _bundled(manifest):
        package["bundleDependencies"] = bundled
    lock = {"lockfileVersion": 3, "packages": {"": {}, place: package}}
    (project / "package-lock.json").write_text(json.dumps(lock))


async def _what_resolves(install: Install, project: Path, manifest: Json) -> dict[str, Json]:
    """npm leaves out an optional dependency that it cannot resolve, and goes on with the others."""
    declared = mapping(manifest.get("dependencies")) | mapping(manifest.get("optionalDependencies"))
    from_registry = {
        name: wanted
        for name, wanted in declared.items()
        if isinstance(wanted, str) and re.fullmatch(r"npm:.+|(?!\.|.*\.(?:tgz|tar|gz)$)[^/\\:]*", wanted, re.IGNORECASE)
    }
    remove(project)
    locked = await _npm_install(install, project, {"optionalDependencies": from_registry}, resolve_only=True)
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
    # Both locks name the registry.
    lock.unlink()
    (project / "node_modules/.package-lock.json").unlink(missing_ok=True)
    return locked
