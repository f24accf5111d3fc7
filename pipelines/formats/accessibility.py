"""Counts the controls of a page, and those that have an accessible name."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

_CONTROLS = 'a[href], button, select, textarea, input:not([type="hidden" i]), [role="button"], [role="link"]'
_HIDDEN = '[hidden], [aria-hidden="true"]'
_FIELDS = ("input", "select", "textarea")


def count_controls(tree: LexborHTMLParser) -> tuple[int, int]:
    hidden = set()
    if tree.css_first(_HIDDEN):
        selector = f":is({_HIDDEN}):is({_CONTROLS}), :is({_HIDDEN}) :is({_CONTROLS})"
        hidden = {node.mem_id for node in tree.css(selector)}
    controls = [node for node in tree.css(f":is({_CONTROLS})") if node.mem_id not in hidden]
    unnamed = [node for node in controls if node.tag in _FIELDS or not node.text(strip=True)]
    if unnamed:
        labels = _Labels(tree)
        unnamed = [node for node in unnamed if not _is_named_otherwise(node, labels)]
    return len(controls), len(controls) - len(unnamed)


class _Labels:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self.labelled_ids: set[str | None] = set()
        self.wrapped: set[int] = set()
        for label in tree.css("label"):
            if label.text(strip=True) or _has_named_child(label):
                self.labelled_ids.add(label.attributes.get("for"))
                self.wrapped.update(node.mem_id for node in label.css("input, select, textarea, button"))
        self.labelled_ids.discard(None)
        wanted = {
            name
            for node in tree.css("[aria-labelledby]")
            for name in (node.attributes["aria-labelledby"] or "").split()
        }
        nodes = (node for node in tree.css("[id]") if node.id in wanted) if wanted else ()
        self.naming_ids = {node.id for node in nodes if node.text(strip=True) or _has_named_child(node)}


def _is_named_otherwise(node: LexborNode, labels: _Labels) -> bool:
    attributes = {name: (value or "").strip() for name, value in node.attributes.items()}
    if attributes.get("aria-label") or attributes.get("title"):
        return True
    if not labels.naming_ids.isdisjoint(attributes.get("aria-labelledby", "").split()):
        return True
    if attributes.get("id") in labels.labelled_ids or node.mem_id in labels.wrapped:
        return True
    if node.tag not in _FIELDS:
        return _has_named_child(node)
    kind = attributes.get("type", "").lower()
    naming_attribute = {"button": "value", "image": "alt"}.get(kind, "placeholder")
    return kind in ("submit", "reset") or bool(attributes.get(naming_attribute))


def _has_named_child(node: LexborNode) -> bool:
    names = ("alt", "aria-label", "title")
    children = node.css("[alt], [aria-label], [title]")
    return any((child.attributes.get(name) or "").strip() for child in children for name in names)
