"""The variables and arguments that a user gives servers with --env and --arg. They may be secrets."""

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from pipelines.package.targets import PackageTarget, parse_package
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError

TARGET_MARK = "::"
_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)

logger = logging.getLogger(__name__)


@dataclass
class LaunchValues:
    env: dict[str, str] = field(default_factory=dict, repr=False)
    arguments: list[str] = field(default_factory=list, repr=False)


@dataclass(frozen=True)
class ServerValues:
    by_target: dict[str | None, LaunchValues] = field(default_factory=dict)
    """By the id of the target that they name, or under None."""

    def of(self, target: PackageTarget, *, is_alone: bool) -> LaunchValues:
        """Returns the values for one package. The most specific match wins, and values with no target apply only to a
        single scan.
        """
        keys = [*([None] if is_alone else []), target.package, target.id]
        given = [self.by_target[key] for key in keys if key in self.by_target]
        env = {name: value for each in given for name, value in each.env.items()}
        return LaunchValues(env, next((each.arguments for each in reversed(given) if each.arguments), []))

    def check_for_sweep(self, targets: Iterable[PackageTarget]) -> None:
        if unnamed := self.by_target.get(None):
            option, form = ("--env", "NAME=VALUE") if unnamed.env else ("--arg", "VALUE")
            raise UsageError(
                f"Every server of the sweep would get the value of {option}; "
                f"name its target, as in {option} pkg:npm/PACKAGE{TARGET_MARK}{form}."
            )
        if self.by_target:
            listed = {key for target in targets for key in (target.package, target.id)}
            for name in (name for name in self.by_target if name not in listed):
                logger.warning("--env or --arg names %s, which is not in the list, so no server gets the value.", name)


def parse_server_values(assignments: Iterable[str], arguments: Iterable[str]) -> ServerValues:
    """Parses --env and --arg. Error messages never repeat a value, since it may be a secret."""
    by_target: dict[str | None, LaunchValues] = {}
    for given in assignments:
        is_bare = _NAME.fullmatch(given.partition("=")[0].strip())
        target, assignment = (None, given) if is_bare else _split(given)
        name, equals, value = assignment.partition("=")
        if not (equals and _NAME.fullmatch(name.strip())) or "\0" in value:
            raise UsageError(f"One --env is no assignment; write each as NAME=VALUE or TARGET{TARGET_MARK}NAME=VALUE.")
        if by_target.setdefault(target, LaunchValues()).env.setdefault(name.strip(), value) != value:
            raise UsageError("--env gives one variable of one server two values; remove one.")
    for target, argument in map(_split, arguments):
        if target is None and argument.startswith("pkg:") and TARGET_MARK in argument:
            raise UsageError(
                f"One --arg names no valid package before {TARGET_MARK}; give a purl such as pkg:npm/NAME."
            )
        by_target.setdefault(target, LaunchValues()).arguments.append(argument)
    return ServerValues(by_target)


def _split(given: str) -> tuple[str | None, str]:
    """Splits off the target. An IPv6 address in the target or in the value can contain the separator too."""
    for mark in re.finditer(TARGET_MARK, given):
        with suppress(InvalidTargetError):
            return parse_package(given[: mark.start()]).id, given[mark.end() :]
    return None, given
