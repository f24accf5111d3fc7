"""A sweep into a bucket on two real Celery workers that have no network or folder in common. One of them is killed."""

import asyncio
import os
import signal
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from aiohttp import web as http

from sweepmark.demo.sites import Reply
from tests.support import dagster_cluster as cluster
from tests.support.harness import command, program, query, sweep
from tests.support.own_machine import UNSHARE, own_machine
from tests.support.waiting import wait_for
from warehouse.store.store import storage_at

WORKER_TIMEOUT = 6
RESULT = "SELECT target, score, grade, blocked_reason, fingerprint FROM scores ORDER BY target"


def test_a_killed_worker_changes_nothing_in_the_result(web, tmp_path, bucket, s3_port):
    if subprocess.run([program(UNSHARE[0]), *UNSHARE[1:], "true"], capture_output=True).returncode:
        pytest.skip("missing program: an unshare that may make user namespaces")
    for number in range(24):
        site = web.add(f"site-{number}.test", scheme="http")
        site.words = 40 * number
        site.robots += ["User-agent: *", "Disallow: /"][: number % 3]
    fatal = web.sites["site-0.test"]
    fatal.routes["/llms.txt"] = Reply("# Fatal\n")
    expected = sweep(web, tmp_path / "by-hand")
    workers, killed, waited = [], [], []

    async def kill_the_first_to_ask(request):
        if not killed:
            ports = tuple(request.transport.get_extra_info(end)[1] for end in ("peername", "sockname"))
            killed.append(next(worker for worker in workers if ports in worker.ports))
            os.killpg(killed[0].pid, signal.SIGKILL)
        else:
            # The step outlasts the timeout, and must not be taken from a worker that lives.
            waited.append(await asyncio.sleep(WORKER_TIMEOUT + 3))
        return http.Response(text="# Fatal\n")

    fatal.routes["/llms.txt"] = kill_the_first_to_ask
    (storage := storage_at(bucket)).create("lists/sites.txt", (tmp_path / "by-hand" / "sites.txt").read_text())
    with ExitStack() as stack:
        broker, database = stack.enter_context(cluster.redis(tmp_path)), stack.enter_context(cluster.postgresql())
        settings = f"""
            allow_net = "127.0.0.1/32"
            nameserver = "127.0.0.1:{web.dns_port}"
            [dagster]
            workers = 2
            broker = "{broker}"
            database = "{database}"
            worker_timeout = {WORKER_TIMEOUT}
            [schedule.monthly]
            list = "{bucket}/lists/sites.txt"
        """
        (tmp_path / "sweepmark.toml").write_text(settings)
        ports = [s3_port, *(urlsplit(each).port for each in (broker, database, fatal.origin))]
        for name in ("one", "other"):
            start = partial(cluster.running, folder=tmp_path, name=name)
            worker = command("dagster", "worker", "--store", bucket)
            machine = own_machine(start, worker, tmp_path, {"sweepmark.toml": settings}, ports, web.dns_port)
            workers.append(stack.enter_context(machine))
        ui = stack.enter_context(cluster.ui(tmp_path, "--store", bucket))
        wait_for(lambda: all(psutil.Process(worker.pid).children() for worker in workers))
        assert len({Path(f"/proc/{pid}/ns/net").readlink() for pid in ("self", *(each.pid for each in workers))}) == 3
        run = ui.end_of(ui.launch("monthly-1"))
        starts = ui.step_starts(run["id"])
        (survivor,) = set(workers) - set(killed)
        assert [path.name for path in Path(f"/proc/{survivor.pid}/root{tmp_path}").iterdir()] == ["worker"]

    assert (run["status"], len(killed), len(waited)) == ("SUCCESS", 1, 1)
    assert sorted(count for step, count in starts.items() if "scan_shard" in step) == [1, 2]
    assert query(bucket, RESULT) == query(expected.store, RESULT)
    assert query(bucket, "SELECT count(*), count(DISTINCT target) FROM scan_attempts") == [(24, 24)]
    assert query(bucket, "SELECT finished_at IS NOT NULL FROM sweeps") == [(True,)]
    assert b"<html" in storage.read("reports/monthly-1/index.html")
    assert database not in (storage.local_folder / "dagster" / "dagster.yaml").read_text()
