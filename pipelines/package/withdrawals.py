"""Reads whether the registry has deprecated, yanked or withdrawn the scanned version."""

import re

from pipelines.formats.shapes import Json, clipped, text
from pipelines.observations import GapError
from pipelines.package.observations import Observation

_WITHDRAWN = ("yanked", "unlisted", "quarantined")
_COMPROMISED = re.compile(
    r"compromis|malicious|malware|back-?door|hijack|trojan|infected|\bworm\b|\bstolen\b|\bsteal|tamper|exfiltrat"
    r"|supply[ -]chain (?:attack|incident)|security (?:incident|breach)|account take-?over"
    r"|unauthori[sz]ed (?:publi|release|version|code)|critical (?:security|vulnerab)",
    re.IGNORECASE,
)
# A notice may point to a package such as @acme/malware-scanner, or say that nothing was compromised.
_NO_WARNING = re.compile(
    r"@[\w.-]{1,214}/[\w.-]+|https?://\S+"
    r"|\b(?:(?<!not )(?<!n't )(?<!never )use|renamed to|moved to|replaced by|in favou?r of) `?\w+-[\w-]+"
    r"|\b(?:not|never|no) (?:been )?(?:compromised|malicious|malware)\b",
    re.IGNORECASE,
)


def notice_facts(release: Observation) -> Json:
    if release["local"]:
        raise GapError("unpublished")
    if release["ecosystem"] in ("oci", "mcpb"):
        raise GapError("not_covered")
    if "notice" not in release:
        raise GapError("older_scan")
    if (notice := release["notice"]) is None:
        return {}
    message = text(notice["message"])
    kind = "withdrawn" if notice["kind"] in _WITHDRAWN else "deprecated"
    return {
        "kind": "compromised" if _COMPROMISED.search(_NO_WARNING.sub(" ", message)) else kind,
        "message": clipped(f"{notice['kind']}: {message}" if message else notice["kind"]),
    }
