"""Defines how the observation of one step of a server's scan is stored."""

import json
from typing import Any

from pipelines.formats.shapes import Json, storable
from pipelines.observations import GapError

# The json module can read this depth back with room to spare, however deep the call stack already is.
_MAX_DEPTH = 400


def as_stored(observation: Json) -> str:
    """Returns JSON that Parquet can hold and that can be parsed again, whatever a server put into it."""
    level: list[Any] = [observation]
    for _ in range(_MAX_DEPTH):
        members = (member for each in level for member in (each.values() if isinstance(each, dict) else each))
        if not (level := [member for member in members if isinstance(member, dict | list)]):
            break
    else:
        flat = {name: member for name, member in observation.items() if not isinstance(member, dict | list)}
        observation = flat | GapError("truncated", f"It is nested over {_MAX_DEPTH} deep.").observation()
    return storable(json.dumps(observation, ensure_ascii=False, separators=(",", ":")))


def gap_of(observation: Json) -> str | None:
    """Returns the gap of an observation, if it has one. A capture stores its gap as `problem`."""
    return observation.get("gap") or (observation.get("problem") or {}).get("code")
