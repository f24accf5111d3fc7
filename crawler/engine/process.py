"""Runs a child process, and stops it when it and its children pass a limit on output, memory, disk or processes."""

import asyncio
import os
import signal
import subprocess
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any, cast

import psutil
import uvloop

from pipelines.formats.shapes import utf8

MIB = 2**20
_STDERR_BYTES = 2**16
_WATCH_SECONDS = 0.25
_EXIT_SECONDS = 0.002
PROCESSES, MEMORY, DISK, OUTPUT = "processes", "memory", "disk", "output"


@dataclass(frozen=True)
class ProcessLimits:
    memory_bytes: int = 2048 * MIB
    processes: int = 128
    install_bytes: int = 4096 * MIB
    """The most that it may write to disk."""
    output_bytes: int = 8 * MIB


class _Tail(asyncio.Protocol):
    def __init__(self, limit: int, overflow: Callable[[], None]) -> None:
        self.data, self.closed = b"", asyncio.Event()
        self._left, self._overflow = limit, overflow

    def data_received(self, data: bytes) -> None:
        self.data = (self.data + data)[-_STDERR_BYTES:]
        self._left -= len(data)
        if self._left < 0:
            self._overflow()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


class Process:
    stdin: asyncio.WriteTransport

    def __init__(self, child: "subprocess.Popen[bytes]", limits: ProcessLimits) -> None:
        self._child, self._limits = child, limits
        self.stdout = asyncio.StreamReader(limits.output_bytes)
        self.tail = _Tail(limits.output_bytes, lambda: self.stop(OUTPUT))
        self.over: str | None = None
        """The limit for which it was stopped."""

    @property
    def stderr(self) -> str:
        return utf8(self.tail.data)

    def stop(self, over: str | None = None) -> None:
        self.over = self.over or over
        if self._child.poll() is None:
            os.killpg(self._child.pid, signal.SIGKILL)

    async def wait(self) -> int:
        """Its exit status."""
        await self.tail.closed.wait()
        while (status := self._child.poll()) is None:
            await asyncio.sleep(_EXIT_SECONDS)
        return status

    def check(self, *, writes_to_disk: bool = False) -> None:
        """Applies the limits to the whole process tree. The kernel's own limits apply to each process separately."""
        if self._child.poll() is not None:
            return
        family, limits = _process_tree(self._child.pid), self._limits
        counts_writes = writes_to_disk and psutil.LINUX
        if len(family) > limits.processes:
            self.stop(PROCESSES)
        elif _total(family, lambda each: each.memory_info().rss) > limits.memory_bytes:
            self.stop(MEMORY)
        elif counts_writes and _total(family, lambda each: each.io_counters().write_chars) > limits.install_bytes:
            self.stop(DISK)

    def excess(self) -> str:
        limits = self._limits
        return {
            PROCESSES: f"started more than {limits.processes} processes",
            MEMORY: f"took more than {limits.memory_bytes // MIB} MiB of memory",
            DISK: f"wrote more than {limits.install_bytes // MIB} MiB to disk",
            OUTPUT: f"printed more than {limits.output_bytes // MIB} MiB",
        }[self.over or OUTPUT]


def _process_tree(pid: int) -> list[psutil.Process]:
    """A process and its descendants, including those that have left its process group, as Chromium does."""
    try:
        root = psutil.Process(pid)
        return [*root.children(recursive=True), root]
    except psutil.NoSuchProcess:
        return []


def _total(processes: list[psutil.Process], measure: Callable[[psutil.Process], int]) -> int:
    """Skips the processes that have ended meanwhile."""
    amount = 0
    for process in processes:
        with suppress(psutil.Error):
            amount += measure(process)
    return amount


def resident_bytes(pid: int) -> int:
    return _total(_process_tree(pid), lambda process: process.memory_info().rss)


def kill_tree(pid: int) -> None:
    for process in _process_tree(pid):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def handed_over(pipe: IO[bytes] | None) -> IO[bytes]:
    """Closes a pipe, and returns a copy for the event loop to own."""
    # uvloop closes the descriptor and then the file, whose number another thread may have been given meanwhile.
    closed_by_file = not isinstance(asyncio.get_running_loop(), uvloop.Loop)
    with cast("IO[bytes]", pipe) as ours:
        return open(os.dup(ours.fileno()), ours.mode, buffering=0, closefd=closed_by_file)


@asynccontextmanager
async def started(
    command: list[str], limits: ProcessLimits, *, writes_to_disk: bool = False, **options: Any
) -> AsyncIterator[Process]:
    """uvloop's own subprocesses take no umask, and copy the whole of this process to start."""
    loop, pipe = asyncio.get_running_loop(), subprocess.PIPE
    child = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True, umask=0o022, **options
    )
    process = Process(child, limits)

    async def watch() -> None:
        while not process.over:
            await asyncio.sleep(_WATCH_SECONDS)
            process.check(writes_to_disk=writes_to_disk)

    with ExitStack() as stack:
        stack.callback(child.wait)
        stack.callback(process.stop)
        for stream, protocol in (
            (child.stdout, asyncio.StreamReaderProtocol(process.stdout)),
            (child.stderr, process.tail),
        ):
            reading, _ = await loop.connect_read_pipe(lambda protocol=protocol: protocol, handed_over(stream))  # type: ignore[misc]
            stack.callback(reading.close)
        process.stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, handed_over(child.stdin))
        stack.callback(lambda: None if process.stdin.is_closing() else process.stdin.abort())
        stack.callback(asyncio.create_task(watch()).cancel)
        yield process
