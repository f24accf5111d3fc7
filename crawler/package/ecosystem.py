"""What a scan asks of an ecosystem's registry."""

from typing import NamedTuple, Protocol

from crawler.package.job import Job
from pipelines.formats.shapes import Json


class ListedFile(NamedTuple):
    """A file of a release."""

    name: str
    kind: str
    url: str
    digest: str | None
    notes: Json = {}  # noqa: RUF012
    """Further members of its ReleaseFile."""


class ListedRelease(NamedTuple):
    """A release as its registry describes it."""

    version: str
    published_at: str | None
    files: list[ListedFile]
    server: str | None
    manifest: Json | None = None
    """None where it has to be read from the archive."""
    notice: Json | None = None
    """The `kind` and `message` of what the registry says against this version."""


class DependencyHealth(NamedTuple):
    is_deprecated: bool
    last_release_at: str | None
    has_repository: bool


class Registry(Protocol):
    async def find(self, job: Job, name: str, version: str | None) -> ListedRelease: ...

    async def health(self, job: Job, name: str, version: str) -> DependencyHealth: ...
