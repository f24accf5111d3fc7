"""The pages of a registry's listing that have been read, kept on disk so that a failed run can be resumed."""

import json
import shutil
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from time import time

from crawler.engine.bodies import BodySpool
from pipelines.observations import Exchange
from warehouse.files import scratch_beside

RESUME_WITHIN_SECONDS = 24 * 3600
_FIELDS = [field.name for field in fields(Exchange) if field.name != "read_body"]


class SavedPages:
    """The saved pages of one listing. Without a folder, they last only for this run."""

    def __init__(self, folder: Path | None, spool: BodySpool) -> None:
        self._folder = folder
        self.exchanges: list[Exchange] = []
        self.cursors: list[str] = []
        """For each page, the cursor of the next."""
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            if folder and time() - (folder / "0.json").stat().st_mtime < RESUME_WITHIN_SECONDS:
                self._load(folder, spool)
        if not self.cursors:
            self.discard()

    def _load(self, folder: Path, spool: BodySpool) -> None:
        """Loads the pages up to the first one that is missing or damaged."""
        while True:
            page = json.loads((folder / f"{len(self.cursors)}.json").read_bytes())
            exchanges, cursor = [Exchange(**each) for each in page["exchanges"]], page["cursor"]
            for each in exchanges:
                each.request_headers = [(name, value) for name, value in each.request_headers]
                each.response_headers = [(name, value) for name, value in each.response_headers]
            exchanges[-1].read_body = spool.keep(b64decode(page["body"]))[1]
            self.exchanges += exchanges
            self.cursors.append(cursor)

    def add(self, exchanges: list[Exchange], cursor: str) -> None:
        """Saves a page. Its body is in the last of its exchanges."""
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            rows = [{name: getattr(each, name) for name in _FIELDS} for each in exchanges]
            page = {"exchanges": rows, "cursor": cursor, "body": b64encode(exchanges[-1].read_body()).decode()}
            with scratch_beside(path := self._folder / f"{len(self.cursors)}.json") as scratch:
                scratch.write_text(json.dumps(page))
                scratch.replace(path)
        self.exchanges += exchanges
        self.cursors.append(cursor)

    def discard(self) -> None:
        self.exchanges, self.cursors = [], []
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
