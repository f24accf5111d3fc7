"""DNS records that advertise an agent: AID at _agent, and DNS-AID at _index._agents."""

import re

_URI = re.compile(r"[a-z][a-z0-9+.-]*:\S+", re.IGNORECASE)
_INDEX_ENTRY = re.compile(r"\s*[\w.-]+:[\w.-]+\s*")


def judge_record(name: str, record_type: str, value: str) -> bool | None:
    """True for a valid agent record, False for one with defects, None for anything else, such as a wildcard's SPF."""
    if record_type == "SVCB":
        _, target, *parameters = value.split()
        return target != "." or bool(parameters)
    if name.startswith("_index.") and value.lower().startswith("agents="):
        return all(_INDEX_ENTRY.fullmatch(entry) for entry in value[7:].split(","))
    pairs = (pair.partition("=") for pair in value.split(";"))
    fields = {key.strip().lower(): setting.strip() for key, _, setting in pairs}
    version = (fields.get("v") or fields.get("version") or "").lower()
    if not name.startswith("_agent.") or not version.startswith(("aid", "agent1")):
        return None
    uri, protocol = fields.get("u") or fields.get("uri") or "", fields.get("p") or fields.get("proto")
    return version in ("aid1", "aid2") and bool(_URI.fullmatch(uri)) and bool(protocol)
