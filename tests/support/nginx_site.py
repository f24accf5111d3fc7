"""A static site behind a real nginx on loopback, to which a record's snippets are applied as their owner would."""

import socket
import subprocess
from contextlib import contextmanager

from tests.support.harness import program
from tests.support.served import eventually


class NginxSite:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "site"
        self.settings, self.media_types = ["etag off;", 'add_header Last-Modified "";'], {}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self.port}"

    def file(self, path):
        file = self.root / (f"{path}index.html" if path.endswith("/") else path).lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def replace(self, path, old, new):
        text = self.file(path).read_text()
        assert old in text
        self.file(path).write_text(text.replace(old, new, 1))

    def apply(self, check):
        text, use = check["snippet"], check["snippetUse"]
        match use["action"]:
            case "file":
                self.file(use["path"]).write_text(text)
                self.media_types[use["path"]] = use["mediaType"]
            case "robots":
                with self.file(use["path"]).open("a") as file:
                    file.write(text)
            case "head" | "body" as part:
                self.replace(use["path"], f"</{part}>", f"{text}</{part}>")
            case "header":
                self.settings += ["add_header {} '{}';".format(*line.split(": ", 1)) for line in text.splitlines()]
            case "nginx":
                self.settings = [each for each in self.settings if each.split()[0] != "etag" or "etag" not in text]
                self.settings.append(text)
            case action:
                raise AssertionError(f"{check['id']} is an {action}, which only a person can apply")

    @contextmanager
    def serving(self):
        typed = (f"location ~ ^{path}$ {{ default_type {each}; }}" for path, each in self.media_types.items())
        scratch = (f"{name}_temp_path .;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ access_log off; types {{ text/html html; text/plain txt; }} {" ".join(scratch)}
                server {{ listen 127.0.0.1:{self.port}; root {self.root}; {" ".join([*self.settings, *typed])} }} }}"""
        )
        with subprocess.Popen([program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                eventually(lambda: nginx.poll() is not None or (self.folder / "nginx.pid").exists())
                assert nginx.poll() is None
                yield
            finally:
                nginx.terminate()
