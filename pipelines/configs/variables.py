"""The variables that clients fill in: ${NAME}, ${NAME:-default}, ${env:NAME}, ${input:id}, $NAME, %NAME%."""

import re
from collections.abc import Callable

VARIABLE = re.compile(
    r"\$\{(?:env:|input:)?(?P<braced>[\w./-]{1,100}(?::[\w.]{1,100})?)(?::-(?P<default>[^{}]*+))?\}"
    r"|(?<![\w$])\$(?P<bare>[A-Z_][A-Z0-9_]{1,99})\b|%(?P<windows>[A-Z_][A-Z0-9_]{2,99})%"
)
FOLDER_VARIABLES = (
    *("workspaceFolder", "workspaceRoot", "userHome", "cwd", "HOME", "PWD", "USERPROFILE", "APPDATA"),
    *("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"),
)
FIXED_FOLDER = r"[/~]|[A-Za-z]:[/\\]|(?:\$\{?(?:env:)?|%)(?:HOME|userHome|USERPROFILE|(?:LOCAL)?APPDATA)\b[}%]?"
"""A pattern for the start of a path that is the same from any project."""


def expand(value: str, look_up: Callable[[str], str | None] = lambda _: None, missing: str | None = None) -> str:
    """Fills in the variables. One without a value gets its default, or else `missing`, or else stays as written."""

    def filled(found: re.Match[str]) -> str:
        choices = (look_up(variable_name(found)) or None, found["default"], missing, found[0])
        return next(each for each in choices if each is not None)

    return VARIABLE.sub(filled, value)


def variable_name(found: re.Match[str]) -> str:
    """Returns the name of the environment variable. For example, the input `api-key` is read from API_KEY."""
    name: str = found["braced"] or found["bare"] or found["windows"]
    return re.sub(r"\W", "_", name).upper() if found[0].startswith("${input:") else name


def is_path(value: str) -> bool:
    if found := VARIABLE.match(value):
        return variable_name(found).partition(":")[0] in FOLDER_VARIABLES
    return re.match(r"(?:~|\.\.?)(?:[/\\]|$)|/|[A-Za-z]:[/\\]", value) is not None
