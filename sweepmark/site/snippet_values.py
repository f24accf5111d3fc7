"""Turns what a scan saw into values for snippets. A site wrote most of them, so each format escapes them."""

import html
import json
import re
from collections.abc import Callable, Iterable
from datetime import timedelta
from itertools import islice
from textwrap import shorten
from urllib.parse import quote, unquote

from selectolax.lexbor import LexborNode

from pipelines.formats.html import parse_html
from pipelines.formats.robots import Robots, matches
from pipelines.observations import ask_for_page
from pipelines.site.preview import in_production
from pipelines.site.probes.pages import NOT_A_PAGE, sampled_pages
from pipelines.site.probes.sitemaps import sitemaps
from pipelines.site.site import Site
from pipelines.urls import host_of, path_of, registrable_domain
from warehouse.kind import Row
from warehouse.rubric.model import Rubric

_MARKUP_READ = 512 * 1024
_PAGES_IN_LLMS_TXT, _PAGES_IN_SITEMAP = 10, 50
_BLOCKS_IN_MARKDOWN, _CHARS_IN_BLOCK = 60, 2000
_LINKS_READ, _LINKS_IN_BLOCK = 200, 30
_SHARE_KEPT = 0.95
_RULES_COPIED = 100
# This matches control characters, marks that reorder text, and characters that XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>#~]|&(?=#?\w+;)|^[-+=]|(?<=\d)[.)](?= )")


class Formatted(str):
    """Text that is in its snippet's format already."""

    __slots__ = ()


class Url(str):
    __slots__ = ()


def _markdown(text: str) -> str:
    return _plain_url(text) if isinstance(text, Url) else _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def _plain_url(text: str) -> str:
    return quote(text, safe="%/:?=&@+,[]")


def _unless_formatted(escape: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: text if isinstance(text, Formatted) else escape(text)


_ESCAPES: dict[str, Callable[[str], str]] = {
    "markdown": _markdown,
    # JSON-LD sits in a script element, which a < could close.
    "json": lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("<", r"\u003c"),
    "nginx": lambda text: re.sub(r"[^\w/.~ -]", "_", unquote(text)),
    **dict.fromkeys(("html", "xml"), html.escape),
    **dict.fromkeys(("robots", "http", "dns", "text", "sh"), _plain_url),
}
ESCAPES = {name: _unless_formatted(escape) for name, escape in _ESCAPES.items()}


def one_line(text: str, length: int = 200) -> str:
    """Returns the text as one printable line. A long text is cut between words, unless it has no spaces."""
    words = " ".join(_UNPRINTABLE.sub(" ", text[: 4 * length]).split())
    return shorten(words, length, placeholder="") or words[:length]


def snippet_values(site: Site, facts: Row, rubric: Rubric) -> dict[str, str]:
    host, landing, scanned_at = host_of(site.origin), site.home.final.url.partition("?")[0], facts["scanned_at"]
    anchors, content, blocks = _read_landing(site)
    page = site.homepage
    meta, text = (page.meta, page.text.text) if page else ({}, "")
    title = one_line(page.text.title if page else "") or next(
        (_text(each) for each in blocks if each.tag == "h1"), host
    )
    paragraphs = (line for each in blocks if each.tag == "p" and len(line := _text(each)) > 40)
    description = _summary(meta.get("description") or next(paragraphs, text)) or title
    others = {url: name for url, name in _pages(site, anchors).items() if url.rstrip("/") != landing.rstrip("/")}
    pages = {landing: title} | others
    inner = next(iter(sampled_pages(site)), landing)
    links = (f"- [{_markdown(name)}]({_plain_url(url)})" for url, name in islice(pages.items(), _PAGES_IN_LLMS_TXT))
    urls = {
        "origin": site.origin,
        "section": site.section,
        "landing_url": landing,
        "landing_path": path_of(landing),
        "twin_path": _twin_path(site, facts),
        "inner_url": inner,
        "inner_path": path_of(inner),
        "sitemap_url": facts["sitemap_url"] or f"{site.folders[0]}/sitemap.xml",
        "openapi_url": facts["openapi_url"] or f"{site.folders[0]}/openapi.json",
    }
    urls["linked_url"] = facts["llms_url"] or urls["sitemap_url"]
    language = re.match(
        r"[A-Za-z]{2,3}(?:[-_][A-Za-z]{2})?\b", facts["home_lang"] or facts["home_content_language"] or ""
    )
    return {name: Url(url) for name, url in urls.items()} | {
        "linked_as": "describedby" if facts["llms_url"] else "sitemap",
        "site_host": host,
        "domain": registrable_domain(host),
        "reversed_domain": ".".join(reversed(host.removeprefix("www.").split("."))),
        "title": title,
        "name": _site_name(title, host),
        "description": description,
        "inner_title": pages.get(inner) or _name_in(inner),
        "language": language[0].replace("_", "-") if language else "en",
        "today": f"{scanned_at:%Y-%m-%d}",
        "next_year": f"{scanned_at + timedelta(days=360):%Y-%m-%d}T00:00:00Z",
        "page_links": _lines(links),
        "sitemap_entries": _lines(f"  <url><loc>{html.escape(url)}</loc></url>" for url in pages),
        "page_markdown": _page_markdown(site, title, content, blocks, text),
        **_robots_values(site, facts, rubric),
    }


def _summary(text: str) -> str:
    """Shortens a long text. It is cut at the end of a sentence, if one ends within the limit."""
    line = one_line(text)
    sentences = re.match(r".{40,}[.!?](?= |$)", line)
    return sentences[0] if sentences and line != one_line(text, _CHARS_IN_BLOCK) else line


def _site_name(title: str, host: str) -> str:
    """Returns the part of a title such as "Home | Acme" that matches the domain, or else the first part."""
    parts, label = re.split(r" [|·–—-] ", title), registrable_domain(host).partition(".")[0]  # noqa: RUF001
    return next((part for part in parts if re.sub(r"\W", "", part.lower()) == label.replace("-", "")), parts[0])


def _twin_path(site: Site, facts: Row) -> str:
    """Returns the path of the landing page's Markdown, or else the path that markdown-alternate's snippet uses."""
    url = facts["twin_url"] if facts["twin_found"] else ""
    is_a_file = url and site.is_own(url) and url != site.home.final.url and re.fullmatch(r"[\w/.~-]+", path_of(url))
    return path_of(url) if is_a_file else f"{site.section}index.md"


def _lines(lines: Iterable[str]) -> Formatted:
    return Formatted("\n".join(lines))


def _read_landing(site: Site) -> tuple[dict[str, str], LexborNode | None, list[LexborNode]]:
    """Returns the text of each link by its href, the page's content, and the blocks of text in that."""
    if site.homepage is None:
        return {}, None, []
    tree = parse_html(site.home.final.html_text()[:_MARKUP_READ])
    tree.strip_tags(["script", "style", "template", "noscript", "svg"])
    anchors = {node.attrs["href"] or "": one_line(node.text(), 100) for node in tree.css("a[href]")[:_LINKS_READ]}
    tree.strip_tags(["nav", "footer"])
    for line_break in tree.css("br"):
        line_break.replace_with("\n")
    # Generators end each heading with a link to itself, whose text is a sign.
    for link in tree.css(':is(h1, h2, h3, h4, h5, h6) a[href^="#"]')[::-1]:
        if not re.search(r"\w", link.text()):
            link.decompose()
    content = tree.css_first("main, [role=main]") or tree.body
    blocks = content.css(":is(h1, h2, h3, h4, h5, h6, p, li, pre):not(li *)") if content else []
    return anchors, content, list(islice(filter(_text, blocks), _BLOCKS_IN_MARKDOWN))


def _text(node: LexborNode) -> str:
    return one_line(node.text(), _CHARS_IN_BLOCK)


def _pages(site: Site, anchors: dict[str, str]) -> dict[str, str]:
    """Names each page of the section that the homepage or a sitemap lists, unless the scan saw that it is missing."""
    hrefs = zip(in_production(site.log.preview, anchors), anchors.values(), strict=True)
    named = {url: text for href, text in hrefs if text for url in site.resolve([href])}
    entries = (url for sitemap, _ in sitemaps(site).search.found for url in sitemap.urls)
    listed = site.resolve(in_production(site.log.preview, entries))
    urls = [url for url in dict.fromkeys([*named, *listed]) if site.is_in_section(url) and "?" not in url]
    answers = site.answers(ask_for_page(url, "page") for url in urls if not NOT_A_PAGE.search(path_of(url)))
    usable = (each.ask.url for each in answers if not each.hops or site.holds_document(each))
    return {url: named.get(url) or _name_in(url) for url in islice(filter(site.allows, usable), _PAGES_IN_SITEMAP)}


def _name_in(url: str) -> str:
    segment = unquote(path_of(url).partition("?")[0].rstrip("/").rpartition("/")[2])
    return one_line(re.sub(r"[-_]+|\.\w{3,4}$", " ", segment), 100).capitalize() or "Home"


def _page_markdown(
    site: Site, title: str, content: LexborNode | None, blocks: list[LexborNode], text: str
) -> Formatted:
    """Converts headings, paragraphs, list items, links and code. A TODO says so if that leaves out much of the page."""
    lines, kept = [_block_markdown(site, node) for node in blocks], "".join(map(_text, blocks))
    whole = content.text(separator=" ") if content else text
    if not any(node.tag in ("p", "li") for node in blocks):
        lines = [_markdown(kept := one_line(whole, _CHARS_IN_BLOCK))]
    if not lines[0].startswith("# "):
        lines.insert(0, f"# {_markdown(title)}")
    is_short = len("".join(kept.split())) < _SHARE_KEPT * len("".join(whole.split()))
    is_cut = len(blocks) == _BLOCKS_IN_MARKDOWN or any(len(node.text()) > _CHARS_IN_BLOCK for node in blocks)
    if is_short or is_cut or (content and content.css_first("table, li pre, li li")):
        lines.append("TODO: the rest of the page.")
    return Formatted("\n\n".join(lines))


def _block_markdown(site: Site, block: LexborNode) -> str:
    if block.tag == "pre":
        lines = block.text()[:_CHARS_IN_BLOCK].rstrip().expandtabs(4).split("\n")
        code = "\n".join(_UNPRINTABLE.sub(" ", line) for line in lines)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"{fence}\n{code}\n{fence}"
    # Each link's text is looked for after the link before it.
    rest, parts = _text(block), []
    for link in block.css("a[href]")[:_LINKS_IN_BLOCK]:
        urls = site.resolve(in_production(site.log.preview, [link.attrs["href"] or ""]))
        if urls and (name := _text(link)) and name in rest:
            before, _, rest = rest.partition(name)
            parts += [re.sub("!$", r"\\!", _markdown(before)), f"[{_markdown(name)}]({_plain_url(urls[0])})"]
    mark = {"p": "", "li": "- "}.get(tag := block.tag or "p")
    return ("#" * int(tag[1]) + " " if mark is None else mark) + "".join(parts) + _markdown(rest)


def _robots_values(site: Site, facts: Row, rubric: Rubric) -> dict[str, str]:
    robots, root = site.robots_at(site.origin)[1], _plain_url(site.section)
    agents = re.findall(r"'([\w-]+)'", rubric.values.get("search_and_user_agents", ""))
    groups: dict[str, list[str]] = {}
    for agent in (each for each in agents if not robots.allows(each, root)):
        forbidden = (rule for group in robots.groups_for(agent) for rule, allows in group.rules if not allows)
        # The longest rule wins, and Allow wins a tie.
        allowed = max([root, *(rule for rule in forbidden if matches(rule, root))], key=len)
        rules = [] if agent in robots.agents else _general_rules(robots, without=f"Disallow: {allowed}")
        groups.setdefault("\n".join([*rules, f"Allow: {allowed}"]), []).append(f"User-agent: {agent}")
    may_search = robots.allows("googlebot", root) and "search=no" not in (facts["signal_values"] or ())
    return {
        # Without a rule after them, the file's last User-agent lines would join the group that is added.
        "group_end": Formatted("Disallow:\n\n" if robots.groups and not robots.groups[-1].closed else ""),
        "general_rules": _lines(_general_rules(robots)),
        "agent_groups": Formatted("\n\n".join("\n".join([*names, rules]) for rules, names in groups.items())),
        "may_search": "yes" if may_search else "no",
        "may_search_letter": "y" if may_search else "n",
    }


def _general_rules(robots: Robots, without: str = "") -> list[str]:
    """Returns the lines of the * group. A crawler that gets its own group no longer reads them, so they are copied."""
    extensions = [f"{each.name.title()}: {one_line(each.value)}" for each in robots.group_lines if "*" in each.agents]
    rules = [
        f"{'Allow' if allows else 'Disallow'}: {rule}" for each in robots.groups_for("*") for rule, allows in each.rules
    ]
    if len(extensions) + len(rules) > _RULES_COPIED:
        return ["# TODO: copy the lines of the * group here.", "Disallow:"]
    return [line for line in (*extensions, *(rules or ["Disallow:"])) if line != without]
