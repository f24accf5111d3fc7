"""The commands that make keys and sign verdicts, and the findings of a verdict as SARIF."""

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sweepmark.cli.options import DEFAULT_STORE, StoreOption
from sweepmark.cli.terminal import say
from warehouse.errors import UsageError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def keygen(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write signing.key and trust.json.")] = Path(),
) -> None:
    """Make a signing key, and the trust anchor that verifies what it signs."""
    from warehouse.verdicts.keys import KEY_FILE, TRUST_FILE, generate_key
    from warehouse.verdicts.verifying import PREDICATE_TYPES

    say(f"Made key {generate_key(out, PREDICATE_TYPES)}.", "bold")
    say(f"Keep {out / KEY_FILE} secret. Give {out / TRUST_FILE} to whoever verifies.")


def attest(
    key: Annotated[Path, Option(metavar="FILE", help="The signing.key that keygen wrote.")],
    target: Annotated[
        str | None,
        Argument(metavar="[TARGET]", help="A scanned package or endpoint, or a site with an A2A agent card."),
    ] = None,
    sweep: Annotated[
        str | None, Option("--sweep", metavar="SWEEP", help="Each target of this sweep, or TARGET as it saw it.")
    ] = None,
    export: Annotated[Path | None, Option(metavar="DIR", help="Sign this citable copy of a sweep instead.")] = None,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="A file, or for a whole sweep a folder. Default: standard output.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Sign a verdict on what a scan stored, without the network."""
    from warehouse.verdicts.exports import sign_export
    from warehouse.verdicts.keys import load_signing_key

    if export and (target or sweep or out):
        raise UsageError("An export is signed in its own folder; give --export without TARGET, --sweep or --out.")
    if not (target or sweep or export):
        raise UsageError("Nothing is named to sign; give TARGET, --sweep SWEEP or --export DIR.")
    signing_key = load_signing_key(key)
    if out and out.exists() and out.samefile(key):
        raise UsageError("--out names the signing key, which would be lost; give it another path.")
    if export:
        return say(f"Wrote {sign_export(export, signing_key)}.", to_stderr=True)
    if target:
        return _attest_target(target, sweep, signing_key, out, store)
    return _attest_sweep(str(sweep), signing_key, out, store)


def _attest_target(target: str, sweep: str | None, key: "Ed25519PrivateKey", out: Path | None, store: str) -> None:
    from orchestration.lookup import find_scan, is_server_json
    from pipelines.lists.target_lists import read_target_list
    from warehouse.registry import kind_named
    from warehouse.store.store import Store
    from warehouse.verdicts.issuing import sign_verdict

    if is_server_json(target):
        listing = read_target_list(target)
        if (count := len(listing.targets_of(kind := listing.kinds[0]))) > 1:
            raise UsageError(f"{target} names {count} {kind.plural}, and a verdict is on one; attest each by itself.")
    opened = Store(store)
    scan = find_scan(opened, target, sweep)
    assessed = kind_named(scan["kind"]).assess(opened, scan)
    signed = sign_verdict(assessed, key)
    _write(signed.envelope, out)
    say(f"Signed {signed.rendering} for {assessed.name}.", to_stderr=True)


def _attest_sweep(sweep: str, key: "Ed25519PrivateKey", out: Path | None, store: str) -> None:
    from warehouse.store.attempts import superseded_ids
    from warehouse.store.store import Store
    from warehouse.verdicts.issuing import sign_verdict

    folder = Store(store).sweep(sweep)
    if out:
        if out.is_file():
            raise UsageError(f"{out} is a file, and a sweep has a verdict for each target; give --out a folder.")
        out.mkdir(parents=True, exist_ok=True)
    verdicts, left_out = Counter({"pass": 0, "degraded": 0, "fail": 0}), 0
    superseded = set(superseded_ids(folder).to_pylist())
    groups = (kind.assess_group(folder, file) for kind in folder.kinds for file in folder.scan_files(kind))
    for scan, assessed in (each for group in groups for each in group if each[0]["scan_id"] not in superseded):
        if assessed is None:
            left_out += 1
            continue
        signed = sign_verdict(assessed, key)
        _write(signed.envelope, out and out / _file_name(scan["target_id"]))
        verdicts[signed.verdict] += 1
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items())
    lack = " or ".join(dict.fromkeys(kind.unassessed for kind in folder.kinds))
    say(f"Verdicts signed: {counts}. Targets with {lack}: {left_out:,}.", to_stderr=True)


def _file_name(target_id: str) -> str:
    """Returns a readable file name that is unique even if two targets differ only in punctuation or letter case."""
    readable = re.sub(r"[^A-Za-z0-9.@-]+", "_", target_id).strip("._-")[:100]
    return f"{readable}-{hashlib.sha256(target_id.encode()).hexdigest()[:12]}.json"


def _write(envelope: str, path: Path | None) -> None:
    if path:
        path.write_text(f"{envelope}\n", encoding="utf-8")
    else:
        print(envelope)
