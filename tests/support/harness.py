"""Sweeps made-up sites for real, and reads the result back through the public views."""

import shutil
import subprocess
import sys
from collections import defaultdict
from functools import cached_property, lru_cache
from pathlib import Path
from types import SimpleNamespace

import pytest

import sweepmark
from crawler.engine.settings import Limits
from orchestration.planning import SweepRequest
from orchestration.steps import run_sweep
from pipelines.lists.target_lists import read_target_list
from warehouse.kind import Lookup
from warehouse.records.lookup import latest_scan
from warehouse.records.record import make_record
from warehouse.rubric.loading import current_rubric
from warehouse.store.store import Store, storage_at

ROOT = Path(__file__).parents[2]
CORPUS = ROOT.parent / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the public corpus is not at ../shared/corpus")


def program(name):
    return shutil.which(name) or pytest.skip(f"missing program: {name}")


@lru_cache(maxsize=4)
def _connection(store, manifests):
    return sweepmark.connect(store)


def views_of(store):
    """Opening a store costs more than most tests, so a connection serves until the store's next commit."""
    if str(store).startswith("s3://"):
        return _connection(store, tuple(storage_at(store).sizes("sweeps"))).cursor()
    manifests = sorted((path, path.stat().st_ctime_ns) for path in Path(store).glob("sweeps/*/manifests/*.json"))
    return _connection(Path(store).absolute(), tuple(manifests)).cursor()


def query(store, sql, *parameters):
    with views_of(store) as views:
        return views.execute(sql, list(parameters)).fetchall()


class Swept:
    def __init__(self, store, web, rubric):
        self.store, self.web, self.rubric = store, web, rubric

    def rows(self, sql, *parameters):
        with views_of(self.store) as views:
            return [
                SimpleNamespace(**row) for row in views.sql(sql, params=list(parameters)).to_arrow_table().to_pylist()
            ]

    @cached_property
    def scores(self):
        return {row.host: row for row in self.rows("FROM scores WHERE rubric = ?", self.rubric.id)}

    @cached_property
    def outcomes(self):
        return {(row.host, row.check_id): row for row in self.rows("FROM outcomes WHERE rubric = ?", self.rubric.id)}

    @cached_property
    def facts(self):
        return {
            row.host: row
            for row in self.rows(
                "SELECT host, site_facts.* FROM site_facts JOIN scans USING (scan_id) ORDER BY extractor_version"
            )
        }

    @cached_property
    def requests(self):
        by_host = defaultdict(list)
        for row in self.rows("SELECT host, requests.* FROM requests JOIN scans USING (scan_id) ORDER BY seq"):
            by_host[row.host].append(row)
        return by_host

    def observed(self, host, check):
        return self.outcomes[host, check].observed

    def visits(self, host):
        return [visit for visit in self.web.visits if visit.host == host]

    def paths(self, host):
        return [visit.path for visit in self.visits(host)]

    def record(self, host):
        store = Store(self.store)
        return make_record(store, latest_scan(store, Lookup("site", host, host)), self.rubric)


def write_list(folder, targets):
    folder.mkdir(exist_ok=True)
    path = folder / "sites.txt"
    path.write_text("\n".join(targets) + "\n")
    return path


def sweep(
    web,
    folder,
    targets=None,
    *,
    name="test",
    limits=None,
    network=None,
    rubrics=None,
    profile=None,
    publish=False,
    store=None,
):
    """Sweeps the targets, or every site of the web, into `store` or folder/store. Few tests need warehouse.duckdb."""
    listing = read_target_list(str(write_list(folder, targets or [site.origin for site in web.sites.values()])))
    rubrics = rubrics or [current_rubric()]
    request = SweepRequest(listing, rubrics, network or web.network(limits or Limits()), profile)
    run_sweep(Store.open_or_create(store := store or folder / "store"), name, request, publish=publish)
    return Swept(store, web, rubrics[0])


def network_flags(web):
    return [
        "--allow-net",
        "127.0.0.1/32",
        "--nameserver",
        f"127.0.0.1:{web.dns_port}",
        "--ca-bundle",
        str(web.ca_bundle),
    ]


def command(*arguments):
    return [sys.executable, "-m", "sweepmark", *map(str, arguments)]


def run_process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=300, **options)
