"""Binds a valid verdict to what is being admitted: a subject, a file and an age."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from warehouse.verdicts.admission import Standing
from warehouse.verdicts.checklist import Checklist, demand, quoted
from warehouse.verdicts.dsse import Statement
from warehouse.verdicts.gate_fields import instant_of

# Profile A has no field for either, so our verdicts state them at the start of a layer's detail.
_SOURCE = re.compile(r"Observed at (?P<time>\S+Z)\.(?: The (?:artifact|card) is sha256:(?P<digest>[0-9a-f]{64})\.)?")
_LOCAL_FILE = re.compile(r"[?&]checksum=sha256:[0-9a-f]{64}$")
_VERSION = re.compile(r"@[^?]*")
_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Binding:
    subjects: tuple[str, ...] = ()
    """Spellings of one subject. A purl may lack its version, and a site's origin stands for its agent card."""
    artifact_sha256: str | None = None
    max_age: timedelta | None = None

    @property
    def is_asked(self) -> bool:
        return self != Binding()

    def apply(self, statement: Statement, profile: str, standing: Standing, checklist: Checklist) -> None:
        """Rejects a statement that does not state the subject, digest or time that is asked for."""
        details = (layer.detail or "" for layer in standing.layers if profile == "A")
        sources = list(filter(None, map(_SOURCE.match, details)))
        if self.subjects:
            name = statement.subject[0].name
            is_named = any(self._is_named(name, each) for each in self.subjects)
            demand(is_named, "subject", f"It is about {quoted(name)}, not {quoted(self.subjects[0])}.")
            checklist.passed("subject", f"It is about {quoted(name)}.")
        if self.artifact_sha256 is not None:
            digests = sorted({each["digest"] for each in sources if each["digest"]})
            demand(digests, "artifact", "It does not state the digest of the file that was assessed.")
            reason = f"It assessed sha256:{', '.join(digests)}, and this file is sha256:{self.artifact_sha256}."
            demand(digests == [self.artifact_sha256], "artifact", reason)
            checklist.passed("artifact", "This is the file that was assessed.")
        if self.max_age is not None:
            times = [each["time"] for each in sources] if profile == "A" else [statement.predicate.get("issued_at", "")]
            _check_age(times, self.max_age, checklist)

    def _is_named(self, name: str, wanted: str) -> bool:
        if not name.startswith("pkg:"):
            return name == wanted or name.startswith(f"{wanted}/.well-known/")
        # A local file can claim any name, so its name is accepted only together with the file itself.
        claimed = _LOCAL_FILE.sub("", name) if self.artifact_sha256 else name
        return wanted in (name, claimed, _VERSION.sub("", claimed))


def _check_age(stated: list[str], max_age: timedelta, checklist: Checklist) -> None:
    instants = list(map(instant_of, stated))
    demand(instants and all(instants), "age", "It does not state when its observations were made.")
    minute, seconds = min(filter(None, instants))
    age, time = datetime.now(UTC) - minute - timedelta(seconds=int(seconds)), f"{minute:%Y-%m-%d %H:%M} UTC"
    demand(age >= -_CLOCK_SKEW, "age", f"It is dated {time}, which is in the future.")
    demand(age <= max_age, "age", f"It dates from {time}, which is longer ago than --max-age allows.")
    checklist.passed("age", f"It dates from {time}, which is recent enough.")
