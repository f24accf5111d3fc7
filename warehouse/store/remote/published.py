"""A citable copy on a web server. It is only read, and its checksums stand in for a listing."""

import re
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import NoReturn

from obstore.store import HTTPStore

from warehouse.errors import UsageError
from warehouse.store.citable import CHECKSUMS_FILE, parse_checksums
from warehouse.store.remote.reading import RemoteStorage, client_options


class PublishedStorage(RemoteStorage):
    remedy = "check the URL, and that its server answers range requests"

    def __init__(self, url: str) -> None:
        if "@" in url.split("/")[2] or set(url) & set("?#"):
            raise UsageError("The URL of a published copy has no login, query or fragment; give that of its folder.")
        if url.startswith("http:") and not re.match(r"http://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(/|$)", url):
            raise UsageError("A published copy is read over HTTPS; begin its URL with https://.")
        try:
            client = HTTPStore.from_url(url, client_options=client_options(url))
        except ValueError:
            raise UsageError(f"{url!r} is no URL; give one such as https://example.org/march.") from None
        super().__init__(url, client)

    @cached_property
    def _keys(self) -> set[str]:
        if not (listed := parse_checksums(super().read(CHECKSUMS_FILE) or b"")):
            raise UsageError(
                f"There is no citable copy at {self.location}; give the URL of the folder with its {CHECKSUMS_FILE}."
            )
        return {*listed, CHECKSUMS_FILE}

    def _within(self, folder: str) -> list[str]:
        prefix = f"{folder}/".lstrip("/")
        return [key.removeprefix(prefix) for key in self._keys if key.startswith(prefix)]

    def read(self, key: str) -> bytes | None:
        """Requests only the files that the checksums list, since servers answer for missing files in many ways."""
        if key not in self._keys:
            return None
        if (content := super().read(key)) is None:
            raise UsageError(f"{self.place(key)} is missing from the copy; tell whoever published it.")
        return content

    def names(self, folder: str) -> list[str]:
        return sorted({key.partition("/")[0] for key in self._within(folder)})

    def sizes(self, folder: str) -> dict[str, int]:
        return {key: self.size_and_tail(f"{folder}/{key}".lstrip("/"))[0] for key in self._within(folder)}

    def lease(self, name: str, *, shared: bool = False, wait: bool = True) -> AbstractContextManager[bool]:
        return nullcontext(True) if shared else self._refuse()

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise UsageError(f"{self.location} can only be read; run sweepmark import on it, and work in your own store.")

    create = writing = publishing = delete = _refuse
