"""A target's latest score as an image for a README."""

from fastapi import Request

from sweepmark.service.responses import render
from warehouse.kind import Row
from warehouse.records.text import score_range

# White text has a contrast ratio of at least 4.5 on each of these colours.
_GREY, _COLOURS = "#626b78", {80: "#1a7f4f", 60: "#8a6d00", 40: "#b45309", 0: "#b3261e"}
_CHARACTER_WIDTH, _PADDING = 6.5, 12


def badge_of(request: Request, scan: Row | None) -> str:
    if scan is None or scan["score"] is None:
        value, colour = "not scanned" if scan is None else "not measured" if scan["rubric"] else "not scored", _GREY
    else:
        value = f"{score_range(scan['score'], scan['score_max'])} {scan['grade']}"
        colour = next(each for least, each in _COLOURS.items() if scan["score"] >= least)
    left, right = (round(len(text) * _CHARACTER_WIDTH) + _PADDING for text in ("sweepmark", value))
    return render("badge.svg", request, value=value, colour=colour, left=left, right=right, scan=scan)
