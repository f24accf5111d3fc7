"""Tells a bot wall's challenge or refusal from the document that was asked for."""

from pipelines.formats.html import FEW_WORDS, read_text
from pipelines.formats.shapes import load_json, mapping, text, utf8
from pipelines.formats.signatures import kind_by_markup, kind_by_phrase, kind_by_title

WALLS = ("challenge", "refused")
_LONG_PAGE = 48 * 1024
_LONG_LINE = 300


def wall_in(body: bytes) -> str | None:
    """Returns the kind of wall, one of WALLS. `refused` means the standard refusal text of an ordinary server."""
    content = utf8(body[: _LONG_PAGE + 1]).strip()
    kind = _kind_of_page(content, body) if content.startswith("<") else _kind_of_text(content)
    return kind if kind in WALLS else None


def _kind_of_page(start: str, body: bytes) -> str | None:
    if len(body) > _LONG_PAGE:
        # A long page is parsed only if its title looks like a wall's.
        title = start.lower().partition("<title")[2].partition(">")[2][:_LONG_LINE].partition("<")[0]
        if not (kind_by_title([title]) or kind_by_phrase(title) or kind_by_markup(f"<title>{title}<", "")):
            return None
    page = read_text(utf8(body))
    if page.words >= 4 * FEW_WORDS:
        return None
    if page.words >= FEW_WORDS:
        return kind_by_markup(start, page.text)
    return kind_by_markup(start, page.text) or kind_by_phrase(page.text) or kind_by_title([page.title, page.text])


def _kind_of_text(content: str) -> str | None:
    """A document may quote a wall's words, so they count only as one short line, or as a JSON error."""
    if len(content) > _LONG_LINE or content.startswith(("#", "[")):
        return None
    error = mapping(load_json(content))
    lines = [text(error.get(key)) for key in ("error", "message", "detail")] if error else [content]
    lines = [line for line in lines if "\n" not in line]
    return kind_by_phrase(" ".join(lines)) or kind_by_title(lines)
