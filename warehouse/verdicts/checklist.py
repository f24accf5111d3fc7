"""The steps of a verification, and how one of them rejects a statement."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, FailFast, StringConstraints, ValidationError

from warehouse.strict_json import load_strictly

Json = dict[str, Any]
T = TypeVar("T")
Items = Annotated[list[T], FailFast()]
SHA256 = r"[0-9a-fA-F]{64}"
Sha256 = Annotated[str, StringConstraints(pattern=f"^{SHA256}$", to_lower=True)]
_QUOTED_LENGTH = 100


class StrictModel(BaseModel):
    """Ignores unknown fields and coerces nothing. A field that defaults to None may be left out, yet not be null."""

    model_config = ConfigDict(strict=True, defer_build=True)


S = TypeVar("S", bound=StrictModel)
LEFT_OUT: Any = None


class Rejected(Exception):
    def __init__(self, step: str, reason: str) -> None:
        self.step, self.reason = step, reason


@dataclass(frozen=True)
class Step:
    step: str
    result: Literal["passed", "failed", "not_checked", "not_applicable"]
    detail: str


@dataclass
class Checklist:
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def passed(self, step: str, detail: str) -> None:
        self.steps.append(Step(step, "passed", detail))

    def not_checked(self, step: str, detail: str) -> None:
        self.steps.append(Step(step, "not_checked", detail))

    def not_applicable(self, step: str, detail: str) -> None:
        self.steps.append(Step(step, "not_applicable", detail))


def demand(holds: object, step: str, reason: str) -> None:
    if not holds:
        raise Rejected(step, reason)


def quoted(text: str) -> str:
    return repr(text if len(text) <= _QUOTED_LENGTH else f"{text[:_QUOTED_LENGTH]}…")


def first_fault(error: ValidationError, place: str = "") -> str:
    fault = error.errors(include_url=False)[0]
    path = ".".join(str(each)[:_QUOTED_LENGTH] for each in (place, *fault["loc"]) if each != "") or "it"
    if fault["type"] == "missing":
        return f"{path} is missing"
    if fault["type"] == "model_type":
        return f"{path} is no JSON object"
    return f"{path}: {fault['msg'].removeprefix('Value error, ')}"


def validated(shape: type[S], value: Any, step: str, place: str = "") -> S:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise Rejected(step, f"{first_fault(error, place)}.") from None


def json_object(content: bytes, step: str, what: str, encoding: str | None = None) -> Json:
    try:
        value = load_strictly(content, encoding)
    except ValueError as error:
        raise Rejected(step, f"The {what} is not usable JSON: {error}.") from None
    demand(isinstance(value, dict), step, f"The {what} is no JSON object.")
    return dict(value)
