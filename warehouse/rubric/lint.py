"""Finds what is valid in a rubric, yet unlikely to be what its author meant."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from warehouse.errors import did_you_mean
from warehouse.rubric.loading import current_rubric
from warehouse.rubric.model import Rubric

_LETTER_GRADES = [letter + sign for letter in "ABCDEF" for sign in ("++", "+", "", "-")]


def lint(rubric: Rubric) -> list[str]:
    """Returns warnings, each with a place in the rubric and a sentence about it."""
    return [*_of_grades(rubric), *_of_levels(rubric), *_of_scopes(rubric), *_of_empty_sections(rubric)]


def _of_grades(rubric: Rubric) -> Iterator[str]:
    start = {name: grade.score for name, grade in rubric.grades.items()}
    for one, other in combinations(start, 2):
        if start[one] == start[other]:
            yield f"grades.{other}: it starts at {start[one]:g}, as {one} does, so it is never given"
        elif one.upper() == other.upper():
            yield f"grades.{other}: it is a further grade, and leaves {one} as it is (did you mean {one}?)"
    # Only letters and the shipped names have a known order, best first.
    shipped = [name.upper() for name in current_rubric(rubric.kind).grades]
    for order in (_LETTER_GRADES, [name for name in shipped if name not in _LETTER_GRADES]):
        ranked = sorted((order.index(name.upper()), -start[name], name) for name in start if name.upper() in order)
        for (*_, better), (*_, worse) in pairwise(ranked):
            if start[worse] > start[better]:
                yield f"grades.{worse}: it starts at {start[worse]:g}, and so ranks above {better} at {start[better]:g}"


def _of_levels(rubric: Rubric) -> Iterator[str]:
    below: int | None = None
    least = 0.0
    needed: set[tuple[str, str]] = set()
    for number, level in sorted(rubric.levels.items()):
        place = f"levels.{number}"
        needs = {
            (name, check)
            for name, profile in rubric.profiles.items()
            for check in (*level.requires, *profile.levels.get(number, ()))
        }
        if number == 0 and (level.score or needs):
            yield f"{place}: a site that misses it has level 0 all the same; ask for this at level 1"
        if level.score < least and "score" in level.model_fields_set:
            yield f"{place}.score: {level.score:g} has no effect, since a level below it needs {least:g}"
        if below is not None and level.score <= least and needs <= needed:
            yield f"{place}: it needs no more than level {below}, so no site stops at that level"
        for check in sorted({check for _, check in needs}):
            if not any(rule.status == "pass" for rule in rubric.checks[check].rules):
                yield f"{place}: it needs {check} to pass, and no rule of that check gives a pass"
        below, least, needed = number, max(least, level.score), needed | needs


def _of_scopes(rubric: Rubric) -> Iterator[str]:
    for name, scope in rubric.scopes.items():
        for word in re.findall(r"'([\w-]+)'", scope.when):
            if word not in rubric.profiles and (hint := did_you_mean(word.lower(), rubric.profiles)):
                yield f"scopes.{name}.when: there is no profile {word}{hint}"


def _of_empty_sections(rubric: Rubric) -> Iterator[str]:
    """A heading whose entries are all commented out is null, and so drops those of the parent."""
    cause = "a heading with nothing under it drops all that it inherits"
    if not rubric.blockers and current_rubric(rubric.kind).blockers:
        yield f"blockers: there are none, so a target that could not be read gets a score ({cause})"
    if not rubric.signals and len(rubric.profiles) > 1:
        yield f"signals: there are none, so no profile is ever detected ({cause})"
