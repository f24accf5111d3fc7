"""Builds a report, and writes it to a folder."""

import re
from collections.abc import Sequence
from pathlib import Path

import duckdb

from warehouse.errors import UsageError
from warehouse.files import scratch_beside
from warehouse.gaps import GAPS
from warehouse.report import layout
from warehouse.report.figures import run_figures
from warehouse.report.pages import page_environment
from warehouse.report.subjects import choose_subjects, listed_sweeps
from warehouse.sql import first_line
from warehouse.store import Store
from warehouse.views import connect

_PAGES = ("index.html", "packages.html")
_SIGNATURE = '<meta name="generator" content="Sweepmark report">'
_DATA_LINK = re.compile(r'<a href="(data/[a-z-]+[.](?:csv|sql))"')


def build_report(
    store: Store,
    *,
    sweep: str | None = None,
    rubric: str | None = None,
    by: str | None = None,
    nav: Sequence[tuple[str, str]] = (),
) -> dict[str, str]:
    """The text of each file, by its relative path. `nav` adds links, as label and address, to every page."""
    try:
        with connect(store) as views:
            subjects = choose_subjects(store, views, sweep, rubric, by)
            figures = [run_figures(store, views, subject) for subject in subjects]
            unscored = [] if subjects else [each["sweep"] for each in listed_sweeps(views, sweep)]
    except duckdb.IOException as error:
        raise UsageError(f"The store changed while it was read ({first_line(error)}); run the report again.") from None
    pages = page_environment()
    pages.filters |= {each.__name__: each for each in (layout.score, layout.percent, layout.mark_small)}
    pages.filters["count"] = "{:,}".format
    pages.globals |= {"signature": _SIGNATURE, "small_group": layout.SMALL_GROUP, "gaps": GAPS}
    if not subjects:
        return {_PAGES[0]: pages.get_template("empty.html").render(nav=nav, sweep=sweep or next(iter(unscored), None))}
    if len(subjects) > 1:
        nav = [*nav, *zip(("Sites", "Packages"), _PAGES, strict=True)]
    files = {}
    for page, subject, shown in zip(_PAGES, subjects, figures, strict=False):
        files[page] = pages.get_template("report.html").render(
            nav=nav, subject=subject, rubric=subject.rubric, figures=shown, layout=layout.Layout(subject, shown)
        )
        linked = _DATA_LINK.findall(files[page])
        for figure in (each for each in shown.values() if f"{each.stem}.csv" in linked):
            files |= {f"{figure.stem}.sql": figure.sql, f"{figure.stem}.csv": figure.csv}
    return files


def write_report(
    store: Store, out: Path | None = None, *, sweep: str | None = None, rubric: str | None = None, by: str | None = None
) -> Path:
    """Returns the path of index.html. The folder is `report` in the store, unless `out` names another."""
    out = out or store.root / "report"
    old = _earlier_report(out)
    files = {out / name: text for name, text in build_report(store, sweep=sweep, rubric=rubric, by=by).items()}
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_beside(path) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="")
            scratch.replace(path)
    for path in old - files.keys():
        path.unlink(missing_ok=True)
    return out / _PAGES[0]


def _earlier_report(out: Path) -> set[Path]:
    """The pages in the folder, and the files that they link to. Refuses to replace a page that is no report."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file; give --out a folder.")
    files = set()
    for page in (out / name for name in _PAGES if (out / name).exists()):
        text = page.read_text(encoding="utf-8", errors="replace")
        if _SIGNATURE not in text:
            raise UsageError(f"{page} is no report, and would be lost; give --out another folder.")
        files |= {page, *(out / link for link in _DATA_LINK.findall(text))}
    return files
