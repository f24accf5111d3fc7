"""What a tool's name, description and parameters show that it does. The words are English ones."""

import re
from dataclasses import dataclass

from pipelines.formats.shapes import Json, mapping, text
from pipelines.mcp.tool_schemas import subschemas


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# After one of these verbs, a word such as transfer or reset is a noun that names what is read.
_READING = _words(
    """browse cat check count describe download drag estimate explain fetch find get inspect list load lookup open
    preview query read retrieve scrape search show validate view"""
)
_DELETING = _words("del delete destroy discard drop erase prune purge remove rm rmdir truncate uninstall unlink wipe")
_IRREVERSIBLE = _DELETING | _words(
    """clear deploy flush kill merge overwrite pay publish push refund reset revoke send terminate transfer withdraw"""
)
_WRITING = _IRREVERSIBLE | _words(
    "commit edit install modify move patch rename restart save update upload upsert write"
)
# These also name what a pure function does, as in "add two numbers", so they count only beside something stored.
_MAYBE_WRITING = _words("add append apply copy create insert post put replace set")
_RUNNING = _words("eval evaluate exec execute launch run spawn")
_VERBS = _READING | _WRITING | _MAYBE_WRITING | _RUNNING
_FILES = _words("dir directory directories disk file filename filepath filesystem folder workbook")
_STORED = _FILES | _words(
    """account branch comment config database document entity entities entry event issue item key memory message note
    page project record repo repository row setting table task ticket user"""
)
_COMMANDS = _words("bash cmd code command javascript powershell process python script shell subprocess terminal")
# These can also be nouns in the name of something that is read, as in commit_history.
_ALSO_NOUNS = _words("commit deploy install merge patch publish push refund run transfer")
_REPORTS = _words("count details diff guide history info log logs preview stats status")
_SECRETS = re.compile(
    r"\b(?:password|passphrase|secret|credential|(?:api|private|access|ssh) ?key|(?:access|auth|api|bearer) token"
    r"|environment variable)s?\b"
)
_NETWORK = re.compile(r"\b(?:urls?|https?|web|websites?|webpages?|internet|endpoint|download|browser|e?mail|smtp)\b")
_IRREVERSIBLE_IN_WORDS = re.compile(
    r"\bpermanently\s(?:delet|remov|eras|destroy)|(?<!not\s)\birreversibl|\bcan(?:not|'t)\sbe\s(?:undone|reversed)"
    r"|\b(?:will|completely)\soverwrite",
    re.IGNORECASE,
)
_MAX_TEXT = 300


@dataclass(frozen=True)
class Effects:
    capabilities: list[str]
    changes_state: bool
    """It writes, runs or deletes."""
    is_irreversible: bool


def effects_of(tool: Json) -> Effects:
    description = text(tool.get("description"))
    name, sentence = _split(text(tool.get("name"))), _split(re.split(r"[.!?]\s|\n", description[:_MAX_TEXT])[0])
    schemas = subschemas(mapping(tool.get("inputSchema")))
    parameters = [" ".join(_split(each)) for _, schema in schemas for each in mapping(schema.get("properties"))]
    by_name, by_sentence = _name_verbs(name), _sentence_verbs(sentence)
    verbs, nouns = by_name | by_sentence, {word.removesuffix("s") for word in name + sentence} | {*name, *sentence}
    has_files = not nouns.isdisjoint(_FILES) or any(re.search(r"\bfile ?(?:path|name)s?$", each) for each in parameters)
    writes = bool(verbs & _WRITING or (verbs & _MAYBE_WRITING and nouns & _STORED))
    runs = bool(verbs & _RUNNING and nouns & _COMMANDS) or (not verbs & _READING and _names_a_shell(name, parameters))
    said = " | ".join([" ".join(name), " ".join(sentence), *parameters])
    shown = {
        "runs_commands": runs,
        "writes_files": writes and has_files,
        "reads_files": bool(verbs & _READING) and has_files,
        "reaches_network": _NETWORK.search(said) is not None,
        "handles_secrets": _SECRETS.search(said) is not None,
        "deletes": bool(verbs & _DELETING),
    }
    is_said = _IRREVERSIBLE_IN_WORDS.search(description) is not None
    # A verb in the name decides, since a description that starts with "Removes" may be about a filter.
    is_irreversible = bool((by_name or by_sentence) & _IRREVERSIBLE) or runs or is_said
    return Effects([name for name, is_shown in shown.items() if is_shown], writes or runs or is_said, is_irreversible)


def _split(words: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", words[:_MAX_TEXT])]


def _name_verbs(words: list[str]) -> set[str]:
    """Returns the first verb of a name, and any that follow a conjunction, as in get_and_delete."""
    words = [word for word, after in zip(words, [*words[1:], ""], strict=False) if not _names_a_report(word, after)]
    places = [place for place, word in enumerate(words) if word in _VERBS]
    joined = {words[place] for place in places[1:] if words[place - 1] in ("and", "or", "then")}
    return {words[place] for place in places[:1]} | (set() if "drag" in words else joined)


def _names_a_report(word: str, after: str) -> bool:
    return word in _ALSO_NOUNS and after in _REPORTS


def _sentence_verbs(words: list[str]) -> set[str]:
    """A description often starts with its verb, such as Delete or Deletes. "Sends a request" does not count as sending
    a message.
    """
    words = words[2:] if words[:2] == ["this", "tool"] else words
    words = words[1:] if words and words[0].endswith("ly") and words[0] != "apply" else words
    opening = [word for place, word in enumerate(words) if not place or (words[place - 1] == "and" and word[-1] == "s")]
    return {re.sub("(?<=[sc]h)es$|s$", "", word) for word in opening[:1]} & (_VERBS - {"send"}) | {
        word.removesuffix("s") for word in opening[1:] if word.removesuffix("s") in _DELETING
    }


def _names_a_shell(name: list[str], parameters: list[str]) -> bool:
    return bool({"bash", "shell", "powershell"} & set(name) or {"command", "cmd", "shell command"} & set(parameters))
