"""How much of a site robots.txt closes to each agent that it names.

No list of paths is at hand, so the rules themselves give the paths to try: for each rule, a path that it matches.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipelines.formats.robots import Group, Robots, matches

_Rule = tuple[str, bool]
_ALWAYS_OPEN = ("/", "/robots.txt")
# Stands for any text. Rules are escaped to ASCII, so no rule names it.
_ANYTHING = "\u2026"
_MAX_STEPS = 1_000_000


class Access(NamedTuple):
    blocked: list[str]
    """Agents that may fetch nothing but the homepage and robots.txt."""
    restricted: list[str]
    """The others whose own group forbids a path that the * group allows."""


class _TooIntricateError(Exception):
    pass


class _Budget:
    """Limits the work. Comparing two groups takes the product of their sizes, and a file can hold 50,000 rules."""

    def __init__(self) -> None:
        self._left = _MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise _TooIntricateError


class _Rules:
    """The merged groups of one agent."""

    def __init__(self, groups: Iterable[Group], budget: _Budget) -> None:
        self._budget = budget
        self.rules = dict.fromkeys(rule for group in groups for rule in group.rules)
        self._by_prefix: dict[str, list[_Rule]] = {}
        for rule in self.rules:
            self._by_prefix.setdefault(rule[0].removesuffix("$").partition("*")[0], []).append(rule)
        self._lengths = sorted(set(map(len, self._by_prefix)))

    def patterns(self, *, allowing: bool) -> list[str]:
        return [pattern for pattern, allows in self.rules if allows == allowing]

    def allows(self, path: str) -> bool:
        """Decides as `allowed_by` does, but tries only the rules that start like the path."""
        near = [rule for n in self._lengths if n <= len(path) for rule in self._by_prefix.get(path[:n], ())]
        self._budget.spend((len(near) + len(self._lengths) // 16 + 1) * (1 + len(path) // 256))
        return max(((len(rule), allows) for rule, allows in near if matches(rule, path)), default=(0, True))[1]


def access_by_agent(robots: Robots) -> Access | None:
    """Returns each agent's access, or None if the file has too many wildcard rules to work it out."""
    budget, access = _Budget(), Access([], [])
    everyone = _Rules(robots.groups_for("*"), budget)
    lists: dict[tuple[int, ...], list[str]] = {}
    try:
        for agent in robots.agents:
            groups = robots.groups_for(agent)
            if (key := tuple(map(id, groups))) not in lists:
                budget.spend(sum(len(group.rules) for group in groups))
                own = _Rules(groups, budget)
                is_blocked = not any(map(own.allows, _paths_opened(own)))
                lists[key] = access.blocked if is_blocked else access.restricted if _forbids_more(own, everyone) else []
            lists[key].append(agent)
    except _TooIntricateError:
        return None
    return access


def _path_for(pattern: str) -> str:
    path = pattern.removesuffix("$") if pattern.endswith("$") else f"{pattern}*"
    return (f"/{path}" if path.startswith("*") else path).replace("*", _ANYTHING)


def _paths_for(patterns: Iterable[str]) -> Iterator[str]:
    paths = (_path_for(pattern) for pattern in patterns if pattern != "/robots.txt")
    return (path for path in paths if path.startswith("/"))


def _paths_opened(own: _Rules) -> Iterator[str]:
    return (path for path in _paths_for(["/", *own.patterns(allowing=True)]) if path not in _ALWAYS_OPEN)


def _forbids_more(own: _Rules, everyone: _Rules) -> bool:
    if own.rules.keys() == everyone.rules.keys():
        return False
    closed, opened = own.patterns(allowing=False), everyone.patterns(allowing=True)

    def paths() -> Iterator[str]:
        # The rules that the two groups do not share are the likeliest to tell them apart.
        yield from _paths_for(sorted(closed, key=lambda pattern: (pattern, False) in everyone.rules))
        yield from _paths_for(opened)
        # A rule such as /*.pdf can match inside a folder that only an Allow opens to the * group.
        for pattern in (each for each in closed if "*" in each and (each, False) not in everyone.rules):
            tail = pattern[pattern.index("*") :]
            yield from _paths_for(folder + tail for folder in opened if not folder.endswith("$"))

    return any(path != "/robots.txt" and not own.allows(path) and everyone.allows(path) for path in paths())
