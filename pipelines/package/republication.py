"""Whether a version is still what it was when it was first scanned."""

import re

from pipelines.formats.shapes import Json
from pipelines.mcp.captures import Capture
from pipelines.mcp.surface import surface_of, text_changes
from pipelines.package.observations import Observation

_FIXED_IMAGE = re.compile(r"sha\d+:.+|v?\d+\.\d+\.\d+.*")
_PURE_WHEEL = "-none-any.whl"


def has_fixed_version(release: Observation) -> bool:
    """An author rebuilds a local file under one version, and a tag such as `latest` or `1.2` is meant to move."""
    return not release["local"] and (release["ecosystem"] != "oci" or bool(_FIXED_IMAGE.fullmatch(release["version"])))


def republication_facts(seen: Observation, release: Observation, capture: Capture | None) -> Json:
    """Compares a scan with `seen`: the files of this version's first scan, the surface of an earlier
    capture, or both.
    """
    earlier = seen.get("capture") if capture else None
    changes = _file_changes(seen.get("files", []), release["files"])
    if capture and earlier:
        # A test value can switch tools on and off.
        changes += text_changes(earlier, surface_of(capture), same_items_only=seen["has_test_values"])
    return {"changes": changes, "texts_compared": bool(earlier)}


def _is_later_upload(before: list[str], now: str) -> bool:
    """Machines may choose different wheels of a release. A new wheel counts only if the first scan would have chosen it
    too.
    """
    if now in before:
        return False
    had_no_wheel = now.endswith(".whl") and not any(name.endswith(".whl") for name in before)
    has_same_tags = now.endswith(".whl") and before[0].split("-")[-3:] == now.split("-")[-3:]
    return before[0].endswith(_PURE_WHEEL) or had_no_wheel or has_same_tags


def _file_changes(before: list[Json], after: list[Json]) -> list[Json]:
    pairs = [(was, now) for was in before for now in after if was["name"] == now["name"]]
    if before and _is_later_upload([each["name"] for each in before], after[0]["name"]):
        pairs.append((before[0], after[0]))
    changes = []
    for was, now in pairs:
        algorithm = min(was["digests"].keys() & now["digests"].keys(), default=None)
        if algorithm and was["digests"][algorithm] != now["digests"][algorithm]:
            digests = {
                key: f"{algorithm}:{each['digests'][algorithm]}" for key, each in (("before", was), ("after", now))
            }
            changes.append({"place": f"file {now['name']}", "change": "digest changed"} | digests)
    return changes
