"""Turns an entry and its scans into findings, and into the record that the lock keeps."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC

from pipelines.configs.files import ConfigEntry, ConfigFile
from pipelines.configs.masking import Doubt, Secret
from pipelines.configs.runners import PackageCommand
from pipelines.configs.servers import ConfiguredServer
from pipelines.formats.shapes import Json, mapping
from pipelines.mcp.tool_effects import effects_of
from pipelines.mcp.tools import name_of
from sweepmark.vet.findings import NOT_ASSESSED, NOT_COVERED, SECRET, UNPINNED, VetFinding, VettedServer, digest_of
from sweepmark.vet.listings import listing_of
from sweepmark.vet.packages import is_in_range
from sweepmark.vet.scanning import ScanTask, ServerScan
from warehouse.gaps import GAPS
from warehouse.reasons import explain
from warehouse.verdicts.issuing import message

# These checks compare with whatever the store happens to hold. For vet, the lock is the baseline.
_LEFT_TO_THE_LOCK = ("surface-stability",)
_OF_A_BRIDGE = ("malware", "known-cves", "release-status", "install-scripts", "build-provenance", "version-integrity")
# These cannot be waived. A waiver would switch the gate off on a machine that is not set up, or would admit whatever is
# published later.
_NEVER_WAIVED = (
    *("malware", "sandbox_missing", "no_advisories", "no_malware_list", "no_registry"),
    *("no_such_package", "no_such_version", "digest_mismatch"),
)


@dataclass
class PlannedServer:
    entry: ConfigEntry
    configured: ConfiguredServer
    package: ScanTask | None = None
    remote: ScanTask | None = None
    problem: str | None = None
    """Why its server is not scanned."""
    unused_credentials: str | None = None
    """Why the credentials that it has are not sent."""


def judge(config: ConfigFile, planned: PlannedServer, scans: dict[ScanTask, ServerScan]) -> VettedServer:
    entry, configured, command = planned.entry, planned.configured, planned.configured.package
    record: Json = {"config": configured.shown}
    server = VettedServer(entry.name, entry.line, record, entry.project)
    package, remote = (task and scans[task] for task in (planned.package, planned.remote))
    own, bridge = (remote, package) if configured.remote else (package, None)
    if remote:
        record["endpoint"], asks_login = remote.facts["target_id"], remote.facts["access_asks_login"]
        record |= {} if asks_login is None else {"login": "required" if asks_login else "none"}
    if own:
        server.identity = own.facts["target_id" if remote else "host"]
        _add_listing(server, record, own)
    if package and package.assessed:
        digest = package.facts["artifact_sha256"]
        release = {"package": package.facts["package_purl"] or package.facts["target_id"]}
        release |= {"digest": f"sha256:{digest}"} if digest else {}
        record |= {"bridge": release} if bridge else release
    server.record = {key: record[key] for key in sorted(record, key=_lock_order)}

    found = [secret_finding(config, each, entry.name) for each in configured.secrets]
    if planned.problem:
        found.append(VetFinding(NOT_ASSESSED, planned.problem, [planned.problem, record]))
    found += _doubt_findings(configured.doubts, record)
    if own:
        found += _scan_findings(own, record, planned.unused_credentials)
    if bridge:
        for finding in _scan_findings(bridge, record["bridge"] if bridge.assessed else record, None, _OF_A_BRIDGE):
            finding.message = f"mcp-remote: {finding.message}"
            found.append(finding)
    if command:
        found += _version_findings(command, package.facts["package_version"] if package else None, record)
    found += _caveats(planned, server)
    if server.tools is None and not any(each.rule == NOT_ASSESSED for each in found):
        found.append(VetFinding(NOT_ASSESSED, "Its tools were not listed.", record))
    for finding in found:
        finding.basis = [entry.name, finding.basis]
    server.findings = found
    return server


def _lock_order(key: str) -> int:
    """Orders a record's keys so that those which identify the server come before its long lists."""
    first = ("config", "package", "endpoint", "login", "digest", "bridge")
    return first.index(key) if key in first else len(first)


def _add_listing(server: VettedServer, record: Json, scan: ServerScan) -> None:
    if scan.capture is None or scan.assessed is None:
        return
    listing = listing_of(scan.capture, scan.facts["scanned_at"].astimezone(UTC).date())
    # An endpoint has no file, so its digest is that of what it lists.
    record |= {"digest": f"sha256:{digest_of(listing)}"} | listing
    server.checks_made = len(set(scan.assessed.measured) - set(_LEFT_TO_THE_LOCK))
    for tool in scan.capture.tools:
        for capability in effects_of(tool).capabilities:
            server.capabilities.setdefault(capability, []).append(name_of(tool))


def secret_finding(config: ConfigFile, secret: Secret, server: str = "", line: int | None = None) -> VetFinding:
    """Reports a secret. It blocks unless the file is personal, since such a file is not shared and may have no other
    way to hold a secret.
    """
    fix = "Keep the file private." if config.is_personal else "Replace it, and refer to the new one by a variable."
    said = f"{secret.kind[0].upper()}{secret.kind[1:]} is written into the file, in {secret.place}. {fix}"
    return VetFinding(SECRET, said, [server, *secret], "MEDIUM" if config.is_personal else "HIGH", line=line)


def _doubt_findings(doubts: list[Doubt], record: Json) -> Iterator[VetFinding]:
    """A withheld argument blocks, since it may choose what the server runs or lists."""
    if places := "; ".join(each.place for each in doubts if each.is_argument):
        said = (
            f"An argument may be a password ({places}), so it was neither used nor locked. "
            "If it is no secret, add --setting VALUE. If it is one, refer to it by a variable."
        )
        yield VetFinding(NOT_ASSESSED, said, [places, record])
    if places := "; ".join(each.place for each in doubts if not each.is_argument):
        said = (
            f"A value may be a secret ({places}), so it is withheld, and a change to it goes unnoticed. "
            "If it is no secret, add --setting VALUE."
        )
        yield VetFinding(NOT_COVERED, said, places, "MEDIUM")


def _scan_findings(
    scan: ServerScan, record: Json, unused_credentials: str | None, only: tuple[str, ...] | None = None
) -> Iterator[VetFinding]:
    def gap_finding(gap: str, lead: str, owner: str) -> VetFinding:
        detail = scan.kind.gap_detail(gap, scan.facts)
        remedy = explain(gap).remedy if gap in GAPS else ""
        if gap == "needs_login":
            remedy = unused_credentials or "Give the entry a token in a header, or waive this."
        # For a crash or a hang, the detail already says everything that `lead` does.
        lead = "" if detail and gap in ("server_crashed", "server_hung") else message(lead)
        said = " ".join(filter(None, (lead, "" if detail[:100] in lead else detail, remedy)))
        if owner == "ecosystem":
            return VetFinding(NOT_COVERED, said, [gap, record], "MEDIUM")
        is_lasting = gap not in _NEVER_WAIVED and not (gap in GAPS and GAPS[gap].is_temporary)
        return VetFinding(NOT_ASSESSED, said, [gap, record], can_be_waived=is_lasting)

    if (assessed := scan.assessed) is None:
        gap = scan.facts[scan.kind.assessor().state]
        yield gap_finding(gap, explain(gap).meaning, "scanner")
        return
    wanted = set(only or assessed.rules.checks) - set(_LEFT_TO_THE_LOCK)
    tools = mapping(record.get("tools"))
    for found in (each for each in assessed.found if each.check_id in wanted):
        about = {name: tool for name, tool in tools.items() if f" in tool {name}: " in found.message}
        basis = [*found, about or record]
        can_be_waived = found.check_id not in _NEVER_WAIVED
        yield VetFinding(found.check_id, message(found.message), basis, assessed.severity(found), can_be_waived)
    gaps = [each for each in assessed.gaps if each.check_id in wanted]
    for gap in dict.fromkeys(each.gap for each in gaps):
        same = [each for each in gaps if each.gap == gap]
        checks = list(dict.fromkeys(each.check_id for each in same))
        yield gap_finding(gap, f"{', '.join(checks)}: " * (len(checks) < 4) + same[0].reason, same[0].owner)


def _version_findings(command: PackageCommand, version: str | None, record: Json) -> Iterator[VetFinding]:
    if command.range and version and not is_in_range(command, version):
        said = f"The latest version, {version}, was scanned, but {command.spec} takes another. Name an exact version."
        yield VetFinding(NOT_ASSESSED, said, [command.spec, record], can_be_waived=False)
    for each in (each for each in (command, *command.also_installed) if not each.is_pinned):
        # An image's version is only its tag again.
        is_known = each is command and version not in (None, each.target.version) and each.target.ecosystem != "oci"
        now = f" It is now {version}." if is_known else ""
        yield VetFinding(
            UNPINNED, f"{each.spec} names no exact version, so it can change at any start.{now}", each.spec, "MEDIUM"
        )


def _caveats(planned: PlannedServer, server: VettedServer) -> Iterator[VetFinding]:
    settings = mapping(planned.entry.settings)
    if server.tools is not None and planned.unused_credentials:
        said = f"It was listed without its credentials, and may list more with them. {planned.unused_credentials}"
        yield VetFinding(NOT_COVERED, said, "credentials", "MEDIUM")
    if settings.get("envFile") or "--env-file" in str(settings.get("args")):
        yield VetFinding(
            NOT_COVERED, "Its env file was not read, and may change what the server lists.", "env", "MEDIUM"
        )
