"""The command that only packages have."""

from typing import Annotated, Any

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
from sweepmark.cli.terminal import command_line, progress_of, say_command
from warehouse.errors import UsageError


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
    from orchestration.package.rematch import scanned_packages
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
    with progress_of(request.listing.kinds) as stage:
        run_sweep(opened, name, request, workers, stage)
    print_summary(opened, store, name, request.rubrics[0])
    say_command(command_line(store, "diff", sweep, name), indent=2)
