"""The command that verifies a signed envelope or a record."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from sweepmark.cli.options import DEFAULT_STORE, JsonOption, StoreOption
from warehouse.errors import UsageError


class Required(StrEnum):
    PASS = "pass"
    DEGRADED = "degraded"


def verify(
    file: Annotated[
        str, Argument(metavar="FILE", help="A signed envelope, a record from --json, or - for standard input.")
    ],
    trust: Annotated[
        Path | None, Option(metavar="FILE", help="The keys that may sign. With it, anything unsigned is rejected.")
    ] = None,
    require: Annotated[
        Required | None, Option(case_sensitive=False, help="Admit this verdict, or a better one. Default: pass.")
    ] = None,
    signature_only: Annotated[
        bool, Option("--signature-only", help="Accept a valid statement, whatever its verdict.")
    ] = False,
    subject: Annotated[
        str | None, Option(metavar="NAME", help="Admit only a verdict on this purl, endpoint or site's agent.")
    ] = None,
    artifact: Annotated[Path | None, Option(metavar="FILE", help="Admit only a verdict on this very file.")] = None,
    max_age: Annotated[
        str | None, Option(metavar="AGE", help="Admit only observations as recent as this, such as 12h or 7d.")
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
    """Admit a signed verdict, check a signed export, or check a record against itself. It needs no store."""
    from sweepmark.binding_options import read_binding
    from sweepmark.cli.envelope_report import print_verified
    from warehouse.strict_json import read_bounded
    from warehouse.verdicts.admission import Admission
    from warehouse.verdicts.verifying import digest_of_policy, is_envelope, verify_envelope

    policy = digest_of_policy(catch_policy)
    admission = Admission(require, min_coverage, immunities_as_gaps, image_digest, policy, signature_only)
    binding = read_binding(subject, artifact, max_age)
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
        content = read_bounded(source)
    # Anyone can write a record, so one must never get through a gate.
    if trust or signature_only or admission.is_asked or binding.is_asked or is_envelope(content):
        if rubric:
            raise UsageError("--rubric is for records, which are unsigned; leave it out to verify an envelope.")
        verified = verify_envelope(content, None if file == "-" else Path(file).parent, trust, admission, binding)
        print_verified(verified, as_json=as_json)
        raise typer.Exit(0 if verified else 1)
    _verify_record(content, file, rubric, store, as_json=as_json)


def _verify_record(content: bytes, name: str, rubric: str | None, store: str, *, as_json: bool) -> None:
    from sweepmark.cli.verification_report import print_verification
    from warehouse.records.verification import verify_record
    from warehouse.store.store import find_rubric, open_if_there

    verified = verify_record(content, name, find_rubric(rubric, open_if_there(store)) if rubric else None)
    print_verification(verified, as_json=as_json)
    if verified.result not in ("intact", "superseded"):
        raise typer.Exit(1)
