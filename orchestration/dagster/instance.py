"""Dagster's own settings and storage, in the store's dagster folder."""

import os
import signal
import subprocess
import sysconfig
from contextlib import ExitStack
from pathlib import Path
from time import sleep
from typing import Any

import dagster as dg
import yaml

from orchestration.dagster.settings import Deployment
from warehouse.errors import UsageError
from warehouse.store.storage import Storage
from warehouse.store.store import Store

# The URL may hold a password, so it is kept out of the store and out of the broker's messages.
_DATABASE_VARIABLE = "SWEEPMARK_DATABASE"
_RUN_RETRIES = 5


def _home(storage: Storage) -> Path:
    return storage.local_folder / "dagster"


def point_dagster_at(storage: Storage, deployment: Deployment) -> None:
    """For this process and those that it starts."""
    os.environ |= {"DAGSTER_HOME": str(_home(storage)), "DAGSTER_DISABLE_TELEMETRY": "1"}
    if deployment.database:
        # Dagster installs psycopg2, while SQLAlchemy 2.1 would look for another driver.
        os.environ[_DATABASE_VARIABLE] = f"postgresql+psycopg2://{deployment.database.partition('://')[2]}"


def serve(store: Store, deployment: Deployment, module: str, host: str, port: int) -> None:
    """Runs the web server and the daemon on the definitions in a module, until interrupted."""
    with store.storage.lease("dagster", wait=False) as acquired:
        if not acquired:
            raise UsageError(f"Dagster is already running on {store.storage.location}; use that one, or stop it first.")
        _write_instance(store, deployment)
        with dg.DagsterInstance.get() as instance:
            _fail_abandoned_runs(instance)
        scripts, location = Path(sysconfig.get_path("scripts")), ["--module-name", module]
        _run_together(
            [f"{scripts}/dagster-webserver", *location, "--host", host, "--port", str(port)],
            [f"{scripts}/dagster-daemon", "run", *location],
        )


def _run_together(*commands: list[str]) -> None:
    """Runs them until one ends or this process is interrupted, and then stops the others."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with ExitStack() as running:
        processes = [running.enter_context(subprocess.Popen(command)) for command in commands]
        try:
            while not (ended := [each for each in processes if each.poll() is not None]):
                sleep(0.5)
            name = Path(commands[processes.index(ended[0])][0]).name
            raise UsageError(f"{name} ended with exit code {ended[0].returncode}; its output above says why.")
        except KeyboardInterrupt:
            pass
        finally:
            for process in processes:
                process.terminate()


def _write_instance(store: Store, deployment: Deployment) -> None:
    settings: dict[str, Any] = {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        # Across all runs, at most as many shards run at once as there are workers to share the limit per address.
        "concurrency": {"pools": {"granularity": "op", "default_limit": deployment.workers}},
        "run_monitoring": {"enabled": True, "free_slots_after_run_end_seconds": 60},
        "run_retries": {"enabled": True, "max_retries": _RUN_RETRIES},
        "retention": {"sensor": {"purge_after_days": {"skipped": 7}}},
    }
    if deployment.database:
        settings["storage"] = {"postgres": {"postgres_url": {"env": _DATABASE_VARIABLE}}}
    if deployment.broker and store.storage.is_remote:
        # Workers would write their output under a path of this machine.
        settings["compute_logs"] = {
            "module": "dagster._core.storage.noop_compute_log_manager",
            "class": "NoOpComputeLogManager",
        }
    _home(store.storage).mkdir(exist_ok=True)
    text = f"# Sweepmark writes this file anew at each start.\n{yaml.safe_dump(settings)}"
    (_home(store.storage) / "dagster.yaml").write_text(text, encoding="utf-8")


def _fail_abandoned_runs(instance: dg.DagsterInstance) -> None:
    """Dagster cannot tell that the process of a run died with its machine. Once failed, the run is retried."""
    under_way = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=under_way)):
        instance.report_run_failed(run, "Dagster was stopped during this run.")
        instance.event_log_storage.free_concurrency_slots_for_run(run.run_id)
