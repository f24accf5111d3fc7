"""One site as its scan saw it: where the homepage landed, and what each answer is worth."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from typing import Any, TypeVar

from pipelines.formats.homepage import Homepage, read_homepage
from pipelines.formats.links import Link, parse_link_header
from pipelines.formats.robots import Robots, parse_robots
from pipelines.observations import ACCEPT_MARKDOWN, NOT_FOUND, ROBOTS_PROBE, ROBOTS_TOKEN, Ask, DnsAnswer, ask_for_page
from pipelines.site.comparing import are_identical, read_alike
from pipelines.site.home_kind import judge_home
from pipelines.site.landing import SITE
from pipelines.site.responses import ExchangeLog, Response
from pipelines.site.sections import WHOLE_SITE, is_under, landed_section
from pipelines.site.statuses import gap_in
from pipelines.site.targets import SiteTarget
from pipelines.urls import normal_url, origin_of, path_of

_NO_HTTPS = ("connection_refused", "connection_error", "tls_error", "timeout")
_MAX_REFERENCES = 200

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
    def __init__(
        self, target: SiteTarget, log: ExchangeLog, dns_answers: list[DnsAnswer], probe_plan: str = ""
    ) -> None:
        self.target = target
        self.log = log
        self.dns_answers = dns_answers
        self.probe_plan = probe_plan
        self.memory: dict[Callable[..., Any], Any] = {}
        self._robots: dict[str, tuple[Response, Robots]] = {}

    def robots_at(self, origin: str, *, may_ask: bool = True) -> tuple[Response, Robots]:
        if origin not in self._robots:
            (answer,) = self.log.follow([Ask(f"{origin}/robots.txt", ROBOTS_PROBE)], may_ask=may_ask)
            answer.gap = answer.gap or gap_in(self.log, answer.final)
            self._robots[origin] = answer, self.log.parse(answer.final, parse_robots) if answer.ok else Robots()
        return self._robots[origin]

    def allows(self, url: str) -> bool:
        return self.robots_at(origin_of(url))[1].allows(ROBOTS_TOKEN, path_of(url))

    @cached_property
    def _arrival(self) -> tuple[Response, str | None]:
        failures = []
        for origin in [self.target.preview_of] if self.target.preview_of else self.target.origins:
            robots, _ = self.robots_at(origin)
            if not robots.hops or robots.hops[0].status or robots.gap not in _NO_HTTPS:
                break
            failures.append(robots)
        else:
            # Report the failure on port 443 if there is one, since a closed port 80 says less.
            telling = next((each for each in failures if each.gap != "connection_refused"), failures[0])
            origin = origin_of(telling.ask.url)
        section = self.target.section
        (home,) = self.log.follow([ask_for_page(origin + section, "homepage")])
        if section != WHOLE_SITE and home.status in NOT_FOUND:
            (without_slash,) = self.log.follow([ask_for_page(origin + section[:-1], "homepage")])
            home = without_slash if without_slash.ok else home
        if home.gap == "robots_unreachable" and self.robots_at(origin_of(home.final.url))[0].gap == "challenge":
            home.gap = "challenge"
            return home, "challenge"
        kind, home.gap = judge_home(self.log, home, section[:-1] + self._control_path)
        if kind == SITE and section != WHOLE_SITE and self._is_no_section(home):
            kind, home.gap = "no_homepage", "no_section"
        return home, kind

    def _is_no_section(self, home: Response) -> bool:
        """Whether the address led up and out of the section, or to what the origin shows for any made-up path."""
        asked, landed = self.target.section, landed_section(self.target.section, home.route)
        if not home.route.stays_at_home:
            return False
        if landed != asked and asked.startswith(landed):
            return True
        (control,) = self.log.follow([Ask(origin_of(home.final.url) + self._control_path, "control")])
        return control.ok and not is_under(control.final.url, asked) and read_alike(self.log, control.final, home.final)

    @property
    def home(self) -> Response:
        """Returns the homepage's response. It has a gap unless it is one of the site's own pages."""
        return self._arrival[0]

    @property
    def home_kind(self) -> str | None:
        return self._arrival[1]

    @cached_property
    def is_open(self) -> bool:
        """Whether the scan goes on past the homepage. A wall or a login may leave the site's documents public."""
        return self.home_kind not in (None, "parked") and self.home.gap != "rate_limited"

    @property
    def closed_gap(self) -> str:
        """Why nothing past a homepage with a gap was read. A homepage that an archive lacks is no refusal."""
        return "not_collected" if self.home.gap == "not_collected" else "site_refused"

    @cached_property
    def origin(self) -> str:
        """Where the site's documents are asked for."""
        route = self.home.route
        return origin_of(route.urls[-1]) if self.home_kind in (SITE, None) else route.listed_origin

    @cached_property
    def section(self) -> str:
        """The path at `origin` under which the target's pages lie."""
        asked = self.target.section
        return landed_section(asked, self.home.route) if asked != WHOLE_SITE and self.home_kind == SITE else asked

    @cached_property
    def folders(self) -> list[str]:
        """Where a file that covers the section may lie, nearest first. The last is the origin. None ends in a slash."""
        top = "/".join(self.section.split("/")[:2]).rstrip("/")
        return [self.origin + path for path in dict.fromkeys((self.section[:-1], top, ""))]

    @cached_property
    def homepage(self) -> Homepage | None:
        is_page = self.home.ok and self.log.is_html(self.home.final)
        return self.log.parse_markup(self.home.final, read_homepage) if is_page else None

    @cached_property
    def markup_gap(self) -> str | None:
        """Why the homepage was not read to its end, if it was not."""
        is_cut = self.homepage and (self.home.final.truncated or self.homepage.text.is_cut)
        return self.home.gap or ("truncated" if is_cut else None)

    @cached_property
    def header_links(self) -> list[Link]:
        return parse_link_header(self.home.final.headers.get("link", "")) if self.home.ok else []

    @cached_property
    def control(self) -> Response:
        return self._control(self.control_ask)

    @cached_property
    def _origin_control(self) -> Response:
        """Another server than the section's may answer for the rest of the origin."""
        return self._control(self.ask(self._control_path, "control"))

    def _control_for(self, url: str) -> Response:
        return self.control if is_under(url, self.section) or not self.is_own(url) else self._origin_control

    def _control(self, ask: Ask) -> Response:
        (control,) = self._traced([ask])
        if control.gap == "forbidden" and self._traced([self.negotiation_ask])[0].status != control.status:
            # The homepage still answers, so this refusal is the site's way of saying "no such path", and is not a wall.
            control.gap = None
        return control

    @property
    def control_ask(self) -> Ask:
        return Ask(self.folders[0] + self._control_path, "control")

    @property
    def _control_path(self) -> str:
        # Derived from the host, so that a second scan asks the same.
        return f"/sweepmark-control-{hashlib.sha256(self.target.host.encode()).hexdigest()[:12]}"

    @property
    def negotiation_ask(self) -> Ask:
        return Ask(self._home_url, "negotiation", ACCEPT_MARKDOWN)

    @property
    def _home_url(self) -> str:
        return f"{self.folders[0]}/" if self.home.gap else self.home.final.url

    def ask(self, path: str, probe: str, **options: Any) -> Ask:
        return Ask(self.origin + path, probe, **options)

    def answers(self, asks: Iterable[Ask]) -> list[Response]:
        answers = self._traced(asks)
        for answer in answers:
            if answer.gap == "forbidden" and self._is_plain_no(answer):
                answer.gap = None
        return answers

    def _is_plain_no(self, answer: Response) -> bool:
        """Whether a refusal is only how the site says that it has no such path, or no such form of it."""
        control = self._control_for(answer.ask.url)
        if answer.status == 406 and "*/*" not in answer.ask.accept:
            return control.gap is None or control.status != 406
        is_like_control = answer.status == control.status and answer.final.media_type == control.final.media_type
        return control.gap is None and is_like_control

    def is_own(self, url: str) -> bool:
        return origin_of(url) == self.origin

    def is_in_section(self, url: str) -> bool:
        return self.is_own(url) and is_under(url, self.section)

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

    def holds_document(self, answer: Response) -> bool:
        return answer.ok and not self.is_catch_all(answer)

    def is_catch_all(self, answer: Response) -> bool:
        """Whether a 2xx response is the same page as the homepage or the made-up control path, though neither was
        requested.
        """
        if not answer.ok or not self.is_open or self._points_at_homepage(answer.ask.url):
            return False
        others = (self._control_for(answer.ask.url), self.home)
        return any(other.ok and self.is_same_page(answer, other) for other in others)

    def is_same_page(self, one: Response, other: Response) -> bool:
        # Where a made-up path gets a true miss there is no catch-all, and pages that read alike are still two pages.
        if (control := self._control_for(one.ask.url)).gap is None and not control.ok:
            return are_identical(one.final, other.final)
        return read_alike(self.log, one.final, other.final)

    def control_beside(self, url: str) -> Response:
        """What the made-up path answers at the origin of a URL."""
        if self.is_own(url):
            return self._control_for(url)
        return self._traced([Ask(origin_of(url) + self._control_path, "control")])[0]

    @cached_property
    def _base(self) -> str:
        url = self._home_url
        return (self.homepage and self.homepage.base and normal_url(self.homepage.base, url)) or url

    def _points_at_homepage(self, url: str) -> bool:
        spellings = (*self.folders, f"{self.folders[0]}/index.html", *(hop.url.rstrip("/") for hop in self.home.hops))
        return url in spellings or url.partition("?")[0].rstrip("/") in spellings

    def _traced(self, asks: Iterable[Ask]) -> list[Response]:
        answers = self.log.follow(asks, may_ask=self.is_open)
        for answer in answers:
            if self.home_kind == "parked":
                answer.gap = "parked"
            elif answer.gap == "not_collected" and not self.is_open:
                answer.gap = self.closed_gap
            answer.gap = answer.gap or gap_in(self.log, answer.final)
            if answer.gap is None and self.home.gap and self.home_kind and self._is_behind_landing(answer):
                answer.gap = self.home.gap
        return answers

    def _is_behind_landing(self, answer: Response) -> bool:
        """Whether the wall or gate in front of the homepage answered here too. That says nothing about the document."""
        final, landing = answer.final, self.home.final
        if origin_of(final.url) == origin_of(landing.url) != self.origin:
            return True
        if len(answer.hops) > 1 and final.url.partition("?")[0] == landing.url.partition("?")[0]:
            return True
        return final.status == landing.status and final.status not in NOT_FOUND and read_alike(self.log, final, landing)
