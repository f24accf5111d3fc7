"""Waits for what another thread or process is to bring about."""

import time
from contextlib import suppress


def wait_for(condition, seconds=480, every=0.5):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(every)
    raise TimeoutError
