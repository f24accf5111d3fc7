"""Prints the result of verifying an envelope."""

import json
from dataclasses import asdict

from pydantic.alias_generators import to_camel

from sweepmark.cli.terminal import say
from warehouse.verdicts.admission import Standing
from warehouse.verdicts.verifying import Verified

_STYLES = {"passed": "green", "failed": "bold red", "not_checked": "yellow"}
_MAX_LINES = 20


def print_verified(verified: Verified, *, as_json: bool) -> None:
    if as_json:
        fields = asdict(verified, dict_factory=lambda pairs: {to_camel(name): value for name, value in pairs})
        return print(json.dumps(fields, indent=2))
    for step in verified.steps:
        say(f"{step.step:<15}{step.result.replace('_', ' '):<16}{step.detail}", _STYLES.get(step.result, ""))
    say()
    if verified.valid:
        say(f"Subject: {verified.subject}")
    if verified.standing:
        _print_standing(verified.standing)
    _print_list("Warnings:", verified.warnings)
    _print_list("The signature does not prove:", verified.not_proved)
    if verified.accepted:
        verdict = f", and its verdict is {verified.standing.counts_as}" if verified.standing else ""
        return say(f"Accepted: the statement is valid{verdict}.", "bold")
    return say(f"{'Valid, but not admitted' if verified.valid else 'Rejected'} at step {verified.failed_step}.", "bold")


def _print_standing(standing: Standing) -> None:
    lowered = f", which counts as {standing.counts_as}" if standing.counts_as != standing.verdict else ""
    say(f"Verdict: {standing.verdict}{lowered}, covering {standing.covered} of {standing.total} classes", "bold")
    for layer in standing.layers:
        say(f"{layer.kind}: {layer.verdict} ({layer.status})")
        _print_lines(layer.findings)
    _print_list("Details:", list(dict.fromkeys(layer.detail for layer in standing.layers if layer.detail)))
    _print_list("Not assessed:", standing.gaps)
    _print_list("Claimed immunities:", standing.immunities)
    _print_list("Out of scope:", [f"{name}: {reason}" for name, reason in standing.out_of_scope.items()])


def _print_list(heading: str, lines: list[str]) -> None:
    if lines:
        say(heading)
        _print_lines(lines)


def _print_lines(lines: list[str]) -> None:
    for line in lines[:_MAX_LINES]:
        say(line, indent=2)
    if len(lines) > _MAX_LINES:
        say(f"and {len(lines) - _MAX_LINES:,} more, which --json lists", indent=2)
