"""Runs a command as on a machine of its own: in new network and mount namespaces, with an empty folder over the test's.

Its loopback has only the ports that the test relays to servers of its own. As a script, this is the part inside.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
UNSHARE = ("unshare", "--map-root-user", "--net", "--mount")


def _enter(channel, folder, files, tcp, udp, command):
    """Hands the test a socket for each port, hides the test's folder, and becomes the command."""
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    sockets = [socket.create_server(("127.0.0.1", port), backlog=1024) for port in tcp]
    sockets.append(datagrams := socket.socket(type=socket.SOCK_DGRAM))
    datagrams.bind(("127.0.0.1", udp))
    with socket.socket(fileno=channel) as to_test:
        socket.send_fds(to_test, [b"."], [each.fileno() for each in sockets])
    subprocess.run(["mount", "-t", "tmpfs", "none", folder], check=True)
    (home := Path(folder, "worker")).mkdir()
    os.chdir(home)
    for name, text in files.items():
        Path(name).write_text(text)
    os.execve(command[0], command, os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME", "TMPDIR"), str(home)))


def _in_thread(work, *arguments):
    def run():
        with suppress(OSError):
            work(*arguments)

    threading.Thread(target=run, daemon=True).start()


def _copy(source, target):
    try:
        while data := source.recv(2**16):
            target.sendall(data)
    finally:
        target.shutdown(socket.SHUT_RDWR)


def _relay_streams(listener, own_ports):
    while True:
        inside, _ = listener.accept()
        outside = socket.create_connection(listener.getsockname())
        own_ports.add((outside.getsockname()[1], listener.getsockname()[1]))
        for source, target in ((inside, outside), (outside, inside)):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            _in_thread(_copy, source, target)


def _relay_datagrams(inside):
    with socket.socket(type=socket.SOCK_DGRAM) as outside:
        outside.connect(inside.getsockname())
        while True:
            question, sender = inside.recvfrom(2**16)
            if sender is None:
                return
            outside.send(question)
            inside.sendto(outside.recv(2**16), sender)


@contextmanager
def own_machine(start, command, folder, files, tcp, udp):
    """`start` runs arguments as `dagster_cluster.running` does. The process gets `ports`: each connection's two ports."""
    ours, theirs = socket.socketpair()
    settings = json.dumps([theirs.fileno(), str(folder), files, tcp, udp, command])
    with ours, start([*UNSHARE, sys.executable, "-P", __file__, settings], pass_fds=[theirs.fileno()]) as process:
        theirs.close()
        *listeners, datagrams = (socket.socket(fileno=each) for each in socket.recv_fds(ours, 1, len(tcp) + 1)[1])
        process.ports = set()
        for listener in listeners:
            _in_thread(_relay_streams, listener, process.ports)
        _in_thread(_relay_datagrams, datagrams)
        try:
            yield process
        finally:
            for each in (*listeners, datagrams):
                with each, suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)


if __name__ == "__main__":
    _enter(*json.loads(sys.argv[1]))
