"""Where installs get their packages, and what a package may use."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from crawler.engine.process import MIB, ProcessLimits
from crawler.mcp.session import SessionLimits

Download = Callable[[str, str | None], Awaitable[Path | None]]
"""Fetches a URL with the given SHA-256 to a file. None if it cannot, or if the digest differs."""


@dataclass(frozen=True)
class SandboxLimits(ProcessLimits, SessionLimits):
    install_seconds: float = 300
    """For each run of a resolver, a build or the install scripts."""
    scratch_bytes: int = 1024 * MIB
    """For each of its folders in memory, which are all that it can write to."""


@dataclass(frozen=True)
class InstallSettings:
    cache: Path
    npm_registry: str | None = None
    """None leaves it to the user's npm."""
    pypi_indexes: tuple[str, ...] = ()
    """Simple indexes, the main one first. None at all leaves it to uv's default."""
    ca_bundle: Path | None = None
    limits: SandboxLimits = field(default_factory=SandboxLimits)
    npm_scopes: dict[str, str] = field(default_factory=dict)
    """Further registries, by keys such as @acme:registry."""
