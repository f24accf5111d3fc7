"""The command that removes hosts or sweeps from a store."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from sweepmark.cli.options import DEFAULT_STORE, StoreOption
from sweepmark.cli.terminal import command_line, say, say_command
from warehouse.errors import UsageError

if TYPE_CHECKING:
    from warehouse.store.removal import Removal
    from warehouse.store.store import Store

_TARGETS_SHOWN = 10


def forget(
    hosts: Annotated[
        list[str] | None, Argument(metavar="[HOST...]", help="Hosts to remove from every sweep, with their subdomains.")
    ] = None,
    sweep: Annotated[
        list[str] | None,
        Option("--sweep", metavar="SWEEP", help="Remove this sweep instead of hosts. Can be repeated."),
    ] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Remove sites from the store for good, or whole sweeps. Shows what will go, and asks."""
    from warehouse.store.store import Store

    if bool(hosts) == bool(sweep):
        raise UsageError("forget removes either hosts from every sweep, or whole sweeps; give HOST or --sweep.")
    if hosts:
        _forget_hosts(Store(store), list(dict.fromkeys(map(_host_in, hosts))), yes=yes)
    else:
        _forget_sweeps(Store(store), list(dict.fromkeys(sweep or ())), yes=yes)


def _host_in(text: str) -> str:
    from pipelines.site.targets import require_site
    from pipelines.urls import public_suffix

    host = require_site(text := text.strip().removeprefix("*.")).host
    if text.split("//", 1)[-1].partition("/")[2].partition("?")[0].partition("#")[0]:
        raise UsageError(f"forget removes whole hosts, not single paths; to remove all of {host}, give only its name.")
    if host != "localhost" and host == public_suffix(host):
        raise UsageError(f"{host} is a public suffix, under which sites have many owners; name the site itself.")
    return host


def _forget_hosts(store: "Store", names: list[str], *, yes: bool) -> None:
    from warehouse.store.forgetting import find_hosts, forget_hosts
    from warehouse.store.forgotten import ForgottenHosts, host_digest
    from warehouse.store.host_names import is_named_after_a_host

    hosts, named = ForgottenHosts(frozenset(map(host_digest, names))), ", ".join(names)
    found = find_hosts(store, hosts)
    say(f"{'This removes' if found else 'No sweep holds'} {named}, with any subdomain{':' if found else '.'}")
    for removal in found:
        _print_removal(removal)
    say("The store's reports are deleted. Later sweeps and imports will leave out what is forgotten.")
    _confirm(yes=yes)
    forget_hosts(store, hosts)
    say(f"Forgot {named}. Copies and reports outside the store were not changed.")
    for sweep in (each.name for each in store.sweeps() if is_named_after_a_host(each.name, hosts.covers)):
        say(f"Sweep {sweep} has other targets, and still has the host in its name. To rename it:")
        location = store.storage.location
        say_command(command_line(location, "import", location, "--sweep", sweep, "--as", "NEW-NAME"), indent=2)
        say_command(command_line(location, "forget", "--sweep", sweep), indent=2)


def _print_removal(removal: "Removal") -> None:
    place = "Single scans" if removal.folder.is_pack else f"Sweep {removal.folder.name}"
    counts = {"targets": len(removal.targets), "scans": len(removal.scans), "rejected lines": len(removal.rejected)}
    said = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count or name == "targets")
    say(f"{place}: {said}{', which is all of it' if removal.takes_all else ''}", "bold", indent=2)
    shown = {f"{target}{', which leads there' * (key in removal.landing)}" for key, target in removal.targets.items()}
    for line in sorted(shown)[:_TARGETS_SHOWN]:
        say(line, indent=4)
    if len(shown) > _TARGETS_SHOWN:
        say(f"and {len(shown) - _TARGETS_SHOWN:,} more", indent=4)
    if pages := removal.borrowed.get(None):
        say(f"Pages of the registry's listing that name it: {len(pages):,}", indent=4)
    for name in removal.list_names:
        say(f"The name of its list, {name}", indent=4)
    if removal.rescored:
        say(f"Other scans that lose a response from there, and are scored again: {len(removal.rescored):,}", indent=4)


def _forget_sweeps(store: "Store", names: list[str], *, yes: bool) -> None:
    from warehouse.store.forgetting import forget_sweep, is_half_forgotten

    scans = {name: 0 if is_half_forgotten(store, name) else store.sweep(name).scans() for name in names}
    for name, count in scans.items():
        say(f"This removes sweep {name}, with its scans ({count:,}), their bodies and scores, and the last report.")
    _confirm(yes=yes)
    for name in names:
        forget_sweep(store, name)
        say(f"Forgot sweep {name}.")


def _confirm(*, yes: bool) -> None:
    if yes:
        return
    say("This cannot be undone. Go on? [y/N]", to_stderr=True)
    if not (answer := sys.stdin.readline()):
        raise UsageError("No confirmation was given, so nothing was removed; add --yes to skip the question.")
    if answer.strip().lower() not in ("y", "yes"):
        say("Nothing was removed.")
        raise typer.Exit(1)
