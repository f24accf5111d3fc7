"""robots.txt, by RFC 9309, with the extension lines that other standards put in it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from pipelines.formats.shapes import lines

# RFC 9309 asks for at least 500 KiB.
_MAX_BYTES = 2**20
_LINE = re.compile(r"\s*([A-Za-z_-]+(?: [Aa]gent)?)\s*(?::|\s(?=\S+\s*$))(.*)")
_TOKEN = re.compile(r"\*(?!\S)|[A-Za-z0-9_-]+")
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")
_PRINTABLE = "".join(map(chr, range(0x21, 0x7F)))
_NEEDS_NORMALISING = re.compile(r"[^!-$&-~]")
_GROUP_LINES = ("content-signal", "content-usage", "crawl-delay")
_FILE_LINES = ("sitemap", "license", "agentmap")


@dataclass
class Group:
    agents: set[str] = field(default_factory=set)
    rules: list[tuple[str, bool]] = field(default_factory=list)
    """Each path pattern, and whether it allows."""
    closed: bool = False
    """A rule has been seen, so the next User-agent line starts another group."""


class GroupLine(NamedTuple):
    """An extension line, which applies to the agents named directly above it.

    In RFC 9309 such a line does not end a group, so the group around it may name more agents.
    """

    name: str
    value: str
    agents: set[str]


@dataclass
class Robots:
    groups: list[Group] = field(default_factory=list)
    group_lines: list[GroupLine] = field(default_factory=list)
    extensions: list[tuple[str, str]] = field(default_factory=list)
    """Lines that belong to no group."""
    is_utf16: bool = False
    _by_agent: dict[str, list[Group]] = field(default_factory=dict)

    @property
    def agents(self) -> list[str]:
        return list(self._by_agent)

    def groups_for(self, token: str) -> list[Group]:
        return self._by_agent.get(token.lower()) or self._by_agent.get("*", [])

    def allows(self, token: str, path: str) -> bool:
        return path == "/robots.txt" or allowed_by(self.groups_for(token), path)

    def crawl_delay(self, token: str) -> float:
        agent = token.lower() if token.lower() in self._by_agent else "*"
        values = (line.value for line in self.group_lines if line.name == "crawl-delay" and agent in line.agents)
        return max((float(value) for value in values if re.fullmatch(r"[0-9]*\.?[0-9]+", value)), default=0.0)

    def values(self, name: str) -> list[str]:
        return [value for key, value in self.extensions if key == name]

    def denied_root(self, root: str = "/") -> list[str]:
        """Returns the agents that may not fetch the root. Each group is judged once, however many agents share it."""
        verdicts = {id(group): _best_match(group, _normal_path(root)) for group in self.groups}
        return [agent for agent, groups in self._by_agent.items() if not max(verdicts[id(g)] for g in groups)[1]]

    def name_agent(self, token: str) -> None:
        if not self.groups or self.groups[-1].closed:
            self.groups.append(Group())
        if token and token not in self.groups[-1].agents:
            self.groups[-1].agents.add(token)
            self._by_agent.setdefault(token, []).append(self.groups[-1])


def parse_robots(body: bytes) -> Robots:
    robots = Robots(is_utf16=body.startswith((b"\xff\xfe", b"\xfe\xff")))
    # Crawlers also skip a BOM that has lost its last bytes.
    content = re.sub(rb"^\xef(\xbb\xbf?)?", b"", body[:_MAX_BYTES])
    named_above, is_naming = set[str](), False
    for line in lines(content.decode("utf-16" if robots.is_utf16 else "utf-8", "replace")):
        match = _LINE.match(line.partition("#")[0].strip())
        if match is None:
            continue
        name, value = match[1].lower(), match[2].strip()
        if name in ("user-agent", "user agent", "useragent"):
            token = _TOKEN.match(value.replace("\ufffd", " "))
            agent = token[0].lower() if token else ""
            robots.name_agent(agent)
            named_above, is_naming = named_above if is_naming else set(), True
            named_above.add(agent)
        elif name in ("allow", "disallow") and robots.groups:
            robots.groups[-1].closed, is_naming = True, False
            if value:
                robots.groups[-1].rules.append((_normal_path(value), name == "allow"))
        elif name in _GROUP_LINES and robots.groups:
            robots.group_lines.append(GroupLine(name, value, named_above))
            is_naming = False
        elif name in _GROUP_LINES or (name in _FILE_LINES and value):
            robots.extensions.append((name, value))
    return robots


def allowed_by(groups: list[Group], path: str) -> bool:
    path = _normal_path(path)
    return max((_best_match(group, path) for group in groups), default=(0, True))[1]


def _best_match(group: Group, path: str) -> tuple[int, bool]:
    """The longest match wins, and Allow wins a tie."""
    return max(((len(rule), allows) for rule, allows in group.rules if matches(rule, path)), default=(0, True))


def matches(pattern: str, path: str) -> bool:
    """Matches each literal piece at its first occurrence, so that no pattern can cause backtracking."""
    anchored = pattern.endswith("$")
    if not anchored and "*" not in pattern:
        return path.startswith(pattern)
    first, *rest = pattern.removesuffix("$").split("*")
    if not path.startswith(first):
        return False
    if not rest:
        return path == first
    position = len(first)
    for piece in rest[:-1] if anchored else rest:
        position = path.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return not anchored or path.endswith(rest[-1], position)


def _normal_path(path: str) -> str:
    """Escapes what is not ASCII, and unescapes what is unreserved, as section 2.2.2 asks of both sides."""

    def settle(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16))
        return character if character.isascii() and (character.isalnum() or character in "-._~") else escape[0].upper()

    return _ESCAPE.sub(settle, quote(path, safe=_PRINTABLE)) if _NEEDS_NORMALISING.search(path) else path
