"""A unit test opens no socket and starts no process."""

import sys

import pytest

OUTSIDE = {"socket.bind", "socket.connect", "socket.sendto", "subprocess.Popen", "os.fork", "os.posix_spawn"}
events = []
sys.addaudithook(lambda event, _: events.append(event) if event in OUTSIDE else None)


@pytest.fixture(autouse=True)
def stays_in_this_process():
    events.clear()
    yield
    assert events == [], "This test belongs in tests/integration or tests/system."
