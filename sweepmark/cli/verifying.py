"""The command that verifies a signed envelope or a record."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sweepmark.cli.options import DEFAULT_STORE, JsonOption, StoreOption
from sweepmark.cli.terminal import say


class Required(StrEnum):
    PASS = "pass"
    DEGRADED = "degraded"


def verify(
    file: Annotated[
        str, Argument(metavar="FILE", help="A signed envelope, a record from --json, or - for standard input.")
    ],
    trust: Annotated[
        Path | None, Option(metavar="FILE", help="The trust anchor: which keys may sign. An envelope needs it.")
    ] = None,
    require: Annotated[
        Required | None, Option(case_sensitive=False, help="Admit only this verdict, or a better one.")
    ] = None,
    min_coverage: Annotated[
        float | None, Option(metavar="SHARE", help="Admit only if this share of classes is covered, from 0 to 1.")
    ] = None,
    immunities_as_gaps: Annotated[
        bool, Option("--immunities-as-gaps", help="Count each immunity against the verdict and the coverage.")
    ] = False,
    image_digest: Annotated[str | None, Option(metavar="SHA256", help="Profile B: the image to admit.")] = None,
    catch_policy: Annotated[
        Path | None, Option(metavar="FILE", help="Profile B: the catch policy that it must have run under.")
    ] = None,
    rubric: Annotated[str | None, Option(metavar="R", help="Recompute a record under this rubric, its own.")] = None,
    as_json: JsonOption = False,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Check a signed envelope, or a record against its own contents. It needs no store."""
    from sweepmark.cli.envelope_report import print_verified
    from warehouse.strict_json import read_bounded
    from warehouse.verdicts.admission import Admission
    from warehouse.verdicts.verifying import digest_of_policy, is_envelope, verify_envelope

    admission = Admission(require, min_coverage, immunities_as_gaps, image_digest, digest_of_policy(catch_policy))
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
        content = read_bounded(source)
    # Anyone can write a record, so one must never get through a gate.
    if admission.is_asked or is_envelope(content, if_unclear=trust is not None):
        verified = verify_envelope(content, None if file == "-" else Path(file).parent, trust, admission)
        print_verified(verified, as_json=as_json)
        raise typer.Exit(0 if verified else 1)
    if trust:
        say("This is a scan record, which nobody has signed, so --trust plays no part.", to_stderr=True)
    _verify_record(content, file, rubric, store, as_json=as_json)


def _verify_record(content: bytes, name: str, rubric: str | None, store: Path, *, as_json: bool) -> None:
    from sweepmark.cli.verification_report import print_verification
    from warehouse.store import find_rubric
    from warehouse.verification import verify_record

    verified = verify_record(content, name, find_rubric(rubric, store) if rubric else None)
    print_verification(verified, as_json=as_json)
    if verified.result == "tampered":
        raise typer.Exit(1)
