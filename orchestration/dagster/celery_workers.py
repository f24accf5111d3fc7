"""Celery over Redis, set up so that the step of a worker that dies is handed to another.

As it comes, Celery acknowledges a task before running it, so a killed worker's step is lost and its run waits for ever.
Acknowledged late, the task stays in Redis, which hands it out again once the visibility timeout has passed. That
happens whether or not its worker lives, and a shard may take hours. So the timeout is short, and a worker that lives
keeps renewing it.
"""

import multiprocessing
import secrets
import socket
from concurrent.futures import ProcessPoolExecutor
from time import time
from typing import Any
from warnings import filterwarnings

import dagster as dg
import psycopg2
from celery import bootsteps
from celery.exceptions import DuplicateTaskNameWarning
from celery.worker import state
from dagster_celery import celery_executor
from dagster_celery.config import DEFAULT_CONFIG
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task
from redis import Redis, RedisError

from orchestration.dagster.settings import Deployment
from pipelines.urls import without_credentials
from warehouse.errors import UsageError
from warehouse.sql import first_line
from warehouse.store.store import require_store

_DELIVERY_TIMES = "unacked_index"
_CONNECT_SECONDS = 30
_IMPORTED_BEFORE_FORKING = ["orchestration.dagster.definitions", "dagster_postgres"]


def _celery_settings(deployment: Deployment) -> dict[str, Any]:
    return {
        "task_acks_late": True,
        "task_reject_on_worker_lost": True,
        "broker_connection_max_retries": None,
        "result_backend_always_retry": True,
        "broker_transport_options": {
            "visibility_timeout": deployment.worker_timeout,
            "unacked_index_key": _DELIVERY_TIMES,
            # By default Redis is searched for overdue tasks every 100 s, and a worker killed at it blocks that for 300.
            "unacked_restore_interval": deployment.worker_timeout // 3,
            "unacked_restore_throttle": 1,
            "unacked_mutex_expire": deployment.worker_timeout,
        },
    }


def executor(deployment: Deployment) -> dg.ExecutorDefinition:
    """Results go through Redis too, since the default backend loses those that come while the run is not connected."""
    # The executor declares its task anew for each step, which Celery remarks on.
    filterwarnings("ignore", category=DuplicateTaskNameWarning)
    configured: dg.ExecutorDefinition = celery_executor.configured(
        {"broker": deployment.broker, "backend": deployment.broker, "config_source": _celery_settings(deployment)}
    )
    return configured


def require_servers(deployment: Deployment) -> None:
    """Dagster and Celery would wait for these, and then end in a traceback."""
    try:
        psycopg2.connect(deployment.database, connect_timeout=_CONNECT_SECONDS).close()
        if deployment.broker:
            Redis.from_url(deployment.broker, socket_timeout=_CONNECT_SECONDS).ping()
    except (psycopg2.Error, RedisError, ValueError) as error:
        name = "database" if isinstance(error, psycopg2.Error) else "broker"
        cause = without_credentials(first_line(error))
        raise UsageError(f"The {name} cannot be used ({cause}); start it, or correct sweepmark.toml.") from None


def run_worker(store: str, deployment: Deployment, processes: int) -> int:
    """Returns its exit code."""
    assert deployment.broker
    # Each step is a fork of this process, and could not use a bucket if this one had.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        apart.submit(require_store, store).result()
    redis = Redis.from_url(deployment.broker, socket_timeout=deployment.worker_timeout / 3)

    def renew() -> None:
        if tags := [request.message.delivery_tag for request in state.reserved_requests]:
            redis.zadd(_DELIVERY_TIMES, dict.fromkeys(tags, time()), xx=True)

    class Renewal(bootsteps.StartStopStep):  # type: ignore[misc]
        requires = ("celery.worker.components:Timer",)

        def start(self, worker: Any) -> None:
            worker.timer.call_repeatedly(deployment.worker_timeout / 3, renew)

    settings = DEFAULT_CONFIG | _celery_settings(deployment)
    servers = {"broker": deployment.broker, "backend": deployment.broker}
    app = make_app(servers | {"config_source": settings, "include": _IMPORTED_BEFORE_FORKING})
    app.steps["worker"].add(Renewal)
    # An error that reaches Celery does not come from the step, but from something like a restarting database.
    create_task(app, autoretry_for=(Exception,), max_retries=20, retry_backoff=True)
    worker = app.Worker(
        hostname=f"{secrets.token_hex(3)}@{socket.gethostname()}",
        concurrency=processes,
        # A new process for each step reads sweepmark.toml and the exclusions anew, and gives its memory back.
        max_tasks_per_child=1,
        loglevel="WARNING",
        redirect_stdouts=False,
    )
    worker.start()
    return int(worker.exitcode or 0)
