"""The steps of vet: read the files, scan their servers, judge them, and compare with the locks or write them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crawler.engine.settings import NetworkSettings
from crawler.package.settings import PackageSettings
from pipelines.configs.files import PROJECT_FILES, ConfigEntry, ConfigFile, project_files, read_config
from pipelines.configs.masking import Masker
from pipelines.configs.runners import UnsupportedEntry
from pipelines.configs.servers import ConfiguredServer, read_server
from pipelines.formats.shapes import Json, text
from sweepmark.vet.findings import VettedConfig, canonical
from sweepmark.vet.judging import PlannedServer, judge, secret_finding
from sweepmark.vet.lock import ApprovedConfig, Waiver, apply_waivers, approve, approved_of, compare, lock_path
from sweepmark.vet.packages import package_task
from sweepmark.vet.remotes import remote_task
from sweepmark.vet.scanning import ScanTask, ServerScan
from sweepmark.vet.shadowing import add_shadowing
from warehouse.errors import UsageError


@dataclass(frozen=True)
class VetOptions:
    use_credentials: bool = False
    approve: bool = False
    needs_lock: bool = False
    waivers: Sequence[Waiver] = ()
    settings: Sequence[str] = ()
    """The values that the user says are no secret."""


@dataclass(frozen=True)
class PlannedConfig:
    file: ConfigFile
    approved: ApprovedConfig | None
    servers: list[PlannedServer]

    @property
    def tasks(self) -> list[ScanTask]:
        return [task for each in self.servers for task in (each.package, each.remote) if task]


def plan_configs(given: Sequence[Path], network: NetworkSettings, options: VetOptions) -> list[PlannedConfig]:
    """Every file and lock is read before anything is scanned."""
    plans: dict[Path, PlannedConfig] = {}
    for place in given or [Path()]:
        has_servers = False
        for path in project_files(place) if place.is_dir() else [place]:
            file, approved = read_config(path), approved_of(path)
            # A settings file need not have servers. But if the lock has servers for it, their removal is a change.
            if not (file.entries or (approved and approved.servers)):
                continue
            if approved is None and options.needs_lock:
                raise UsageError(f"There is no {lock_path(path)}; write it with sweepmark vet --approve.")
            servers = [_plan_server(each, approved, network, options) for each in file.entries]
            plans.setdefault(path.parent.resolve() / path.name, PlannedConfig(file, approved, servers))
            has_servers = True
        if not has_servers and place.is_dir():
            names = ", ".join(PROJECT_FILES)
            raise UsageError(f"Found no MCP server in {place.resolve()} (in {names}); name the configuration file.")
        if not has_servers:
            raise UsageError(f"{place} has no server under mcpServers, servers or mcp_servers; name another file.")
    return list(plans.values())


def _plan_server(
    entry: ConfigEntry, approved: ApprovedConfig | None, network: NetworkSettings, options: VetOptions
) -> PlannedServer:
    configured = read_server(entry.settings, [*options.settings, *(approved.settings if approved else ())])
    planned = PlannedServer(entry, configured, problem=configured.problem)
    try:
        if configured.package:
            planned.package = package_task(configured.package, network.of(PackageSettings))
        if configured.remote:
            if not options.use_credentials:
                refusal = "To send the entry's credentials, add --use-credentials."
            elif approved and not options.approve and not _is_as_approved(configured, approved.servers.get(entry.name)):
                # Otherwise, whoever changes the file could have any variable sent to any address.
                refusal = "No credentials are sent for an entry that is new or changed; review it, and add --approve."
            else:
                refusal = None
            planned.remote, lacks_credentials = remote_task(configured.remote, Masker(configured.settings), refusal)
            planned.unused_credentials = refusal if lacks_credentials else None
    except UnsupportedEntry as error:
        planned.problem = str(error)
    return planned


def _is_as_approved(configured: ConfiguredServer, was: Json | None) -> bool:
    """Also compares the origin, since it can come from a value that the lock withholds."""
    if not (was and configured.remote and canonical(was.get("config")) == canonical(configured.shown)):
        return False
    task, _ = remote_task(configured.remote, Masker(configured.settings), None)
    return task.naming.target_id.split("/")[:3] == text(was.get("endpoint")).split("/")[:3]


def vet_configs(
    plans: list[PlannedConfig], scans: dict[ScanTask, ServerScan], options: VetOptions
) -> list[VettedConfig]:
    configs = []
    for plan in plans:
        servers = [judge(plan.file, each, scans) for each in plan.servers]
        add_shadowing(servers)
        others = [secret_finding(plan.file, secret, line=line) for secret, line in plan.file.other_secrets]
        configs.append(config := VettedConfig(plan.file.path, servers, others, plan.approved is not None))
        if plan.approved:
            compare(config, plan.approved)
    _check_new_waivers(configs, options.waivers)
    for plan, config in zip(plans, configs, strict=True):
        before, ids = plan.approved or ApprovedConfig(), {each.id for each in config.findings}
        waivers = apply_waivers(config, [*before.waivers, *(each for each in options.waivers if each.finding in ids)])
        if options.approve:
            # Only a value that settled a doubt is written, so a secret that was given by mistake is not.
            settled = {value for each in plan.servers for value in each.configured.settings}
            approve(config, before, waivers, settled & {*before.settings, *options.settings})
    return configs


def _check_new_waivers(configs: list[VettedConfig], waivers: Sequence[Waiver]) -> None:
    findings = {each.id: each for config in configs for each in config.findings}
    for name in (each.finding for each in waivers):
        if name not in findings:
            raise UsageError(f"There is no finding {name}, or its tool has changed; run sweepmark vet for the ids.")
        if not findings[name].can_be_waived:
            raise UsageError(f"{name} cannot be waived; fix its cause.")
