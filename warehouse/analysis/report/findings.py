"""The few sentences that open a report, computed from its figures."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from warehouse.analysis.census.choices import spoken
from warehouse.analysis.report.figures import Figure, most_blocked
from warehouse.analysis.report.queries import LLMS_CHECK
from warehouse.analysis.report.subjects import Subject
from warehouse.analysis.report.wording import change, distinct_names, interval, listing, percent, points, score

# A loss of this share of the panel, or of a whole group, colours every other figure, so it comes first.
_TELLING_LOSS = 0.05
_NAMED = 4


class Finding(NamedTuple):
    section: str
    headline: str
    detail: str


def _share(hits: int, total: int) -> str:
    return f"{hits:,} of {total:,} sites ({percent(hits / total)})"


class Findings:
    def __init__(self, subject: Subject, figures: Mapping[str, Figure]) -> None:
        self._subject, self._things = subject, subject.rubric.of.plural
        self._rows = {name: figure.rows for name, figure in figures.items()}

    def __iter__(self) -> Iterator[Finding]:
        yield from self._losses()
        kind = self._subject.rubric.of
        if finding := kind.report_finding(self._rows):
            yield Finding(str(kind.report_section).lower(), *finding)
        yield from self._blocking()
        yield from self._llms_txt()
        yield from self._scores()
        yield from self._changes()

    def _losses(self) -> Iterator[Finding]:
        moves = self._rows.get("panel", [])
        left = [row for row in moves if row["membership"] == "left"]
        lost, had = (sum(row["targets"] for row in rows if row["membership"] != "joined") for rows in (left, moves))
        groups = self._rows.get("panel-by-group", [])
        gone = [row["ecosystem"] for row in groups if row["left_panel"] == row["had_score"] > 1]
        if not lost or (lost < _TELLING_LOSS * had and not gone):
            return
        reasons = [f"{row['reason']} ({row['targets']:,})" for row in left[:_NAMED]]
        detail = f"The {'main ' * (len(left) > _NAMED)}reason{' is' if len(left) == 1 else 's are'} {listing(reasons)}."
        if gone and len(groups) > 1:
            names = [*distinct_names(gone[:_NAMED]).values(), *[f"{len(gone) - _NAMED:,} more"] * (len(gone) > _NAMED)]
            detail += f" No {self._subject.rubric.kind} of {listing(names)} kept its score."
        yield Finding(
            "change",
            f"{lost:,} of the {had:,} {self._things} that had a score in {self._subject.trend[-2]} have none now.",
            f"{detail} The trend of scores leaves them out.",
        )

    def _blocking(self) -> Iterator[Finding]:
        if not self._rows.get("crawlers"):
            return
        row = most_blocked(self._rows["crawlers"])
        if not row["blocked"]:
            yield Finding("crawlers", f"None of {row['sites']:,} sites blocks an AI crawler in robots.txt.", "")
            return
        detail = f"The 95% interval is {interval(row)}. Of those sites, {row['blocked_by_name']:,} block it by name"
        managed = [each for each in self._rows["vendors"] if each["fact"] == "robots_managed_by" and each["vendor"]]
        if count := sum(each["blocked"] for each in managed):
            detail += f", and {count:,} have a robots.txt that a vendor manages"
        yield Finding(
            "crawlers",
            f"{_share(row['blocked'], row['sites'])} block {row['crawler']}.",
            f"{detail}. No AI crawler is blocked more often.",
        )

    def _llms_txt(self) -> Iterator[Finding]:
        for row in (each for each in self._rows["adoption"] if each["check_id"] == LLMS_CHECK and each["measured"]):
            detail = f"The file passes the check on {row['passed']:,} ({percent(row['passed'] / row['measured'])})."
            generated = [each for each in self._rows.get("generators", []) if each["generator"]]
            if count := sum(each["published"] for each in generated):
                detail += f" {count:,} of the files have a generator's marker or a shared template."
            yield Finding(
                "vendors" if self._rows.get("generators") else "adoption",
                f"{_share(row['published'], row['measured'])} publish an llms.txt.",
                f"The 95% interval is {interval(row, 'published_')}. {detail if row['published'] else ''}",
            )

    def _scores(self) -> Iterator[Finding]:
        (summary,), counted = self._rows["summary"], sum(row["targets"] for row in self._rows["results"])
        if not summary["scored"]:
            return
        has_profiles = self._subject.rubric.of.has_profiles
        key, ceiling = ("best", "best score") if has_profiles else ("structural", "structural ceiling")
        groups = sorted((row for row in self._rows["ceilings"] if row["scored"]), key=lambda row: -row[key])
        top, bottom = groups[0], groups[-1]
        names = distinct_names([top["ecosystem"], bottom["ecosystem"]])
        spread = (
            f"By {spoken(self._subject.by)}, the {ceiling} runs from {score(bottom[key])} in "
            f"{names[bottom['ecosystem']]} to {score(top[key])} in {names[top['ecosystem']]}."
        )
        yield Finding(
            "ceilings",
            f"The median score is {score(summary['median'])} of 100, among the {summary['scored']:,} of {counted:,} "
            f"{self._things} that could be scored.",
            spread if top[key] > bottom[key] else "",
        )

    def _changes(self) -> Iterator[Finding]:
        if not self._rows.get("change"):
            return
        since = self._subject.trend[-2]
        rates = [(f"passes {row['check_id']}", row) for row in self._rows["change"]]
        rates += [(f"blocks {row['crawler']}", row) for row in self._rows.get("blocking-change", [])]
        clear = [(what, row) for what, row in rates if row["low"] > 0 or row["high"] < 0]
        most = max(self._rows.get("blocking-change", []), key=lambda row: row["changed"], default=None)
        detail = "Sites that changed what {crawler} may fetch: {changed:,}."
        detail = detail.format(**most) if most and most["changed"] else ""
        if not clear:
            yield Finding("change", f"Since {since}, no rate has clearly changed: each interval includes zero.", detail)
            return
        what, row = max(clear, key=lambda pair: abs(pair[1]["change"]))
        before, after = (percent((row["kept"] + row[moved]) / row["panel"]) for moved in ("lost", "gained"))
        yield Finding(
            "change",
            f"Since {since}, the share that {what} has gone from {before} to {after}.",
            f"That is the largest clear change: {change(row)} points on {row['panel']:,} {self._things} read both "
            f"times (95% interval {points(row['low'])} to {points(row['high'])}).",
        )
