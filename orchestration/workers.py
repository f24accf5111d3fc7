"""Runs a sweep's shards in several processes of this machine."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from crawler.settings import NetworkSettings
from orchestration.retrying import Retry
from orchestration.shards import scan_shards
from warehouse.errors import UsageError
from warehouse.store import Store


class WorkerDiedError(UsageError):
    pass


def scan_in_processes(
    store: Store,
    sweep: str,
    shards: int,
    network: NetworkSettings,
    on_scan: Callable[[], None],
    workers: int,
    retry: Retry | None,
) -> None:
    """Raises the first error of any worker, once all have committed what they had and ended."""
    context = multiprocessing.get_context("spawn")
    processes = {}
    for number in range(workers):
        reports, sender = context.Pipe(duplex=False)
        arguments = (store.root, sweep, range(number, shards, workers), network, workers, retry, sender)
        processes[reports] = context.Process(target=_work, args=arguments)
        processes[reports].start()
        sender.close()
    errors: list[BaseException] = []
    running = list(processes)
    while running:
        try:
            for ready in wait(running):
                assert isinstance(ready, Connection)
                try:
                    report = ready.recv()
                except EOFError:
                    running.remove(ready)
                    processes[ready].join()
                    died = WorkerDiedError(
                        "A worker was killed, perhaps for lack of memory; run the command again to resume."
                    )
                    report = died if processes[ready].exitcode else False
                if report is True:
                    on_scan()
                elif report:
                    raise report
        except BaseException as error:
            errors.append(error)
            for reports in running:
                processes[reports].terminate()
    if errors:
        raise errors[0]


def _work(
    root: Path,
    sweep: str,
    shards: range,
    network: NetworkSettings,
    workers: int,
    retry: Retry | None,
    sender: Connection,
) -> None:
    """Sends True for each scan, and then the error that ended it, if any."""

    def report() -> None:
        try:
            sender.send(True)
        except BrokenPipeError:
            # The command is gone, so commit what is done and end.
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        scan_shards(Store(root).sweep(sweep), shards, network, report, workers, retry)
    except (KeyboardInterrupt, UsageError, OSError) as error:
        with suppress(BrokenPipeError):
            sender.send(error)
