"""What every step is given: the store, and the settings of sweepmark.toml."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from time import sleep

import dagster as dg

from crawler.engine.settings import NetworkSettings
from orchestration.dagster.settings import Schedule, Settings
from orchestration.retrying import Retry, second_pass
from orchestration.steps import unscanned
from warehouse.rubric.model import Rubric
from warehouse.store.store import Store
from warehouse.store.sweep_folder import SweepFolder, SweepInUseError

SWEEPS = dg.DynamicPartitionsDefinition(name="sweeps")
SHARD_POOL = "shards"


@dataclass(frozen=True)
class Project:
    store: Store
    settings: Settings
    network: NetworkSettings

    def __post_init__(self) -> None:
        # The leases of a dead worker end when its step is handed to another.
        self.store.storage.lease_seconds = self.settings.dagster.worker_timeout

    def schedule(self, sweep: str) -> Schedule:
        if (name := self.settings.schedule_of(sweep)) is None:
            # Running it again cannot help, and allow_retries stops only the retries of a step.
            context = dg.OpExecutionContext.get()
            context.instance.add_run_tags(context.run.run_id, {"dagster/max_retries": "0"})
            names = " or ".join(f"{each}-" for each in self.settings.schedule)
            remedy = f"begin its name with {names}" if names else "add a table such as [schedule.monthly]"
            raise dg.Failure(f"No schedule of sweepmark.toml describes sweep {sweep}; {remedy}.", allow_retries=False)
        return self.settings.schedule[name]

    @contextmanager
    def holding(self, sweep: str, *, shared: bool = False, is_planned: bool = True) -> Iterator[SweepFolder]:
        """Waits for the sweep's lease, since the shards of an interrupted run may go on for hours on their workers."""
        folder = self.store.sweep(sweep) if is_planned else self.store.folder(sweep)
        with ExitStack() as lock:
            for tries in count():
                try:
                    lock.enter_context(folder.running(shared=shared))
                    break
                except SweepInUseError:
                    if not tries:
                        dg.get_dagster_logger().info(f"Waiting for another run or command to be done with {sweep}.")
                    sleep(1)
            yield folder

    def rubrics(self, folder: SweepFolder) -> list[Rubric]:
        return self.schedule(folder.name).rubrics(folder.kinds)

    def may_retry(self, folder: SweepFolder) -> bool:
        return self.schedule(folder.name).retry_unmeasured and not unscanned(folder)

    def due_retry(self, folder: SweepFolder) -> Retry | None:
        """A schedule gives a target one further attempt, however often its run is repeated."""
        return second_pass(folder) if self.may_retry(folder) else None

    def finished_sweeps(self) -> list[SweepFolder]:
        """Oldest first, without single scans."""
        folders = (folder for folder in self.store.sweeps() if not folder.is_single_scan)
        finished = [(row["started_at"], each) for each in folders if (row := each.description())["finished_at"]]
        return [folder for _, folder in sorted(finished, key=lambda pair: pair[0])]
