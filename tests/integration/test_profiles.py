"""Profiles, scopes and the commercial signal, as the rubric's tables give them."""

import pytest

from sweepmark.demo import features as f
from sweepmark.demo.server import made_up_web
from tests.support.harness import sweep
from tests.support.site_changes import body, head, item, serve
from warehouse.rubric.loading import current_rubric

WEIGHTS = {
    "general": [25, 22, 20, 18, 15],
    "retail": [15, 18, 17, 15, 35],
    "marketplace": [17, 17, 16, 15, 35],
    "publisher": [12, 35, 25, 23, 5],
    "developer": [40, 25, 15, 15, 5],
    "saas": [33, 22, 18, 17, 10],
    "services": [15, 22, 25, 13, 25],
    "public": [18, 34, 28, 18, 2],
}
API = "rate-limit-headers web-bot-auth openapi docs api-catalog oauth-discovery openapi-quality status-page auth-md"
SHOP = "product-schema product-feed seller-identity shipping-costs inventory-freshness search-action"
BY_PROFILE = {
    "general": "",
    "retail": SHOP,
    "marketplace": SHOP,
    "publisher": "article-schema feed llms-full-txt rsl-license search-action",
    "developer": f"{API} llms-full-txt sandbox-environment",
    "saas": f"{API} llms-full-txt",
    "services": "booking-action",
    "public": "search-action",
}
COMMERCE, PAID_API = {"return-policy", "ucp", "acp", "ap2"}, {"x402", "mpp"}
SCOPED = {name for names in BY_PROFILE.values() for name in names.split()} | COMMERCE | PAID_API
PRICED = item("Product", name="A", offers={"price": "0.50"})

# Host: profile, how it was reached, the commercial signal, and what the site has.
DETECTED = {
    "plain.test": ("general", "unknown", False),
    "priced.test": ("retail", "identified", True, PRICED),
    "free.test": ("general", "unknown", False, item("Product", name="A", offers={"price": "0.00"})),
    "app-offer.test": ("general", "unknown", False, item("SoftwareApplication", offers={"@type": "Offer", "price": 9})),
    "checkout-link.test": ("general", "unknown", False, body('<a href="/checkout">Pay</a><a href="/cart">Cart</a>')),
    "platform.test": ("retail", "identified", False, head('<script src="//cdn.shopify.com/a.js"></script>'), body('<a href="/cart">C</a>')),
    "manifest.test": ("general", "unknown", True, f.checkout_protocols),
    "sellers.test": ("marketplace", "identified", True, lambda site: f.products(site, sellers=2)),
    "one-seller.test": ("retail", "identified", True, item("Product", offers=[{"price": 1, "seller": name} for name in ("Acme", "ACME Ltd.")])),
    "aggregate.test": ("marketplace", "identified", True, item("Product", offers={"@type": "AggregateOffer", "lowPrice": 3}), body("Sell on Hats")),
    "blog.test": ("publisher", "identified", False, item("BlogPosting"), f.articles),
    "api.test": ("developer", "identified", False, f.api),
    "sdk.dev": ("developer", "identified", False, serve("/openapi.json", f.openapi_document())),
    "app.test": ("saas", "identified", False, body('<a href="/pricing/">Plans</a><a href="/u/1">Sign up</a>')),
    "clinic.test": ("services", "identified", False, item("Dentist", openingHours="Mo"), body("Book an appointment")),
    "city.gov": ("public", "identified", False),
    "college.ac.uk": ("public", "identified", False),
    "charity.test": ("public", "identified", False, item("NGO")),
    "shop-and-api.test": ("general", "ambiguous", True, PRICED, f.api),
    "shop-and-news.test": ("general", "ambiguous", True, PRICED, item("NewsArticle")),
    "shop-and-blog.test": ("retail", "identified", True, PRICED, item("BlogPosting")),
}  # fmt: skip


@pytest.fixture(scope="module")
def detected(tmp_path_factory):
    with made_up_web() as web:
        for host, (_, _, _, *changes) in DETECTED.items():
            web.add(host, *changes)
        return sweep(web, tmp_path_factory.mktemp("detected"))


@pytest.mark.parametrize("host", DETECTED)
def test_detection(detected, host):
    score = detected.scores[host]
    assert (score.profile, score.profile_basis, score.commercial) == DETECTED[host][:3]


def test_each_signal_that_fires_is_reported(detected):
    rows = detected.rows("FROM profile_signals WHERE host = 'shop-and-api.test'")
    assert {(row.signal, row.profile) for row in rows} == {
        ("priced-product", "retail"),
        ("openapi", "developer"),
        ("api-catalog", "developer"),
    }
    assert detected.facts["platform.test"].home_platform == "shopify"


@pytest.mark.parametrize("profile", WEIGHTS)
def test_a_declared_profile_sets_scope_and_a_perfect_site_scores_100(web, tmp_path, profile):
    web.add("perfect.test", *f.EVERY)
    web.add("bare.test")
    swept = sweep(web, tmp_path, profile=profile)
    perfect = swept.scores["perfect.test"]
    assert (perfect.score, perfect.grade, perfect.level, perfect.confidence) == (100, "A", 5, 1)
    assert (perfect.profile, perfect.profile_basis) == (profile, "declared")

    def left_out(host):
        return {o.check_id for o in swept.outcomes.values() if o.host == host and o.na_reason == "out_of_scope"}

    in_scope = set(BY_PROFILE[profile].split())
    assert left_out("bare.test") == SCOPED - in_scope
    assert left_out("perfect.test") == SCOPED - in_scope - COMMERCE - (PAID_API if "openapi" in in_scope else set())


def test_dimension_weights():
    rubric = current_rubric()
    assert list(rubric.dimensions) == ["protocol", "content", "discoverability", "bot-access", "commerce"]
    assert {name: list(rubric.dimension_weights(name).values()) for name in rubric.profiles} == WEIGHTS


def test_a_bare_site_by_hand(detected):
    # Essential: discoverability 4/8, content 0/10, bot access 3/6. Recommended: discoverability 2/9, content 1/5.
    essential = 80 * (20 * 4 / 8 + 18 * 3 / 6) / (20 + 22 + 18)
    recommended = 20 * (20 * 2 / 9 + 22 * 1 / 5) / (25 + 22 + 20 + 18)
    plain = detected.scores["plain.test"]
    assert plain.score == round((essential + recommended) * 100 / 105, 1) == 26.1
    assert (plain.grade, plain.level) == ("F", 0)
    dimensions = {row.dimension: row.score for row in detected.rows("FROM dimension_scores WHERE host = 'plain.test'")}
    assert dimensions["bot-access"] == round(100 * 80 * 3 / 6 / 105, 1)
    assert dimensions["commerce"] is None
    checks = detected.record("plain.test")["checks"]
    assert sum(check["worth"] or 0 for check in checks) == pytest.approx(100, abs=0.05)
    assert sum((check["worth"] or 0) * check["points"] for check in checks) == pytest.approx(26.1, abs=0.06)
