"""The result of vet as a table for people, as JSON and as SARIF."""

from pathlib import Path
from urllib.parse import quote

from pipelines.formats.shapes import Json
from sweepmark.cli.terminal import say, say_wrapped_table
from sweepmark.vet.findings import CHANGED, RULES, VetFinding, VettedConfig, VettedServer
from sweepmark.vet.listings import visible
from sweepmark.vet.lock import LOCK_NAME, lock_path
from warehouse.records.text import cut
from warehouse.rubric.model import Rubric
from warehouse.verdicts.sarif import LEVELS, check_rule, log_of, plain_message

_STYLES = {"pass": "green", "waived": "yellow", "removed": ""}
_CAPABILITIES = {
    "runs_commands": "run commands",
    "deletes": "delete",
    "writes_files": "write files",
    "reads_files": "read files",
    "reaches_network": "reach the network",
    "handles_secrets": "handle secrets",
}
_WHY_CHARACTERS = 110
_WARNINGS_SHOWN = 8


def print_report(configs: list[VettedConfig], *, is_approving: bool) -> None:
    def name_of(config: VettedConfig, server: VettedServer) -> str:
        return visible(f"{server.name} ({config.path})" if len(configs) > 1 else server.name)

    servers = [(name_of(config, server), server) for config in configs for server in config.servers]
    rows = (
        [
            (name, "bold"),
            (each.verdict, _STYLES.get(each.verdict, "bold red")),
            (_abilities(each), ""),
            (_why(each), ""),
        ]
        for name, each in servers
    )
    say_wrapped_table(("server", "verdict", "its tools can", "why"), rows)
    for name, server in servers:
        _print_findings(f"{name}  {_target(server) or ''}".rstrip(), server.findings)
    for config in configs:
        _print_findings(str(config.path), config.other_findings)
    say()
    for config in configs:
        for waiver in config.lapsed_waivers:
            say(f"The waiver {waiver['finding']} in {lock_path(config.path)} has lapsed: it matches no finding.")
    failing = sum(any(each.blocks for each in server.findings) for _, server in servers)
    say(f"{len(servers) - failing} of {len(servers)} servers are admitted.", "bold")
    _print_next_steps(configs, is_approving=is_approving)


def log_blocking_findings(configs: list[VettedConfig]) -> None:
    """Prints the blocking findings to stderr, so that a CI log says why it failed when JSON or SARIF goes to a file."""
    for config in configs:
        for lead, _, findings in _by_owner(config):
            for finding in (each for each in findings if each.blocks):
                say(visible(f"{config.path}: {lead}{finding.message} [{finding.id}]"), to_stderr=True)


def _by_owner(config: VettedConfig) -> list[tuple[str, int, list[VetFinding]]]:
    """Returns the findings of each server and then those of the file, each group with its message prefix and line."""
    return [*((f"{each.name}: ", each.line, each.findings) for each in config.servers), ("", 1, config.other_findings)]


def _print_next_steps(configs: list[VettedConfig], *, is_approving: bool) -> None:
    blocking = [each for config in configs for each in config.findings if each.blocks]
    for config in configs:
        if is_approving:
            approved = sum(each.can_be_approved and each.is_in_lock for each in config.servers)
            say(f"Wrote {lock_path(config.path)}, approving {approved} of the servers in {config.path}.")
        elif not config.has_lock:
            say(f"{config.path} has no {LOCK_NAME}, so changes go unnoticed. Write it with --approve.")
    approvable = (server for config in configs for server in config.servers if server.can_be_approved)
    if any(each.rule == CHANGED and each.blocks for server in approvable for each in server.findings):
        say("To accept the changes, run it again with --approve.")
    if any(each.can_be_waived for each in blocking):
        say("To accept a finding, add --approve --waive ID --reason TEXT.")


def _target(server: VettedServer) -> str | None:
    return (server.record or {}).get("package") or (server.record or {}).get("endpoint")


def _abilities(server: VettedServer) -> str:
    if server.tools is None:
        return "not known" if server.record else ""
    shown = ", ".join(words for name, words in _CAPABILITIES.items() if name in server.capabilities)
    return f"{shown or 'nothing risky seen'} ({len(server.tools)} tool{'s' * (len(server.tools) != 1)})"


def _by_weight(findings: list[VetFinding]) -> list[VetFinding]:
    shown = (each for each in findings if not each.is_minor)
    return sorted(
        shown, key=lambda each: (not each.blocks, each.severity != "CRITICAL", each.rule == CHANGED, not each.waiver)
    )


def _why(server: VettedServer) -> str:
    findings = _by_weight(server.findings)
    if blocking := [each for each in findings if each.blocks]:
        more = f" (and {len(blocking) - 1} more)" if len(blocking) > 1 else ""
        return cut(visible(blocking[0].message), _WHY_CHARACTERS) + more
    said = [f"nothing blocks in {server.checks_made} checks"] * bool(server.checks_made)
    said += ["as approved"] * server.is_in_lock
    for label, is_waived in (("waived", True), ("warnings", False)):
        rules = dict.fromkeys(each.rule for each in findings if bool(each.waiver) == is_waived and each.rule != CHANGED)
        said += [f"{label}: {', '.join(rules)}"] * bool(rules)
    return "; ".join(said)


def _print_findings(heading: str, findings: list[VetFinding]) -> None:
    findings = _by_weight(findings)
    left_out = [each for each in findings if not (each.blocks or each.waiver or each.rule == CHANGED)][_WARNINGS_SHOWN:]
    if findings:
        say()
        say(heading, "bold")
    for finding in (each for each in findings if not any(each is other for other in left_out)):
        label = (
            "blocks"
            if finding.blocks
            else "waived"
            if finding.waiver
            else "note"
            if finding.rule == CHANGED
            else "warning"
        )
        name = finding.id if finding.can_be_waived and label != "warning" else finding.rule
        say(f"{label:8}{name}", "red" if finding.blocks else "yellow", indent=2)
        say(visible(finding.message), indent=10)
        if finding.waiver:
            say(f"Waived because: {finding.waiver}", indent=10)
        for change in finding.changes:
            say(visible(f"{change.place} {change.change}"), "bold", indent=10)
            for sign, style, lines in (("-", "red", change.removed), ("+", "green", change.added)):
                for line in lines:
                    say(f"{sign} {line}", style, indent=12)
    if left_out:
        say(f"--json has {len(left_out)} more warnings.", indent=2)


def as_json(configs: list[VettedConfig]) -> Json:
    def finding(each: VetFinding) -> Json:
        fields = {"id": each.id, "rule": each.rule, "severity": each.severity, "blocks": each.blocks}
        fields |= {"message": each.message, "canBeWaived": each.can_be_waived, "waiver": each.waiver}
        return fields | {"changes": [change._asdict() for change in each.changes]}

    def server(each: VettedServer) -> Json:
        return {
            "name": each.name,
            "line": each.line,
            "verdict": each.verdict,
            "why": _why(each),
            "target": _target(each),
            "digest": (each.record or {}).get("digest"),
            "tools": None if each.tools is None else list(each.tools),
            "capabilities": None if each.tools is None else each.capabilities,
            "findings": list(map(finding, each.findings)),
        }

    return {
        "passed": all(each.passes for each in configs),
        "configs": [
            {
                "path": str(each.path),
                "lock": str(lock_path(each.path)) if each.has_lock else None,
                "servers": list(map(server, each.servers)),
                "findings": list(map(finding, each.other_findings)),
                "lapsedWaivers": each.lapsed_waivers,
            }
            for each in configs
        ],
    }


def as_sarif(configs: list[VettedConfig], rubrics: list[Rubric]) -> Json:
    """Each result points at its server's line. A server that was not assessed is a result too, since it fails."""
    results = []
    for config in configs:
        for lead, line, findings in _by_owner(config):
            results += [_result(config.path, lead, line, each) for each in findings if not each.is_minor]
    rules = {name: check_rule(name, check) for rubric in rubrics for name, check in rubric.checks.items()}
    for name, (meaning, fix) in RULES.items():
        rules[name] = {"id": name, "shortDescription": {"text": meaning}, "help": {"text": fix}}
    return log_of([rules[name] for name in dict.fromkeys(each["ruleId"] for each in results)], results, [])


def _result(path: Path, lead: str, line: int, finding: VetFinding) -> Json:
    whole = path.parent.resolve() / path.name
    uri = quote(str(whole.relative_to(Path.cwd()))) if whole.is_relative_to(Path.cwd()) else whole.as_uri()
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line or line}}
    return {
        "ruleId": finding.rule,
        "level": LEVELS[finding.severity],
        "message": plain_message(visible(lead + finding.message)),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"sweepmarkFinding/v1": finding.id},
        "suppressions": [{"kind": "external", "justification": finding.waiver}] if finding.waiver else [],
        "properties": {"blocks": finding.blocks, "changes": [each._asdict() for each in finding.changes]},
    }
