"""Gives each fix of a site's record a snippet: a template from snippets.yaml, filled with what the scan saw."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import yaml

from pipelines.site.extraction import stored_scans
from pipelines.site.site import Site
from pipelines.site.targets import stored_site
from pipelines.urls import host_of, is_loopback
from sweepmark.site.snippet_values import ESCAPES, snippet_values
from warehouse.kind import Row
from warehouse.records.record import StoredScan
from warehouse.rubric.model import Rubric

_TODO = "TODO"
# These are the media types for checks whose snippet is not the document itself.
_LINKED_MEDIA_TYPES = {
    "robots-txt": "text/plain; charset=utf-8",
    "markdown-negotiation": "text/markdown; charset=utf-8",
    "feed": "application/xml",
    "rsl-license": "application/rsl+xml",
    "search-action": "application/opensearchdescription+xml",
}
# The format, path and instruction of each action, unless a template has its own.
_ACTIONS = {
    "file": ("json", "", "Serve this at {path}, as {media_type}."),
    "robots": ("robots", "/robots.txt", "Add this to {path}."),
    "head": ("html", "$landing_path", "Add this to the head of {path}."),
    "body": ("html", "$landing_path", "Add this to the body of {path}."),
    "header": ("http", "$landing_path", "Send this header with {path}."),
    "nginx": ("nginx", "", "Add this to the server block, if you use nginx."),
    "dns": ("dns", "", "Add this record to the domain's zone."),
    "edit": ("text", "$landing_path", ""),
}


@dataclass(frozen=True)
class SnippetTemplate:
    action: str
    format: str
    path: str
    instruction: str
    text: str
    escaped_as: str
    media_type: str | None = None
    example: bool = False


@cache
def _templates() -> dict[str, SnippetTemplate]:
    listed = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    return {name: _template(**fields) for name, fields in listed.items()}


def _template(action: str, content: Row | None = None, **given: Any) -> SnippetTemplate:
    fields: Row = dict(zip(("format", "path", "instruction"), _ACTIONS[action], strict=True)) | given
    if content and action == "file":
        fields = {"media_type": "application/json", "text": f"{json.dumps(content, indent=2)}\n"} | fields
    elif content:
        linked_data = json.dumps({"@context": "https://schema.org"} | content, indent=2)
        fields["text"] = f'<script type="application/ld+json">\n{linked_data}\n</script>\n'
    return SnippetTemplate(action, escaped_as="json" if content else fields["format"], **fields)


def add_snippets(stored: StoredScan, rubric: Rubric, checks: list[Row]) -> None:
    """Sets `snippet` and `snippetUse` in every check. A copy of a sweep without its bodies has no snippets."""
    for check in checks:
        check |= {"snippet": None, "snippetUse": None}
    fixable = [check for check in checks if check["fix"] and check["id"] in _templates()]
    digests = set(stored.requests["body_sha256"].drop_null().to_pylist())
    if not fixable or not digests <= set(stored.bodies["body_sha256"].to_pylist()):
        return
    scans = stored.row.select(["scan_id", "target", "target_id"])
    ((scan, log, _),) = stored_scans(scans, stored.requests, stored.bodies)
    site = Site(stored_site(scan), log, [])
    values = snippet_values(site, stored.facts, rubric)
    for check in fixable:
        check |= _filled(_template_for(check, values, site), values, site)


def _template_for(check: Row, values: dict[str, str], site: Site) -> SnippetTemplate:
    template = _templates().get(f"{check['id']}.{check['reason']}") or _templates()[check["id"]]
    if check["reason"] == "wrong_media_type":
        if media_type := template.media_type or _LINKED_MEDIA_TYPES.get(check["id"]):
            instruction = "Send this header with the document that was found."
            return _template("header", path="", instruction=instruction, text=f"Content-Type: {media_type}\n")
    elif template.action == "file" and (check["reason"] != "absent" or _has_file(site, template, values)):
        instruction = "Keep the document that the site has, and bring it in line with this one."
        return replace(template, action="edit", instruction=instruction)
    return template


def _has_file(site: Site, template: SnippetTemplate, values: dict[str, str]) -> bool:
    """A check finds nothing in a file that it cannot parse. The snippet must not take the place of that file."""
    (answer,) = site.answers([site.ask(Template(template.path).substitute(values), "snippet")])
    return site.holds_document(answer) and answer.final.body_bytes > 0 and not site.log.is_html(answer.final)


def _filled(template: SnippetTemplate, values: dict[str, str], site: Site) -> Row:
    escape, blank = ESCAPES[template.escaped_as], Template(template.text)
    text = blank.safe_substitute({name: escape(values[name]) for name in blank.get_identifiers() if name in values})
    path = Template(template.path).substitute(values) or None
    notes = []
    if template.example or _TODO in text:
        notes.append("Replace its example values with your own.")
    if is_loopback(host_of(site.origin)) and site.origin in text:
        notes.append("It names this machine; scan with --as to get production's URLs.")
    use = {
        "action": template.action,
        "path": path,
        "format": template.format,
        "mediaType": template.media_type,
        "instruction": " ".join([template.instruction.format(path=path, media_type=template.media_type), *notes]),
        "isReady": not notes and template.action != "edit",
    }
    return {"snippet": text, "snippetUse": use}
