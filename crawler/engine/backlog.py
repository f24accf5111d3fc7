"""Chooses the next target, so that sites which queue for one address do not keep the others waiting."""

from collections import deque
from collections.abc import Iterable
from time import monotonic
from typing import Any

from crawler.engine.pacing import Pacing

Row = dict[str, Any]

RELEASE_SECONDS = 0.02
"""The least time between two starts of an address's waiting targets, since a scan takes a moment to show its load."""
# A row takes about a kilobyte.
_MOST_PUT_OFF = 20_000


class Backlog:
    """The rows that are yet to be scanned: the rest of the list, and those put off because their address was busy."""

    def __init__(self, rows: Iterable[Row], pacing: Pacing) -> None:
        self.put_off_count = 0
        self._rows = iter(rows)
        self._pacing = pacing
        self._put_off: dict[str, deque[Row]] = {}
        self._released_at: dict[str, float] = {}

    def take(self) -> Row | None:
        """Returns the next row, or None if no row should start now. `put_off_count` says how many still wait."""
        now = monotonic()
        for address, rows in self._put_off.items():
            if now >= self._released_at[address] + RELEASE_SECONDS and not self._pacing.is_busy(address):
                self._released_at[address] = now
                self.put_off_count -= 1
                if len(rows) == 1:
                    del self._put_off[address], self._released_at[address]
                return rows.popleft()
        if self.put_off_count >= _MOST_PUT_OFF:
            return None
        row = next(self._rows, None)
        self._pacing.others_wait = row is not None
        return row

    def put_off(self, row: Row, address: str) -> None:
        self._put_off.setdefault(address, deque()).append(row)
        self._released_at.setdefault(address, 0.0)
        self.put_off_count += 1
