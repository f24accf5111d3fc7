"""One sweep for the tests of replay. Its sites are gone by the time that a test sees it."""

import pytest

from crawler.engine.settings import Limits
from pipelines import part_writer
from sweepmark.demo import features as f
from sweepmark.demo.landings import first_then
from sweepmark.demo.server import made_up_web
from sweepmark.demo.sites import ANY_PATH, Reply
from tests.support.harness import Swept, sweep
from tests.support.once import once_per_run
from tests.support.site_changes import body, handle, header, record, robots, serve, setting
from warehouse.rubric.loading import current_rubric

RESOURCE = "/.well-known/oauth-protected-resource"
# Host: the check, its status under the current rubric and under 0.6, and the site.
VERSIONS = {
    "link.test": ("llms-txt", "pass", "warn", f.llms_txt, serve("/guide.md", status=429)),
    "remote.test": ("mcp-card", "pass", "warn", f.agent_protocols),
    "dangling.test": ("oauth-discovery", "warn", "pass", serve(RESOURCE, {"resource": "ORIGIN", "authorization_servers": ["ORIGIN"]})),
    "text.test": ("docs", "fail", "warn", body('<a href="/manual">Documentation</a>')),
    "silent-docs.test": ("docs", "na", "warn", body('<a href="/docs">Manual</a>'), serve("/docs", status=504)),
    "crumbs.test": ("breadcrumb", "pass", "warn", f.robots_and_sitemap),
    "alias.test": ("dns-aid", "fail", "pass", record("_agent", "CNAME", "example.com.")),
    "servfail.test": ("dns-aid", "na", "fail", record("_agent", "RCODE", "SERVFAIL"), record("_index._agents", "RCODE", "SERVFAIL")),
}  # fmt: skip


def add_sites(web):
    web.add(
        "perfect.test", *f.EVERY, header("Strict-Transport-Security", "max-age=1"), serve("/humans.txt", "Our TEAM")
    )
    web.add("catch-all.test", serve(ANY_PATH, "Meet the team"))
    web.add("closed.test", robots("User-agent: *", "Disallow: /humans.txt"), serve("/humans.txt", "team"))
    web.add("wall.test", serve("/", status=403), serve("/llms.txt", status=403))
    web.add("bare.test", setting(words=12))


def _sweep_into(folder):
    with made_up_web() as web, pytest.MonkeyPatch.context() as patch:
        patch.setattr(part_writer, "PART_SCANS", 4)
        add_sites(web)
        web.add(
            "slow.test",
            handle("/robots.txt", first_then(Reply(), Reply(status=503))),
            serve(ANY_PATH, status=404, delay=0.8),
        )
        for host, (_, _, _, *changes) in VERSIONS.items():
            web.add(host, *changes)
        sweep(web, folder, limits=Limits(2, 4))


def replayed_sweep(tmp_path_factory):
    return Swept(once_per_run(tmp_path_factory, "replayed", _sweep_into) / "store", None, current_rubric())
