"""What each step of a package scan is given."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from crawler.package.client import RegistryClient
from crawler.package.server_values import LaunchValues
from crawler.package.settings import PackageSettings
from pipelines.package.observations import Observations, Release
from pipelines.package.targets import PackageTarget


@dataclass
class Services:
    """The settings needed to ask the judge or a code forge."""

    settings: PackageSettings
    client: RegistryClient
    cache: Path


@dataclass
class Job:
    target: PackageTarget
    entry: dict[str, Any]
    """Its item of `packages` in a server.json, with the server's `repository`. Empty for other targets."""
    settings: PackageSettings
    client: RegistryClient
    scanned_at: datetime
    cache: Path
    """A folder that outlives the scan and is shared by workers. Anything in it may be deleted."""
    shared: dict[str, Any]
    """What steps keep for all the scans of this worker, such as an index of advisories."""
    seen: Observations = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    """Where the release's files are, by name. Read only."""
    launch_values: LaunchValues = field(default_factory=LaunchValues)
    """Those of --env and --arg that are for this target."""

    @property
    def release(self) -> Release:
        return cast(Release, self.seen["release"])

    @property
    def artifact(self) -> Path:
        return self.paths[self.release["files"][0]["name"]]
