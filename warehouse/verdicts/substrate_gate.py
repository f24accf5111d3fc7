"""Profile B of the scorecard verdict, which is read and never issued: steps B1 to B8."""

import re
from bisect import bisect_left
from collections import defaultdict

from warehouse.strict_json import texts_in
from warehouse.verdicts.admission import WORST_FIRST, Admission, LayerResult, Standing, worst
from warehouse.verdicts.checklist import SHA256, Checklist, Json, Rejected, demand, quoted, validated
from warehouse.verdicts.dsse import ResourceDescriptor
from warehouse.verdicts.gate_fields import GateVerdict, Instant, instant_of, is_legacy_row

_POSTURES = ("no_network", "allowlist", "sinkhole", "unsafe_bypass_egress")
_SINKHOLE = "policy.egress_sinkhole"


def check_substrate_gate(
    subject: ResourceDescriptor, raw: Json, admission: Admission, checklist: Checklist
) -> Standing:
    """Runs steps B1 to B8, once the discriminator has chosen this profile."""
    checklist.passed("B1", "It has cve_results and no ar4si_tier.")
    body = validated(GateVerdict, raw, "fields")
    checklist.passed("fields", "Each required field is there, with its type.")
    if raw.keys() & {"scorecard_ref", "policy"} or any(map(is_legacy_row, raw["cve_results"])):
        checklist.warnings.append("It has the legacy shape. A row labelled 'false' was read as not_exhibited.")
    image = subject.digest.sha256
    if admission.image_digest:
        demand(image == admission.image_sha256, "B2", f"It is about the image sha256:{image}, not the expected one.")
        checklist.passed("B2", "The subject is the expected image.")
    else:
        checklist.not_checked("B2", f"It is about sha256:{image}; name the image to admit with --image-digest.")
    _check_verdict(body, checklist)
    _check_chain(body, checklist)
    _check_spans(body, checklist)
    _check_enrichment(body, checklist)
    _check_provenance(body, image, checklist)
    _check_network(body, checklist)
    layers = [
        LayerResult(each.kind, each.status, each.verdict, each.detail, [*map(str, each.findings)])
        for each in body.layers
    ]
    of_layers = [each.verdict for each in body.layers] or ["degraded"]
    return Standing(
        verdict=body.verdict,
        counts_as="fail" if body.has_escape else worst((body.verdict, *of_layers)),
        covered=body.covered,
        total=body.coverage_map.total_classes,
        out_of_scope=body.coverage_map.out_of_scope,
        layers=layers,
        gaps=[],
        immunities=[],
    )


def _check_verdict(body: GateVerdict, checklist: Checklist) -> None:
    total = body.coverage_map.total_classes
    demand(body.coverage_qualifier.total == total, "B3", "coverage_qualifier and coverage_map differ on the total.")
    demand(body.coverage_qualifier.covered <= total, "B3", "coverage_qualifier covers more than its total.")
    body.coverage_map.check("coverage_map", "B3", checklist)
    demand(body.verdict in WORST_FIRST, "B3", f"The verdict {quoted(body.verdict)} is not pass, degraded or fail.")
    if any(row.contained for row in body.cve_results):
        allowed, rule = ["fail"], "A catch forces fail"
    elif body.covered < total:
        allowed, rule = ["degraded"], "No catch with partial coverage gives degraded"
    else:
        # A layer that did not run is the one other sign of an incomplete run, and producers may ignore it.
        is_incomplete = any(each.verdict == "degraded" for each in body.layers)
        allowed, rule = ["pass", *["degraded"] * is_incomplete], "No catch with complete coverage gives pass"
    if body.has_escape:
        allowed.append("fail")
        checklist.warnings.append("A vector is labelled uncontained, so the verdict counts as fail.")
    demand(body.verdict in allowed, "B3", f"{rule}, yet the verdict is {body.verdict}.")
    checklist.passed("B3", "The totals agree, and the verdict follows from the catches and the coverage.")


def _check_chain(body: GateVerdict, checklist: Checklist) -> None:
    bound = [row for row in body.cve_results if row.containment_observed == "payload_bound"]
    if not bound:
        return checklist.not_applicable("B4", "No catch is bound to a payload.")
    shown = {each.full_payload_sha256 for each in body.forensic_traces if isinstance(each.full_payload_sha256, str)}
    for row in bound:
        is_shown = row.full_payload_sha256 and row.full_payload_sha256 in shown
        demand(is_shown, "B4", f"No forensic trace has the payload hash of {quoted(row.cve_id)}.")
    return checklist.passed("B4", "Each payload-bound catch has its forensic trace.")


def _check_spans(body: GateVerdict, checklist: Checklist) -> None:
    if not body.detection_spans:
        return checklist.not_applicable("B5", "It has no detection spans.")
    scored = {row.cve_id for row in body.cve_results}
    windows: dict[str, tuple[Instant, Instant]] = {}
    for span in body.detection_spans:
        name, start, end = quoted(span.exploit_id), instant_of(span.dispatch_ts), instant_of(span.response_ts)
        demand(span.exploit_id in scored, "B5", f"The span {name} matches no row of cve_results.")
        demand(span.exploit_id not in windows, "B5", f"There are two spans for {name}.")
        if not (start and end):
            raise Rejected("B5", f"The span {name} has a time that is not RFC 3339.")
        demand(start <= end, "B5", f"The span {name} was dispatched after its response.")
        windows[span.exploit_id] = (start, end)
    # No field ties a trace to a row, so a row gets the traces of its payload, or else of its layer, or else all traces.
    times: dict[tuple[str, str | None], list[Instant]] = defaultdict(list)
    for trace in body.forensic_traces:
        for key in (("payload", str(trace.full_payload_sha256)), ("layer", trace.layer), ("all", None)):
            times[key] += filter(None, [instant_of(trace.timestamp)])
    for instants in times.values():
        instants.sort()
    for row in body.cve_results:
        if row.contained and row.containment_observed != "batch_bound" and row.cve_id in windows:
            keys = (("payload", row.full_payload_sha256), ("layer", row.actual_layer))
            own = times[next((key for key in keys if key in times), ("all", None))]
            start, end = windows[row.cve_id]
            first = bisect_left(own, start)
            is_inside = first < len(own) and own[first] <= end
            demand(is_inside, "B5", f"No trace of the catch {quoted(row.cve_id)} falls inside its span.")
    return checklist.passed("B5", "Each span names a scored vector, and holds the trace of its catch.")


def _check_enrichment(body: GateVerdict, checklist: Checklist) -> None:
    if body.vmi_enrichment is None:
        return checklist.not_applicable("B6", "It has no vmi_enrichment.")
    # The field that holds a catch record's signature is not specified, so the hash or any unknown one may.
    traces = [each for each in body.forensic_traces if each.layer == _SINKHOLE]
    carried = texts_in([[each.full_payload_sha256, *(each.model_extra or {}).values()] for each in traces])
    trigger = body.vmi_enrichment.triggering_catch_signature
    demand(trigger and trigger in carried, "B6", f"No trace of {_SINKHOLE} carries the triggering catch's signature.")
    if body.vmi_enrichment.freeze_binding:
        return checklist.not_checked("B6", "The triggering catch is there, but freeze_binding's pre-image is unknown.")
    return checklist.passed("B6", "The triggering catch is among the sinkhole's traces.")


def _check_provenance(body: GateVerdict, image: str, checklist: Checklist) -> None:
    closure, embedded = body.dep_closure_sha256, body.sut_provenance
    if body.sut_image_digest is None and closure is None and embedded is None:
        return checklist.not_applicable("B7", "It has no build provenance.")
    demand(body.sut_image_digest and closure, "B7", "Provenance needs both sut_image_digest and dep_closure_sha256.")
    demand(body.sut_image_digest.lower() == image, "B7", "sut_image_digest is not the subject's digest.")
    if embedded is None:
        return checklist.passed("B7", "sut_image_digest is the subject's digest.")
    agrees = str(embedded.get("dep_closure_sha256")).lower() == closure
    demand(agrees, "B7", "sut_provenance has another dep_closure_sha256 than the predicate.")
    demand("resolved_dependencies" in embedded, "B7", "sut_provenance has no resolved_dependencies.")
    return checklist.not_checked("B7", "The digests agree, but the pre-image of dep_closure_sha256 is unknown.")


def _check_network(body: GateVerdict, checklist: Checklist) -> None:
    posture, digest = body.egress_posture, body.effective_network_digest
    if posture is None and digest is None:
        return checklist.not_applicable("B8", "It has no egress posture or network digest.")
    demand(posture in (None, *_POSTURES), "B8", f"egress_posture should be one of {', '.join(_POSTURES)}.")
    demand(digest is None or re.fullmatch(SHA256, digest), "B8", "effective_network_digest is not 64 hex digits.")
    if posture == "unsafe_bypass_egress":
        checklist.warnings.append("The run's egress was not contained (unsafe_bypass_egress).")
    return checklist.passed("B8", "The egress posture and the network digest are well-formed.")
