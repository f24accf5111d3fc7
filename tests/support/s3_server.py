"""SeaweedFS as a real S3 server on loopback, and a proxy before it that counts requests and can misbehave."""

import json
import os
import secrets
import socket
import threading
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.dagster_cluster import running
from tests.support.harness import program
from tests.support.waiting import wait_for

BUCKET = "census"
KEY, SECRET = "sweepmark", "not-a-secret"


def forget_aws_variables():
    """Without credentials Sweepmark refuses a bucket before any request, so no test can reach a real one."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]


def variables(port):
    """With credentials and an endpoint, the client asks no other host for anything."""
    return {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}"}


def new_location():
    return f"s3://{BUCKET}/{secrets.token_hex(4)}/store"


@contextmanager
def seaweedfs(folder):
    """Yields the port of a server that has the bucket BUCKET."""
    names = [f"{part}.port{grpc}" for part in ("master", "volume", "filer", "s3") for grpc in ("", ".grpc")]
    with ExitStack() as held:
        ports = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}
    user = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    # The proxy cannot change a signed request, so a test that needs such a change sends unsigned requests.
    anyone = {"name": "anonymous", "actions": ["Read", "List", "Write"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user, anyone]}))
    (folder / "data").mkdir()
    arguments = [
        *(program("weed"), "-alsologtostderr=false", "-logdir=.", "server", "-dir=data", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.raftHashicorp", "-master.electionTimeout=1s"),
        *("-master.volumeSizeLimitMB=1024", "-volume.max=32", "-volume.minFreeSpace=0"),
        *("-s3", "-s3.config=users.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]  # fmt: skip
    client = S3Store(
        BUCKET,
        access_key_id=KEY,
        secret_access_key=SECRET,
        endpoint=f"http://127.0.0.1:{ports['s3.port']}",
        client_options={"allow_http": True},
        retry_config={"max_retries": 0},
    )

    def takes_a_file():
        # It creates the bucket for an administrator's first file.
        with suppress(BaseError):
            return client.put("ready", b"ready")

    with running(arguments, folder, "seaweedfs") as process:
        wait_for(lambda: process.poll() is not None or takes_a_file(), every=0.2)
        assert process.poll() is None
        yield ports["s3.port"]


@contextmanager
def proxy(server_port):
    """`seen` has each request's method, path and size of answer. `change` may edit the headers, or give a status."""
    state = SimpleNamespace(seen=[], change=lambda method, path, headers: None)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status = state.change(self.command, self.path, self.headers)
            connection = HTTPConnection("127.0.0.1", server_port)
            connection.request(self.command, self.path, body, dict(self.headers))
            content = (response := connection.getresponse()).read()
            connection.close()
            state.seen.append((self.command, self.path, len(content)))
            self.send_response_only(status or response.status)
            for name, value in response.getheaders():
                if name.lower() not in ("transfer-encoding", "content-length"):
                    self.send_header(name, value)
            self.send_header("Content-Length", response.getheader("Content-Length", len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_HEAD = do_GET = do_PUT = do_POST = do_DELETE = forward

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        state.port = server.server_address[1]
        yield state
        server.shutdown()
