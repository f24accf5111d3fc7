"""Keeps a user's test values out of what is stored."""

import base64
import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, quote_plus

REDACTED = "[redacted]"
_SHORT = 8
_QUOTED_CHARACTERS = 600
_STACK_FRAME = re.compile(r'^ +at .*|^  File ".*(?:\n    .*)*', re.MULTILINE)


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = {secret for secret in secrets if secret.strip()}
        forms = sorted({form for secret in self._secrets for form in _forms(secret)}, key=len, reverse=True)
        # A value such as 1 or on is inside many words that do not repeat it.
        patterns = [
            rf"(?<![\w-]){re.escape(each)}(?![\w-])" if len(each) < _SHORT else re.escape(each) for each in forms
        ]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def __call__(self, value: Any) -> Any:
        """Any JSON value, with each secret replaced in its texts, numbers and member names."""
        if not self._secrets:
            return value
        if isinstance(value, str):
            return self._pattern.sub(REDACTED, value)
        if isinstance(value, list):
            return [self(item) for item in value]
        if isinstance(value, dict):
            return {self(name): self(member) for name, member in value.items()}
        return REDACTED if type(value) in (int, float) and str(value) in self._secrets else value


def _forms(secret: str) -> set[str]:
    raw = secret.encode(errors="replace")
    forms = {secret.strip(), quote(raw, safe=""), quote(raw), quote_plus(raw), repr(secret)[1:-1]}
    forms |= {json.dumps(secret, ensure_ascii=escaped)[1:-1] for escaped in (True, False)}
    if len(secret) >= _SHORT:
        forms |= {encode(raw).decode().rstrip("=") for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    return forms


def quoted(output: str) -> str:
    """The end of what a program printed, on one line, with no stack frames and nothing that a terminal would act on."""
    printable = "".join(each if each.isprintable() else " " for each in _STACK_FRAME.sub("", output))
    return " ".join(printable.split())[-_QUOTED_CHARACTERS:]
