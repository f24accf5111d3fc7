"""Agent records in DNS."""

from pipelines.formats.agent_records import judge_record
from pipelines.site.probe import Probe
from pipelines.site.reading import Reading
from pipelines.site.site import Site
from pipelines.urls import is_address, is_localhost
from warehouse.store.columns import FLAG, INTEGER, TEXTS, fact_group


def agent_questions(host: str) -> list[tuple[str, str]]:
    if is_address(host) or is_localhost(host):
        return []
    domains = dict.fromkeys([host, host.removeprefix("www.") if host.count(".") > 1 else host])
    questions = (("_agent", "TXT"), ("_index._agents", "SVCB"), ("_index._agents", "TXT"))
    return [(f"{label}.{domain}", record_type) for domain in domains for label, record_type in questions]


def read_dns(site: Site) -> Reading:
    questions = agent_questions(site.target.host)
    if not questions or site.target.preview_of:
        return Reading({"is_address": True})
    if site.home_kind == "parked":
        return Reading({"is_address": False}, gap="parked")
    asked = [answer for answer in site.dns_answers if (answer.name, answer.type) in questions]
    answered = [answer for answer in asked if answer.rcode in ("NOERROR", "NXDOMAIN")]
    facts = {"is_address": False, "questions": [f"{name} {record_type}" for name, record_type in questions]}
    if not answered:
        unasked = "not_collected" if site.is_open else site.closed_gap
        return Reading(
            facts, gap=unasked if not asked else "resolver_off" if asked[0].rcode == "OFF" else "dns_failure"
        )
    records = {(answer.name, answer.type, *record) for answer in answered for record in answer.records}
    verdicts = [judge_record(name, kind, value) for name, wanted, kind, value in records if kind == wanted]
    counts = {"valid_records": verdicts.count(True), "defective_records": verdicts.count(False)}
    return Reading(facts | counts | {"other_type_records": len(records) - len(verdicts)})


DNS = Probe(
    fact_group(
        "dns",
        "the agent records",
        is_address=(FLAG, "The host is an IP address, localhost or a preview's, so nothing was asked."),
        questions=(TEXTS, "Each name and type asked."),
        valid_records=(INTEGER, "Valid agent records."),
        defective_records=(INTEGER, "Agent records with defects."),
        other_type_records=(INTEGER, "Records of a type that was not asked for, such as a CNAME."),
    ),
    read_dns,
    reads_whole_scan=True,
)
