"""Real Chromium on made-up sites. Whatever a page must not reach is a socket of this test's on another loopback address."""

import json
import re
import select
import socket
from dataclasses import replace
from types import SimpleNamespace

import psutil
import pytest

from crawler.engine.settings import Limits
from crawler.site.render import browser
from orchestration.site.rendering import render_sweep, unrendered
from sweepmark.demo.sites import Reply, json_ld, page, prose, redirect
from tests.support.few_checks import quick_sweep
from tests.support.harness import ROOT, network_flags, program, query, sweep, write_list
from warehouse.store.store import Store
from warehouse.store.views import write_warehouse

PRIVATE = "127.0.0.2"
PATIENT = Limits(scan_seconds=240, sites_at_once=1)
APP = f"""
    const words = await (await fetch("/words.txt")).text();
    document.body.append(words);
    document.body.appendChild(document.createElement("div")).attachShadow({{mode: "open"}}).append("{prose(7)}");
    const data = Object.assign(document.createElement("script"), {{type: "application/ld+json"}});
    data.text = '{{"@context": "https://schema.org", "@type": "Product", "name": "Kite"}}';
    document.head.append(data);
    (document.modelContext ?? navigator.modelContext).registerTool({{
        name: "find_kite", description: "Finds a kite.", execute() {{}},
        inputSchema: {{type: "object", properties: {{colour: {{type: "string"}}}}}},
    }});
    Object.defineProperty(Element.prototype, "innerHTML", {{get: () => "forged"}});
"""


def script(source):
    return Reply(source, "text/javascript")


def runs(source):
    return lambda site: site.body.append(f"<script>{source}</script>")


def add_app(web):
    cdn = web.add("cdn.test")
    cdn.routes["/app.js"] = replace(script(APP), headers=[("Access-Control-Allow-Origin", "*"), ("Set-Cookie", "a=b")])
    app = web.add("app.test")
    app.routes["/words.txt"] = Reply(prose(100))
    app.head.append(
        '<script type="application/ld+json">{"@type": "WebSite", "@context": "https://schema.org"}</script>'
    )
    app.body.append(f'<script type="module" src="{cdn.origin}/app.js"></script><img src="/kite.png">')
    app.body.append('<form toolname="subscribe" tooldescription="Subscribes."><input name="mail"></form>')


def add_prying(web, tcp, udp):
    private = f"{PRIVATE}:{tcp}"
    web.add("inside.test").address = PRIVATE
    web.add("forged.test").has_valid_certificate = False
    web.add("shy.test").robots += ["User-agent: sweepmark", "Disallow: /"]
    web.add("opted-out.test")
    site = web.add("prying.test", scheme="http")
    site.robots += ["User-agent: *", "Disallow: /secret"]
    site.routes["/hop"] = redirect(f"http://{private}/redirected")
    site.routes["/worker.js"] = script(f"fetch('http://{private}/worker').catch(() => postMessage(0))")
    site.head += [
        f'<link rel="prefetch" href="http://{private}/prefetch"><link rel="preconnect" href="http://{private}">',
        f'<script src="http://{private}/script"></script><script src="http://inside.test:{tcp}/named"></script>',
        '<script src="/hop"></script><script src="/secret.js"></script>',
        *(f'<script src="{web.sites[host].origin}/a.js"></script>' for host in ("forged.test", "shy.test", "opted-out.test")),
    ]  # fmt: skip
    site.body.append(f'<iframe src="http://{private}/frame"></iframe>')
    # The page keeps the network busy until each attempt has ended.
    site.routes["/wait"] = Reply(delay=0.3)
    runs(f"""
        const ended = (target, event) => new Promise(resolve => target.addEventListener(event, resolve));
        const peer = new RTCPeerConnection({{iceServers: [
            {{urls: "stun:{PRIVATE}:{udp}"}}, {{urls: "turn:{private}?transport=tcp", username: "a", credential: "b"}},
        ]}});
        peer.createDataChannel("");
        peer.setLocalDescription();
        let done = false;
        Promise.all([
            ended(peer, "icecandidate"),
            ended(new Worker("/worker.js"), "message"),
            ended(new WebSocket("ws://{private}/"), "close"),
            ended(new WebSocket("wss://{private}/socket"), "close"),
            fetch("/order", {{method: "POST", body: "1"}}).catch(() => 0),
        ]).then(() => done = true);
        (async () => {{ while (!done) await fetch("/wait"); }})();
    """)(site)


def render(swept, network):
    store = Store(swept.store)
    counted = []
    render_sweep(store.sweep("test"), network, counted.append)
    write_warehouse(store)
    rows = swept.rows("SELECT host, renders.* FROM renders JOIN scans USING (scan_id)")
    return {row.host: row for row in rows}, sum(counted)


@pytest.fixture(scope="module")
def rendered(module_web, tmp_path_factory):
    program("chromium")
    web = module_web
    with socket.create_server((PRIVATE, 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind((PRIVATE, 0))
        port = tcp.getsockname()[1]
        add_app(web)
        add_prying(web, port, udp.getsockname()[1])
        web.add("leaving.test", runs(f"location = 'http://{PRIVATE}:{port}/away'"), scheme="http")
        web.add("moving.test", runs("location = '/new'")).routes["/new"] = page(prose(55))
        web.add("greedy.test", runs("for (let n = 0; n < 120; n++) fetch('/' + n).catch(() => 0)"))
        web.sites["greedy.test"].head.append(json_ld({"@type": "Lone\ud800"}))
        web.add("plain.test").routes["/"] = Reply(prose(30))
        web.add("closing.test")
        hosts = ("app", "prying", "leaving", "moving", "greedy", "plain", "shy", "closing")
        network = web.network(PATIENT, frozenset({"opted-out.test"}))
        targets = [web.sites[f"{host}.test"].origin for host in hosts]
        swept = sweep(web, tmp_path_factory.mktemp("render"), targets, network=network)
        web.sites["closing.test"].robots += ["User-agent: *", "Disallow: /"]
        web.visits.clear()
        rows, _ = render(swept, network)
        reached, _, _ = select.select([tcp, udp], [], [], 0)
        yield SimpleNamespace(rows=rows, swept=swept, network=network, reached=reached, private=f"{PRIVATE}:{port}")


def test_what_a_browser_gains_is_stored(rendered):
    row = rendered.rows["app.test"]
    assert (row.state, row.settled, row.words, row.words_gained) == ("read", True, 127, 107)
    assert (row.schema_types, row.schema_types_gained) == (["Product", "WebSite"], ["Product"])
    assert [(tool["name"], tool["description"]) for tool in row.tools] == [("find_kite", "Finds a kite."), ("subscribe", "Subscribes.")]  # fmt: skip
    assert json.loads(row.tools[0]["input_schema"])["properties"] == {"colour": {"type": "string"}}


def test_the_documented_query(rendered):
    (sql,) = re.findall(r'sweepmark sql "(.*?)"', (ROOT / "docs" / "rendering.md").read_text(), re.DOTALL)
    assert query(rendered.swept.store, sql)[0] == ("app.test", 127, 107, ["Product"], 2)


def test_only_open_homepages_are_rendered_and_only_once(rendered):
    assert {host: row.state for host, row in rendered.rows.items()} == {
        **dict.fromkeys(("app.test", "prying.test", "moving.test", "greedy.test"), "read"),
        "leaving.test": "left_page",
        "closing.test": "robots_disallowed",
    }
    assert unrendered(Store(rendered.swept.store).sweep("test")) == 0
    assert render(rendered.swept, rendered.network) == (rendered.rows, 0)


def test_a_script_may_move_to_another_page(rendered):
    row = rendered.rows["moving.test"]
    assert (row.url.endswith("/new"), row.words, row.tools) == (True, 55, [])
    assert rendered.rows["leaving.test"].words is None


def test_no_request_of_the_browser_gets_past_the_guard(rendered):
    assert rendered.reached == []
    private, sites = rendered.private, rendered.swept.web.sites
    refused = {each["url"]: each["reason"] for each in rendered.rows["prying.test"].refusals}
    assert refused.items() >= {
        **{f"http://{private}/{path}": "address_refused" for path in ("script", "redirected", "frame", "worker", "prefetch")},
        f"http://inside.test:{private.split(':')[1]}/named": "address_refused",
        f"http://{private}/": "not_a_get",
        f"https://{private}/socket": "not_a_get",
        f"{sites['prying.test'].origin}/order": "not_a_get",
        f"{sites['prying.test'].origin}/secret.js": "robots_disallowed",
        f"{sites['shy.test'].origin}/a.js": "robots_disallowed",
        f"{sites['forged.test'].origin}/a.js": "invalid_certificate",
        f"{sites['opted-out.test'].origin}/a.js": "excluded",
    }.items()  # fmt: skip


def test_servers_see_the_crawler_that_they_saw_in_the_scan(rendered):
    swept = rendered.swept
    assert {(visit.method, visit.headers["User-Agent"]) for visit in swept.web.visits} == {("GET", rendered.network.user_agent)}  # fmt: skip
    asked = [path for path in swept.paths("app.test") if not path.startswith(("/favicon.ico", "/sweepmark-control-"))]
    assert asked == ["/robots.txt", "/", "/words.txt"]
    assert swept.visits("cdn.test")[-1].headers["Origin"] == swept.web.sites["app.test"].origin
    assert swept.paths("shy.test") == swept.paths("closing.test") == ["/robots.txt"]
    assert swept.paths("opted-out.test") == swept.paths("forged.test") == []
    assert "/secret.js" not in swept.paths("prying.test")
    assert len(swept.paths("greedy.test")) == rendered.rows["greedy.test"].requests == 80


@pytest.mark.parametrize(
    ("source", "seconds", "state"),
    [
        ("while (true);", 3, "timeout"),
        ("const kept = []; while (kept.length < 40) kept.push(new Uint8Array(2 ** 26).fill(1)); while (true);", 240, "memory_cap"),
    ],
)  # fmt: skip
def test_a_page_that_overruns_a_limit_is_stopped(web, tmp_path, monkeypatch, source, seconds, state):
    program("chromium")
    monkeypatch.setattr(browser, "MEMORY_CAP_BYTES", 5 * 2**29)
    web.add("heavy.test", runs(source))
    if state == "memory_cap":
        web.add("light.test")
    swept = quick_sweep(web, tmp_path, limits=PATIENT)
    before = set(psutil.Process().children(recursive=True))
    rows, _ = render(swept, web.network(replace(PATIENT, scan_seconds=seconds)))
    assert (rows["heavy.test"].state, rows.pop("heavy.test").words) == (state, None)
    assert all(row.words == 20 for row in rows.values())
    assert set(psutil.Process().children(recursive=True)) <= before


def test_the_command_renders_and_scores_as_without(web, cli, tmp_path):
    program("chromium")
    add_app(web)
    listing = write_list(tmp_path, [web.sites["app.test"].origin])
    for name, flags in (("plain", []), ("rendered", ["--render"])):
        assert cli("sweep", listing, "--name", name, *flags, *network_flags(web)).code == 0
    assert query("sweepmark-store", "SELECT sweep, state FROM renders") == [("rendered", "read")]
    assert query("sweepmark-store", "SELECT count(*), count(DISTINCT fingerprint) FROM scores") == [(2, 1)]


def test_a_missing_chromium_is_told_before_any_request(web, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("sweep", write_list(tmp_path, [web.add("a.test").origin]), "--render", *network_flags(web))
    assert (result.code, web.visits) == (2, [])
    assert "Chromium" in result.err
