"""Builds a report, and writes it to a folder."""

from collections.abc import Sequence
from pathlib import Path

from warehouse.report.pages import page_environment
from warehouse.store import Store


def build_report(
    store: Store,
    *,
    sweep: str | None = None,
    rubric: str | None = None,
    by: str = "ecosystem",
    nav: Sequence[tuple[str, str]] = (),
) -> dict[str, str]:
    """The text of each file, by its relative path. `nav` adds links, as label and address, to every page."""
    return {"index.html": page_environment().get_template("base.html").render(nav=nav)}


def write_report(
    store: Store, out: Path | None = None, *, sweep: str | None = None, rubric: str | None = None, by: str = "ecosystem"
) -> Path:
    """Returns the path of index.html. The folder is `report` in the store, unless `out` names another."""
    out = out or store.root / "report"
    out.mkdir(parents=True, exist_ok=True)
    for name, text in build_report(store, sweep=sweep, rubric=rubric, by=by).items():
        (out / name).write_text(text, encoding="utf-8")
    return out / "index.html"
