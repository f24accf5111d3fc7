"""Runs a job in a process of its own, so that it cannot stall the pages, crash them or keep its memory."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from pipelines.process_pool import when_parent_ends
from warehouse.errors import UsageError

Result = TypeVar("Result")
_IDLE_SECONDS = 2
_IDLE_SHARE = 0.05
_IDLE = "idle"
# Workers are forked from a process that has imported these, so a job pays for no imports and shares their memory.
_PRELOADED = ["orchestration.single_scans", "crawler.site.spider", "sweepmark.site.kind", __name__]


class JobError(Exception):
    """Its message is for the operator, since it may name paths."""


class Processes:
    def __init__(self) -> None:
        self._running: set[BaseProcess] = set()
        self._is_stopped = False
        self._lock = threading.Lock()

    def run(self, job: Callable[[], Result], on_idle: Callable[[], None] = lambda: None) -> Result:
        """`on_idle` is called once, if the job goes on for a while with next to no use of the processor."""
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
        answers, sender = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=(job, sender))
        with answers:
            with sender, self._lock:
                if self._is_stopped:
                    raise JobError("The service is stopping.")
                process.start()
                self._running.add(process)
            try:
                if (message := answers.recv()) == _IDLE:
                    on_idle()
                    message = answers.recv()
                answer: Result | JobError = message[0]
            except EOFError:
                answer = JobError("A worker ended without an answer.")
        process.join()
        with self._lock:
            self._running.remove(process)
        if isinstance(answer, JobError):
            raise answer
        return answer

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            for process in self._running:
                process.terminate()


def _work(job: Callable[[], Any], sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A service that is killed cannot stop its workers, and the next one takes their scans to be interrupted.
    when_parent_ends(lambda: os.kill(os.getpid(), signal.SIGTERM))
    ended = threading.Event()
    watcher = threading.Thread(target=_report_idleness, args=(sender, ended), daemon=True)
    watcher.start()
    try:
        answer = job()
    except (UsageError, OSError) as error:
        answer = JobError(str(error))
    except KeyboardInterrupt:
        answer = JobError("The service is stopping.")
    ended.set()
    watcher.join()
    with suppress(BrokenPipeError):
        sender.send([answer])


def _report_idleness(sender: Connection, ended: threading.Event) -> None:
    used = time.process_time()
    while not ended.wait(_IDLE_SECONDS):
        before, used = used, time.process_time()
        if used - before < _IDLE_SHARE * _IDLE_SECONDS:
            with suppress(BrokenPipeError):
                sender.send(_IDLE)
            return
