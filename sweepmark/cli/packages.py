"""The command that only packages have, and what `scan` and `sweep` do differently for them."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sweepmark.cli.options import (
    DEFAULT_STORE,
    NETWORK_OPTIONS,
    PACKAGE_OPTIONS,
    OsvOption,
    StoreOption,
    WorkersOption,
    with_options,
)
from sweepmark.cli.terminal import command_line, progress, say, say_command
from warehouse.errors import UsageError

if TYPE_CHECKING:
    from pathlib import Path

    from crawler.engine.settings import NetworkSettings
    from orchestration.progress import Stage
    from pipelines.lists.target_lists import TargetList


@with_options(
    {name: NETWORK_OPTIONS[name] for name in ("contact", "nameserver", "ca_bundle")}
    | {"osv_exports": PACKAGE_OPTIONS["osv_exports"]}
)
def rematch(
    sweep: Annotated[str, Argument(metavar="SWEEP", help="A sweep of packages.")],
    osv: OsvOption = None,
    name: Annotated[str | None, Option(metavar="SWEEP", help="Name of the new sweep.")] = None,
    workers: WorkersOption = 1,
    store: StoreOption = DEFAULT_STORE,
    **options: Any,
) -> None:
    """Match a sweep's stored dependency trees against newer advisories, as a new sweep."""
    from dataclasses import replace

    from crawler.package.settings import OSV_OFF, PackageSettings
    from orchestration.listings import scanned_packages
    from orchestration.planning import SweepRequest, choose_name
    from orchestration.steps import run_sweep
    from sweepmark.cli.sweep_report import print_summary
    from sweepmark.config import network_settings
    from warehouse.rubric.loading import current_rubric
    from warehouse.store.store import Store

    opened, network = Store(store), network_settings(osv=osv, **options)
    if network.of(PackageSettings).osv == OSV_OFF:
        raise UsageError("With --osv off there are no advisories to match; leave it out, or give --osv a source.")
    network = replace(network, kinds=(replace(network.of(PackageSettings), rematch_of=sweep),))
    request = SweepRequest(scanned_packages(opened, sweep), [current_rubric("package")], network)
    name = name or choose_name(opened, request)
    with progress_of("package") as stage:
        run_sweep(opened, name, request, workers, stage)
    print_summary(opened, store, name, request.rubrics[0].id)
    say_command(command_line(store, "diff", sweep, name), indent=2)


@contextmanager
def progress_of(kind: str) -> Iterator["Stage"]:
    """Progress bars, among which a scan of packages shows each download of advisories."""
    with progress() as stage:
        downloads: Any = nullcontext()
        if kind == "package":
            from crawler.package.osv_exports import showing_downloads

            downloads = showing_downloads(stage)
        with downloads:
            yield stage


def target_to_scan(text: str, *, is_gate: bool = False) -> "TargetList":
    from dataclasses import replace

    from orchestration.lookup import is_server_json
    from pipelines.lists.target_lists import read_target_list, single_target
    from pipelines.package.targets import is_package, parse_package

    if not is_server_json(text):
        listing = single_target(text)
        if is_package(text) and (path := parse_package(text).path) and not path.is_file():
            raise UsageError(f"There is no file {text}; check its path, or give a purl such as pkg:npm/NAME.")
        return listing
    listing = read_target_list(text)
    if (count := len(listing.targets)) > 1:
        if is_gate:
            raise UsageError(f"{text} names {count} packages, and --fail-under judges one; scan each by its purl.")
        say(f"{text} names {count} packages. Scanning the first; sweepmark sweep scans all.", to_stderr=True)
    return replace(listing, name=None, targets=listing.targets.slice(0, 1))


def registry_listing(
    address: str,
    since: datetime | None,
    network: "NetworkSettings",
    store: "Path",
    name: str | None,
    *,
    retry: bool,
    dry_run: bool = False,
) -> "TargetList":
    """A sweep that resumes keeps the listing that it began with."""
    from orchestration.listings import planned_listing, read_listing, registry_digest
    from warehouse.store.store import Store

    digest = registry_digest(address, since)
    for folder in reversed(Store(store).sweeps() if Store.is_at(store) else []):
        stored = folder.description()
        if stored["list_sha256"] == digest and (folder.name == name if name else retry or not stored["finished_at"]):
            return planned_listing(folder)
    say("Reading the registry's listing.", to_stderr=True)
    return read_listing(address, network, since, None if dry_run else Store.open_or_create(store))
