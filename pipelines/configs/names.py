"""What the name of a variable or an option says about its value, and the values that are settings under any name."""

import re

_SECRET_WORD = re.compile(
    r".*(?:token|secret|passw(?:ord|ort|d)|passphrase|apikey|credentials?)|pat|ps?wd?|pass|jwt|bearer"
)
# These words may name a secret, but also harmless things, as in PROJECT_KEY=WEB or --auth oauth.
_MAYBE_SECRET_WORD = re.compile(r".*keys?|auth|authorization|cookies?|session|sig|signature|pin|creds?|tokens|secrets")
# A name that ends in one of these is that of a setting, even if it begins like a secret's, as TOKEN_LIMIT does.
_SETTING_WORDS = frozenset(
    """
    mode modes type kind level format transport protocol scheme method tool tools toolset toolsets feature features
    enable enabled disable disabled allow allowed only readonly scope scopes groups categories capabilities caps
    env environment profile region locale lang language tz timezone encoding model provider browser engine driver
    host hostname domain server url uri endpoint port dir directory folder root path paths file schema database db
    backend project version timeout accept agent limit ttl expiry budget size count
    """.split()
)
# These mark a setting only if the name has no word of a secret. The m is that of python -m.
_OTHER_SETTING_WORDS = frozenset(
    """
    name command module m python loglevel verbosity config context preset tier variant channel namespace platform
    service services app client device theme org organization workspace team tenant site repo repository owner branch
    bucket collection cluster user username hosts domains origins include exclude output sslmode ms sec seconds bytes
    """.split()
)
# These words also mark a setting when they begin a name, as in ALLOW_WRITES.
_SETTING_VERBS = ("enable", "enabled", "disable", "disabled", "allow", "allowed", "only", "max")
_SWITCH_OPTION = re.compile(r"--?(?:(?:no|enable|disable|allow|skip|use|ignore|auto)[-_A-Z].*|.*\w.?(?i:only|abled))")
# Words that people use as passwords, such as admin, root and test, do not belong here.
_COMMON_WORDS = frozenset(
    """
    mcp stdio sse http https streamable serve server start run launch gateway proxy cli tool tools experimental
    localhost all read write only readonly full minimal core json yaml debug info warn error development production
    npx npm pnpm pnpx bunx bun yarn dlx x uvx uv pipx docker podman container dnx dotnet node python python3
    env exec sh bash zsh cmd exe
    """.split()
)
_FILE_NAME = re.compile(r"[\w./\\-]+\.(?:[cm]?js|ts|py|sh|jar|dll|jsonc?|ya?ml|toml|db|sqlite3?|csv|md)")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)] or [""]


def has_secret_word(name: str) -> bool:
    return any(map(_SECRET_WORD.fullmatch, words_of(name)))


def names_a_secret(name: str) -> bool:
    words = words_of(name)
    if words[0] in ("no", "disable", "skip", "max") or words[-1] in _SETTING_WORDS:
        return False
    return has_secret_word(name) or any(map(_MAYBE_SECRET_WORD.fullmatch, words))


def names_a_setting(name: str) -> bool:
    words = words_of(name)
    return words[-1] in _SETTING_WORDS or words[-1] in _OTHER_SETTING_WORDS or words[0] in _SETTING_VERBS


def takes_no_value(option: str) -> bool:
    """Returns whether an option reads like a switch, such as --read-only, so that the next word is not its value."""
    return bool(_SWITCH_OPTION.fullmatch(option)) and not names_a_secret(option)


def is_common(value: str) -> bool:
    """Returns whether the value is a file's name, or has only the words of usual commands, as start-mcp-server does."""
    return bool(_FILE_NAME.fullmatch(value)) or _COMMON_WORDS.issuperset(re.split(r"[-_.,:]", value.lower()))
