"""A store under a prefix of an S3 bucket, on any server that honours If-None-Match."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from mimetypes import guess_type
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING

from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import S3Store

from warehouse.errors import UsageError
from warehouse.sql import first_line
from warehouse.store.remote import aws_variables
from warehouse.store.remote.leases import Lease
from warehouse.store.remote.reading import RemoteStorage, client_options

if TYPE_CHECKING:
    from obstore.store import RetryConfig

_URL = re.compile(r"s3://([\w.-]+)(?:/(.+))?")
_CONDITION_CHECK = "locks/conditional-writes"
# The library's default gives up within seconds, which suits a mistyped endpoint but not a sweep that has run for hours.
_PATIENT: "RetryConfig" = {
    "max_retries": 30,
    "retry_timeout": timedelta(minutes=3),
    "backoff": {"init_backoff": timedelta(seconds=0.2), "max_backoff": timedelta(seconds=15), "base": 4},
}
# An upload has at most 10,000 parts. It holds _PARTS_AT_ONCE of them in memory.
_PART_BYTES, _PARTS_AT_ONCE = 8 * 2**20, 4


def _connect(url: str, retries: "RetryConfig | None" = None) -> S3Store:
    if not (match := _URL.fullmatch(url)) or {"", ".", ".."} & set((match[2] or "-").split("/")):
        raise UsageError("That URL names no bucket; give one such as s3://bucket/prefix.")
    aws_variables.check()
    options = client_options(aws_variables.endpoint())
    if bundle := aws_variables.ca_bundle():
        options["root_certificate"] = bundle
    try:
        return S3Store(match[1], prefix=match[2], client_options=options, retry_config=retries, conditional_put="etag")
    except (BaseError, ValueError) as error:
        raise UsageError(f"{url} cannot be used ({first_line(error)}); correct the AWS variables.") from None


class BucketStorage(RemoteStorage):
    client: S3Store
    remedy = "check that the bucket exists, and AWS_ENDPOINT_URL, AWS_REGION and your credentials"

    def __init__(self, url: str) -> None:
        super().__init__(url, _connect(url), aws_variables.endpoint())
        self._leases: set[Lease] = set()
        self._honours_conditions = False

    def _before_changing(self) -> None:
        """Raises if the server ignores conditional writes, or if this command has lost a lease."""
        if not self._honours_conditions:
            if self._put_new(_CONDITION_CHECK, b"1") and self._put_new(_CONDITION_CHECK, b"2"):
                raise UsageError(
                    f"The server of {self.location} ignores conditional writes (If-None-Match), so one command could "
                    "overwrite another's scans; upgrade the server, or use another."
                )
            self._honours_conditions, self.client = True, _connect(self.location, _PATIENT)
        for lease in list(self._leases):
            lease.confirm()

    def _put_new(self, key: str, content: bytes) -> bool:
        with self.asking(key):
            try:
                self.client.put(key, content, mode="create")
            except AlreadyExistsError:
                return False
        return True

    def create(self, key: str, content: str) -> bool:
        self._before_changing()
        return self._put_new(key, content.encode())

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        # The temporary file has no name, so a killed command leaves nothing on the disk.
        with TemporaryFile(dir=self.local_folder) as staged:
            yield Path(f"/dev/fd/{staged.fileno()}")
            self._before_changing()
            staged.seek(0)
            with self.asking(key):
                self.client.put(key, staged, chunk_size=_PART_BYTES, max_concurrency=_PARTS_AT_ONCE)

    @contextmanager
    def publishing(self, folder: str) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.local_folder) as staged:
            yield Path(staged)
            pages = {each.relative_to(staged).as_posix(): each for each in Path(staged).rglob("*") if each.is_file()}
            self._before_changing()
            for name, page in pages.items():
                with self.asking(key := f"{folder}/{name}"):
                    self.client.put(key, page, attributes={"Content-Type": guess_type(name)[0] or "text/plain"})
            for name in self.sizes(folder).keys() - pages.keys():
                self.delete(f"{folder}/{name}")

    def names(self, folder: str) -> list[str]:
        with self.asking(folder):
            listing = self.client.list_with_delimiter(folder or None)
        keys = (*listing["common_prefixes"], *(each["path"] for each in listing["objects"]))
        return sorted({key.rpartition("/")[2] for key in keys if key != folder})

    def sizes(self, folder: str) -> dict[str, int]:
        with self.asking(folder):
            listing = self.client.list(folder or None).collect()
        return {each["path"].removeprefix(folder).lstrip("/"): each["size"] for each in listing}

    def delete(self, key: str) -> None:
        self._before_changing()
        with self.asking(key):
            self.client.delete(key)

    def discard_lease(self, name: str) -> None:
        """A lease in a bucket leaves nothing behind."""

    @contextmanager
    def lease(self, name: str, *, shared: bool = False, wait: bool = True) -> Iterator[bool]:
        self._before_changing()
        with (lease := Lease(self, name, shared=shared)).holding(wait=wait) as acquired:
            if acquired:
                self._leases.add(lease)
            try:
                yield acquired
            finally:
                self._leases.discard(lease)
