"""Counts scans over a sliding window, by who asks and by whom they reach."""

import ipaddress
import math
from collections import deque
from collections.abc import Callable
from time import monotonic


def client_key(address: str) -> str:
    """One subscriber holds a whole IPv6 /64, so it counts as one client."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


class Quota:
    """Only scans that were let in are kept, so it never holds more than the queue can work off in a window."""

    def __init__(self, scans: int, seconds: int, clock: Callable[[], float] = monotonic) -> None:
        self._scans = scans
        self._seconds = seconds
        self._clock = clock
        self._spent: deque[tuple[float, str]] = deque()

    def wait(self, key: str) -> int:
        """Seconds until the key may have another scan."""
        now = self._clock()
        while self._spent and self._spent[0][0] <= now:
            self._spent.popleft()
        ends = [end for end, spender in self._spent if spender == key]
        return math.ceil(ends[0] - now) if len(ends) >= self._scans else 0

    def spend(self, key: str) -> None:
        self._spent.append((self._clock() + self._seconds, key))
