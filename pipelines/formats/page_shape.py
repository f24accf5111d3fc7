"""The structure of a page: what it says, what it asks of a visitor, and what it leaves to scripts."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from pipelines.formats.html import count_words, parse_html, take_text

_KEPT_SOURCE = 64 * 1024
_MAX_NODES = 500
_SCRIPT_TYPES = re.compile(r"|module|.*(java|ecma)script.*")
# Analytics, consent banners and the like, which put no content on a page.
_PASSIVE_SCRIPT = re.compile(
    r"googletagmanager|google-analytics|gtag\(|plausible|matomo|_paq|piwik|goatcounter|umami|usefathom|hotjar|fbq\("
    r"|cloudflareinsights|/cdn-cgi/|analytics|metrika|hm\.baidu|cookiebot|cookielaw|cookieconsent|wpemoji",
    re.IGNORECASE,
)
_MOUNT_POINTS = """#root, #app, #app-root, #__next, #__nuxt, #___gatsby, #q-app, #svelte, #application, #react-root,
    [data-reactroot], [ng-view], [ui-view], app-root, router-outlet"""
_CAPTCHAS = """[data-sitekey], [class*="captcha" i], [id*="captcha" i], .cf-turnstile, iframe[src*="captcha" i],
    img[src*="captcha" i], input[name*="captcha" i]"""
_TEXT_FIELDS = """textarea, input:not([type]), input[type="text" i], input[type="email" i], input[type="search" i],
    input[type="tel" i]"""
_BUTTONS = 'button, input[type="submit" i], input[type="button" i], [role="button" i]'
_FRAME_AROUND_CONTENT = """nav, header, footer, dialog, [role="dialog" i], [role="navigation" i], [id*="footer" i],
    [id*="cookie" i], [class*="cookie" i], [id*="consent" i], [class*="consent" i], [id*="gdpr" i], [class*="gdpr" i]"""
_SELF_DESCRIPTIONS = """meta[name="description" i][content], meta[property="og:description"],
    link[rel="canonical" i], link[rel="alternate" i]"""
# A form with one of these fields sends a message or a search, and is not a sign-in form.
_MESSAGE_FIELDS = """textarea, input[type="email" i], input[type="search" i], input[type="tel" i], input[name="q"],
    input[name="s"], input[name*="mail" i], input[name*="search" i], input[type="password" i]"""
_DATE_FIELDS = """input[type="date" i], input[placeholder="MM" i], [autocomplete^="bday"], [name*="birth" i],
    [name*="dob" i], [name="year" i]"""
_REFRESH = re.compile(r"""\s*(\d{1,9})(?:\.[\d.]*)?(?:\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']*))?""", re.IGNORECASE)


@dataclass(frozen=True)
class PageShape:
    text: str = ""
    words: int = 0
    headlines: tuple[str, str] = ("", "")
    """The title and the first heading."""
    content: str = ""
    """The text outside navigation, footers and banners."""
    content_words: int = 0
    prose_words: int = 0
    """Words of the content that are not in a link or a control."""
    source: str = ""
    """The start of the markup."""
    describes_itself: bool = False
    """It has a description, a canonical URL, a feed, structured data, or sections that it links to."""
    has_contact_link: bool = False
    is_article: bool = False
    headings: int = 0
    links: int = 0
    asks_to_proceed: bool = False
    """Its content has a form, or a choice of buttons, that sends no message and no search."""
    has_date_fields: bool = False
    shows_progress: bool = False
    has_countdown: bool = False
    has_message_box: bool = False
    has_password: bool = False
    has_captcha: bool = False
    text_fields: int = 0
    buttons: int = 0
    """Those in the content."""
    hidden_fields: tuple[tuple[str, str], ...] = ()
    images: int = 0
    frames: int = 0
    scripts: int = 0
    """Those that could put content on the page."""
    script_chars: int = 0
    sets_cookie: bool = False
    navigates: bool = False
    """A script loads this page again, or another."""
    has_empty_mount_point: bool = False
    has_noscript_message: bool = False


def text_shape(text: str) -> PageShape:
    """Returns the shape of a plain-text response. Its first line serves as the title."""
    words, content = count_words(text), " ".join(text[:_KEPT_SOURCE].split())
    return PageShape(content, words, (text.strip().partition("\n")[0], ""), content, words, words)


def read_shape(markup: str) -> PageShape:
    tree = parse_html(markup)
    scripts = _active_scripts(tree)
    code = " ".join(scripts)
    has_json_ld = tree.css_first('script[type="application/ld+json" i]') is not None
    messages = (re.sub(r"<style.*?</style>|<[^<>]*>", " ", each.text()[:2000]) for each in tree.css("noscript")[:20])
    has_noscript_message = any(count_words(message) >= 3 for message in messages)
    page = take_text(tree, len(markup))
    has_sections = len(tree.css('a[href^="#"]:not([href="#"])')) > 1
    first_heading = _first_heading(tree)
    whole_page = {
        "has_contact_link": tree.css_first('a[href^="mailto:" i], a[href^="tel:" i], address') is not None,
        "is_article": tree.css_first("article time, article h1") is not None,
        "has_countdown": tree.css_first('[id*="countdown" i], [class*="countdown" i]') is not None,
        "links": len(tree.css("a[href]")),
        "shows_progress": tree.css_first('progress, [role="progressbar" i], [class*="spinner" i]') is not None,
        "describes_itself": has_json_ld or has_sections or tree.css_first(_SELF_DESCRIPTIONS) is not None,
        "has_message_box": tree.css_first("textarea") is not None,
        "has_password": tree.css_first('input[type="password" i]') is not None,
        "has_captcha": tree.css_first(_CAPTCHAS) is not None,
        "text_fields": sum("captcha" not in str(each.attributes).lower() for each in tree.css(_TEXT_FIELDS)),
        "images": len(tree.css("img, picture, video")),
        "frames": len(tree.css("frame, iframe, object, embed")),
        "has_empty_mount_point": any(count_words(each.text()) < 5 for each in tree.css(_MOUNT_POINTS)[:20]),
    }
    _remove_frame_around_content(tree)
    content, buttons = _text(tree), len(tree.css(_BUTTONS))
    hidden = (each.attributes for each in tree.css('form input[type="hidden" i]')[:50])
    hidden_fields = tuple((each.get("name") or "", each.get("value") or "") for each in hidden)
    of_content = {
        "headlines": (page.title, _first_heading(tree) if count_words(content) >= 10 else first_heading),
        "headings": len(tree.css("h1, h2, h3")),
        "asks_to_proceed": bool(
            buttons >= (1 if tree.css_first("form") else 2) and not tree.css_first(_MESSAGE_FIELDS)
        ),
        "has_date_fields": tree.css_first(_DATE_FIELDS) is not None,
    }
    tree.strip_tags(["a", "button", "label", "select"])
    return PageShape(
        text=page.text,
        words=page.words,
        content=content[:_KEPT_SOURCE],
        content_words=count_words(content),
        prose_words=count_words(_text(tree)),
        source=markup[:_KEPT_SOURCE],
        buttons=buttons,
        hidden_fields=hidden_fields,
        scripts=len(scripts),
        script_chars=len(code),
        sets_cookie=re.search(r"\.cookie\s*=[^=]", code) is not None,
        navigates=re.search(r"location(\.(reload|replace|assign)\s*\(|(\.href)?\s*=[^=])", code) is not None,
        has_noscript_message=has_noscript_message,
        **whole_page | of_content,  # type: ignore[arg-type]
    )


def _active_scripts(tree: LexborHTMLParser) -> list[str]:
    """Returns the URL or the code of each script that may put content on the page."""
    nodes = tree.css("script")[:_MAX_NODES]
    runnable = (each for each in nodes if _SCRIPT_TYPES.fullmatch((each.attributes.get("type") or "").strip().lower()))
    sources = (each.attributes.get("src") or each.text() for each in runnable)
    # A bundle may well mention an analytics service.
    return [source for source in sources if len(source) > 10_000 or not _PASSIVE_SCRIPT.search(source)]


def _remove_frame_around_content(tree: LexborHTMLParser) -> None:
    """A wrapper of the whole page may have one of these class names too, and is recognised by its content."""
    content = "main" if tree.css_first("main") else "h1"
    found = {node.mem_id: node for node in tree.css(_FRAME_AROUND_CONTENT)[:_MAX_NODES]}
    for node in [each for each in found.values() if each.tag not in ("html", "body") and not each.css_first(content)]:
        node.decompose(recursive=False)


def _first_heading(tree: LexborHTMLParser) -> str:
    heading = tree.css_first("h1") or tree.css_first("h2")
    return " ".join(heading.text(separator=" ").split()) if heading else ""


def _text(tree: LexborHTMLParser) -> str:
    return " ".join(tree.body.text(separator=" ").split()) if tree.body else ""


def parse_refresh(value: str) -> tuple[int, str] | None:
    """The delay and the URL of a Refresh header or its meta element. Without a URL the page loads itself again."""
    match = _REFRESH.match(value)
    return (int(match[1]), (match[2] or "").strip()) if match else None


def meta_refresh(markup: str) -> str:
    """Returns the content of the page's meta refresh, or an empty string.

    One in <noscript> mostly leads to a plea to enable JavaScript. It counts only if a script goes to the same URL, as
    on the front page of versioned documentation.
    """
    if content := _refresh_in(tree := parse_html(markup)):
        return content
    content = _refresh_in(parse_html("".join(each.text() for each in tree.css("noscript")[:20])))
    _, url = parse_refresh(content) or (0, "")
    goes_there = rf"""location(?:\.(?:replace|assign)\s*\(|(?:\.href)?\s*=)\s*["'`]{re.escape(url)}["'`]"""
    return content if url and re.search(goes_there, " ".join(_active_scripts(tree))) else ""


def _refresh_in(tree: LexborHTMLParser) -> str:
    element = tree.css_first('meta[http-equiv="refresh" i][content]')
    return (element.attributes["content"] or "") if element else ""
