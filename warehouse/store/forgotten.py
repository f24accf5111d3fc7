"""The hosts that a store has forgotten. It keeps only their hashes, so that it can leave them out from then on."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime

from warehouse.store.storage import Storage

_FOLDER = "forgotten"


def host_digest(host: str) -> str:
    return hashlib.sha256(host.encode()).hexdigest()


@dataclass(frozen=True)
class ForgottenHosts:
    digests: frozenset[str] = frozenset()

    @classmethod
    def of(cls, storage: Storage) -> "ForgottenHosts":
        return cls(frozenset(name for name in storage.names(_FOLDER) if not name.startswith(".")))

    def __bool__(self) -> bool:
        return bool(self.digests)

    def covers(self, host: str) -> bool:
        """Returns whether a host, given in normal form, is forgotten or is a subdomain of a forgotten host."""
        while host and self.digests:
            if host_digest(host) in self.digests:
                return True
            host = host.partition(".")[2]
        return False

    def record_in(self, storage: Storage) -> None:
        for digest in self.digests:
            storage.create(f"{_FOLDER}/{digest}", json.dumps({"forgotten_at": datetime.now(UTC).isoformat()}))
