"""Runs a sweep's shards in several processes of this machine."""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from crawler.engine.settings import NetworkSettings
from orchestration.retrying import Retry
from orchestration.shards import scan_shards
from warehouse.errors import UsageError
from warehouse.store.store import Store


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
        arguments = (store, sweep, range(number, shards, workers), network, workers, retry, sender)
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
                    report = _cause_of_death(processes[ready].exitcode or 0)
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


def _cause_of_death(exit_code: int) -> WorkerDiedError | None:
    if not exit_code:
        return None
    cause = f"ended with exit code {exit_code}" if exit_code > 0 else f"was ended by {signal.Signals(-exit_code).name}"
    cause = "was killed, perhaps for lack of memory" if exit_code == -signal.SIGKILL else cause
    return WorkerDiedError(f"A worker {cause}; run the command again to resume.")


def _work(
    store: Store,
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
        scan_shards(store.sweep(sweep), shards, network, report, workers, retry)
    except (KeyboardInterrupt, UsageError, OSError) as error:
        with suppress(BrokenPipeError):
            sender.send(error)
    except Exception as error:
        # Not every exception can be pickled, so print the traceback here and send only the message.
        traceback.print_exc()
        cause = traceback.format_exception_only(error)[0].strip()
        with suppress(BrokenPipeError):
            sender.send(WorkerDiedError(f"A worker failed ({cause}); run the command again to resume."))
