"""Runs a job in a process of its own, so that it cannot stall the pages, crash them or keep its memory."""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from warehouse.errors import UsageError

Result = TypeVar("Result")


class JobError(Exception):
    """Its message is for the operator, since it may name paths."""


class Processes:
    def __init__(self) -> None:
        self._running: set[BaseProcess] = set()
        self._is_stopped = False
        self._lock = threading.Lock()

    def run(self, job: Callable[[], Result]) -> Result:
        context = multiprocessing.get_context("spawn")
        answers, sender = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=(job, sender))
        with answers:
            with sender, self._lock:
                if self._is_stopped:
                    raise JobError("The service is stopping.")
                process.start()
                self._running.add(process)
            try:
                answer: Result | JobError = answers.recv()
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
    try:
        answer = job()
    except (UsageError, OSError) as error:
        answer = JobError(str(error))
    except KeyboardInterrupt:
        answer = JobError("The service is stopping.")
    with suppress(BrokenPipeError):
        sender.send(answer)
