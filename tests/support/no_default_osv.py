"""Keeps this process, and every one that it starts, away from the default address of OSV's exports."""

import os
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from crawler.package.settings import OSV_EXPORTS, OSV_EXPORTS_VARIABLE

_DEFAULT_HOST = urlsplit(OSV_EXPORTS).hostname


class _HasNothing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    def log_message(self, *args):
        pass


@cache
def keep_away_from_default_osv():
    """Makes a loopback server that has no export the default source."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _HasNothing)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = os.environ[OSV_EXPORTS_VARIABLE] = f"http://127.0.0.1:{server.server_port}"

    def audit(event, arguments):
        """Holds even if a test removes the variable, or starts Sweepmark with an environment of its own."""
        if event == "socket.getaddrinfo" and arguments[0] == _DEFAULT_HOST:
            raise RuntimeError("A test tried to look up the default address of OSV's exports.")
        if event == "subprocess.Popen" and Path(os.fsdecode(arguments[0])).name.startswith(("python", "sweepmark")):
            environment = os.environ if arguments[3] is None else arguments[3]
            environment[OSV_EXPORTS_VARIABLE] = environment.get(OSV_EXPORTS_VARIABLE) or address

    sys.addaudithook(audit)
