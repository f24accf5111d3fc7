"""Takes the secrets out of a server's entry.

No list of patterns knows every secret, so a value is kept only if it is seen to be a setting: a switch, a small number,
a path, an address, or plain words under a setting's name. Any other is withheld, as a secret if it is seen to be one,
and else as a doubt, which only the user can settle.
"""

import re
import shlex
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from pipelines.configs.names import (
    has_secret_word,
    is_common,
    names_a_secret,
    names_a_setting,
    takes_no_value,
    words_of,
)
from pipelines.configs.variables import VARIABLE, expand, is_path
from pipelines.formats.shapes import storable

WITHHELD = "[withheld]"
HEADER_KEYS = ("headers", "http_headers")
_NAMING_VARIABLES = ("bearer_token_env_var", "env_http_headers", "env_vars")
_TOKENS = {
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[a-z]-\d[\w-]{15,}|xapp-\d[\w-]{15,}",
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a Google API key": r"AIza[\w-]{35}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    "an API key": r"sk-(?=[\w-]{0,40}\d)[\w-]{30,}|(?:hf|npm|ntn|sbp|lin_api|figd|sntry[su])_[A-Za-z0-9]{30,}",
    "a JSON web token": r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    "a private key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY",
}
_TOKEN = re.compile(rf"(?<![\w-])(?:{'|'.join(f'({each})' for each in _TOKENS.values())})", re.ASCII)
_SWITCH = re.compile(r"true|false|yes|no|on|off|none|null|[01]", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"<[\w .-]*>|\{[\w .-]*\}|\[[\w .-]*\]|(?:your|insert|enter|replace|paste)[ _-][a-z _-]*|[a-z _-]*[ _-]here"
    r"|(?:\w{1,8}[_-])?(?:x{3,}|\*{3,}|\.{3})|change[_-]?me|todo|placeholder",
    re.IGNORECASE,
)
_HINTS_AT_A_SECRET = re.compile(r"secret|passw|token\b|:[a-z]|:[^:@]*+@", re.IGNORECASE)
_SCHEME = re.compile(r"^(?:bearer|basic|token|api-?key)(?:\s+|$)", re.IGNORECASE)
# This matches the label before a variable in a header, such as session= in Cookie: session=${SESSION}.
_LABEL = re.compile(r"(?:^|; ?)(?:[A-Za-z_-]{1,20}[= ]){1,2}(?=\$\{)")
_WORD = re.compile(
    r"[A-Za-z][a-z]{0,13}(?:[A-Z][a-z]{2,13}){0,3}|[A-Z]{1,12}|\d{1,5}|[a-z0-9]{0,3}"
    r"|(?:python|oauth|sqlite|utf)\d\d?|\d{1,4}x\d{1,4}"
)
_PATH_TEXT = re.compile(r"[\w .:@~/\\(),'&\u0300-\u036f-]*")
_OPTION = re.compile(r"(--?[A-Za-z][\w.-]{0,60})(?:=(.*))?", re.DOTALL)
_PAIR = re.compile(r"([A-Za-z_][\w-]{0,60})(=|:\s*(?![/\\]))(.*)", re.DOTALL)
_INNER_PAIR = re.compile(
    r"""(?<![\w-])([A-Za-z][\w-]{0,60})\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?=([^"'\\;&,]{1,200}))"""
)
# A password may hold any character unescaped, so the login is taken to end at the last @. The exception is a web URL
# whose first colon is followed by a port.
_URL = re.compile(
    r"(?P<scheme>[A-Za-z][A-Za-z0-9+.:-]{0,30}://)"
    r"(?:(?P<login>(?<!http://)(?<!https://)[^/?#:]*+:.*|[^/?#:]*+:(?!\d+[/?#]).*|[^/?#]*)@)?"
    r"(?P<host>[\w.:,\[\]${}%-]*+)(?P<path>/[^?#\s]*+)?(?:\?(?P<query>[^#\s]*+))?(?:#\S*)?"
)


_Role = Literal["field", "argument", "variable"]


class Secret(NamedTuple):
    place: str
    kind: str


class Doubt(NamedTuple):
    """A value that is withheld because it may be a secret, although it may also be a setting."""

    place: str
    is_argument: bool = False


def token_kinds(words: str) -> dict[str, str]:
    """Finds the tokens that have a well-known format, and returns the kind of each."""
    return {found[0]: list(_TOKENS)[(found.lastindex or 1) - 1] for found in _TOKEN.finditer(words)}


def without_tokens(name: str) -> str:
    """Returns a name unchanged, except that any token pasted into it is withheld."""
    return _TOKEN.sub(WITHHELD, storable(name))


class Masker:
    """Each method returns its text with secrets withheld and variables as written. `found` gathers the secrets."""

    def __init__(self, settings: Collection[str] = (), kept: Collection[str] = ()) -> None:
        """`settings` are the values that are known to be no secret. They settle a doubt, and never show a value that is
        seen to be a secret. `kept` are the words that were read as the names and versions of packages.
        """
        self._settings, self._kept = settings, kept
        self.found: list[Secret] = []
        self.doubts: list[Doubt] = []
        self.settled: set[str] = set()
        """Those of `settings` that settled a doubt."""

    def entry(self, value: Any, keys: tuple[str, ...] = ()) -> Any:
        place, top = ".".join(keys), "".join(keys[:1])
        first = "command" if top == "command" else ""
        if isinstance(value, dict):
            names = {key: without_tokens(key) for key in value}
            return {names[key]: self.entry(member, (*keys, names[key])) for key, member in value.items()}
        if isinstance(value, list):
            if top in ("args", "command") and not any(isinstance(each, dict | list) for each in value):
                return self.words(list(map(as_text, value)), place, first)
            return [self.entry(each, keys) for each in value]
        if value is None or isinstance(value, bool):
            return value
        written = as_text(value)
        if top in ("args", "command") or not keys:
            return self._word(first, written, place or "the entry")
        if top in _NAMING_VARIABLES and re.fullmatch(r"[A-Z_][A-Z0-9_]*", written) and not _is_opaque(written):
            return written
        return self.value(keys[-1], written, place, "variable" if top in ("env", *HEADER_KEYS) else "field")

    def words(self, words: Sequence[str], place: str, name: str = "") -> list[str]:
        """Masks the words of a command line. An option is taken as the name of the value after it.

        `name` is the name of the first word.
        """
        shown = []
        for number, word in enumerate(words, 1):
            if word in self._kept or re.fullmatch(r"--?|&&?|\|\|?|[;<>]|/[cC]", word):
                shown.append(word)
                name = word if word.lower() == "/c" else ""
            elif (option := _OPTION.fullmatch(word)) and _is_option(option[1]):
                given = "" if option[2] is None else self._word(option[1], option[2], f"{place}, after {option[1]}")
                shown.append(option[1] if option[2] is None else f"{option[1]}={given}")
                name = option[1] if option[2] is None and not takes_no_value(option[1]) else ""
            else:
                where = f"after {name}" if name.startswith("-") else f"word {number}"
                shown.append(self._word(name, word, f"{place}, {where}"))
                name = ""
        return shown

    def _word(self, option: str, word: str, place: str) -> str:
        if word in self._kept:
            return word
        # The value of -p or -k is often a password or a key, so no part of it is taken for a name.
        if option in ("-p", "-k", "-P") or names_a_secret(option) or _URL.fullmatch(word) or _is_one_path(word):
            return self.value(option, word, place, "argument")
        if (pair := _PAIR.fullmatch(word)) and _is_plain(pair[1]) and (pair[2] != ":" or "-H" in option.upper()):
            is_variable = pair[1].isupper() or pair[2] != "=" or option in ("-e", "--env")
            # In a bare word, the text before an = may be the start of a password.
            if is_variable or option or names_a_secret(pair[1]) or names_a_setting(pair[1]):
                role: _Role = "variable" if is_variable else "argument"
                return pair[1] + pair[2] + self.value(pair[1], pair[3], f"{place}, {pair[1]}", role)
        # A whole command line may be in one word, as for sh -c.
        is_line = option.lower() in ("command", "-c", "-lc", "/c") or re.search(r"\s-|[=/]", word)
        if is_line and " " in word.strip() and not (option[:2] == "--" or word[0] == "{" or _SCHEME.match(word)):
            with suppress(ValueError):
                if (pieces := split_line(word)) != [word]:
                    return " ".join(self.words(pieces, place, option if option == "command" else ""))
        return self.value(option, word, place, "argument")

    def value(self, name: str, value: str, place: str, role: _Role = "field") -> str:
        """Masks one value. Outside the entry's own fields, plain words need a name that is that of a setting."""
        if (url := _URL.fullmatch(value.strip())) and not re.search(r"[;=]", url["path"] or ""):
            return self._url(url, place)
        bare = _LABEL.sub("", value) if name.lower() in ("authorization", "cookie") else value
        literal = _SCHEME.sub("", expand(bare, missing="").strip())
        if not value.strip() or (VARIABLE.search(value) and not literal.strip(" :/")) or _SWITCH.fullmatch(literal):
            return WITHHELD if _is_opaque(value) else value
        if kinds := token_kinds(literal):
            return self._report(place, *kinds.values())
        if _PLACEHOLDER.fullmatch(literal):
            return WITHHELD
        is_secret = names_a_secret(name) or any(names_a_secret(each[0]) for each in _with_defaults(value))
        if _is_one_path(value) and _PATH_TEXT.fullmatch(literal) and not _is_opaque(literal):
            if not is_secret or re.search(r"\.[a-z0-9]{2,5}$|/\.", literal):
                return value
        elif not is_secret and (_has_inner_secret(literal) or (_SCHEME.match(value.strip()) and literal)):
            return self._report(place, "a credential")
        if is_secret and (has_secret_word(name) or len(literal) >= 8) and words_of(name)[-1] != "id":
            return self._report(place, "a credential")
        if not is_secret and _is_setting(name, literal, is_field=role == "field"):
            return value
        return self._doubt(name, value, Doubt(place, role == "argument" and not is_path(value)))

    def _url(self, url: re.Match[str], place: str) -> str:
        login = ""
        if url["login"] is not None:
            user, colon, password = VARIABLE.sub(lambda found: found[0].replace(":", "\0"), url["login"]).partition(":")
            user, password = user.replace("\0", ":"), password.replace("\0", ":")
            # A login without a colon may be a password or a token.
            name = "user" if password else "token" if _is_opaque(user) else ""
            user = self.value(name, user, f"the user of a URL in {place}", "variable")
            login = f"{user}{colon}{self.value('password', password, f'the password of a URL in {place}')}@"
        segments = (url["path"] or "").split("/")
        path = "/".join(
            self._segment(before, each, place) for before, each in zip(["", *segments], segments, strict=False)
        )
        query = "&".join(self._parameter(each, place) for each in (url["query"] or "").split("&"))
        # Text after a colon that is not a port may be a password whose @ is missing.
        is_host = not re.search(r":(?!\d{1,5}(?:,|$))[^\]]*$", VARIABLE.sub("0", url["host"]))
        host = url["host"] if is_host else WITHHELD
        return f"{url['scheme']}{login}{without_tokens(host)}{path}{'?' if query else ''}{query}"

    def _segment(self, before: str, segment: str, place: str) -> str:
        place = f"the path of a URL in {place}"
        if kinds := token_kinds(segment):
            return self._report(place, *kinds.values())
        if names_a_secret(before) and len(expand(segment, missing="")) >= 8:
            return self._report(place, "a credential") if _is_opaque(segment) else WITHHELD
        is_doubtful = _is_opaque(segment) or re.search(r"secret(?!s)|passw", segment, re.IGNORECASE)
        return self._doubt("", segment, Doubt(place)) if is_doubtful else segment

    def _parameter(self, parameter: str, place: str) -> str:
        name, equals, value = parameter.partition("=")
        if not (equals and _is_plain(name)):
            return self.value("", parameter, f"the query of a URL in {place}", "variable")
        return f"{name}={self.value(name, value, f'the parameter {name} of a URL in {place}', 'variable')}"

    def _doubt(self, name: str, value: str, doubt: Doubt) -> str:
        if settled := {value, f"{name}={value}"}.intersection(self._settings):
            self.settled |= settled
            return value
        self.doubts.append(doubt)
        return WITHHELD

    def _report(self, place: str, kind: str, *_: str) -> str:
        self.found.append(Secret(place, kind))
        return WITHHELD


def as_text(value: Any) -> str:
    """Returns a value as text, in the way that clients pass on an unquoted number or boolean."""
    return storable(str(value).lower() if isinstance(value, bool) else "" if value is None else str(value))


def split_line(line: str) -> list[str]:
    """Splits a line as a shell does, but keeps backslashes, for Windows paths. Raises ValueError on an open quote."""
    return shlex.split(line.replace("\\", "\\\\"))


def _is_one_path(value: str) -> bool:
    """Returns whether the value is a single path, and not a command line that starts with one."""
    return is_path(value) and not re.search(r"\s--?[A-Za-z]|://", value)


def _is_option(word: str) -> bool:
    """Returns whether a word that starts with a dash is an option, and not a password attached to -p."""
    is_attached = re.match(r"-p.{3}", word) and not (names_a_setting(word) or names_a_secret(word))
    return _is_plain(word.lstrip("-")) and not is_attached


def _is_setting(name: str, literal: str, *, is_field: bool) -> bool:
    # PASSWORD_DB may hold a password, although its last word is that of a setting.
    is_named = (is_field or names_a_setting(name)) and (not has_secret_word(name) or words_of(name)[0] == "no")
    if number := re.fullmatch(r"-?(\d{1,9})(?:\.\d{1,3})?", literal):
        return is_named or (bool(name) and len(number[1]) <= 5)
    return _is_plain(literal) and (is_common(literal) or (is_named and not _HINTS_AT_A_SECRET.search(literal)))


def _with_defaults(value: str) -> list[tuple[str, str]]:
    return [(each["braced"], each["default"]) for each in VARIABLE.finditer(value) if each["default"]]


def _has_inner_secret(literal: str) -> bool:
    """Returns whether the text holds a named secret, as a connection string or headers given as JSON can."""
    pairs = ((name, _SCHEME.sub("", value.strip())) for name, value in _INNER_PAIR.findall(literal))
    return any(names_a_secret(name) and len(value) >= 6 and not _PLACEHOLDER.fullmatch(value) for name, value in pairs)


def _is_plain(words: str) -> bool:
    has_key_shape = re.search(r"[A-Z]{3}", words) and re.search(r"\d{3}", words)
    pieces = re.split(r"[-_.,:/@*+ \\]", words)
    return all(map(_WORD.fullmatch, pieces)) and not (has_key_shape or _is_opaque(words))


def _is_opaque(words: str) -> bool:
    """Returns whether the text has a run of characters that looks generated."""
    for run in re.findall(r"[A-Za-z0-9_-]{10,}", words):
        digits, flips = len(re.findall(r"\d", run)), len(re.findall(r"[a-z][A-Z]|[A-Za-z]\d|\d[A-Za-z]", run))
        longest = max(map(len, re.split(r"[_-]", run)))
        has_long_piece = longest >= (10 if digits >= 3 else 16 if digits else 24)
        has_prefix = re.fullmatch(r"(?:[sprfa]k|key|token|tvly)[-_](?=.*[\dA-Z]).{16,}", run)
        if has_long_piece or has_prefix or digits >= 10 or (flips >= 4 and flips * 6 > len(run)):
            return True
    return False
