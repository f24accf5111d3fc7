"""One site as its scan saw it: where the homepage landed, and what each answer is worth."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from typing import Any, TypeVar
from urllib.parse import unquote

from pipelines.documents.homepage import Homepage, read_homepage
from pipelines.documents.html import read_text
from pipelines.documents.links import Link, parse_link_header
from pipelines.documents.robots import Robots, parse_robots
from pipelines.documents.shapes import looks_like_html, utf8
from pipelines.documents.walls import Wall, has_wall_header, judge_body, judge_page
from pipelines.observations import ACCEPT_HTML, ACCEPT_MARKDOWN, ROBOTS_PROBE, Ask, DnsAnswer, Exchange
from pipelines.site.answers import Answer, ExchangeLog
from pipelines.targets import SiteTarget
from pipelines.urls import normal_url, origin_of, path_of

ROBOTS_TOKEN = "sweepmark"
_NO_HTTPS = ("connection_refused", "connection_error", "tls_error", "timeout")
_REFUSALS = (401, 402, 403, 406, 407, 451)
_NOT_FOUND = (404, 410)
_MAX_REFERENCES = 200
_COMPARED_CHARS = 16_384
_WORD = re.compile(r"[^\W_]+")
_VARYING = re.compile(r"(?<![\w-])[^\W\d]*+(?:-[^\W\d]*+)*+\d[\w-]*+")

T = TypeVar("T")


def remembered(reader: Callable[["Site"], T]) -> Callable[["Site"], T]:
    """Keeps a reader's result, so that other readers can build on it."""

    @wraps(reader)
    def read(site: "Site") -> T:
        if reader not in site.memory:
            site.memory[reader] = reader(site)
        result: T = site.memory[reader]
        return result

    return read


class Site:
    def __init__(self, target: SiteTarget, log: ExchangeLog, dns_answers: list[DnsAnswer]) -> None:
        self.target = target
        self.log = log
        self.dns_answers = dns_answers
        self.memory: dict[Callable[..., Any], Any] = {}
        self._robots: dict[str, tuple[Answer, Robots]] = {}

    def robots_at(self, origin: str, *, may_ask: bool = True) -> tuple[Answer, Robots]:
        if origin not in self._robots:
            (answer,) = self.log.follow([Ask(f"{origin}/robots.txt", ROBOTS_PROBE)], may_ask=may_ask)
            answer.gap = answer.gap or self._gap_in(answer.final)
            self._robots[origin] = answer, self.log.parse(answer.final, parse_robots) if answer.ok else Robots()
        return self._robots[origin]

    def allows(self, url: str) -> bool:
        return self.robots_at(origin_of(url))[1].allows(ROBOTS_TOKEN, path_of(url))

    @cached_property
    def home(self) -> Answer:
        failures = []
        for origin in self.target.origins:
            robots, _ = self.robots_at(origin)
            if not robots.hops or robots.hops[0].status or robots.gap not in _NO_HTTPS:
                break
            failures.append(robots)
        else:
            # A closed port 80 says less than whatever went wrong on 443.
            telling = next((each for each in failures if each.gap != "connection_refused"), failures[0])
            origin = origin_of(telling.ask.url)
        (home,) = self.log.follow([Ask(f"{origin}/", "homepage", ACCEPT_HTML)])
        if home.gap == "robots_unreachable":
            cause, _ = self.robots_at(origin_of(home.final.url))
            home.gap = "challenge" if cause.gap == "challenge" else home.gap
        elif home.gap is None:
            home.gap = self._homepage_gap(home)
        return home

    @property
    def is_open(self) -> bool:
        """The homepage gave a usable answer, so the scan goes on."""
        return self.home.gap is None

    @cached_property
    def origin(self) -> str:
        return origin_of(self.home.final.url if self.home.hops else self.home.ask.url)

    @cached_property
    def homepage(self) -> Homepage | None:
        return self._read_homepage(self.home) if self.home.ok else None

    @cached_property
    def header_links(self) -> list[Link]:
        return parse_link_header(self.home.final.headers.get("link", "")) if self.home.ok else []

    @cached_property
    def control(self) -> Answer:
        (control,) = self._traced([self.control_ask])
        if control.gap == "forbidden" and self._traced([self.negotiation_ask])[0].status != control.status:
            # The homepage still answers, so this is how the site says "no such path", and no wall.
            control.gap = None
        return control

    @property
    def control_ask(self) -> Ask:
        # Derived from the host, so that a second scan asks the same.
        return self.ask(f"/sweepmark-control-{hashlib.sha256(self.target.host.encode()).hexdigest()[:12]}", "control")

    @property
    def negotiation_ask(self) -> Ask:
        return Ask(self.home.final.url if self.home.hops else self.home.ask.url, "negotiation", ACCEPT_MARKDOWN)

    def ask(self, path: str, probe: str, **options: Any) -> Ask:
        return Ask(self.origin + path, probe, **options)

    def answers(self, asks: Iterable[Ask]) -> list[Answer]:
        answers = self._traced(asks)
        for answer in answers:
            if answer.gap == "forbidden" and self._is_plain_no(answer):
                answer.gap = None
        return answers

    def _is_plain_no(self, answer: Answer) -> bool:
        """Whether a refusal is only how the site says that it has no such path, or no such form of it."""
        if answer.status == 406 and "*/*" not in answer.ask.accept:
            return self.control.gap is None or self.control.status != 406
        control = self.control
        is_like_control = answer.status == control.status and answer.final.media_type == control.final.media_type
        return control.gap is None and is_like_control

    def is_own(self, url: str) -> bool:
        return origin_of(url) == self.origin

    def resolve(self, references: Iterable[str], base: str | None = None) -> list[str]:
        """Distinct URLs in normal form. Without a base, the references are the homepage's."""
        base = base or self._base
        urls = (normal_url(reference, base) for reference in list(dict.fromkeys(references))[:_MAX_REFERENCES])
        return list(dict.fromkeys(url for url in urls if url))

    def linked(self, wanted: Callable[[Link], bool]) -> list[str]:
        """Targets of the homepage's typed links, headers first."""
        in_headers = [link.href for link in self.header_links if wanted(link)]
        in_markup = [link.href for link in self.homepage.links if wanted(link)] if self.homepage else []
        urls = self.resolve(in_headers, self.home.final.url) if in_headers else []
        return list(dict.fromkeys(urls + self.resolve(in_markup)))

    def anchors(self, pattern: re.Pattern[str]) -> list[str]:
        """Targets of the homepage's anchors whose href matches."""
        return self.resolve(filter(pattern.search, self.homepage.hrefs)) if self.homepage else []

    def holds_document(self, answer: Answer) -> bool:
        return answer.ok and not self.is_catch_all(answer)

    def is_catch_all(self, answer: Answer) -> bool:
        """Whether a 2xx answer is the control's or the homepage's, though neither was asked for."""
        if not answer.ok or not self.is_open or self._points_at_homepage(answer.ask.url):
            return False
        return any(other.ok and self.is_same_page(answer, other) for other in (self.home, self.control))

    def is_same_page(self, one: Answer, other: Answer) -> bool:
        first, second = one.final, other.final
        if first.key == second.key or first.body_sha256 == second.body_sha256:
            return True
        # Where a made-up path gets a true miss there is no catch-all, and pages that read alike are still two pages.
        has_true_misses = self.control.gap is None and not self.control.ok
        if has_true_misses or abs(first.body_bytes - second.body_bytes) > 512 + first.body_bytes // 10:
            return False
        if self.log.parse(first, looks_like_html) != self.log.parse(second, looks_like_html):
            return False
        texts = self._opening_text(first), self._opening_text(second)
        if texts[0] == texts[1]:
            return bool(texts[0].strip())
        # A catch-all varies in the path that it echoes, and in nonces and times.
        echoed = set(_WORD.findall(unquote(f"{path_of(first.url)} {path_of(second.url)}").lower()))
        words = [[word for word in _WORD.findall(_VARYING.sub("", text)) if word not in echoed] for text in texts]
        # Texts that were cut end at different places, perhaps within a word.
        length = max(0, min(map(len, words)) - 1) if len(texts[0]) == _COMPARED_CHARS else None
        return words[0][:length] == words[1][:length] != []

    def is_html(self, exchange: Exchange) -> bool:
        return "html" in exchange.media_type or self.log.parse(exchange, looks_like_html)

    @cached_property
    def _base(self) -> str:
        url = self.home.final.url if self.home.hops else self.home.ask.url
        return (self.homepage and self.homepage.base and normal_url(self.homepage.base, url)) or url

    def _points_at_homepage(self, url: str) -> bool:
        spellings = (self.origin, f"{self.origin}/index.html", *(hop.url.rstrip("/") for hop in self.home.hops))
        return url in spellings or url.partition("?")[0].rstrip("/") in spellings

    def _opening_text(self, exchange: Exchange) -> str:
        if not self.log.parse(exchange, looks_like_html):
            return utf8(exchange.read_body()[: 4 * _COMPARED_CHARS]).lower()[:_COMPARED_CHARS]
        page = self.log.parse_markup(exchange, read_text)
        return f"{page.title} {page.text}".lower()[:_COMPARED_CHARS]

    def _traced(self, asks: Iterable[Ask]) -> list[Answer]:
        answers = self.log.follow(asks, may_ask=self.is_open)
        for answer in answers:
            if answer.gap == "not_collected" and not self.is_open:
                answer.gap = "site_refused"
            answer.gap = answer.gap or self._gap_in(answer.final)
        return answers

    def _gap_in(self, exchange: Exchange, wall: Wall | None = None) -> str | None:
        status = exchange.status or 0
        # A true 404 may say anything. On the homepage, the caller judges that too.
        wall = wall or (Wall.NONE if status in _NOT_FOUND else self.log.parse(exchange, judge_body))
        if has_wall_header(exchange.headers) or wall is Wall.CHALLENGE:
            return "challenge"
        if 200 <= status < 300:
            return "challenge" if wall is Wall.REFUSAL or (status == 202 and not exchange.body_bytes) else None
        if status < 400 or status >= 500:
            return "redirect_failed" if status < 400 else "server_error"
        is_refusal = status in _REFUSALS or wall is Wall.REFUSAL
        return {408: "timeout", 425: "timeout", 429: "rate_limited"}.get(status, "forbidden" if is_refusal else None)

    def _read_homepage(self, home: Answer) -> Homepage | None:
        return self.log.parse_markup(home.final, read_homepage) if self.is_html(home.final) else None

    def _homepage_gap(self, home: Answer) -> str | None:
        # A page is parsed in any case, so judging that saves a second parse.
        if home.ok and (page := self._read_homepage(home)):
            wall = judge_page(page.text.title, page.text.text, page.text.words, home.final.read_body())
        else:
            wall = self.log.parse(home.final, judge_body)
        return self._gap_in(home.final, wall)
