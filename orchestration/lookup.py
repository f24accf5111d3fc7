"""Finds the latest scan of a target as a user types it."""

import hashlib
from pathlib import Path

from pipelines.lists.naming import name_target
from pipelines.lists.target_lists import read_target_list
from warehouse.errors import UsageError
from warehouse.kind import Row
from warehouse.records.lookup import latest_scan
from warehouse.records.record import load_scan
from warehouse.registry import kind_named
from warehouse.store.store import Store


def is_server_json(text: str) -> bool:
    """A site's page may end in .json too, but has a path."""
    return text.lower().endswith(".json") and "://" not in text and ("/" not in text or Path(text).is_file())


def find_scan(store: Store, text: str, sweep: str | None = None) -> Row:
    if is_server_json(text):
        text = read_target_list(text).targets["target"][0].as_py()
    kind = kind_named(name_target(text, keep_path=True).kind)
    if (scan := latest_scan(store, wanted := kind.lookup(text), [sweep] if sweep else [])) is None:
        raise UsageError(f"The store has no scan of {wanted.target_id}; run sweepmark scan for it first.")
    # If the user names a sweep, they mean the file as that sweep saw it.
    if sweep is None and (path := kind.local_file(text)):
        _refuse_if_changed(store, scan, path)
    return scan


def _refuse_if_changed(store: Store, scan: Row, path: Path) -> None:
    """A file that is not on this machine cannot be compared. Its verdict still names the digest that was scanned."""
    if path.is_file() and (scanned := load_scan(store, scan, with_bodies=False).facts["artifact_sha256"]):
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != scanned:
                raise UsageError(f"{path} has changed since its last scan; run sweepmark scan for it again.")
