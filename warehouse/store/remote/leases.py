"""Leases in a bucket. Each holder keeps rewriting a file of its own, `locks/NAME/ID.MODE.SECONDS`.

A command writes its file and then lists the others, so of two rivals at least one sees the other and gives way. A
file's age is taken from the server's times alone, so the machines' clocks need not agree. Leases only keep commands out
of each other's way: it is the manifests that keep data safe from a holder which has stalled.
"""

import random
import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count

from warehouse.errors import UsageError
from warehouse.files import locked
from warehouse.store.remote.reading import RemoteError, RemoteStorage

_HOLDER = re.compile(r"([0-9a-f]+)\.(shared|exclusive)\.(\d+)")
# Two commands that start at the same moment may both give way, so each tries several times.
_TRIES = 3


class LeaseLostError(UsageError):
    pass


class Lease:
    def __init__(self, storage: RemoteStorage, name: str, *, shared: bool) -> None:
        self._storage, self._name, self._shared, self._seconds = storage, name, shared, storage.lease_seconds
        self._id = secrets.token_hex(8)
        self._key = f"locks/{name}/{self._id}.{'shared' if shared else 'exclusive'}.{self._seconds}"
        self._local_locks = storage.local_folder / "leases"
        self._renewed = 0.0
        self._is_lost = False
        self._renewing, self._ended = threading.Lock(), threading.Event()

    @contextmanager
    def holding(self, *, wait: bool) -> Iterator[bool]:
        with locked(self._local_locks / self._id):
            try:
                if acquired := self._acquire(wait=wait):
                    threading.Thread(target=self._keep, daemon=True).start()
                yield acquired
            finally:
                self._ended.set()
                with self._renewing, suppress(RemoteError):
                    self._remove(self._key, self._id)

    def confirm(self) -> None:
        """Raises if another command has taken the lease."""
        if self._is_late() and not self._is_lost:
            self._renew()
        if self._is_lost:
            raise LeaseLostError(
                f"This command stalled or was cut off from {self._storage.location}, and another took over its lease "
                f"on {self._name}; let that one finish, and run this one again."
            )

    def _acquire(self, *, wait: bool) -> bool:
        for tries in count() if wait else range(_TRIES):
            time.sleep(random.uniform(0, min(0.2 * tries, 4)))
            self._renewed = self._write()
            if not self._has_rival():
                return True
            with self._storage.asking(self._key):
                self._storage.client.delete(self._key)
        return False

    def _keep(self) -> None:
        while not self._ended.wait(self._seconds / 6):
            with suppress(RemoteError):
                self._renew()

    def _is_late(self) -> bool:
        """Returns whether the renewal is overdue. It uses the wall clock, which runs on while a laptop sleeps."""
        return time.time() - self._renewed > self._seconds / 2

    def _renew(self) -> None:
        """A late holder keeps its lease if no other command has taken it meanwhile."""
        with self._renewing:
            if self._ended.is_set() or self._is_lost:
                return
            if self._is_late() and self._storage.read(self._key) is None:
                self._is_lost = True
                return
            started = self._write()
            self._is_lost = self._is_late() and self._has_rival()
            self._renewed = started

    def _write(self) -> float:
        started = time.time()
        with self._storage.asking(self._key):
            self._storage.client.put(self._key, str(started).encode())
        return started

    def _has_rival(self) -> bool:
        """Returns whether another command holds a conflicting lease. It also removes the files of dead holders."""
        with self._storage.asking(self._key):
            listing = self._storage.client.list(f"locks/{self._name}").collect()
        written = {each["path"]: each["last_modified"] for each in listing}
        if (now := written.pop(self._key, None)) is None:
            return True
        for key, last in written.items():
            if not (holder := _HOLDER.fullmatch(key.rpartition("/")[2])) or (self._shared and holder[2] == "shared"):
                continue
            if (now - last).total_seconds() <= int(holder[3]) and not self._died_here(holder[1]):
                return True
            self._remove(key, holder[1])
        return False

    def _died_here(self, holder: str) -> bool:
        """Returns whether the holder ran on this machine and has died. Each holder also holds a local lock, so a killed
        command can be run again without waiting for its lease to expire.
        """
        if not (path := self._local_locks / holder).exists():
            return False
        with locked(path, wait=False) as is_free:
            return is_free

    def _remove(self, key: str, holder: str) -> None:
        with self._storage.asking(key):
            self._storage.client.delete(key)
        (self._local_locks / holder).unlink(missing_ok=True)
