"""Named reasons why a package could not be read, installed or listed."""

from pipelines.documents.shapes import Json

ARCHIVE_PROBLEMS = {
    "archive_unreadable": "the archive is damaged, or of another format",
    "archive_unsafe_path": "the archive names a path outside its own folder",
    "archive_link": "the archive holds a link or a device",
    "archive_bomb": "the archive unpacks to more than we take",
    "archive_too_many_entries": "the archive has more entries than we walk",
    "archive_ambiguous": "two readers could see different files in the archive",
}
SCANNER_PROBLEMS = {
    "sandbox_missing": "the sandbox is not installed, or does not work here",
    "runtime_missing": "a program that the package needs is not installed here",
    "unsupported_platform": "the package does not run on this system",
    "unsupported_transport": "the server does not speak over stdio",
}
INSTALL_PROBLEMS = {
    "install_failed": "the package could not be installed",
    "install_over_limit": "the install passed a limit on time, memory, processes or disk",
    "no_entry_point": "the package does not say what to run",
}
SERVER_PROBLEMS = {
    "server_crashed": "the server ended before it had answered",
    "server_hung": "the server did not answer in time",
    "server_forked": "the server started too many processes",
    "server_out_of_memory": "the server took too much memory",
    "server_flooded": "the server wrote more than we read",
    "server_junk": "the server wrote something other than MCP, and no answer",
    "handshake_refused": "the server refused both handshakes",
    "list_failed": "the server declared a list and did not give all of it",
}
PROBLEMS = ARCHIVE_PROBLEMS | SCANNER_PROBLEMS | INSTALL_PROBLEMS | SERVER_PROBLEMS


class Problem(Exception):
    """`code` is a key of PROBLEMS. `detail` is for people, and may quote the package."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    def as_json(self) -> Json:
        return {"code": self.code, "detail": self.detail}
