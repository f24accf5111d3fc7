"""Where a store's files are kept. A key is a relative path with slashes. No file changes once it is there."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TypeVar

import pyarrow as pa

from warehouse.files import create_exclusively, locked, sync

T = TypeVar("T")


class Storage(ABC):
    location: str
    """The absolute path or the URL, as --store takes it."""
    local_folder: Path
    """For what is no part of the data, and can be made again: caches, reports and warehouse.duckdb."""
    is_remote = False
    """Then each read is a request, a lease can expire, and there is no warehouse.duckdb."""
    lease_seconds = 60
    """How long a lease outlives a holder that died, where it is not released at once."""

    def place(self, key: str) -> str:
        """Names the file in messages."""
        return f"{self.location}/{key}"

    def address(self, key: str) -> str:
        """Names the file for the DuckDB of `open_database`."""
        return self.place(key)

    def map(self, call: Callable[[str], T], names: Iterable[str]) -> Iterator[T]:
        """Like the built-in `map`, but may make several calls at once."""
        return map(call, names)

    @abstractmethod
    def read(self, key: str) -> bytes | None:
        """Reads a small file, or returns None if it is not there."""

    @abstractmethod
    def tail(self, key: str, length: int) -> bytes:
        """Reads the end of a file. Like `open`, it raises FileNotFoundError."""

    @abstractmethod
    def open(self, key: str) -> pa.NativeFile: ...

    @abstractmethod
    def download(self, key: str, to: IO[bytes]) -> None: ...

    @abstractmethod
    def create(self, key: str, content: str) -> bool:
        """Makes a small file appear whole, unless it is there already. Returns whether it did."""

    @abstractmethod
    def writing(self, key: str) -> AbstractContextManager[Path]:
        """Gives a path to write a large file to. When the block ends, the file is durable under the key."""

    def publishing(self, folder: str) -> AbstractContextManager[Path]:
        """Gives a folder to write pages into. When the block ends, they are in that folder of the store."""
        return nullcontext(self.local_folder / folder)

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """The files and folders directly in a folder, sorted."""

    @abstractmethod
    def sizes(self, folder: str) -> dict[str, int]:
        """The size of each file at any depth in a folder, by its key within that folder."""

    @abstractmethod
    def delete(self, key: str) -> None: ...

    def delete_folder(self, folder: str) -> None:
        for key in self.sizes(folder):
            self.delete(f"{folder}/{key}")

    def discard_lease(self, name: str) -> None:
        """Removes what is left of a lease that will never be taken again."""
        self.delete(f"locks/{name}")

    @abstractmethod
    def lease(self, name: str, *, shared: bool = False, wait: bool = True) -> AbstractContextManager[bool]:
        """Holds a name against other commands, until the block or the process ends.

        Yields False if another command has it and `wait` is off. If a lease expires and another command takes it,
        `create` and `delete` raise until the block ends.
        """

    def portable_prefix(self) -> AbstractContextManager[tuple[str, str]]:
        """For the views of warehouse.duckdb: what goes before a key, and DuckDB's file_search_path to create them."""
        return nullcontext((self.address(""), ""))


class FolderStorage(Storage):
    def __init__(self, root: Path) -> None:
        self.local_folder = root.absolute()
        self.location = str(self.local_folder)

    def read(self, key: str) -> bytes | None:
        try:
            return (self.local_folder / key).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def tail(self, key: str, length: int) -> bytes:
        with open(self.address(key), "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each file doubles the time
            file.seek(max(0, file.seek(0, os.SEEK_END) - length))
            return file.read()

    def open(self, key: str) -> pa.NativeFile:
        return pa.OSFile(self.address(key))

    def download(self, key: str, to: IO[bytes]) -> None:
        with (self.local_folder / key).open("rb") as file:
            shutil.copyfileobj(file, to)

    def create(self, key: str, content: str) -> bool:
        return create_exclusively(self.local_folder / key, content)

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        path = self.local_folder / key
        path.parent.mkdir(parents=True, exist_ok=True)
        yield path
        for each in (path, path.parent, path.parent.parent):
            sync(each)

    def names(self, folder: str) -> list[str]:
        return sorted(path.name for path in (self.local_folder / folder).glob("*"))

    def sizes(self, folder: str) -> dict[str, int]:
        top = self.local_folder / folder
        return {path.relative_to(top).as_posix(): path.stat().st_size for path in top.rglob("*") if path.is_file()}

    def delete(self, key: str) -> None:
        (self.local_folder / key).unlink(missing_ok=True)

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.local_folder / folder)

    def lease(self, name: str, *, shared: bool = False, wait: bool = True) -> AbstractContextManager[bool]:
        return locked(self.local_folder / "locks" / name, shared=shared, wait=wait)

    @contextmanager
    def portable_prefix(self) -> Iterator[tuple[str, str]]:
        """Relative paths, so that the store can be moved."""
        with TemporaryDirectory() as links:
            # The search path splits at commas and expands wildcards, and the store's own path may hold either.
            Path(links, "sweeps").symlink_to(self.local_folder / "sweeps")
            yield "", links
