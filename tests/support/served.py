"""Runs the service on loopback: as the command, or in a thread with limits of the test's choosing."""

import re
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

import httpx

from sweepmark.service.app import create_app, listen, server_for
from sweepmark.service.state import Service
from tests.support.harness import command

AS_BROWSER = {"Accept": "text/html"}


def client_of(origin):
    return httpx.Client(base_url=origin, timeout=300, trust_env=False)


@contextmanager
def served_by_command(store, *flags):
    with subprocess.Popen(
        command("serve", "--store", store, "--port", 0, *flags), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            with client_of(re.search(r"http://\S+", process.stdout.readline())[0]) as client:
                client.pid = process.pid
                yield client
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(120)


@contextmanager
def served_in_thread(store, network, limits, published=("*",), port=0):
    """As behind a proxy, so that X-Forwarded-For can stand for a client."""
    server = server_for(create_app(Service(store, network, limits, published), "127.0.0.1"), behind_proxy=True)
    with listen("127.0.0.1", port) as listener, client_of(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()


def eventually(answer, seconds=240):
    """Returns the first true answer."""
    deadline = time.monotonic() + seconds
    while not (answered := answer()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return answered
