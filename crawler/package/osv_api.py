"""OSV's API: a batch of queries gives ids, and each record is then fetched once for each time that it changed."""

import hashlib
import json
from collections import defaultdict
from urllib.parse import quote

from crawler.engine.tasks import for_each
from crawler.package.client import REQUESTS_AT_ONCE
from crawler.package.job import Job
from pipelines.formats.shapes import Json, load_json, mapping, mappings, one_or_many, text
from pipelines.observations import GapError
from pipelines.package.advisories import about
from pipelines.package.advisories_names import Query
from pipelines.package.advisories_records import trimmed
from pipelines.urls import without_credentials
from warehouse.files import scratch_beside

QUERIES_IN_A_BATCH = 1000
MAX_PAGES = 50
MAX_RECORDS = 20_000
_ANSWER_CAP = 32 * 2**20
# The API works on a page for up to 20 s before it answers.
_BATCH_SECONDS = 60
# Every release of every distribution has had an advisory for this package.
_IN_EVERY_RELEASE = "openssl"


class OsvApi:
    def __init__(self, job: Job, address: str) -> None:
        self._client, self._server = job.client, address
        self._base = without_credentials(address).rstrip("/").removesuffix("/querybatch").removesuffix("/v1") + "/v1"
        self._cache = job.cache / "osv" / "records"

    async def matches(self, queries: list[Query]) -> dict[Query, list[Json]]:
        asked: dict[tuple[str, str], list[Query]] = defaultdict(list)
        for start in range(0, len(queries), QUERIES_IN_A_BATCH):
            await self._ask(queries[start : start + QUERIES_IN_A_BATCH], asked)
        found: dict[Query, list[Json]] = {query: [] for query in queries}
        records: dict[tuple[str, str], Json] = {}

        async def fetch(edition: tuple[str, str]) -> None:
            records[edition] = await self._record(*edition)

        await for_each(asked, fetch, REQUESTS_AT_ONCE)
        for edition, its_queries in asked.items():
            for query in its_queries if records[edition]["affected"] else ():
                found[query].append(about(records[edition], {query.key}))
        return found

    async def unknown_releases(self, ecosystems: set[str]) -> set[str]:
        """Finds the distribution releases that OSV does not cover yet. The API reports their packages as if they were
        clean.
        """
        probes = [Query(each, _IN_EVERY_RELEASE, "") for each in sorted(ecosystems) if ":" in each]
        results = await self._batch(dict.fromkeys(probes, "")) if probes else []
        pairs = zip(probes, results, strict=True)
        return {
            probe.ecosystem for probe, result in pairs if not (result.get("vulns") or result.get("next_page_token"))
        }

    async def _batch(self, page_tokens: dict[Query, str]) -> list[Json]:
        """A query without a version asks about every version."""
        batch = [
            {"package": {"ecosystem": query.ecosystem, "name": query.name}}
            | {key: value for key, value in (("version", query.version), ("page_token", token)) if value}
            for query, token in page_tokens.items()
        ]
        url, content = f"{self._base}/querybatch", {"queries": batch}
        response = await self._client.post(
            url, "osv", content, server=self._server, cap=_ANSWER_CAP, seconds=_BATCH_SECONDS
        )
        results = mappings(response.json().get("results"))
        if len(results) != len(batch):
            raise GapError("bad_answer", f"OSV gave {len(results)} results for {len(batch)} queries.")
        return results

    async def _ask(self, queries: list[Query], asked: dict[tuple[str, str], list[Query]]) -> None:
        """Sends a batch of queries, and follows each query's own pages."""
        pending = dict.fromkeys(queries, "")
        for _ in range(MAX_PAGES):
            results = await self._batch(pending)
            for query, result in zip(list(pending), results, strict=True):
                for named in map(mapping, one_or_many(result.get("vulns"))):
                    asked[text(named.get("id")), text(named.get("modified"))].append(query)
                pending[query] = text(result.get("next_page_token"))
            pending = {query: token for query, token in pending.items() if token}
            if len(asked) > MAX_RECORDS:
                raise GapError("too_large", f"OSV names over {MAX_RECORDS:,} records for this tree.")
            if not pending:
                return
        raise GapError("too_large", f"OSV's answer has over {MAX_PAGES} pages.")

    async def _record(self, advisory_id: str, modified: str) -> Json:
        place = self._cache / hashlib.sha256(json.dumps([self._base, advisory_id, modified]).encode()).hexdigest()
        if modified and place.exists() and (cached := mapping(load_json(place.read_bytes()))):
            return cached
        url = f"{self._base}/vulns/{quote(advisory_id, safe=':')}"
        response = await self._client.get(url, "osv", server=self._server, cap=_ANSWER_CAP, keep=False)
        record = trimmed(response.json())
        if not advisory_id or record["id"] != advisory_id:
            raise GapError("bad_answer", f"{url} is not the record that was asked for.")
        self._cache.mkdir(parents=True, exist_ok=True)
        with scratch_beside(place) as scratch:
            scratch.write_text(json.dumps(record))
            scratch.replace(place)
        return record
