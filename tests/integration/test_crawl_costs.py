"""What saves time and disk in a crawl must lose nothing."""

import gzip
import random
from collections import Counter

from aiohttp import web as server

from crawler.engine.settings import Limits
from pipelines.observations import BODY_CAP
from sweepmark.demo.sites import ANY_PATH
from tests.support.few_checks import quick_sweep
from tests.support.site_changes import handle, serve
from tests.support.small_sweeps import assert_whole

PAGE = f"<!doctype html><title>Gone</title><p>{random.Random(0).randbytes(300_000).hex()}</p>".encode()


async def echo(request):
    return server.Response(status=404, body=request.path.encode() + PAGE, content_type="text/html")


def test_near_copies_of_a_page_take_the_space_of_one_and_repeats_keep_their_own_cap_and_coding(web, tmp_path):
    large = b"<!doctype html><p>" + b"word " * 100 + b"<!--" + b"a" * BODY_CAP
    coded = gzip.compress(large)
    web.add("echo.test", handle(ANY_PATH, echo), scheme="http")
    web.add(
        "repeat.test",
        serve("/", coded, "text/html", Content_Encoding="gzip"),
        serve("/llms.txt", coded, status=404),
        serve("/agents.md", coded, status=404, Content_Encoding="gzip"),
        scheme="http",
    )
    swept = quick_sweep(web, tmp_path)
    rows = swept.rows("SELECT url, status, truncated, body FROM requests JOIN bodies USING (part_id, body_sha256)")
    misses = [each for each in rows if "echo.test" in each.url and each.status == 404]
    assert len(misses) > 40
    assert all(each.body == b"/" + each.url.split("/", 3)[3].encode() + PAGE for each in misses)
    assert sum(path.stat().st_size for path in swept.store.rglob("bodies/*.parquet")) < 2 * len(gzip.compress(PAGE))
    repeats = {each.url.split("/", 3)[3]: (each.body, each.truncated) for each in rows if "repeat.test" in each.url}
    assert (repeats["llms.txt"], repeats["agents.md"]) == ((coded, False), (large[:BODY_CAP], True))


def test_sites_that_queue_for_one_address_do_not_keep_the_others_waiting(web, tmp_path):
    for number in range(24):
        web.add(f"shared-{number}.test", serve("/robots.txt", "User-agent: *\nDisallow: /", delay=0.05), scheme="http")
    # The guard refuses this address, so these scans end at once.
    for number in range(30):
        web.add(f"other-{number}.test", scheme="http").address = "127.0.0.2"
    swept = quick_sweep(web, tmp_path, limits=Limits(sites_at_once=3, requests_at_once_per_address=1))
    assert_whole(swept.store, 54)
    order = [row.host.partition("-")[0] for row in swept.rows("SELECT host FROM scans ORDER BY scanned_at")]
    # In the order of the list, all 24 would have begun first.
    assert order.index("other") < 12
    assert Counter(visit.host for visit in web.visits) == {f"shared-{number}.test": 1 for number in range(24)}
