"""Installs a package of any ecosystem for as long as a block lasts. No code of the package runs outside the sandbox."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from crawler.engine.clock import fair_timeout
from crawler.package.archives.unpack import make_folders, remove, unpack_layers
from crawler.package.sandbox.bubblewrap import MOUNT_POINTS, SandboxSpec, sandbox_problem
from crawler.package.sandbox.install import DependencyHooks, Install, Program
from crawler.package.sandbox.mcpb import install_mcpb
from crawler.package.sandbox.npm import install_npm
from crawler.package.sandbox.nuget import install_nuget
from crawler.package.sandbox.pypi import install_pypi
from crawler.package.sandbox.runner_options import runner_options
from crawler.package.sandbox.runtimes import ARCHITECTURE
from crawler.package.sandbox.settings import Download, InstallSettings
from pipelines.formats.shapes import Json, items, mapping, text
from pipelines.observations import GapError
from pipelines.package.trees_formats import parse_tree

_INSTALLERS = {"npm": install_npm, "pypi": install_pypi, "nuget": install_nuget, "mcpb": install_mcpb}


@dataclass(frozen=True)
class Installed:
    tree: Json | None = None
    """None if nothing is known of the dependencies."""
    program: Program | None = None
    problem: GapError | None = None
    """Why there is no program."""
    hooks: DependencyHooks = field(default_factory=DependencyHooks)


@asynccontextmanager
async def installed(
    ecosystem: str,
    file: Path,
    archive: Json,
    settings: InstallSettings,
    download: Download,
    published: Json | None = None,
    entry: Json | None = None,
) -> AsyncIterator[Installed]:
    """`published` is the registry's manifest of the package, and `entry` its item of `packages` in a server.json."""
    async with _work_folder() as folder:
        install = Install(
            file, archive, folder, settings, download, published or {}, runner_options(ecosystem, entry or {})
        )
        program, problem, seconds = None, None, 2 * settings.limits.install_seconds
        try:
            if archive["problem"]:
                raise GapError(**archive["problem"])
            async with fair_timeout(seconds):
                program = await _INSTALLERS[ecosystem](install)
        except TimeoutError:
            problem = GapError("install_over_limit", f"The steps of the install took more than {seconds:g} s in all.")
        except GapError as error:
            problem = error
        tree = await asyncio.to_thread(parse_tree, install.tree) if install.tree else None
        install.hooks.is_whole |= bool(tree and not (tree.dependencies or tree.others or tree.unresolved))
        yield Installed(install.tree, program, problem, install.hooks)


@asynccontextmanager
async def installed_image(layers: list[Path], config: Json, settings: InstallSettings) -> AsyncIterator[Installed]:
    """`config` is the image's whole configuration, with its os and architecture."""
    async with _work_folder() as folder:
        try:
            program = await asyncio.to_thread(_unpack_image, layers, config, folder / "root", settings)
            result = Installed(program=program)
        except GapError as problem:
            result = Installed(problem=problem)
        yield result


@asynccontextmanager
async def _work_folder() -> AsyncIterator[Path]:
    folder = tempfile.TemporaryDirectory(prefix="sweepmark-package-", ignore_cleanup_errors=True)
    try:
        yield Path(folder.name).resolve()
    finally:
        await asyncio.to_thread(folder.cleanup)


def _unpack_image(layers: list[Path], config: Json, root: Path, settings: InstallSettings) -> Program:
    if problem := sandbox_problem():
        raise problem
    system = f"{config.get('os', 'linux')}/{config.get('architecture', ARCHITECTURE)}"
    if system != f"linux/{ARCHITECTURE}":
        raise GapError("unsupported_platform", f"The image is for {system[:50]!a}, not for linux/{ARCHITECTURE}.")
    run = mapping(config.get("config"))
    entry_point, arguments = (list(map(str, items(run.get(name)))) for name in ("Entrypoint", "Cmd"))
    if not entry_point and not arguments:
        raise GapError("no_entry_point", "The image has neither an entry point nor a command.")
    unpack_layers(layers, root, settings.limits.install_bytes, settings.limits.install_seconds)
    for name in MOUNT_POINTS:
        remove(root / name)
        make_folders(root / name)
    environment = dict(str(each).partition("=")[::2] for each in items(run.get("Env")))
    spec = SandboxSpec({}, environment, text(run.get("WorkingDir")) or "/", root)
    return Program(entry_point, spec, default_arguments=arguments)
