"""Durable writes and advisory locks on a POSIX file system."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Gives a free name in the same folder, so that the finished file can take its place atomically."""
    scratch = path.with_name(f".writing-{secrets.token_hex(8)}{path.suffix}")
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


def create_exclusively(path: Path, content: str) -> bool:
    """Makes the file appear whole or not at all. Returns False if it is already there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_beside(path) as scratch:
        scratch.write_text(content, encoding="utf-8")
        sync(scratch)
        try:
            # Unlike O_EXCL, a link never shows a half-written file.
            os.link(scratch, path)
        except FileExistsError:
            return False
    sync(path.parent)
    return True


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[bool]:
    """Holds a lock that dies with the process. Yields False if it is taken and `wait` is off."""
    path.parent.mkdir(exist_ok=True)
    with path.open("a+") as handle:
        try:
            fcntl.flock(handle, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
            acquired = True
        except BlockingIOError:
            acquired = False
        yield acquired
