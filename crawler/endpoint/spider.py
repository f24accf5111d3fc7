"""The endpoint spider."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from crawler.endpoint.history import EndpointHistory
from crawler.endpoint.scan import EndpointScan
from crawler.endpoint.settings import EndpointSettings
from crawler.engine.spider import Scanner, ScanSpider
from crawler.engine.worker import Worker
from crawler.mcp.http_client import McpClient
from crawler.package.client import RegistryClient, open_connections
from crawler.package.job import Services
from crawler.package.settings import PackageSettings
from crawler.site.outages import SiteOutageDetector
from pipelines.endpoint.reading import extract
from pipelines.endpoint.remotes import listing_of
from pipelines.endpoint.targets import parse_endpoint
from pipelines.mcp.steps import as_stored, gap_of
from pipelines.observations import Scan
from pipelines.urls import origin_of
from warehouse.endpoint.tables import ENDPOINT_OBSERVATIONS
from warehouse.store.store import Store


class EndpointSpider(ScanSpider):
    name = "endpoints"

    @asynccontextmanager
    async def scanner(self, worker: Worker) -> AsyncIterator[Scanner]:
        network, folder = self.network, self.parts.folder
        cache, history = folder.storage.local_folder / "cache", EndpointHistory(Store.holding(folder), folder.name)
        settings, for_services = network.of(EndpointSettings), network.of(PackageSettings)
        detector = SiteOutageDetector(worker, folder)

        async def scan(row: dict[str, Any]) -> Scan:
            scanned_at, endpoint = datetime.now(UTC), parse_endpoint(row["target"])._replace(id=row["target_id"])
            credentials = settings.of(endpoint.id, is_alone=folder.is_single_scan)
            listing = listing_of(dict(row["labels"] or ())) | {
                "host": row["host"],
                "with_credentials": bool(credentials),
            }
            async with McpClient(detector.worker) as client:
                services = Services(for_services, RegistryClient(connections), cache)
                services.client.exchanges, services.client.spool = client.exchanges, client.spool
                steps = EndpointScan(client, network.limits, listing, credentials)
                await steps.observe(endpoint, services, history, scanned_at)
            return _finished(steps, client, row | {"scanned_at": scanned_at})

        # The judge and the code forges are also trusted under the system's root certificates. An endpoint is not, so
        # these connections get their own TLS context.
        async with (
            open_connections(replace(worker, tls=network.tls_context()), cache, self._workers) as connections,
            detector.watching(scan, self.scans_at_once) as watched_scan,
        ):
            yield watched_scan


def _finished(steps: EndpointScan, client: McpClient, row: dict[str, Any]) -> Scan:
    """Redacts the scan and makes its facts. They come from the observations in their stored form, so that extracting
    them again gives the same facts.
    """
    redact, with_credentials = steps.redact, steps.seen["listing"]["with_credentials"]
    origin = next((origin_of(each.url) for each in client.exchanges if each.status), None)
    for exchange in client.exchanges:
        exchange.url, exchange.error_detail = steps.shown(exchange.url), redact(exchange.error_detail)
        exchange.response_headers = [(name, redact(value)) for name, value in exchange.response_headers]
    contents = {name: as_stored(observation) for name, observation in sorted(steps.seen.items())}
    seen = {name: json.loads(content) for name, content in contents.items()}
    about = {"target_id": row["target_id"], "with_credentials": with_credentials, "observed_at": row["scanned_at"]}
    observations = [about | {"name": name, "gap": gap_of(seen[name]), "content": contents[name]} for name in contents]
    facts, rows = extract(seen)
    origin = origin_of(facts["connection_url"]) if facts.get("connection_url") else origin
    further = rows | {ENDPOINT_OBSERVATIONS.name: observations}
    return Scan(row | {"final_origin": origin}, client.exchanges, further, facts, client.spool.close)
