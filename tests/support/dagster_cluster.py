"""Redis, PostgreSQL and Sweepmark's Dagster commands as real processes on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from crawler.engine.process import kill_tree
from tests.support.harness import command, program
from tests.support.waiting import wait_for

LAUNCH = """mutation($sweep: String!, $selector: JobOrPipelineSelector!) {
    launchRun(executionParams: {
        selector: $selector, executionMetadata: {tags: [{key: "dagster/partition", value: $sweep}]}
    }) { ... on LaunchRunSuccess { run { id } } ... on Error { message } }
}"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(arguments, folder, name, stop=None, **options):
    """Its output is printed at the end, which pytest shows if the test failed."""
    log = Path(folder, f"{name}.log")
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, arguments)), cwd=folder, stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        if stop:
            process.send_signal(stop)
            process.wait(120)
        elif process.poll() is None:
            kill_tree(process.pid)
        process.wait()
        print(f"--- {name}\n{log.read_text()[-6000:]}")


@contextmanager
def redis(folder):
    port = free_port()
    with running([program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""], folder, "redis"):
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def postgresql():
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs = initdb.parent if initdb else pytest.skip("missing program: postgresql")
    # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    port = free_port()
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        setup = [initdb, "--no-sync", "--auth=trust", "--encoding=UTF8", "--username=sweepmark", "data"]
        subprocess.run(setup, cwd=folder, user=user, check=True, capture_output=True)
        server = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""]
        with running(server, folder, "postgresql", signal.SIGQUIT, user=user):
            wait_for(lambda: not subprocess.call([programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]))
            yield f"postgresql://sweepmark@127.0.0.1:{port}/postgres"


class Ui:
    """What the page in a browser asks of the web server."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def ask(self, query, **variables):
        body = json.dumps({"query": query, "variables": variables}).encode()
        request = Request(f"{self.url}/graphql", body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return json.load(response)["data"]

    def launch(self, sweep):
        repository = {"repositoryLocationName": "sweepmark.dagster_location", "repositoryName": "__repository__"}
        add = """mutation($sweep: String!, $repository: RepositorySelector!) {
            addDynamicPartition(repositorySelector: $repository, partitionsDefName: "sweeps", partitionKey: $sweep) { __typename }
        }"""
        self.ask(add, sweep=sweep, repository=repository)
        return self.ask(LAUNCH, sweep=sweep, selector=repository | {"jobName": "sweep"})["launchRun"]["run"]["id"]

    def end_of(self, run):
        query = "query($id: ID!) { runOrError(runId: $id) { ... on Run { id status } } }"

        def ended():
            state = self.ask(query, id=run)["runOrError"]
            return state["status"] in ("SUCCESS", "FAILURE", "CANCELED") and state

        return wait_for(ended)

    def step_starts(self, run):
        query = "query($id: ID!) { logsForRun(runId: $id) { ... on EventConnection { events { ... on ExecutionStepStartEvent { stepKey } } } } }"
        return Counter(event["stepKey"] for event in self.ask(query, id=run)["logsForRun"]["events"] if event)


@contextmanager
def ui(folder, *options):
    opened = Ui(port := free_port())
    with running(command("dagster", "ui", "--port", port, *options), folder, "ui") as process:
        wait_for(lambda: process.poll() is not None or opened.ask("{ version }"))
        assert process.poll() is None
        yield opened
