"""The commands that run sweeps unattended, through Dagster."""

import os
import socket
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from sweepmark.cli.options import DEFAULT_STORE, StoreOption
from sweepmark.cli.terminal import say
from warehouse.errors import UsageError, require_extra

if TYPE_CHECKING:
    from crawler.engine.settings import NetworkSettings
    from orchestration.dagster.settings import Settings

STORE_VARIABLE = "SWEEPMARK_DAGSTER_STORE"

app = typer.Typer(help="Run the schedules of sweepmark.toml with Dagster.", rich_markup_mode=None)


@app.command()
def ui(
    store: StoreOption = DEFAULT_STORE,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen. The UI has no login.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=1, max=65535, help="The port to listen on.")] = 3000,
) -> None:
    """Open Dagster's UI on a store, and run its schedules and sensors until stopped."""
    settings, network = _prepare(store)
    from orchestration.dagster.instance import serve
    from warehouse.store.store import Store

    opened = Store.open_or_create(store)
    for schedule in settings.schedule.values():
        schedule.check(network)
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}:{port} ({error.strerror}); give another --host or --port.") from None
    say("Starting Dagster. Ctrl-C stops it.", to_stderr=True)
    serve(opened, settings.dagster, "sweepmark.dagster_location", host, port)


@app.command()
def worker(
    store: StoreOption = DEFAULT_STORE,
    processes: Annotated[int, Option(metavar="N", min=1, max=256, help="Steps to run at once.")] = 1,
) -> None:
    """Take steps from the broker that sweepmark.toml names, until stopped."""
    settings, _ = _prepare(store)
    if not settings.dagster.broker:
        raise UsageError("A worker needs a broker; set broker and database under [dagster] in sweepmark.toml.")
    from orchestration.dagster.celery_workers import run_worker

    raise typer.Exit(run_worker(store, settings.dagster, processes))


def _prepare(location: str) -> tuple["Settings", "NetworkSettings"]:
    """Reads sweepmark.toml, and sets the environment of Dagster's processes. It does not open the store."""
    require_extra("dagster", "dagster", "dagster_webserver")
    from orchestration.dagster.instance import point_dagster_at
    from orchestration.dagster.settings import parse_settings
    from sweepmark.config import network_settings, schedule_tables
    from warehouse.store.store import storage_at

    settings, network = parse_settings(schedule_tables()), network_settings()
    if settings.dagster.database:
        require_extra("celery", "dagster_celery", "dagster_postgres", "redis")
        from orchestration.dagster.celery_workers import require_servers

        require_servers(settings.dagster)
    storage = storage_at(location)
    os.environ[STORE_VARIABLE] = storage.location
    point_dagster_at(storage, settings.dagster)
    return settings, network
