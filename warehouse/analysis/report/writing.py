"""Builds a report, and writes it to a folder."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment

from warehouse.analysis.census.choices import spoken
from warehouse.analysis.census.grouping import CROSS, FACT, NO_GROUP, SHORT_NAMES, UNPRINTABLE, split_grouping
from warehouse.analysis.report import wording
from warehouse.analysis.report.figures import Figure, report_views, run_figures
from warehouse.analysis.report.findings import Findings
from warehouse.analysis.report.layout import Layout
from warehouse.analysis.report.pages import page_environment
from warehouse.analysis.report.queries import LEAST_FOR_A_TEMPLATE
from warehouse.analysis.report.subjects import Subject, choose_subjects, listed_sweeps
from warehouse.errors import UsageError
from warehouse.files import scratch_beside
from warehouse.gaps import GAPS
from warehouse.kind import Row
from warehouse.registry import kinds
from warehouse.site.crawlers import crawler_list
from warehouse.store.snapshot import Snapshot, read_snapshot
from warehouse.store.store import Store
from warehouse.store.views import connect

_FIRST_PAGE = "index.html"
_SIGNATURE = '<meta name="generator" content="Sweepmark report">'
_DATA_LINK = re.compile(r'<a href="(data/[a-z0-9_-]+[.](?:csv|sql|svg))"')
_UNPRINTABLE_BUT_LAYOUT = re.compile(rf"(?![\t\n]){UNPRINTABLE}")


def build_report(
    store: Store,
    *,
    sweep: str | None = None,
    rubric: str | None = None,
    by: str | None = None,
    nav: Sequence[tuple[str, str]] = (),
    warn: Callable[[str], None] = lambda _: None,
) -> dict[str, str]:
    """The text of each file, by its relative path. `nav` adds links, as label and address, to every page."""

    def read(_: Snapshot) -> tuple[list[tuple[Subject, dict[str, Figure]]], list[Row]]:
        with connect(store, report_views()) as views:
            figures = [
                (each, run_figures(store, views, each)) for each in choose_subjects(store, views, sweep, rubric, by)
            ]
            return figures, [each for each in listed_sweeps(views, sweep) if sweep in (None, each["sweep"])]

    subjects, passed_over = read_snapshot(store, read)
    pages = _environment()
    if not subjects:
        return {_FIRST_PAGE: pages.get_template("empty.html").render(nav=nav, sweep=next(iter(passed_over), None))}
    things = [subject.rubric.of.plural for subject, _ in subjects]
    names = [_FIRST_PAGE, *(f"{each}.html" for each in things[1:])]
    if len(subjects) > 1:
        nav = [*nav, *zip(map(str.capitalize, things), names, strict=True)]
    files: dict[str, str] = {}
    for page, (subject, shown) in zip(names, subjects, strict=True):
        layout, warnings = Layout(subject, shown), list(_warnings(subject, shown))
        for warning in warnings:
            warn(warning)
        text = pages.get_template("report.html").render(
            nav=nav,
            subject=subject,
            rubric=subject.rubric,
            figures=shown,
            layout=layout,
            findings=Findings(subject, shown),
            warnings=warnings,
        )
        files |= {page: _UNPRINTABLE_BUT_LAYOUT.sub(" ", text)} | layout.svg_files
        linked = _DATA_LINK.findall(text)
        for figure in (each for each in shown.values() if f"{each.stem}.csv" in linked):
            files |= {f"{figure.stem}.sql": figure.sql, f"{figure.stem}.csv": figure.csv}
    return files


def _environment() -> Environment:
    pages = page_environment()
    filters = ("score", "percent", "points", "change", "interval", "mark_small")
    pages.filters |= {name: getattr(wording, name) for name in filters} | {"count": "{:,}".format}
    pages.globals |= {
        "signature": _SIGNATURE,
        "small_group": wording.SMALL_GROUP,
        "gaps": GAPS,
        "spoken": spoken,
        "least_for_a_template": LEAST_FOR_A_TEMPLATE,
        "crawler_list_version": crawler_list().version,
    }
    return pages


def _warnings(subject: Subject, figures: Mapping[str, Figure]) -> Iterator[str]:
    if subject.manifest["held_back"]:
        yield (
            f"Sweep {subject.sweep} is held back, since too few of its targets have a scan. "
            "Resume it before you publish these figures."
        )
    groups = [row["ecosystem"] or NO_GROUP for row in figures["ceilings"].rows]
    for axis, name in enumerate(split_grouping(subject.by)):
        if all(group.split(CROSS)[-axis] == NO_GROUP for group in groups):
            is_fact = SHORT_NAMES.get(name, name.removeprefix(FACT)) in subject.rubric.of.group_of_fact
            yield (
                f"No {subject.rubric.kind} of sweep {subject.sweep} has a value for {spoken(name.replace(',', ',,'))}, "
                f"so all of them are in the group {NO_GROUP}. Give --by another grouping."
            ) + " If the sweep is older than this fact, sweepmark rescore --reextract adds it." * is_fact


def write_report(store: Store, out: Path | None = None, **options: Any) -> Path:
    """Takes the options of `build_report`, and returns the path of index.html. The folder is `report` by default."""
    out = out or store.root / "report"
    old = report_files(out)
    files = {out / name: text for name, text in build_report(store, **options).items()}
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_beside(path) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="")
            scratch.replace(path)
    for path in old - files.keys():
        path.unlink(missing_ok=True)
    return out / _FIRST_PAGE


def report_files(out: Path) -> set[Path]:
    """Finds the pages in the folder and the files that they link to. Refuses to replace a page that is not a report."""
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file; give --out a folder.")
    files = set()
    names = [_FIRST_PAGE, *(f"{kind.plural}.html" for kind in list(kinds().values())[1:])]
    for page in (out / name for name in names if (out / name).exists()):
        text = page.read_text(encoding="utf-8", errors="replace")
        if _SIGNATURE not in text:
            raise UsageError(f"{page} is no report, and would be lost; give --out another folder.")
        files |= {page, *(out / link for link in _DATA_LINK.findall(text))}
    return files
