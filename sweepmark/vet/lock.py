"""sweepmark.lock: what was approved of the configurations in one folder, and which findings are waived."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from sweepmark.vet.findings import CHANGED, VetFinding, VettedConfig, VettedServer
from sweepmark.vet.listings import UNLISTED, changes_between, visible
from warehouse.errors import UsageError
from warehouse.files import scratch_beside
from warehouse.strict_json import MAX_BYTES, load_strictly, read_bounded
from warehouse.verdicts.checklist import first_fault

LOCK_NAME = "sweepmark.lock"
_PLACES_SHOWN = 5
_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _LockPart(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Waiver(_LockPart):
    finding: _Words
    reason: _Words
    server: str | None = None
    about: str | None = None
    """The finding's message, for whoever reads the lock."""


class ApprovedConfig(_LockPart):
    waivers: list[Waiver] = []
    settings: list[str] = []
    """The values that the user says are no secret."""
    servers: dict[str, dict[str, Any]] = {}


class Lock(_LockPart):
    format: Literal[1]
    configs: dict[str, ApprovedConfig]
    """What was approved for each configuration file, by the file's name."""


def lock_path(config: Path) -> Path:
    return config.parent / LOCK_NAME


def read_lock(path: Path) -> Lock | None:
    if not (path.exists() or path.is_symlink()):
        return None
    with path.open("rb") as file:
        content = read_bounded(file)
    try:
        return Lock.model_validate(load_strictly(content))
    except ValueError as error:
        fault = first_fault(error) if isinstance(error, ValidationError) else str(error)
        fault = "it has a merge conflict" if b"\n<<<<<<<" in content else fault
        raise UsageError(f"{path} cannot be used ({fault}); correct it, or delete it and approve again.") from None


def approved_of(config: Path) -> ApprovedConfig | None:
    """Returns what the lock approves for this file, or None if the folder has no lock. A lock that does not name the
    file approves none of its servers.
    """
    lock = read_lock(lock_path(config))
    return lock.configs.get(config.name, ApprovedConfig()) if lock else None


def compare(config: VettedConfig, approved: ApprovedConfig) -> None:
    """Adds a finding for each server that is not as it was approved."""
    for server in config.servers:
        server.is_in_lock = (before := approved.servers.get(server.name)) is not None
        if before is None:
            server.findings.append(_changed(server, f"It is not in {LOCK_NAME}."))
        elif (changes := changes_between(before, server.record or {})) == [UNLISTED]:
            server.findings.append(_changed(server, f"Its tools could not be compared with those in {LOCK_NAME}."))
        elif changes:
            places = [f"{each.place} {each.change}" for each in changes]
            more = f", and {len(places) - _PLACES_SHOWN} more" if len(places) > _PLACES_SHOWN else ""
            server.findings.append(_changed(server, f"Since its approval: {', '.join(places[:_PLACES_SHOWN])}{more}."))
            server.findings[-1].changes = changes
    for name in sorted(approved.servers.keys() - {each.name for each in config.servers}):
        config.servers.append(gone := VettedServer(name, 1, None, is_in_lock=True))
        gone.findings.append(_changed(gone, f"It is in {LOCK_NAME}, and no longer in the configuration."))


def _changed(server: VettedServer, message: str) -> VetFinding:
    return VetFinding(CHANGED, message, [server.name, server.record], can_be_waived=False)


def apply_waivers(config: VettedConfig, waivers: list[Waiver]) -> list[Waiver]:
    """Returns the waivers to keep. A waiver for a server that was not fully assessed is kept, since it may
    apply again.
    """
    reasons = {each.finding: each.reason for each in waivers}
    kept: dict[str, Waiver] = {}
    for name, findings in [*((each.name, each.findings) for each in config.servers), (None, config.other_findings)]:
        for finding in (each for each in findings if each.can_be_waived and each.id in reasons):
            finding.waiver = reasons[finding.id]
            kept.setdefault(
                finding.id, Waiver(finding=finding.id, reason=finding.waiver, server=name, about=finding.message)
            )
    unsettled = {each.name for each in config.servers if not each.can_be_approved}
    unused = [each for each in waivers if each.finding not in kept]
    config.lapsed_waivers = [each.model_dump() for each in unused]
    return [*kept.values(), *(each for each in unused if each.server in unsettled)]


def approve(
    config: VettedConfig, before: ApprovedConfig, waivers: list[Waiver], settings: Collection[str] = ()
) -> None:
    """Writes the lock. A server that fails, or was not assessed, keeps the entry that the lock already had."""
    servers = dict(before.servers)
    for server in (each for each in config.servers if each.can_be_approved):
        servers.pop(server.name, None)
        servers |= {server.name: server.record} if server.record else {}
        server.is_in_lock = server.record is not None
        for finding in (each for each in server.findings if each.rule == CHANGED):
            finding.severity = "INFO"
            finding.message = f"Now approved. {finding.message}" if finding.changes else "Now approved."
    lock = read_lock(path := lock_path(config.path)) or Lock(format=1, configs={})
    waivers = sorted(waivers, key=lambda each: each.finding)
    own = ApprovedConfig(waivers=waivers, settings=sorted(settings), servers=dict(sorted(servers.items())))
    lock.configs = dict(sorted((lock.configs | {config.path.name: own}).items()))
    content = (visible(json.dumps(lock.model_dump(), indent=2, ensure_ascii=False)) + "\n").encode()
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path} would be over {MAX_BYTES // 2**20} MiB; split the configuration over two folders.")
    with scratch_beside(path) as scratch:
        scratch.write_bytes(content)
        scratch.replace(path)
    config.has_lock = True
