"""The page that verifies a record, a signed verdict or a fingerprint."""

import re
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic_core import to_json

from sweepmark.service.pages import Typed
from sweepmark.service.responses import page
from sweepmark.service.state import Served, Service
from warehouse.errors import UsageError
from warehouse.kind import Row
from warehouse.records.verification import verify_record
from warehouse.store.snapshot import read_snapshot
from warehouse.store.tables import SCORES
from warehouse.store.views import connect
from warehouse.strict_json import load_strictly
from warehouse.verdicts.admission import Admission
from warehouse.verdicts.binding import Binding
from warehouse.verdicts.verifying import Verified, is_envelope, verify_envelope

_FINGERPRINT = re.compile(rb"[\s\"`]*(?:fingerprint[\s\"`:]*)?(?:sha256:)?([0-9a-f]{64})[\s\"`.,]*", re.IGNORECASE)
_searching = threading.Lock()
router = APIRouter(include_in_schema=False)


@router.get("/verify")
def show_verify(
    request: Request, service: Served, fingerprint: Typed = "", target: Typed = "", sweep: Typed = ""
) -> Response:
    if target:
        scan = service.stored_scan(target, sweep)
        record = service.result(scan).record
        verification = verify_record(to_json(record), "The record")
        return _page(request, service, record["fingerprint"], verification=verification, scans=[scan])
    return _check(request, service, fingerprint, fingerprint.encode(), b"") if fingerprint else _page(request, service)


@router.post("/verify/result")
def verify_from_form(
    request: Request,
    service: Served,
    text: Annotated[str, Form()] = "",
    file: UploadFile | None = None,
    trust: UploadFile | None = None,
) -> Response:
    uploaded, anchor = (each.file.read() if each else b"" for each in (file, trust))
    return _check(request, service, "" if uploaded else text, uploaded or text.encode(), anchor)


def _check(request: Request, service: Service, text: str, content: bytes, anchor: bytes) -> Response:
    if match := _FINGERPRINT.fullmatch(content):
        return _page(request, service, text, scans=_scans_with(service, match[1].decode().lower()))
    try:
        if b"{" not in content:
            raise UsageError("Give a record or a verdict as JSON, or all 64 characters of a fingerprint.")
        if is_envelope(content):
            return _page(request, service, text, envelope=_verify_signed(content, anchor, service.trust))
        verification = verify_record(content, "This")
    except UsageError as error:
        return _page(request, service, text, 400, problem=str(error))
    stated = load_strictly(content)["fingerprint"]
    scans = _scans_with(service, stated) if verification.result != "tampered" else []
    return _page(request, service, text, verification=verification, scans=scans)


def _page(request: Request, service: Service, text: str = "", status: int = 200, **found: Any) -> Response:
    nothing = dict.fromkeys(("problem", "verification", "envelope", "scans"))
    return page("verify.html", request, status, text=text, has_trust=bool(service.trust), **nothing | found)


def _verify_signed(content: bytes, anchor: bytes, operators_anchor: Path | None) -> Verified:
    if not (anchor or operators_anchor):
        raise UsageError("A verdict is checked against its signer's keys; add the signer's trust.json.")
    with TemporaryDirectory() as folder:
        (given := Path(folder, "trust.json")).write_bytes(anchor)
        trust = given if anchor else operators_anchor
        try:
            return verify_envelope(content, None, trust, Admission(signature_only=True), Binding())
        except (UsageError, OSError):
            raise UsageError("The keys could not be read; add the trust.json that the signer publishes.") from None


def _scans_with(service: Service, fingerprint: str) -> list[Row]:
    """Finds the scans that have this fingerprint under any rubric, which takes a query of the store. The index still
    decides which of them may be shown.
    """

    def read(_: object) -> list[str]:
        with connect(service.store, [SCORES]) as views:
            query = "SELECT scan_id FROM scores WHERE fingerprint = ? ORDER BY scanned_at DESC LIMIT 100"
            return [scan_id for (scan_id,) in views.execute(query, [fingerprint]).fetchall()]

    if not _FINGERPRINT.fullmatch(fingerprint.encode(errors="replace")):
        return []
    with _searching:
        return service.index.scans_with_ids(read_snapshot(service.store, read))
