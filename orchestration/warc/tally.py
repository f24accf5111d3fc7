"""Counts what happened to the records of an import."""

from dataclasses import dataclass, field

from pipelines.formats.warc import Damage


@dataclass
class RecordTally:
    readable: int = 0
    """HTTP responses and revisits, used or not."""
    used: int = 0
    without_payload: int = 0
    """Revisits of a response that is in none of the files."""
    not_http: int = 0
    forgotten: int = 0
    other_records: int = 0
    damage: Damage = field(default_factory=Damage)

    @property
    def responses(self) -> int:
        return self.readable + self.not_http + self.forgotten
