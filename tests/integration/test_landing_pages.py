"""What a scan lands on: only the site gets a score, and nothing that stands in for it is credited to it."""

import gzip
import json
from pathlib import Path

import pytest
import yaml

from sweepmark.demo import features as f
from sweepmark.demo.sites import ANY_PATH, Reply, page, prose
from tests.support.harness import CORPUS, needs_corpus, sweep
from tests.support.site_changes import body, everywhere, head, header, moved, robots, serve, setting

HTML = "text/html; charset=utf-8"
SIGN_IN = '<form method="post"><input name="user"><input type="password" name="pw"><button>OK</button></form>'
CONSENT = f"<title>Valinnat</title><p>{prose(200)}</p><form><button>Hyväksy</button><button>Hylkää</button></form>"
DENIAL = f"""<title>Oh noes!</title><meta name="robots" content="noindex,nofollow"><style>{"a{b:c}" * 400}</style>
    <h1>Oh noes!</h1><img src="/reject.webp"><p>Access Denied: error code 9e4edb5b6b850c41.</p><a href="/">Go home</a>"""
COOKIE_SCRIPT = '<title>Shop</title><noscript>Scripts are off.</noscript><script>document.cookie="k=1"</script>'
FOR_SALE = f"<title>HOST</title><h1>HOST</h1><p>This domain may be for sale.</p><p>{prose(70)}</p>"
# Host: the kind, and the site.
FAULTS = {
    "proof-of-work": ("challenge", everywhere(DENIAL, HTML)),
    "sets-a-cookie": ("challenge", everywhere(COOKIE_SCRIPT, HTML)),
    "shell": ("javascript_only", serve("/", '<div id="root"></div><script src="/main.js"></script>', HTML)),
    "script-redirect": ("javascript_only", serve("/", '<script>location.replace("/start/")</script>', HTML)),
    "frameset": ("javascript_only", serve("/", '<frameset><frame src="/main.html"></frameset>', HTML)),
    "login": ("login", everywhere(status=302, Location="/login?next=%2F"), serve("/login", SIGN_IN, HTML)),
    "age-gate": ("gate", *f.COMMON[1:3], moved("/", "/age-gate?return=%2F"), serve("/age-gate", prose(200), HTML)),
    "for-sale": ("parked", f.llms_txt, f.robots_and_sitemap, serve("/", FOR_SALE, HTML)),
    "all-404": ("no_homepage", everywhere(status=404)),
    "proxy-error": ("server_error", everywhere("<title>502 Bad Gateway</title><h1>502 Bad Gateway</h1>", HTML)),
    "made-up-status": ("refused", everywhere(status=999)),
    "empty": ("unrecognised", serve("/", "", HTML)),
    "api-root": ("unrecognised", f.api, serve("/", {"status": "ok"})),
    "forbidden-login": ("login", robots("User-agent: *", "Disallow: /login"), moved("/", "/login?next=%2F")),
    "short": ("site", setting(words=12)),
    "sign-in-box": ("site", f.readable_page, body(SIGN_IN)),
    "cookie-banner": ("site", body('<div class="cookie-bar">Accept cookies to continue. <button>Yes</button><button>No</button></div>')),
    "analytics": ("site", head('<script src="https://www.googletagmanager.com/gtag/js"></script>')),
    "about-walls": ("site", f.readable_page, body("<p>A wall has <code>_cf_chl_opt</code>, and says: verify you are a human.</p>")),
    "tracked-move": ("site", moved("/", "/en/?utm_source=ORIGIN/"), serve("/en/", f"<p>{prose(30)}", HTML)),
}  # fmt: skip


@pytest.fixture(scope="module")
def swept(module_web, tmp_path_factory):
    web = module_web
    for name, (_, *changes) in FAULTS.items():
        web.add(f"{name}.test", *changes)
    listed = [site.origin for site in web.sites.values()]
    choices = web.add("choices.test", serve("/consent", CONSENT, HTML))
    provider = web.add("provider.test", *f.EVERY, header("Content-Signal", "search=yes"))
    provider.routes["/authorize"] = page(SIGN_IN, "".join(provider.head))

    def to_provider(site):
        def answer(path, accept):
            location = "/authorize?client_id=a" if path == "/" else path
            return Reply(status=302, headers=[("Location", provider.origin + location)])

        site.answer = answer

    consent = web.add(
        "consent.test", f.llms_txt, f.robots_and_sitemap, moved("/", f"{choices.origin}/consent?callback=ORIGIN/")
    )
    listed += [consent.origin, web.add("sso-1.test", to_provider).origin, web.add("sso-2.test", to_provider).origin]
    return sweep(web, tmp_path_factory.mktemp("landings"), listed)


@pytest.mark.parametrize("name", FAULTS)
def test_kind(swept, name):
    kind, score = FAULTS[name][0], swept.scores[f"{name}.test"]
    assert swept.facts[f"{name}.test"].home_kind == kind
    assert (score.blocked_reason, score.score is None) == ((None, False) if kind == "site" else (kind, True))


def observed(swept, host, status):
    return {check for (each, check), outcome in swept.outcomes.items() if each == host and outcome.observed == status}


def test_documents_behind_a_gate_are_asked_for_at_the_listed_origin(swept):
    assert swept.scores["consent.test"].blocked_reason == "gate"
    assert {"llms-txt", "sitemap", "robots-txt"} <= observed(swept, "consent.test", "pass")
    assert {"page-metadata", "server-rendered", "structured-data"} <= observed(swept, "consent.test", "na")
    assert {path.partition("?")[0] for path in swept.paths("choices.test")} == {"/robots.txt", "/consent"}
    assert swept.observed("api-root.test", "openapi") == "pass"


def test_nothing_of_an_identity_provider_is_credited(swept):
    assert swept.scores["sso-1.test"].blocked_reason == "login"
    assert observed(swept, "sso-1.test", "pass") | observed(swept, "sso-1.test", "warn") == set()


def test_sites_that_share_an_identity_provider_are_counted_apart(swept):
    assert [row.standing for row in swept.rows("FROM census WHERE host LIKE 'sso-%'")] == ["not_measured"] * 2


@pytest.mark.parametrize("host", ["proof-of-work.test", "sets-a-cookie.test", "login.test"])
def test_a_document_behind_a_wall_is_not_absent(swept, host):
    assert observed(swept, host, "fail") == {"dns-aid"}


def test_a_parked_name_adopts_nothing(swept):
    assert len(observed(swept, "for-sale.test", "na")) == 61
    assert swept.facts["for-sale.test"].robots_found is None


def add_case(web, case):
    site, other = web.add(f"{case['name']}.test"), web.add(f"{case['name']}-other.test")

    def fill(text):
        return str(text).replace("ORIGIN", site.origin).replace("OTHER", other.origin)

    for host, routes in ((site, case["routes"]), (other, case.get("other", {}))):
        for path, route in ({"/": routes.get(ANY_PATH, {"status": 404})} | routes).items():
            headers = [(name, fill(value)) for name, value in route.get("headers", {}).items()]
            host.routes[path] = Reply(
                fill(route.get("body", "")), route.get("type", HTML), route.get("status", 200), headers
            )
    return site.origin


# For each set: the stand-ins that get a score, the sites that get none, and how many stand-ins are named wrongly.
# docs/validation.md publishes those of the held-out set. To tune a rule on it would spoil them.
KNOWN_ERRORS = {
    "development-1": ("orchard-metrics thalassa-keramika", "", 9),
    "development-2": ("pasika-lypova", "", 7),
    "held-out": (
        "chatynahorach distillerie-brumeval larkspur-tickets ledgerloft-app mirefield-labs",
        "allotment-row-nine kdv-hesapla kisan-mandi-bhav",
        8,
    ),
}


@pytest.mark.parametrize("name", KNOWN_ERRORS)
def test_hard_cases(web, tmp_path, name):
    """The cases are model-written and model-labelled."""
    cases = yaml.safe_load((Path(__file__).parents[1] / "support" / "landing_cases" / f"{name}.yaml").read_bytes())
    facts = sweep(web, tmp_path, [add_case(web, case) for case in cases]).facts
    kinds = [(case["name"], case["kind"], facts[f"{case['name']}.test"].home_kind) for case in cases]
    wrong = sorted(each for each in kinds if each[1] != each[2])
    scored = [host for host, _, found in wrong if found == "site"]
    refused = [host for host, label, _ in wrong if label == "site"]
    assert (" ".join(scored), " ".join(refused), len(wrong) - len(scored) - len(refused)) == KNOWN_ERRORS[name]


def real_page(path):
    if path.suffix == ".json":
        response = json.loads(path.read_bytes())["log"]["entries"][0]["response"]
        return response["content"].get("text", "").encode(), response["status"]
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes(), 200


@needs_corpus
def test_no_real_landing_page_gets_a_score(web, tmp_path):
    for number, path in enumerate(sorted((CORPUS / "real-web" / "landing-pages").glob("*/*"))):
        content, status = real_page(path)
        web.add(f"home-{number}.{path.parent.name}.test", serve("/", content, HTML))
        web.add(f"everywhere-{number}.{path.parent.name}.test", everywhere(content, HTML))
        web.add(f"as-recorded-{number}.{path.parent.name}.test", serve("/", content, HTML, status))
    scores = sweep(web, tmp_path).scores
    assert (len(scores), [host for host, each in scores.items() if each.score is not None]) == (54, [])
    for folder, reason in (("default", "placeholder"), ("consent", "gate")):
        assert {each.blocked_reason for host, each in scores.items() if f".{folder}." in host} == {reason}
