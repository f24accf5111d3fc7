"""Where installs get their packages, and what a package may use."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

MIB = 2**20

Download = Callable[[str, str | None], Awaitable[Path | None]]
"""Fetches a URL with the given SHA-256 to a file. None if it cannot, or if the digest differs."""


@dataclass(frozen=True)
class SandboxLimits:
    install_seconds: float = 300
    """For each run of a resolver, a build or the install scripts."""
    discover_seconds: float = 10
    """The silence after server/discover at which initialize is tried too, as in the official SDK."""
    handshake_seconds: float = 30
    listing_seconds: float = 30
    burst_seconds: float = 10
    burst_requests: int = 20
    pages: int = 1000
    memory_bytes: int = 2048 * MIB
    processes: int = 128
    scratch_bytes: int = 1024 * MIB
    """For each of its folders in memory, which are all that it can write to."""
    install_bytes: int = 4096 * MIB
    output_bytes: int = 8 * MIB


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
