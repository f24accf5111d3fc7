"""What every step is given: the store, and the settings of sweepmark.toml."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import dagster as dg

from crawler.settings import NetworkSettings
from orchestration.dagster.settings import Schedule, Settings
from warehouse.store import Store
from warehouse.sweep_folder import SweepFolder

SWEEPS = dg.DynamicPartitionsDefinition(name="sweeps")
SHARD_POOL = "shards"


@dataclass(frozen=True)
class Project:
    store: Store
    settings: Settings
    network: NetworkSettings

    def schedule(self, sweep: str) -> Schedule:
        if (name := self.settings.schedule_of(sweep)) is None:
            raise dg.Failure(f"No [schedule.NAME] of sweepmark.toml describes {sweep}; name the sweep NAME-anything.")
        return self.settings.schedule[name]

    @contextmanager
    def holding(self, sweep: str) -> Iterator[SweepFolder]:
        """Keeps commands away from the sweep, as they keep each other away."""
        folder = self.store.sweep(sweep)
        with folder.running():
            yield folder

    def finished_sweeps(self) -> list[SweepFolder]:
        """Oldest first, without single scans."""
        folders = (folder for folder in self.store.sweeps() if not folder.is_single_scan)
        finished = [(row["started_at"], each) for each in folders if (row := each.description())["finished_at"]]
        return [folder for _, folder in sorted(finished, key=lambda pair: pair[0])]
