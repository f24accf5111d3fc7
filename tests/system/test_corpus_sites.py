"""Eight real sites, under their own names on port 443, swept from a Tranco-style list by the installed command."""

import csv
import io
import zipfile
from contextlib import ExitStack

import pytest

from sweepmark.demo.server import made_up_web
from tests.support.harness import CORPUS, Swept, needs_corpus, network_flags, query, run_process, write_list
from tests.support.site_changes import serve
from tests.support.static_host import static_routes
from warehouse.rubric.loading import current_rubric

pytestmark = needs_corpus

EVERY_HOMEPAGE = "reachable page-metadata canonical server-rendered language indexable"
EVERY_SITE = "https real-404 robots-txt agent-access"
# Read off each site's files. Whatever is not named fails. A file without an ending has no media type here, which
# makes a good api-catalog partial unless _headers gives it one. What a site declares on another host is not measured.
EXPECTED = {
    "claustodian.dev": {
        "pass": f"""{EVERY_HOMEPAGE} sitemap organization-schema structured-data accessible-controls content-signals
            policy-consistency auth-md""",
        "warn": "semantic-html ai-crawler-rules mcp-card api-catalog",
        "na": "openapi openapi-quality rate-limit-headers sandbox-environment mpp",
    },
    "thereisnospoon.org": {
        "pass": f"""{EVERY_HOMEPAGE} sitemap organization-schema llms-txt structured-data markdown-alternate
            semantic-html accessible-controls content-signals policy-consistency docs agent-skills a2a-card
            auth-md""",
        "warn": "ai-crawler-rules api-catalog seller-identity mcp-card",
    },
    "dinkyfiles.com": {
        "pass": f"""{EVERY_HOMEPAGE} sitemap organization-schema breadcrumb structured-data accessible-controls
            ai-crawler-rules content-signals policy-consistency""",
        "warn": "llms-txt semantic-html openapi api-catalog webmcp",
        "na": "docs sandbox-environment",
    },
    "ptyktos.github.io": {
        "pass": f"""{EVERY_HOMEPAGE} sitemap markdown-alternate semantic-html accessible-controls ai-crawler-rules
            content-signals policy-consistency openapi""",
        "warn": "link-headers llms-txt api-catalog",
        "na": "docs sandbox-environment",
    },
    "nepdate.rajuprasai.com.np": {
        "pass": f"""{EVERY_HOMEPAGE} sitemap sitemap-lastmod link-headers organization-schema breadcrumb structured-data
            article-schema markdown-alternate semantic-html accessible-controls llms-full-txt ai-crawler-rules
            content-signals policy-consistency docs api-catalog""",
        "warn": "llms-txt mcp-card",
    },
    "ucptools.dev": {
        "pass": f"{EVERY_HOMEPAGE} sitemap sitemap-lastmod organization-schema structured-data search-action",
        "warn": "semantic-html accessible-controls ai-crawler-rules seller-identity ucp",
        "na": "docs sandbox-environment",
    },
    "attestation.app": {
        "pass": f"{EVERY_HOMEPAGE} structured-data semantic-html accessible-controls",
        "warn": "ai-crawler-rules seller-identity",
    },
    "cabuya.org": {
        "pass": "ai-crawler-rules content-signals policy-consistency openapi api-catalog openapi-quality auth-md",
        "warn": "llms-txt mcp-card agent-skills oauth-discovery",
        "na": "docs",
    },
}
# The corpus lacks one homepage, and the other sites keep essential documents on hosts that do not exist here.
NO_SCORE = {"cabuya.org": "no_homepage"} | dict.fromkeys(
    ("claustodian.dev", "dinkyfiles.com", "ptyktos.github.io"), "partly_read"
)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    with ExitStack() as stack:
        try:
            web = stack.enter_context(made_up_web(https_port=443))
        except OSError as error:
            pytest.skip(f"cannot bind port 443: {error.strerror}")
        for row in csv.DictReader(io.StringIO((CORPUS / "sites" / "SITES.tsv").read_text()), delimiter="\t"):
            web.add(row["origin"].removeprefix("https://")).routes = static_routes(CORPUS / "sites" / row["name"])
        with zipfile.ZipFile(folder / "top-1m.csv.zip", "w") as archive:
            archive.writestr("top-1m.csv", "".join(f"{rank},{host}\r\n" for rank, host in enumerate(web.sites, 1)))
        result = run_process("sweep", "top-1m.csv.zip", *network_flags(web), cwd=folder)
        assert result.returncode == 0, result.stderr
        return Swept(folder / "sweepmark-store", web, current_rubric())


@pytest.mark.parametrize("host", EXPECTED)
def test_outcomes(swept, host):
    expected = dict.fromkeys(EVERY_SITE.split(), "pass")
    expected |= {check: status for status, checks in EXPECTED[host].items() for check in checks.split()}
    observed = {check: swept.observed(host, check) for check in current_rubric().checks}
    if host == "attestation.app":
        # Its security.txt runs out on this day, and the scan's clock is the real one.
        expected["security-txt"] = "pass" if str(swept.scores[host].scanned_at) < "2027-04-30" else "fail"
    assert observed == dict.fromkeys(observed, "fail") | expected
    assert swept.scores[host].blocked_reason == NO_SCORE.get(host)


def test_ranks_and_origins(swept):
    scans = swept.rows("FROM scans ORDER BY rank")
    assert [(scan.rank, scan.final_origin) for scan in scans] == [
        (n, f"https://{h}") for n, h in enumerate(EXPECTED, 1)
    ]


def test_loopback_urls_in_documents_are_not_requested(swept):
    assert not [row.url for rows in swept.requests.values() for row in rows if "127.0.0.1" in row.url]


HTML = "text/html; charset=utf-8"


@needs_corpus
def test_real_homepages_are_swept_from_the_command_line_to_a_report(web, tmp_path):
    for path in (CORPUS / "real-web" / "homepages").iterdir():
        web.add(path.name.removesuffix(".html.gz"), serve("/", path.read_bytes(), HTML, Content_Encoding="gzip"))
    listing = write_list(tmp_path, [site.origin for site in web.sites.values()])
    assert run_process("sweep", listing, *network_flags(web), cwd=tmp_path).returncode == 0
    assert run_process("report", cwd=tmp_path).returncode == 0
    store = tmp_path / "sweepmark-store"
    # The saved copy of this one has no text.
    kinds = "SELECT host, home_kind FROM site_facts JOIN scans USING (scan_id) WHERE home_kind <> 'site'"
    assert query(store, kinds) == [("cerebral.com", "unrecognised")]
    # Some keep their documentation and their status page on hosts that do not exist here.
    results = dict(query(store, "SELECT blocked_reason, count(*) FROM scores GROUP BY ALL"))
    assert results == {None: 87, "partly_read": 6, "unrecognised": 1}
    assert "The page has too little in it" in (store / "report" / "index.html").read_text()
