"""What vet finds about a server, and the verdict that follows."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pipelines.formats.shapes import Json

NOT_ASSESSED, NOT_COVERED, CHANGED = "not-assessed", "not-covered", "changed"
SHADOWING, UNPINNED, SECRET = "shadowing", "unpinned", "secret"
RULES = {
    NOT_ASSESSED: ("A server, or a check that its verdict needs, could not be assessed.", "Follow the message."),
    NOT_COVERED: ("Something about a server is outside what vet saw.", "Review that part yourself."),
    CHANGED: ("A server is not as sweepmark.lock has it.", "Review the change, and accept it with vet --approve."),
    SHADOWING: ("A tool has the name of another server's tool, or speaks of it.", "Remove one of the two servers."),
    UNPINNED: ("A package can change without a change to the configuration.", "Name an exact version."),
    SECRET: ("A secret is written into the configuration.", "Replace the secret, and refer to it by a variable."),
}
"""The meaning and the fix of each rule of vet's own. The other rules are the checks of the rubrics."""
_ID_DIGITS = 16


class Change(NamedTuple):
    place: str
    change: str
    """added, removed or changed."""
    removed: list[str]
    added: list[str]


@dataclass
class VetFinding:
    rule: str
    message: str
    basis: Any
    """Everything that the finding is about, as JSON. The id is its digest, so a waiver lapses when it changes."""
    severity: str = "HIGH"
    can_be_waived: bool = True
    changes: list[Change] = field(default_factory=list)
    line: int | None = None
    """The finding's line, if it differs from the line of the server's entry."""
    waiver: str | None = None
    """The reason for which it is waived."""

    @property
    def id(self) -> str:
        return f"{self.rule}/{digest_of(self.basis)[:_ID_DIGITS]}"

    @property
    def blocks(self) -> bool:
        return self.severity in ("HIGH", "CRITICAL") and self.waiver is None

    @property
    def is_minor(self) -> bool:
        return self.severity in ("LOW", "INFO") and self.rule != CHANGED


@dataclass
class VettedServer:
    name: str
    line: int
    record: Json | None
    """What the lock keeps of it. None for a server that only the lock still has."""
    project: str = ""
    identity: str = ""
    """Its package without a version, or its endpoint."""
    findings: list[VetFinding] = field(default_factory=list)
    capabilities: dict[str, list[str]] = field(default_factory=dict)
    """For each capability, the names of the tools that show it."""
    checks_made: int = 0
    is_in_lock: bool = False

    @property
    def tools(self) -> Json | None:
        """Returns the tools, or None if they could not be listed."""
        return (self.record or {}).get("tools")

    @property
    def verdict(self) -> str:
        blocking = {each.rule for each in self.findings if each.blocks}
        if blocking - {NOT_ASSESSED, CHANGED}:
            return "fail"
        if blocking:
            return "not assessed" if NOT_ASSESSED in blocking else "changed"
        if self.record is None:
            return "removed"
        return "waived" if any(each.waiver for each in self.findings) else "pass"

    @property
    def can_be_approved(self) -> bool:
        """A secret or a clash of names does not prevent approval, since it is a fault of the configuration and not of
        what the server lists.
        """
        return all(each.rule in (CHANGED, SECRET, SHADOWING) for each in self.findings if each.blocks)


@dataclass
class VettedConfig:
    path: Path
    servers: list[VettedServer]
    other_findings: list[VetFinding]
    """The findings that belong to no server."""
    has_lock: bool = False
    lapsed_waivers: list[Json] = field(default_factory=list)

    @property
    def findings(self) -> list[VetFinding]:
        return [*(each for server in self.servers for each in server.findings), *self.other_findings]

    @property
    def passes(self) -> bool:
        return not any(each.blocks for each in self.findings)


def canonical(value: Any) -> str:
    """Returns JSON with sorted keys. Comparing these texts tells true from 1, which == does not."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def digest_of(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode(errors="backslashreplace")).hexdigest()
