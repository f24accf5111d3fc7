"""The command that vets the servers in MCP clients' configuration files."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from sweepmark.cli.options import (
    DEFAULT_STORE,
    NETWORK_OPTIONS,
    PACKAGE_OPTIONS,
    JsonOption,
    StoreOption,
    with_options,
)
from sweepmark.cli.terminal import progress_of
from warehouse.errors import UsageError

_FOR_SITES = ("ignore_robots", "doh")


@with_options({name: option for name, option in NETWORK_OPTIONS.items() if name not in _FOR_SITES} | PACKAGE_OPTIONS)
def vet(
    configs: Annotated[
        list[Path] | None,
        Argument(metavar="[CONFIG]...", help="A client's file, such as .mcp.json, or a folder. Default: this project."),
    ] = None,
    approve: Annotated[bool, Option("--approve", help="Write what the servers list into sweepmark.lock.")] = False,
    waive: Annotated[
        list[str] | None, Option(metavar="ID", help="With --approve, accept this finding. Can be repeated.")
    ] = None,
    reason: Annotated[str | None, Option(metavar="TEXT", help="Why the findings of --waive are accepted.")] = None,
    setting: Annotated[
        list[str] | None,
        Option(metavar="VALUE", help="A withheld value that is no secret. --approve remembers it. Can be repeated."),
    ] = None,
    locked: Annotated[bool, Option("--locked", help="Refuse a configuration that has no sweepmark.lock.")] = False,
    use_credentials: Annotated[
        bool, Option("--use-credentials", help="Send each remote server the credentials that its entry has or names.")
    ] = False,
    as_json: JsonOption = False,
    sarif: Annotated[bool, Option("--sarif", help="Print the findings as SARIF 2.1.0.")] = False,
    store: StoreOption = DEFAULT_STORE,
    **options: Any,
) -> None:
    """Vet the MCP servers of a configuration. Exit 1 if one fails, cannot be assessed, or changed since approval."""
    from sweepmark.config import network_settings
    from sweepmark.vet import reports
    from sweepmark.vet.lock import Waiver
    from sweepmark.vet.run import VetOptions, plan_configs, vet_configs
    from sweepmark.vet.scanning import kinds_of, open_store, scan_all

    if sarif and as_json:
        raise UsageError("--json and --sarif are two formats; give one of them.")
    if (waive or reason is not None) and not (
        approve and waive and all(each.strip() for each in (reason or "", *waive))
    ):
        raise UsageError("A waiver goes into the lock with its reason; give --approve --waive ID --reason TEXT.")
    waivers = [Waiver(finding=each, reason=reason or "") for each in waive or ()]
    asked, network = VetOptions(use_credentials, approve, locked, waivers, setting or ()), network_settings(**options)
    plans = plan_configs([each.expanduser() for each in configs or ()], network, asked)
    kinds = kinds_of(tasks := [task for plan in plans for task in plan.tasks])
    for kind in kinds:
        kind.require_installed()
    with progress_of(kinds) as stage:
        scans = scan_all(open_store(store), tasks, network, stage) if tasks else {}
    vetted = vet_configs(plans, scans, asked)
    if sarif:
        print(json.dumps(reports.as_sarif(vetted, [kind.sarif_rubric() for kind in kinds]), indent=2))
    elif as_json:
        print(json.dumps(reports.as_json(vetted), indent=2))
    else:
        reports.print_report(vetted, is_approving=approve)
    if sarif or as_json:
        reports.log_blocking_findings(vetted)
    if not all(each.passes for each in vetted):
        raise typer.Exit(1)
