"""The [dagster] and [schedule.NAME] tables of sweepmark.toml."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Self
from zoneinfo import available_timezones

from dagster import DagsterInvalidDefinitionError, ScheduleDefinition
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from crawler.engine.settings import NetworkSettings
from orchestration.listings import is_registry, planned_listing, read_listing
from orchestration.planning import SweepRequest, rubrics_for
from orchestration.site.rendering import require_browser
from orchestration.steps import require_contact
from pipelines.lists.target_lists import select_targets
from warehouse.errors import UsageError, did_you_mean
from warehouse.kind import TargetKind
from warehouse.rubric.loading import load_rubric
from warehouse.rubric.model import Rubric
from warehouse.store.store import Store, storage_at
from warehouse.store.sweep_folder import SweepFolder

_Count = Annotated[int, Field(ge=1, le=2**31 - 1)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError("it must be a table")
        table = {key.lower().replace("-", "_"): value for key, value in table.items()}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table.keys() - known:
            raise ValueError(f"{key} is no option{did_you_mean(key, known)}")
        return table


class Schedule(_Table):
    """The options of `sweepmark sweep`, and when to run it."""

    source: str = Field(alias="list")
    """A file, here or in a bucket, or the address of an MCP registry."""
    cron: str | None = None
    timezone: str = "UTC"
    rubric: list[str] = []
    profile: Annotated[str, AfterValidator(str.lower)] | None = None
    kind: list[str] = []
    top: _Count | None = None
    sample: _Count | None = None
    seed: int | None = Field(default=None, ge=0, le=2**63 - 1)
    render: bool = False
    retry_unmeasured: bool = True

    @field_validator("rubric", "kind", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        zones = {zone.lower(): zone for zone in available_timezones()}
        if name.lower() not in zones:
            raise ValueError(f"{name} is no IANA time zone, such as Europe/Paris")
        return zones[name.lower()]

    @field_validator("cron")
    @classmethod
    def _valid_cron(cls, cron: str) -> str:
        try:
            ScheduleDefinition(job_name="any", cron_schedule=(cron := " ".join(cron.lower().split())))
        except DagsterInvalidDefinitionError:
            raise ValueError(f"{cron!r} is no cron expression of five fields, such as '0 3 1 * *'") from None
        return cron

    @model_validator(mode="after")
    def _seed_needs_sample(self) -> Self:
        if self.seed is not None and self.sample is None:
            raise ValueError("seed only steers a sample")
        return self

    def stamp(self, time: datetime) -> str:
        """What follows the schedule's name in that of a sweep. It has the time if the date may not be enough."""
        is_daily_at_most = re.match(r"\d+ \d+ |@(?!hourly)", self.cron or "")
        return f"{time:%Y-%m-%d}" if is_daily_at_most else f"{time:%Y-%m-%dT%H%M}"

    def request(
        self, network: NetworkSettings, store: Store | None = None, folder: SweepFolder | None = None
    ) -> SweepRequest:
        if folder and folder.exists:
            # The list may have been refreshed since, so a sweep that resumes keeps the one that it began with.
            listing = planned_listing(folder)
        else:
            with self._readable_source() as source:
                whole = read_listing(source, network, store=store, kinds=self.kind)
            listing = select_targets(whole, self.top, self.sample, self.seed, self.kind)
        request = SweepRequest(listing, self.rubrics(listing.kinds), network, self.profile)
        require_contact(request)
        if self.render:
            require_browser(listing.kinds)
        return request

    @contextmanager
    def _readable_source(self) -> Iterator[str]:
        if self.source.lower().startswith("s3://"):
            folder, _, name = self.source.rpartition("/")
            with TemporaryDirectory() as scratch:
                with (path := Path(scratch, name)).open("wb") as file:
                    storage_at(folder).download(name, file)
                yield str(path)
        else:
            yield self.source if is_registry(self.source) else str(Path(self.source).expanduser().absolute())

    def check(self, network: NetworkSettings) -> None:
        """Raises now what would fail the sweep next month. It asks no registry."""
        if is_registry(self.source):
            self.rubrics([])
        else:
            self.request(network)

    def rubrics(self, kinds: list[TargetKind]) -> list[Rubric]:
        return rubrics_for(kinds, list(map(load_rubric, self.rubric)))


class Deployment(_Table):
    workers: int = Field(default=1, ge=1, le=256)
    rubrics: Annotated[Path, AfterValidator(Path.expanduser)] = Path("rubrics")
    broker: str | None = Field(default=None, pattern=r"^rediss?://")
    database: str | None = Field(default=None, pattern=r"^postgres(ql)?://")
    worker_timeout: int = Field(default=60, ge=3, le=86_400)

    @model_validator(mode="after")
    def _broker_needs_database(self) -> Self:
        if self.broker and not self.database:
            raise ValueError("workers behind a broker need a database too")
        return self


class Settings(_Table):
    dagster: Deployment = Deployment()
    schedule: dict[str, Schedule] = {}

    @field_validator("schedule", mode="before")
    @classmethod
    def _plain_names(cls, schedules: Any) -> Any:
        if not isinstance(schedules, dict) or not all(isinstance(each, dict) for each in schedules.values()):
            raise ValueError("each schedule is a table with a name, such as [schedule.monthly]")
        for name in schedules:
            # Sweeps whose names begin with scan- are single scans.
            if not re.fullmatch(r"(?!scan(?:-|$))[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
                raise ValueError(f"{name!r} must be up to 60 letters, digits, hyphens or underscores, and not scan")
        if len({name.replace("-", "_") for name in schedules}) < len(schedules):
            raise ValueError("two names differ only in hyphens and underscores")
        return schedules

    def schedule_of(self, sweep: str) -> str | None:
        """A sweep's name begins with that of its schedule."""
        return max((name for name in self.schedule if f"{sweep}-".startswith(f"{name}-")), key=len, default=None)


def parse_settings(tables: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(tables)
    except ValidationError as error:
        fault = error.errors()[0]
        place, problem = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        raise UsageError(f"sweepmark.toml is wrong at {place}: {problem}; correct it.") from None
