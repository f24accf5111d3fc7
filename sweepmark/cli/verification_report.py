"""Prints the result of verifying a record."""

import json
from dataclasses import asdict

from sweepmark.cli.terminal import say
from warehouse.records.verification import Verification


def print_verification(verified: Verification, *, as_json: bool) -> None:
    if as_json:
        fields = asdict(verified)
        fields["fingerprintMatches"] = fields.pop("fingerprint_matches")
        print(json.dumps(fields, indent=2))
        return
    say(f"{verified.result}: {verified.host} under {verified.rubric}", "bold")
    for each in verified.disagreements:
        say(f"{each.field}: the record says {each.stored}, and its contents give {each.recomputed}", indent=2)
    if verified.result == "intact":
        say("The outcomes are as they were written. That does not show that the measurements were right.")
    elif verified.result == "superseded":
        say("The outcomes are as they were written, under a rubric that is older than the current one.")
    elif verified.result == "unverified":
        say("That rubric is not known here, so nothing was recomputed; give its file with --rubric.")
    if verified.result in ("intact", "superseded"):
        say(f"Nothing binds these fields: {', '.join(verified.unbound)}.")
