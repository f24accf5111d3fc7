"""Downloaded files, kept by digest so that none is fetched twice."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from time import time
from typing import NamedTuple

from pipelines.observations import GapError

MAX_CACHE_BYTES = 8 * 2**30
# No scan runs this long, so an older file is no longer in use.
_IN_USE_SECONDS = 3600
_DIGEST = re.compile(r"sha1:[0-9a-f]{40}|sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}")


class Artifact(NamedTuple):
    path: Path
    size: int
    digests: dict[str, str]


def measure(path: Path, expected: str | None = None) -> Artifact:
    """Returns the file's SHA-256 and SHA-512, and checks it against `expected`, which is ALGORITHM:HEX."""
    algorithm, _, wanted = (expected or "sha256:").partition(":")
    hashes = {name: hashlib.new(name) for name in ("sha256", "sha512", algorithm)}
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            for each in hashes.values():
                each.update(chunk)
    if expected and (found := hashes[algorithm].hexdigest()) != wanted:
        raise GapError("digest_mismatch", f"Its {algorithm} is {found}, not the declared {wanted}.")
    return Artifact(path, path.stat().st_size, {name: hashes[name].hexdigest() for name in ("sha256", "sha512")})


class ArtifactCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._added = 0
        folder.mkdir(parents=True, exist_ok=True)

    def place(self, digest: str | None, url: str) -> Path:
        if digest and not _DIGEST.fullmatch(digest):
            raise GapError("digest_mismatch", f"{digest!r} is no digest.")
        return self.folder / (digest or f"url:{hashlib.sha256(url.encode()).hexdigest()}").replace(":", "-")

    def find(self, place: Path, digest: str | None) -> Artifact | None:
        try:
            os.utime(place)
            return measure(place, digest)
        except (FileNotFoundError, GapError):
            return None

    def keep(self, artifact: Artifact, place: Path) -> Artifact:
        artifact.path.chmod(0o644)
        artifact.path.replace(place)
        self._added += artifact.size
        if self._added > MAX_CACHE_BYTES // 16:
            self.prune()
        return artifact._replace(path=place)

    def prune(self) -> None:
        """Removes the least recently used files until the cache is within its size limit."""
        if not self._added:
            return
        self._added, files = 0, []
        for path in self.folder.iterdir():
            with suppress(FileNotFoundError):
                files.append((path.stat().st_mtime, path.stat().st_size, path))
        excess = sum(size for _, size, _ in files) - MAX_CACHE_BYTES
        for used, size, path in sorted(files):
            if excess <= 0 or used > time() - _IN_USE_SECONDS:
                break
            path.unlink(missing_ok=True)
            excess -= size
