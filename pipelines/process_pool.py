"""Runs CPU-bound calls without side effects in several processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from warehouse.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def in_processes(function: Callable[[T], R], tasks: Iterable[T], workers: int) -> Iterator[Iterator[R]]:
    """Gives the results in the order of the tasks. The function, tasks and results must be picklable."""
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _end_with_command)
    try:
        yield pool.map(function, tasks)
    except BrokenProcessPool:
        raise UsageError("A worker was killed, perhaps for lack of memory; run again with fewer --workers.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def when_parent_ends(action: Callable[[], object]) -> None:
    """Has a thread of this worker call `action` once the process that started the worker is gone."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    threading.Thread(target=wait, daemon=True).start()


def _end_with_command() -> None:
    """Makes a worker exit at once on Ctrl-C, or when the command is killed. That is safe, as it writes nothing."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    when_parent_ends(lambda: os._exit(1))
