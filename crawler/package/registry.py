"""What a scan asks of an ecosystem's registry."""

from typing import NamedTuple, Protocol

from crawler.package.job import Job
from pipelines.formats.shapes import Json


class Offer(NamedTuple):
    """A file of a release."""

    name: str
    kind: str
    url: str
    digest: str | None
    notes: Json = {}  # noqa: RUF012
    """Further members of its ReleaseFile."""


class Listing(NamedTuple):
    """A release as its registry describes it."""

    version: str
    published_at: str | None
    offers: list[Offer]
    server: str | None
    manifest: Json | None = None
    """None where it has to be read from the archive."""
    notice: Json | None = None
    """The `kind` and `message` of what the registry says against this version."""


class Health(NamedTuple):
    is_deprecated: bool
    last_release_at: str | None
    has_repository: bool


class Registry(Protocol):
    async def find(self, job: Job, name: str, version: str | None) -> Listing: ...

    async def health(self, job: Job, name: str, version: str) -> Health: ...
