"""The benchmarks' web: nginx on 2,000 loopback addresses, each with a 60 KB homepage of its own, and a name server."""

import asyncio
import itertools
import json
import multiprocessing
import os
import random
import shutil
import socket
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import trustme
import uvloop

ADDRESSES = 2000
DOMAIN = "bench.test"
SITEMAP_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def address_of(number):
    return f"127.77.{number % ADDRESSES // 250}.{number % 250 + 1}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def homepage(number, vocabulary, frequencies):
    chance = random.Random(number)

    def words(count):
        return " ".join(chance.choices(vocabulary, cum_weights=frequencies, k=count))

    head = (
        f'<title>{words(5)}</title><meta name="description" content="{words(20)}"><script type="application/ld+json">'
        f'{{"@context": "https://schema.org", "@type": "Organization", "name": "{words(2)}"}}</script>'
    )
    page = f'<!doctype html><html lang="en"><head>{head}</head><body><main><h1>{words(4)}</h1>'
    while len(page) < 60_000:
        link = f'<a href="/{words(2).replace(" ", "/")}">{words(3)}</a>'
        page += f'<div class="card {words(1)}"><h2>{link}</h2><p>{words(18)}</p></div>'
    return page + "</main></body></html>"


def answer_names(listener):
    """sN.<anything>.test has the address of site N, and no other name exists."""
    while True:
        query, peer = listener.recvfrom(512)
        end = query.index(0, 12) + 5
        label = query[13 : 13 + query[12]]
        record = b""
        if label[1:].isdigit() and query[end - 4 : end - 2] == b"\0\1":
            record = struct.pack("!HHHIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(address_of(int(label[1:])))
        header = query[:2] + struct.pack("!5H", 0x8180 if record else 0x8183, 1, bool(record), 0, 0)
        listener.sendto(header + query[12:end] + record, peer)


@dataclass
class Loopback:
    folder: Path
    http_port: int
    https_port: int
    slow_port: int
    dns_port: int

    def origins(self, count, kind):
        """By address over http, by name over https or http-names, or by address with 200 ms of latency (slow)."""
        if kind in ("http", "slow"):
            return [
                f"http://{address_of(n)}:{self.http_port if kind == 'http' else self.slow_port}" for n in range(count)
            ]
        if kind == "https":
            return [f"https://s{n}.{DOMAIN}:{self.https_port}" for n in range(count)]
        return [f"http://s{n}.site{n}.test:{self.http_port}" for n in range(count)]

    def sweep(self, count, kind, *options, under=()):
        return self.sweep_list(self.origins(count, kind), *options, under=under)

    def sweep_list(self, targets, *options, under=()):
        """Runs the whole command into a new store, and returns its cost and the store."""
        store = self.folder / "store"
        shutil.rmtree(store, ignore_errors=True)
        (self.folder / "list.txt").write_text("\n".join(targets))
        network = ["--allow-net", "127.77.0.0/16", "--nameserver", f"127.0.0.1:{self.dns_port}"]
        network += ["--ca-bundle", self.folder / "ca.pem"]
        command = ("-m", "sweepmark", "sweep", self.folder / "list.txt", "--store", store, *network, *options)
        return measure(*command, under=under), store


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    peak_heap_mb: float
    """Leaves out the pages of libraries, which the kernel may drop in a long run and so hide growth."""


def measure(*arguments, under=()):
    """Runs Python in a new process. CPU time covers its children, the peak is the largest one's, the heap its own."""
    started = time.monotonic()
    process = subprocess.Popen(
        [*under, sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    watched, heap = psutil.Process(process.pid), 0
    with ThreadPoolExecutor(1) as pool:
        errors = pool.submit(process.stderr.read)
        while not errors.done():
            memory = watched.memory_info()
            heap = max(heap, memory.rss - memory.shared)
            time.sleep(0.02)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(errors.result().decode())
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, heap / 2**20)


def rows(store, query):
    """In another process, since a measured child starts from its parent's peak memory."""
    command = [sys.executable, "-m", "sweepmark", "sql", query, "--format", "json", "--store", store]
    return [tuple(row.values()) for row in json.loads(subprocess.check_output(command))]


def configuration(web):
    def listen(port, options=""):
        return "".join(f"listen {address_of(n)}:{port} {options};" for n in range(ADDRESSES))

    site = f"""
        location = / {{ default_type text/html; root {web.folder}/pages; try_files /$server_addr =404; }}
        location = /robots.txt {{ return 200 "User-agent: *\\nAllow: /\\n"; }}
        location = /llms.txt {{ return 200 "# Site\\n\\n> A summary.\\n\\n- [Home](/)\\n"; }}
        location = /sitemap.xml {{ default_type application/xml; return 200
            '<urlset xmlns="{SITEMAP_NAMESPACE}"><url><loc>$scheme://$http_host/</loc></url></urlset>'; }}
        location / {{ return 404; }}"""
    temporary = "".join(
        f"{kind}_temp_path {web.folder}/tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    return f"""daemon off; pid {web.folder}/nginx.pid; error_log /dev/null; worker_rlimit_nofile 16384;
        events {{ worker_connections 16000; }}
        http {{ access_log off; {temporary}
            server {{ {listen(web.http_port)} {listen(web.https_port, "ssl")} {site}
                ssl_protocols TLSv1.3;
                ssl_certificate {web.folder}/site.pem; ssl_certificate_key {web.folder}/site.pem; }} }}"""


def delay_answers(web):
    """Relays each address's slow port to nginx, holding every request for 200 ms."""

    async def pipe(reader, writer, delay):
        try:
            while data := await reader.read(2**16):
                await asyncio.sleep(delay)
                writer.write(data)
        except ConnectionError:
            pass
        finally:
            writer.close()

    async def relay(reader, writer):
        behind = await asyncio.open_connection(writer.get_extra_info("sockname")[0], web.http_port)
        await asyncio.gather(pipe(reader, behind[1], 0.2), pipe(behind[0], writer, 0))

    async def serve():
        server = await asyncio.start_server(relay, [address_of(n) for n in range(ADDRESSES)], web.slow_port)
        await server.serve_forever()

    uvloop.run(serve())


@contextmanager
def loopback():
    nginx = shutil.which("nginx") or sys.exit(
        "The benchmarks need nginx on PATH, and Linux's range of loopback addresses."
    )
    with TemporaryDirectory() as name, socket.socket(type=socket.SOCK_DGRAM) as names:
        names.bind(("127.0.0.1", 0))
        names.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
        web = Loopback(Path(name), free_port(), free_port(), free_port(), names.getsockname()[1])
        web.folder.chmod(0o755)
        chance = random.Random(0)
        vocabulary = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(20_000)]
        frequencies = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
        (web.folder / "pages").mkdir()
        for number in range(ADDRESSES):
            (web.folder / "pages" / address_of(number)).write_text(homepage(number, vocabulary, frequencies))
        authority = trustme.CA()
        authority.cert_pem.write_to_path(web.folder / "ca.pem")
        authority.issue_cert(f"*.{DOMAIN}").private_key_and_cert_chain_pem.write_to_path(web.folder / "site.pem")
        (web.folder / "nginx.conf").write_text(configuration(web))
        server = subprocess.Popen([nginx, "-e", "/dev/null", "-c", web.folder / "nginx.conf"])
        fork = multiprocessing.get_context("fork")
        helpers = [fork.Process(target=answer_names, args=(names,)), fork.Process(target=delay_answers, args=(web,))]
        try:
            for helper in helpers:
                helper.start()
            time.sleep(2)
            yield web
        finally:
            for each in (server, *helpers):
                each.terminate()
            server.wait()
