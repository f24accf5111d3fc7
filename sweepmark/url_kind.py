"""A kind of target that is one document at a URL, such as feed+https://example.com/news.xml."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipelines.observations import Ask
from pipelines.site.extraction import stored_scans
from pipelines.site.probe import Probe
from pipelines.site.reading import Reading
from pipelines.site.responses import ExchangeLog
from pipelines.site.site import Site
from pipelines.site.statuses import gap_in
from pipelines.site.survey import Survey
from pipelines.site.targets import parse_site
from pipelines.urls import host_of, normal_url, origin_of, registrable_domain, without_credentials
from warehouse.gaps import READ
from warehouse.kind import Extractor, InvalidTargetError, Naming, Row, TargetKind
from warehouse.store.columns import FactGroup
from warehouse.store.tables import BODIES, REQUESTS


class UrlKind(TargetKind):
    """It is named after its facts. `parse` returns them for a body, or None if the body is no such document."""

    def __init__(self, facts: FactGroup, parse: Callable[[bytes], Row | None], rubrics: Path, version: int = 1) -> None:
        self.name, self.own_fact_groups, self.rubric_folder, self.extractor_version = (
            facts.name,
            (facts,),
            rubrics,
            version,
        )
        self.example, self.seen_when = f"{self.name}+https://HOST/PATH", (f"{self.name}_state", READ)
        self._parse = parse
        super().__init__()

    def claims(self, text: str) -> bool:
        return text.strip().lower().startswith(f"{self.name}+")

    def name_target(self, text: str) -> Naming:
        if not self.claims(text) or (url := normal_url(without_credentials(text.strip().partition("+")[2]))) is None:
            raise InvalidTargetError(f"is not {self.name}+ and an http or https URL")
        return Naming(self.name, f"{self.name}+{url}", f"{self.name}+{url}", host_of(url))

    def shard_key(self, host: str) -> str:
        return registrable_domain(host)

    def spider(self) -> Any:
        from crawler.site.spider import DocumentSpider

        return type("Spider", (DocumentSpider,), {"survey": staticmethod(self._survey)})

    def extractor(self, groups: set[str]) -> Extractor:
        def facts(*part: pa.Table) -> Iterator[Row]:
            return (self._survey(scan, log).facts() | scan for scan, log, _ in stored_scans(*part))

        return Extractor((REQUESTS, BODIES), lambda *part: {self.facts.name: facts(*part)})

    def _survey(self, scan: Row, log: ExchangeLog) -> Survey:
        url = scan["target"].partition("+")[2]

        def read(_: Site) -> Reading:
            (response,) = log.follow([Ask(url, self.name)])
            gap = response.gap or gap_in(log, response.final) or ("truncated" if response.final.truncated else None)
            if not gap and response.ok and (facts := log.parse(response.final, self._parse)) is not None:
                return Reading(facts, [response])
            return Reading({}, [response], gap or "no_document")

        return Survey(Site(parse_site(origin_of(url)), log, []), [Probe(self.own_fact_groups[0], read)])
