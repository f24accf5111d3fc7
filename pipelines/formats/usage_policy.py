"""Statements of how content may be used: Content-Signal, Content-Usage, TDMRep and RSL."""

import re
from typing import Any, NamedTuple

import http_sf

from pipelines.formats.robots import matches
from pipelines.formats.shapes import load_json, load_xml, mappings, text, xml_name

TRAINING = "ai-train"
_SIGNAL_KEYS = ("search", "ai-input", TRAINING)
_CONTENT_USES = ("immediate", "reference", "full")
_USAGE_KEYS = {"train-ai": TRAINING, "search": "search", "ai-use": "ai-input"}
_RSL_NAMESPACE = "https://rslstandard.org/rsl"
_RSL_USES = {"all": _SIGNAL_KEYS, "ai-all": ("ai-input", TRAINING)} | {key: (key,) for key in _SIGNAL_KEYS}


class Stance(NamedTuple):
    """One use, by its Content-Signal name, allowed or not."""

    use: str
    allowed: bool
    covers_root: bool = True


def _split_path(value: str) -> tuple[bool, str]:
    if not value.startswith("/"):
        return True, value
    path, *rest = value.split(maxsplit=1)
    return matches(path, "/"), "".join(rest)


def _signal_settings(value: str) -> list[tuple[str, str]]:
    pairs = [pair.lower().partition("=") for pair in _split_path(value)[1].split(",")]
    return [(key.strip(), setting.strip()) for key, _, setting in pairs]


def parse_content_signal(value: str) -> list[Stance]:
    covers_root, settings = _split_path(value)[0], _signal_settings(value)
    return [Stance(k, v == "yes", covers_root) for k, v in settings if k in _SIGNAL_KEYS and v in ("yes", "no")]


def content_use(value: str) -> list[str]:
    """Returns the use= setting of a Content-Signal, which says how much may be kept and is not a yes or a no."""
    return [f"use={each}" for key, each in _signal_settings(value) if key == "use" and each in _CONTENT_USES]


def parse_content_usage(value: str) -> list[Stance]:
    covers_root, rest = _split_path(value)
    try:
        members: Any = http_sf.parse(rest.encode(), tltype="dictionary")
    except ValueError:
        return []
    tokens = {key: member[0] for key, member in members.items()}
    return [
        Stance(_USAGE_KEYS[key], token == "y", covers_root)
        for key, token in tokens.items()
        if key in _USAGE_KEYS and isinstance(token, http_sf.Token) and token in ("y", "n")
    ]


def parse_tdm_reservation(value: str) -> list[Stance]:
    return [Stance(TRAINING, value.strip() == "0")] if value.strip() in ("0", "1") else []


def parse_tdmrep(body: bytes) -> list[Stance] | None:
    stances: list[Stance] = []
    root_decided = False
    for rule in mappings(load_json(body)):
        location = text(rule.get("location"))
        for stance in parse_tdm_reservation(str(rule.get("tdm-reservation"))) if location else ():
            # Unlike in robots.txt, the first rule that matches wins.
            covers_root = not root_decided and matches(location, "/")
            root_decided |= covers_root
            stances.append(stance._replace(covers_root=covers_root))
    return stances or None


def parse_rsl(body: bytes) -> list[Stance] | None:
    """Returns the uses that a licence prohibits. Its permissions are conditional, so they never contradict a "no"."""
    root = load_xml(body.strip())
    if root is None or xml_name(root) != (_RSL_NAMESPACE, "rsl") or root.find("{*}content/{*}license") is None:
        return None
    stances = []
    for content in root.iterfind("{*}content"):
        covers_root = matches(re.sub(r"^https?://[^/]*", "", content.get("url", "")) or "/", "/")
        permitted, prohibited = (
            {
                use
                for element in content.iterfind(f"{{*}}license/{{*}}{tag}")
                for word in re.split(r"[\s,]+", element.text or "")
                for use in _RSL_USES.get(word, ())
            }
            for tag in ("permits", "prohibits")
        )
        stances += [Stance(use, False, covers_root) for use in sorted(prohibited - permitted)]
    return stances
