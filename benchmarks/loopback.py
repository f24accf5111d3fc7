"""The benchmarks' web: nginx on up to 2,000 loopback addresses, each a site of its own, and a name server."""

import asyncio
import ipaddress
import json
import multiprocessing
import os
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

from benchmarks.pages import small_pages

ADDRESSES = 2000
DOMAIN = "bench.test"
SITEMAP_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def address_of(number):
    return f"127.77.{number % ADDRESSES // 250}.{number % 250 + 1}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answer_names(listener):
    """sN.<anything>.test has the address of site N, and no other name exists."""
    while True:
        query, peer = listener.recvfrom(512)
        end = query.index(0, 12) + 5
        label = query[13 : 13 + query[12]]
        record = b""
        if label[1:].isdigit() and query[: end - 2].endswith(b"\4test\0\0\1"):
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
    addresses: list[str]

    def origins(self, count, kind):
        """By address over http, by name over https or http-names, or by address with latency (slow)."""
        if kind in ("http", "slow"):
            return [
                f"http://{address_of(n)}:{self.http_port if kind == 'http' else self.slow_port}" for n in range(count)
            ]
        if kind == "https":
            return [f"https://s{n}.{DOMAIN}:{self.https_port}" for n in range(count)]
        return [f"http://s{n}.site{n}.test:{self.http_port}" for n in range(count)]

    def sweep(self, count, kind, *options, **how):
        """Runs the whole command into a new store, and returns its cost and the store."""
        return self.sweep_origins(self.origins(count, kind), *options, **how)

    def sweep_origins(self, origins, *options, module=("sweepmark",), checkout=None, store=None):
        if store is None:
            shutil.rmtree(store := self.folder / "store", ignore_errors=True)
        (self.folder / "list.txt").write_text("\n".join(origins))
        network = ["--allow-net", "127.77.0.0/16", "--nameserver", f"127.0.0.1:{self.dns_port}"]
        network += ["--ca-bundle", self.folder / "ca.pem", "--exclude", self.folder / "elsewhere.txt"]
        command = ("-m", *module, "sweep", self.folder / "list.txt", "--store", store, *network, *options)
        return measure(*command, checkout=checkout), store


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    peak_heap_mb: float
    """Leaves out the pages of libraries, which the kernel may drop in a long run and so hide growth."""


def python_of(checkout):
    return checkout / ".venv/bin/python" if checkout and (checkout / ".venv").is_dir() else sys.executable


def measure(*arguments, checkout=None):
    """Runs Python in a new process. CPU time covers its children, the peak is the largest one's, the heap its own.

    Given another checkout, it runs that one's code, with its .venv if it has one.
    """
    started = time.monotonic()
    process = subprocess.Popen(
        [python_of(checkout), *map(str, arguments)], cwd=checkout, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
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


@contextmanager
def baseline(name):
    """The checkout that a path names, or a temporary one of a git revision."""
    if Path(name).is_dir():
        yield Path(name).resolve()
        return
    with TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", name], cwd=Path(__file__).parents[1], stdout=subprocess.PIPE)
        if archive.returncode:
            sys.exit(f"{name} is neither a folder nor a git revision.")
        subprocess.run(["tar", "x", "-C", folder], input=archive.stdout, check=True)
        yield Path(folder)


def configuration(web, rules):
    def listen(port, options=""):
        return "".join(f"listen {address}:{port} {options};" for address in web.addresses)

    site = f"""
        default_type text/html; root {web.folder}/pages; {rules}
        location = /robots.txt {{ default_type text/plain; return 200 "User-agent: *\\nAllow: /\\n"; }}
        location = /llms.txt {{ default_type text/plain; return 200 "# Site\\n\\n> A summary.\\n\\n- [Home](/)\\n"; }}
        location = /sitemap.xml {{ default_type application/xml; return 200
            '<urlset xmlns="{SITEMAP_NAMESPACE}"><url><loc>$scheme://$http_host/</loc></url></urlset>'; }}"""
    temporary = "".join(
        f"{kind}_temp_path {web.folder}/tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    return f"""daemon off; pid {web.folder}/nginx.pid; error_log /dev/null; worker_rlimit_nofile 16384;
        events {{ worker_connections 16000; }}
        http {{ access_log off; {temporary}
            server {{ {listen(web.http_port)} {listen(web.https_port, "ssl")} {site}
                ssl_protocols TLSv1.3;
                ssl_certificate {web.folder}/site.pem; ssl_certificate_key {web.folder}/site.pem; }} }}"""


def delay_answers(web, latency):
    """Relays each address's slow port to nginx, holding every request for `latency` seconds."""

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
        await asyncio.gather(pipe(reader, behind[1], latency), pipe(behind[0], writer, 0))

    async def serve():
        server = await asyncio.start_server(relay, web.addresses, web.slow_port)
        await server.serve_forever()

    uvloop.run(serve())


@contextmanager
def loopback(pages=small_pages, sites=ADDRESSES, latency=0.2):
    """`pages` is a function of benchmarks.pages."""
    nginx = shutil.which("nginx") or sys.exit(
        "The benchmarks need nginx on PATH, and Linux's range of loopback addresses."
    )
    with TemporaryDirectory() as name, socket.socket(type=socket.SOCK_DGRAM) as names:
        names.bind(("127.0.0.1", 0))
        names.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**22)
        addresses = [address_of(number) for number in range(min(sites, ADDRESSES))]
        web = Loopback(Path(name), free_port(), free_port(), free_port(), names.getsockname()[1], addresses)
        web.folder.chmod(0o755)
        (web.folder / "pages").mkdir()
        # Real pages may link to any address, so all but the benchmark's own are excluded.
        elsewhere = ipaddress.ip_network("0.0.0.0/0").address_exclude(ipaddress.ip_network("127.77.0.0/16"))
        (web.folder / "elsewhere.txt").write_text("\n".join([*map(str, elsewhere), "::/0"]))
        authority = trustme.CA()
        authority.cert_pem.write_to_path(web.folder / "ca.pem")
        authority.issue_cert(f"*.{DOMAIN}").private_key_and_cert_chain_pem.write_to_path(web.folder / "site.pem")
        (web.folder / "nginx.conf").write_text(configuration(web, pages(web.folder / "pages", addresses)))
        server = subprocess.Popen([nginx, "-e", "/dev/null", "-c", web.folder / "nginx.conf"])
        fork = multiprocessing.get_context("fork")
        helpers = [
            fork.Process(target=answer_names, args=(names,)),
            fork.Process(target=delay_answers, args=(web, latency)),
        ]
        try:
            for helper in helpers:
                helper.start()
            time.sleep(2)
            yield web
        finally:
            for each in (server, *helpers):
                each.terminate()
            server.wait()
