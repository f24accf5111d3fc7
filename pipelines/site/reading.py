"""What a reader returns, and the search for a document among its possible addresses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pipelines.observations import Ask
from pipelines.site.responses import Response
from pipelines.site.site import Site
from pipelines.urls import normal_url

MAX_FACT_CHARS = 500
MAX_FACT_ITEMS = 2000
_MAX_ENDPOINTS = 3

T = TypeVar("T")


@dataclass
class Reading:
    """One group of facts. A fact that is left out is NULL."""

    facts: dict[str, Any]
    evidence: Sequence[Response] = ()
    """The answer that decides comes first."""
    gap: str | None = None


def first_gap(*gaps: str | None) -> str | None:
    return next((gap for gap in gaps if gap), None)


@dataclass
class Search(Generic[T]):
    found: list[tuple[T, Response]] = field(default_factory=list)
    tried: list[Response] = field(default_factory=list)
    first_gap: str | None = None

    @property
    def document(self) -> T | None:
        return self.found[0][0] if self.found else None

    @property
    def answer(self) -> Response:
        return self.found[0][1]

    @property
    def gap(self) -> str | None:
        """A document that was not found is absent only if every address was read."""
        return None if self.found else self.first_gap

    @property
    def evidence(self) -> list[Response]:
        return [self.answer] if self.found else self.tried

    def note_gap(self, gap: str | None) -> None:
        self.first_gap = self.first_gap or gap

    def prefer(self, fault: Callable[[T], Any]) -> "Search[T]":
        """Puts the document with the fewest defects first."""
        self.found.sort(key=lambda pair: fault(pair[0]))
        return self

    def reading(self, *more_evidence: Response, **facts: Any) -> Reading:
        if not self.found:
            return Reading({"found": None if self.gap else False, **facts}, self.tried, self.gap)
        located = {"found": True, "url": self.answer.ask.url, "media_type": self.answer.final.media_type}
        return Reading(located | facts, [self.answer, *more_evidence])


def search(site: Site, parser: Callable[[bytes], T | None], *rounds: Iterable[Ask]) -> Search[T]:
    """Tries each round of addresses in turn, until one holds the document."""
    result = Search[T]()
    for asks in rounds:
        for answer in site.answers({ask.url: ask for ask in asks}.values()):
            result.tried.append(answer)
            result.note_gap(answer.gap)
            if not answer.ok:
                continue
            document = site.log.parse(answer.final, parser)
            if document is not None and not site.is_catch_all(answer):
                result.found.append((document, answer))
            elif answer.final.truncated and not site.log.is_html(answer.final) and not site.is_catch_all(answer):
                result.note_gap("truncated")
        if result.found:
            break
    return result


def search_linked(
    site: Site, parser: Callable[[bytes], T | None], urls: list[str], probe: str, *fixed: Ask
) -> Search[T]:
    """Tries two of the URLs that the homepage declares for a document, its own origin's first."""
    result = search(site, parser, [*(Ask(url, probe) for url in own_first(site, urls)[:2]), *fixed])
    result.note_gap(site.closed_gap if site.home.gap else site.markup_gap)
    result.tried = result.tried or [site.home]
    return result


def own_first(site: Site, urls: Iterable[str]) -> list[str]:
    return sorted(dict.fromkeys(urls), key=lambda url: not site.is_own(url))


def declared_endpoints(references: Iterable[str], base: str, answers: Iterable[Response] = ()) -> list[dict[str, Any]]:
    """For the "Not scored:" sentences: what each endpoint answered, if it is among the answers."""
    results = {answer.ask.url: str(answer.status or answer.gap) for answer in answers}
    distinct = list(dict.fromkeys(references))[:20]
    urls = dict.fromkeys(normal_url(reference, base) or reference for reference in distinct)
    listed = sorted(urls, key=lambda url: url not in results)[:_MAX_ENDPOINTS]
    return [{"url": url, "answer": results.get(url)} for url in listed]
