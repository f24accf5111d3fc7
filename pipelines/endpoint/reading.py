"""Makes an endpoint scan's facts from its observations alone."""

import ipaddress
from typing import Any

from pipelines.endpoint.documents import card_differences, issuer_defects, resource_defects
from pipelines.endpoint.remotes import owns_host
from pipelines.formats.shapes import Json, clipped, text
from pipelines.mcp.captures import Capture, capture_facts, read_capture
from pipelines.mcp.reading import CaptureReader, Extracted, read_groups, read_tables
from pipelines.mcp.steps import gap_of
from pipelines.mcp.surface import surface_changes, surface_of
from pipelines.mcp.tools import name_of, tool_rows
from pipelines.observations import GapError
from pipelines.urls import host_of, is_address, is_localhost, origin_of
from warehouse.endpoint.tables import FACT_GROUPS
from warehouse.gaps import READ
from warehouse.mcp.tables import TOOLS

_MAX_NAME = 200
# Every other group comes from the step of the same name, or makes no request.
_STEP_OF_GROUP = {"connection": "access", "transport": "capture", "server": "capture"}


def extract(seen: dict[str, Json]) -> Extracted:
    def requests_of(group: str) -> list[int]:
        return list(seen.get(_STEP_OF_GROUP.get(group, group), {}).get("requests", []))

    reader, target = EndpointReader(seen), seen["listing"]["host"]
    return read_groups(reader, FACT_GROUPS, requests_of, target), read_tables({TOOLS: reader.tool_rows}, target)


def is_server(capture: Json) -> bool:
    """Returns whether the attempt reached an MCP server, or was asked to log in at the server's address."""
    return bool(capture.get("revision")) or gap_of(capture) in ("needs_login", "handshake_refused")


class EndpointReader(CaptureReader):
    def __init__(self, seen: dict[str, Json]) -> None:
        self._seen = seen

    def _whole(self, step: str) -> Any:
        """Returns a step's observation, or raises its gap. A step that was not taken has the gap of the capture."""
        if gap := gap_of(self._seen.get(step) or self._seen["capture"]):
            raise GapError(gap)
        return self._seen[step]

    def _handshake(self) -> Json:
        return self._seen["capture"] if self._seen["capture"].get("revision") else dict(self._whole("capture"))

    def listing(self) -> Json:
        listing = self._seen["listing"]
        owns = owns_host(listing["server"], listing["host"]) if listing["server"] else None
        return {"server": listing["server"], "declares_key": listing["declares_key"], "owns_host": owns}

    def repository(self) -> Json:
        seen = self._whole("repository")
        return {"url": seen["url"], "is_public": seen["is_public"]}

    def connection(self) -> Json:
        hops = self._whole("connection")["hops"]
        hosts = [host_of(url) for url in hops if url.startswith("http:")] or [host_of(hops[-1])]
        return {
            "url": hops[-1],
            "is_https": all(url.startswith("https:") for url in hops),
            "left_origin": len(set(map(origin_of, hops))) > 1,
            "is_local": all(
                is_localhost(h) or (is_address(h) and not ipaddress.ip_address(h).is_global) for h in hosts
            ),
        }

    def access(self) -> Json:
        seen = self._whole("access")
        anonymous = Capture(tools=seen.get("tools", [])) if "tools" in seen or seen["asks_login"] else self._capture
        return {
            "asks_login": seen["asks_login"],
            "scheme": clipped(seen["challenge"].partition(" ")[0].lower(), _MAX_NAME) or None,
            "writing_tools": [name_of(tool) for tool, effects in anonymous.tools_with_effects if effects.changes_state],
            "had_credentials": self._seen["listing"]["with_credentials"],
        }

    def transport(self) -> Json:
        seen = self._handshake()
        return {"name": seen["transport"], "has_sessions": seen["has_sessions"]}

    def conformance(self) -> Json:
        return {"defects": self._whole("conformance")["defects"]}

    def origin(self) -> Json:
        seen = self._whole("origin")
        is_granted = seen["allows_origin"] and seen["allows_credentials"]
        is_refused = seen["status"] in (400, 403, 421) and seen["status"] != seen["usual_status"]
        return {"status": seen["status"], "is_refused": is_refused, "grants_credentials": is_granted}

    def resource(self) -> Json:
        if not (seen := self._whole("resource")).get("url"):
            return {}
        return {"url": seen["url"], "defects": resource_defects(seen["document"], self._seen["connection"]["hops"])}

    def issuer(self) -> Json:
        if not (seen := self._whole("issuer")).get("url"):
            return {}
        document = seen["document"]
        return {
            "url": seen["url"],
            "defects": issuer_defects(document, seen["issuer"], was_named=seen["was_named"]),
            "has_registration": bool(text(document.get("registration_endpoint"))),
            "takes_client_documents": document.get("client_id_metadata_document_supported") is True,
        }

    def server(self) -> Json:
        info = read_capture(self._handshake()).server_info
        return {key: clipped(text(info.get(key)), _MAX_NAME) or None for key in ("name", "version")}

    def card(self) -> Json:
        if not (seen := self._whole("card")).get("url"):
            return {}
        capture, hops = self._seen["capture"], self._seen["connection"]["hops"]
        transport = capture["transport"] if capture.get("revision") else None
        differences = card_differences(seen["document"], seen["url"], hops, read_capture(capture), transport)
        return {"url": seen["url"], "differences": differences}

    def history(self) -> Json:
        seen = self._beside_capture("history")
        is_open = self._seen["access"].get("asks_login") is False
        return {"dropped_login": seen["asked_login"] and is_open, "lost_transport": seen["lost_transport"]}

    def capture(self) -> Json:
        seen = self._seen["capture"]
        return capture_facts(read_capture(seen)) | {"state": gap_of(seen) or READ}

    def changes(self) -> Json:
        found = surface_changes(self._beside_capture("baseline"), surface_of(self._capture))
        return {"found": found, "is_same_version": False}

    def tool_rows(self) -> list[Json]:
        return tool_rows(self._capture)
