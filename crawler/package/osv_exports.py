"""OSV's export of each ecosystem, kept in the cache and refreshed when a day old. No package's name is sent."""

import asyncio
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from time import time
from typing import IO, NamedTuple
from urllib.parse import quote
from zipfile import is_zipfile

from crawler.engine.settings import NetworkSettings
from crawler.package.client import RegistryClient, with_client
from crawler.package.job import Job
from crawler.package.osv_files import OsvIndex
from crawler.package.sandbox.caches import holding
from crawler.package.settings import PackageSettings
from pipelines.formats.shapes import clipped
from pipelines.observations import Exchange, GapError
from pipelines.urls import without_credentials
from warehouse.errors import UsageError

FRESH_SECONDS = 24 * 3600
MAX_EXPORT_BYTES = 8 * 2**30
_RETRY_AFTER_SECONDS = 60
_KIB = 2**10

_Stage = Callable[[str, int, int], Callable[[int], None]]
# A scan learns only deep in its steps which exports a bundle or an image needs, so this is a context variable.
_stage: ContextVar[_Stage | None] = ContextVar("stage", default=None)


class Export(NamedTuple):
    records: OsvIndex
    stale: str | None
    """Why it could not be refreshed, if that was due."""


@contextmanager
def showing_downloads(stage: _Stage) -> Iterator[None]:
    """Within the block, `stage` is told of each export that this process downloads."""
    token = _stage.set(stage)
    try:
        yield
    finally:
        _stage.reset(token)


def fetch_exports(names: list[str], network: NetworkSettings, cache: Path) -> None:
    """Downloads exports before a sweep, so that no scan waits. Each scan that needs a failed one reports the gap."""
    address = network.of(PackageSettings).osv_exports

    async def fetch(client: RegistryClient) -> None:
        for name in due:
            with suppress(GapError):
                await _open(client, address, cache, name)

    if due := [name for name in names if _fresh_until(_folder(address, cache, name)) <= time()]:
        with_client(fetch, network)


def expire_exports(cache: Path) -> None:
    """Makes the next scan ask whether its exports have changed, however young they are."""
    for checked in cache.glob("osv/exports/*/*/checked"):
        os.utime(checked, (0, 0))


async def shared_export(job: Job, name: str) -> Export:
    """A worker's scans share one copy of an export for a day. A failed download is remembered for a minute."""
    async with job.shared.setdefault(f"lock of export {name}", asyncio.Lock()):
        until, known = job.shared.get(f"export {name}", (0, None))
        if known is None or time() >= until:
            try:
                known = await _open(job.client, job.settings.osv_exports, job.cache, name)
            except GapError as error:
                known = error
            until = max(time() + _RETRY_AFTER_SECONDS, _fresh_until(_folder(job.settings.osv_exports, job.cache, name)))
            job.shared[f"export {name}"] = until, known
    if isinstance(known, Export):
        return known
    raise GapError(known.code, known.detail)


def _folder(address: str, cache: Path, name: str) -> Path:
    source = hashlib.sha256(without_credentials(address).rstrip("/").encode()).hexdigest()[:16]
    return cache / "osv" / "exports" / source / name


def _fresh_until(folder: Path) -> float:
    """The file `checked` holds the export's ETag, and is dated when the server last gave or confirmed it."""
    with suppress(FileNotFoundError):
        if (folder / "all.zip").exists() and (checked := (folder / "checked").stat().st_mtime) < time() + FRESH_SECONDS:
            return checked + FRESH_SECONDS
    return 0


async def _open(client: RegistryClient, address: str, cache: Path, name: str) -> Export:
    folder, stale = _folder(address, cache, name), None
    folder.mkdir(parents=True, exist_ok=True)
    export = folder / "all.zip"
    async with holding(folder / "lock"):
        try:
            if _fresh_until(folder) <= time():
                await _download(client, address, name, folder)
        except GapError as error:
            failed = "refreshed" if export.exists() else "downloaded"
            stale = f"OSV's export for {name} could not be {failed}. {clipped(error.detail, 300)}"
            if not export.exists():
                raise GapError(error.code, stale) from None
        try:
            return Export(await asyncio.to_thread(OsvIndex, export, cache), stale)
        except UsageError as error:
            export.unlink()
            raise GapError(
                "bad_answer", f"OSV's export for {name} is unusable: {str(error).partition(';')[0]}."
            ) from None


async def _download(client: RegistryClient, address: str, name: str, folder: Path) -> None:
    export, checked, partial = folder / "all.zip", folder / "checked", folder / "partial"
    etag = checked.read_text() if checked.exists() and export.exists() else ""
    url = f"{without_credentials(address).rstrip('/')}/{quote(name)}/all.zip"
    try:
        with partial.open("w+b") as file:
            progress = _progress(f"Downloading OSV's {name} advisories (KiB)", file)
            new_etag = await client.save(
                url, "osv", file, etag, server=address, cap=MAX_EXPORT_BYTES, on_chunk=progress
            )
        if new_etag is not None:
            if not is_zipfile(partial):
                raise GapError("bad_answer", f"{url} is no whole zip.")
            partial.replace(export)
    finally:
        partial.unlink(missing_ok=True)
    checked.write_text(etag if new_etag is None else new_etag)


def _progress(label: str, file: IO[bytes]) -> Callable[[Exchange, bytes], bool]:
    stage, advance, shown = _stage.get(), None, 0

    def report(exchange: Exchange, _: bytes) -> bool:
        nonlocal advance, shown
        done, length = -(-file.tell() // _KIB), exchange.headers.get("content-length", "")
        if stage and exchange.status == 200 and length.isdecimal() and done > shown:
            advance = advance or stage(label, 0, -(-int(length) // _KIB))
            advance(done - shown)
            shown = done
        return False

    return report
