"""Keeps a user's test values out of what is stored."""

import base64
import json
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, quote_plus

from pipelines.observations import REDACTED

_SHORT = 8
# Every server writes these words of MCP and JSON Schema, so they are kept even if a test value equals one.
_PROTOCOL_WORDS = frozenset(
    """
    name title description instructions capabilities tools prompts resources arguments uri annotations icons _meta ui
    inputSchema outputSchema readOnlyHint destructiveHint type object array string number integer boolean null
    properties patternProperties additionalProperties required items prefixItems definitions $defs $ref allOf anyOf
    oneOf not if then else enum const default example examples format pattern minimum maximum
    """.split()
)
_BEFORE_AN_INDEX = ("/allOf/", "/anyOf/", "/oneOf/", "/items/", "/prefixItems/")
_QUOTED_CHARACTERS = 600
_STACK_FRAME = re.compile(r'^ +at .*|^  File ".*(?:\n    .*)*', re.MULTILINE)


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = {secret for secret in secrets if secret.strip()}
        forms = sorted({form for secret in self._secrets for form in _forms(secret)}, key=len, reverse=True)
        # A short value such as 1 or "on" also occurs inside unrelated words, which must stay as they are.
        patterns = [
            rf"(?<![\w-]){re.escape(each)}(?![\w-])" if len(each) < _SHORT else re.escape(each) for each in forms
        ]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def __call__(self, value: Any) -> Any:
        """Returns a JSON value with each secret replaced in its strings, numbers and member names."""
        if not self._secrets:
            return value
        if isinstance(value, str):
            return self._pattern.sub(_replacement, value)
        if isinstance(value, list):
            return [self(item) for item in value]
        if isinstance(value, dict):
            return {self(name): self(member) for name, member in value.items()}
        return REDACTED if type(value) in (int, float) and str(value) in self._secrets else value


def secrets_among(arguments: Iterable[str]) -> list[str]:
    """Returns the values among a server's arguments, and any URL's password. Option names and subcommands are not
    secrets.
    """
    secrets, follows_option = [], False
    for argument in arguments:
        if option := re.fullmatch(r"--?[A-Za-z][A-Za-z-]*(?:=(.*))?", argument, re.DOTALL):
            secrets.append(option[1] or "")
        elif follows_option or not re.fullmatch(r"[a-z]{1,12}", argument):
            secrets.append(argument)
        secrets += re.findall(r"://[^/:@]*:([^/@]+)@", argument)
        follows_option = bool(option) and "=" not in argument
    return list(filter(None, secrets))


def _replacement(found: re.Match[str]) -> str:
    """The structure of a schema stays whole: its keywords, and the steps of a reference that lead through them."""
    word, whole = found[0], found.string
    is_index = word.isdecimal() and len(word) < 3 and whole.endswith(_BEFORE_AN_INDEX, 0, found.start())
    is_step = whole.startswith("#/") and (is_index or word in _PROTOCOL_WORDS)
    return word if is_step or whole in _PROTOCOL_WORDS else REDACTED


def _forms(secret: str) -> set[str]:
    raw = secret.encode(errors="replace")
    forms = {secret.strip(), quote(raw, safe=""), quote(raw), quote_plus(raw), repr(secret)[1:-1]}
    forms |= {json.dumps(secret, ensure_ascii=escaped)[1:-1] for escaped in (True, False)}
    if len(secret) >= _SHORT:
        forms |= {encode(raw).decode().rstrip("=") for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    return forms


def quoted(output: str) -> str:
    """Returns the end of a program's output on one line, without stack frames or terminal control characters."""
    printable = "".join(each if each.isprintable() else " " for each in _STACK_FRAME.sub("", output))
    return " ".join(printable.split())[-_QUOTED_CHARACTERS:]
