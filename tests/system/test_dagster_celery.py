"""A sweep on two real Celery workers, one of which is killed."""

import asyncio
import os
import signal
from contextlib import ExitStack

import psutil
from aiohttp import web as http

from sweepmark.demo.sites import Reply
from tests.support import dagster_cluster as cluster
from tests.support.harness import command, query, sweep, write_list
from tests.support.waiting import wait_for

WORKER_TIMEOUT = 6
RESULT = "SELECT target, score, grade, blocked_reason, fingerprint FROM scores ORDER BY target"


def has_port(worker, port):
    return any(each.laddr.port == port for child in psutil.Process(worker.pid).children() for each in child.net_connections())  # fmt: skip


def test_a_killed_worker_changes_nothing_in_the_result(web, tmp_path):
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
            port = request.transport.get_extra_info("peername")[1]
            killed.append(next(worker for worker in workers if has_port(worker, port)))
            os.killpg(killed[0].pid, signal.SIGKILL)
        else:
            # The step outlasts the timeout, and must not be taken from a worker that lives.
            waited.append(await asyncio.sleep(WORKER_TIMEOUT + 3))
        return http.Response(text="# Fatal\n")

    fatal.routes["/llms.txt"] = kill_the_first_to_ask
    write_list(tmp_path, [site.origin for site in web.sites.values()])
    with ExitStack() as stack:
        broker, database = stack.enter_context(cluster.redis(tmp_path)), stack.enter_context(cluster.postgresql())
        (tmp_path / "sweepmark.toml").write_text(f"""
            allow_net = "127.0.0.1/32"
            nameserver = "127.0.0.1:{web.dns_port}"
            [dagster]
            workers = 2
            broker = "{broker}"
            database = "{database}"
            worker_timeout = {WORKER_TIMEOUT}
            [schedule.monthly]
            list = "sites.txt"
        """)
        for name in ("one", "other"):
            workers.append(stack.enter_context(cluster.running(command("dagster", "worker"), tmp_path, name)))
        ui = stack.enter_context(cluster.ui(tmp_path))
        wait_for(lambda: all(psutil.Process(worker.pid).children() for worker in workers))
        run = ui.end_of(ui.launch("monthly-1"))
        starts = ui.step_starts(run["id"])

    assert (run["status"], len(killed), len(waited)) == ("SUCCESS", 1, 1)
    assert sorted(count for step, count in starts.items() if "scan_shard" in step) == [1, 2]
    store = tmp_path / "sweepmark-store"
    assert query(store, RESULT) == query(expected.store, RESULT)
    assert query(store, "SELECT count(*), count(DISTINCT target) FROM scan_attempts") == [(24, 24)]
    assert query(store, "SELECT finished_at IS NOT NULL FROM sweeps") == [(True,)]
    assert (store / "reports" / "monthly-1" / "index.html").is_file()
    assert database not in (store / "dagster" / "dagster.yaml").read_text()
