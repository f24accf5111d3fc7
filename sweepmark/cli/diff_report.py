"""Prints a diff."""

from typing import Any

from sweepmark.cli.panel_report import has_moved, print_panel
from sweepmark.cli.terminal import say, say_table
from warehouse.analysis.diff.changes import causes
from warehouse.registry import kind_named

_CHECKS_SHOWN = 20
_CHECKS_PER_MOVER = 4
_CHANGES_SHOWN = 50


def print_diff(diff: dict[str, Any]) -> None:
    targets, scores, kind = diff["targets"], diff["scores"], kind_named(diff["kind"])
    say(f"{diff['before']} -> {diff['after']}", "bold")
    say("Targets: {compared:,} on both sides, {scoredOnBothSides:,} of them with a score on both.".format(**targets))
    if targets["onlyBefore"] or targets["onlyAfter"]:
        say("Not compared: {onlyBefore:,} only on the first side, {onlyAfter:,} only on the second.".format(**targets))
    if scores["meanShift"] is not None:
        say("Mean score: {meanBefore:.2f} -> {meanAfter:.2f} ({meanShift:+.2f}).".format(**scores))
        say("Median shift: {medianShift:+.2f}. Up {up:,}, down {down:,}, unchanged {unchanged:,}.".format(**scores))
    levels = [("Levels", diff["levelMoves"])] if kind.has_profiles else []
    for name, moves in (("Grades", diff["gradeMoves"]), *levels):
        texts = ("{} -> {} ({:,})".format(*("none" if v is None else v for v in move.values())) for move in moves)
        say(f"{name}: {', '.join(texts) or 'no moves'}")
    if diff["rubricChanges"]:
        say(f"Rubric: {'; '.join(diff['rubricChanges'])}")
    if diff["panel"]:
        print_panel(diff["panel"], kind)
    if not diff["causes"]:
        say("No score moved." if has_moved(diff["panel"]) else "Nothing moved.")
        return
    say()
    say_table(
        ("cause", "targets", "meaning"), ((c, f"{n:,}", causes()[c]) for c, n in diff["causes"].items()), numeric=[1]
    )
    if checks := diff["checks"][:_CHECKS_SHOWN]:
        say()
        rows = (
            (each["id"], each["cause"], *(f"{each[key]:,}" for key in ("targets", "gained", "lost"))) for each in checks
        )
        say_table(("check", "cause", "targets", "gained points", "lost points"), rows, numeric=(2, 3, 4))
    if changed := diff["surfaceChanges"]:
        say()
        say_table((kind.name, "changed by its publisher"), (list(each.values()) for each in changed[:_CHANGES_SHOWN]))
        if len(changed) > _CHANGES_SHOWN:
            say(f"These are the first {_CHANGES_SHOWN}; --out writes them all.", "dim")
    if diff["movers"]:
        say()
        say_table(
            ("biggest movers", "before", "after", "shift", "cause", "checks"), map(_mover, diff["movers"]), (1, 2, 3)
        )


def _mover(mover: dict[str, Any]) -> list[str]:
    checks = mover["checks"]
    more = f" and {len(checks) - _CHECKS_PER_MOVER} more" if len(checks) > _CHECKS_PER_MOVER else ""
    scores = [f"{mover['before']:.1f}", f"{mover['after']:.1f}", f"{mover['shift']:+.1f}"]
    return [mover["target"], *scores, ", ".join(mover["causes"]), ", ".join(checks[:_CHECKS_PER_MOVER]) + more]
