"""Reads --subject, --artifact and --max-age as users type them."""

import hashlib
import os
import re
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from pipelines.endpoint.targets import is_endpoint, parse_endpoint
from pipelines.package.targets import is_package, parse_package
from pipelines.urls import normal_url, origin_of, path_of
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError
from warehouse.verdicts.binding import Binding

_AGE = re.compile(r"(\d{1,6}(?:\.\d+)?) *(s|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def read_binding(
    subject: str | None, artifact: str | os.PathLike[str] | None, max_age: str | timedelta | None
) -> Binding:
    digest = None
    if artifact is not None:
        if not Path(artifact).is_file():
            raise UsageError(f"There is no file {os.fspath(artifact)!r}; give --artifact the file to admit.")
        with Path(artifact).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    age = _age(max_age) if isinstance(max_age, str) else max_age
    return Binding(() if subject is None else _spellings(subject.strip()), digest, age)


def _age(text: str) -> timedelta:
    if not (match := _AGE.fullmatch(text.strip().lower())):
        raise UsageError(f"{text!r} is no age; give --max-age a number and a unit, such as 12h, 7d or 2w.")
    return timedelta(**{_UNITS[match[2][0]]: float(match[1])})


def _spellings(text: str) -> tuple[str, ...]:
    """Returns the subject as it was typed, since another issuer may spell it in any way, and as our
    verdicts spell it.
    """
    if not text:
        raise UsageError("--subject is empty; give it a purl, an endpoint, or the address of an agent's card.")
    with suppress(InvalidTargetError):
        if is_endpoint(text):
            return (parse_endpoint(text).id,)
        if is_package(text) and "checksum=" not in text:
            package = parse_package(text)
            if package.path:
                raise UsageError(f"{text} is a file; give it to --artifact, and --subject its purl.")
            return text, package.id
    if url := normal_url(text if "://" in text else f"https://{text}"):
        return text, origin_of(url) if path_of(url) == "/" else url
    return (text,)
