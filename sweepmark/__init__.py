"""Sweepmark: an open census of how ready the web is for AI agents."""

import os
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.errors import UsageError

if TYPE_CHECKING:
    import duckdb

    from warehouse.verdicts.verifying import Verified

__all__ = ["UsageError", "connect", "verify_envelope"]


def connect(store: str | os.PathLike[str] = "sweepmark-store") -> "duckdb.DuckDBPyConnection":
    """Opens a store's views, as they are now, from any working directory. `store` is a folder or a URL.

    The connection is in memory, so it locks nothing and can hold tables of your own. Raises UsageError if there is
    no store there, or it has a newer format.
    """
    # Imported here so that the command line starts without DuckDB.
    from warehouse.store import views
    from warehouse.store.store import Store

    return views.connect(Store(os.fspath(store)))


def verify_envelope(
    envelope: str | os.PathLike[str] | bytes,
    trust: str | os.PathLike[str],
    *,
    require: str | None = None,
    signature_only: bool = False,
    subject: str | None = None,
    artifact: str | os.PathLike[str] | None = None,
    max_age: str | timedelta | None = None,
    min_coverage: float | None = None,
    immunities_as_gaps: bool = False,
    image_digest: str | None = None,
    catch_policy: str | os.PathLike[str] | None = None,
) -> "Verified":
    """Verifies a signed verdict or export, given by its path or as bytes, as `sweepmark verify` does.

    The result is true only if the envelope is accepted, which by default takes a valid `pass`. It has the fields of
    `--json` in snake case. A bad envelope never raises; a bad trust anchor or option raises UsageError. It needs no
    store and no network.
    """
    from sweepmark.binding_options import read_binding
    from warehouse.strict_json import read_bounded
    from warehouse.verdicts import verifying
    from warehouse.verdicts.admission import Admission

    policy = None if catch_policy is None else verifying.digest_of_policy(Path(catch_policy))
    admission = Admission(require, min_coverage, immunities_as_gaps, image_digest, policy, signature_only)
    binding = read_binding(subject, artifact, max_age)
    if isinstance(envelope, bytes):
        return verifying.verify_envelope(envelope, None, Path(trust), admission, binding)
    with Path(envelope).open("rb") as file:
        return verifying.verify_envelope(read_bounded(file), Path(envelope).parent, Path(trust), admission, binding)
