"""Explains schema errors in words that a rubric's author knows."""

import re
import unicodedata

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from warehouse.errors import did_you_mean
from warehouse.rubric.model import Blocker, Check, Detection, Grade, Level, Profile, Rubric, Rule, Scope, Signal

_PARTS: dict[str, type[BaseModel]] = {
    "checks": Check,
    "scopes": Scope,
    "detection": Detection,
    "profiles": Profile,
    "signals": Signal,
    "blockers": Blocker,
    "grades": Grade,
    "levels": Level,
}
# The keys are the starts of the schema's patterns.
_SPELLINGS = {
    "^[a-z0-9]": "up to 64 of a-z, 0-9, - and _, starting with a letter or digit",
    "^[a-z]": "up to 64 of a-z, 0-9 and _, starting with a letter",
    "^[A-Za-z0-9]": "up to 64 of A-Z, a-z, 0-9, dots, - and _, starting with a letter or digit",
    "^[\\w": "up to 20 letters, digits, + and -",
    "^/": "a path that starts with /, of up to 500 more characters, without spaces, # or backslashes",
}
_WRONG_TYPES = {
    "float_type": "this must be a number; write it in plain digits, without quotes",
    "int_parsing": "this must be a whole number; write it in plain digits",
    "list_type": "this must be a list; put it between [ and ]",
    "dict_type": "this must be a mapping; write it as {name: value}",
    "too_short": "this is empty; give it an entry",
}


def explain(error: ValidationError) -> str:
    # A misspelt field also shows as a missing one, and the misspelling is the more useful to report.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    # A field that takes two types has an error for each. The deeper error is about the type that was written.
    outer = _steps(first)
    fault = max((each for each in error.errors() if _steps(each)[: len(outer)] == outer), key=lambda e: len(_steps(e)))
    steps = _steps(fault)
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    return f"{place}: {_problem(fault, steps)}"


def _steps(fault: ErrorDetails) -> list[int | str]:
    return [step for step in fault["loc"] if not re.match(r"\[key\]|constrained-|list\[|str$|float$", str(step))]


def _fields_at(steps: list[int | str]) -> list[str]:
    if not steps:
        return ["extends", *Rubric.model_fields]
    return list((Rule if isinstance(steps[-1], int) else _PARTS[str(steps[0])]).model_fields)


def _problem(fault: ErrorDetails, steps: list[int | str]) -> str:
    given, context = fault["input"], fault.get("ctx", {})
    match fault["type"]:
        case "extra_forbidden":
            fields = _fields_at(steps[:-1])
            hint = did_you_mean(str(fault["loc"][-1]).lower(), fields)
            return f"there is no such field{hint or '; those here are ' + ', '.join(fields)}"
        case "model_type":
            return f"this must be a mapping; give it fields out of {', '.join(_fields_at(steps))}"
        case "missing":
            if len(steps) == 1 and steps[0] not in ("name", "version"):
                return "this field is required; fill it in, or leave it out of a file that extends another"
            return "this field is required; add it"
        case "string_type" if not isinstance(given, dict | list):
            return "this must be text; put it in quotes"
        case "string_pattern_mismatch":
            pattern = context["pattern"]
            spelling = next((words for start, words in _SPELLINGS.items() if pattern.startswith(start)), pattern)
            return f"{given[:80]!r} cannot stand here{_respelt(given, pattern)}; write {spelling}"
        case kind if kind in _WRONG_TYPES:
            return _WRONG_TYPES[kind]
    choices = re.findall(r"'(\w+)'", str(context.get("expected", "")))
    return f"{fault['msg'][0].lower()}{fault['msg'][1:]}{did_you_mean(str(given).lower(), choices)}"


def _respelt(given: str, pattern: str) -> str:
    plain = unicodedata.normalize("NFKC", given).lower().strip(" .")
    guesses = (plain, re.sub(r"[ -]+", "_", plain), f"/{given}" if "//" not in given else "")
    return next((f" (did you mean {guess}?)" for guess in guesses if re.fullmatch(pattern, guess)), "")
