"""The views behind reports, against figures worked out by hand from the rubrics' definitions."""

import random
import statistics
from collections import defaultdict

import pytest

import sweepmark
from tests.support.golden import GOLDEN
from tests.support.package_rows import unread
from tests.support.report_stores import SITES, SMALL, not_run, package, site, write_sweep

pytestmark = pytest.mark.slow

MALWARE = [{"id": "MAL-2026-1", "package": "evil", "version": "2.0.0"}]
PACKAGES = [
    package("npm", "flawless"),  # 78.5
    package("npm", "unlicensed", package_license=None, package_license_is_spdx=False),  # 76
    package("npm", "crashes", **not_run("server_crashed")),  # 50
    package("npm", "evil", malware_found=MALWARE),  # 0
    package("npm", "gone", **unread("no_such_package", "package")),
    package("oci", "image", tree_source="sbom", tree_is_signed=True),
    package("mcpb", "bundle", **not_run("runtime_missing")),
    package("pypi", "crashes", **not_run("server_crashed")),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    root = tmp_path_factory.mktemp("ceilings")
    write_sweep(root, "sites", SITES, SMALL)
    write_sweep(root, "sampled", SITES, SMALL, sample=9, seed=1)
    write_sweep(root, "packages", PACKAGES, sample=8, seed=1)
    capped = [PACKAGES[1] | {"host": f"pkg:npm/evil{n}", "malware_found": MALWARE} for n in range(2)]
    write_sweep(root, "capped", [*PACKAGES[:4], *capped, PACKAGES[5] | {"malware_found": MALWARE}])
    return root


@pytest.fixture(scope="module")
def ask(store):
    with sweepmark.connect(store) as views:

        def keyed(sql, by=None):
            views.execute("SET VARIABLE ecosystem_by = ?", [by])
            return {key: rest[0] if len(rest) == 1 else tuple(rest) for key, *rest in views.execute(sql).fetchall()}

        yield keyed


def test_an_origin_counts_once_and_for_the_target_that_names_it(ask):
    standing = ask("SELECT host, standing FROM census WHERE sweep = 'sites' AND standing <> 'scored'")
    assert standing == {"alias.test": "same_origin", "opted-out.test": "excluded"} | dict.fromkeys(
        ("down.test", "dead.test"), "not_measured"
    )


def test_ceilings_of_sites(ask):
    assert ask(
        "SELECT ecosystem, targets, scored, composite, best, p90, median, mean, structural FROM ceilings WHERE sweep = 'sites'"
    ) == {
        # h1 from a, and llms and half of words from b.
        "shops": (4, 3, 40 + 40 + 10, 50, 48, 40, 30, None),
        # The developer's site gains llms, and the API that the general site has out of scope.
        "tools": (2, 2, 20 + 35 + 35, 40, 38, 30, 30, None),
        "ruins": (1, 0, None, None, None, None, None, None),
    }


@pytest.mark.parametrize(
    ("by", "scored"),
    [
        ("profile", {"general": 4, "developer": 1}),
        ("suffix", {"de": 1, None: 4}),
        ("platform", {"shopify": 2, None: 3}),
        ("rank", {"1 to 1,000": 1, "1,001 to 10,000": 2, "10,001 to 100,000": 1, None: 1}),
        ("country", {"de": 2, None: 3}),
        ("label:profile", {"x": 1, None: 4}),
    ],
)
def test_groupings(ask, by, scored):
    assert (
        ask("SELECT ecosystem, count(*) FROM census WHERE sweep = 'sites' AND standing = 'scored' GROUP BY 1", by)
        == scored
    )


def test_lost_points_of_sites(ask):
    assert ask("SELECT (ecosystem, dimension, gap_owner), points FROM lost_points WHERE sweep = 'sites'") == {
        ("shops", "content", None): round((20 + 50 + 60) / 3, 3),
        ("shops", "protocol", None): round(40 / 3, 3),
        ("shops", "protocol", "publisher"): round(40 / 3, 3),
        ("tools", "content", None): (10 + 60) / 2,
        ("tools", "protocol", None): 70 / 2,
    }


def test_adoption_leaves_out_what_was_not_read_and_has_intervals(ask):
    found = ask(
        "SELECT (sweep, check_id), measured, passed, partial, rate, low, high FROM adoption WHERE rubric = 'small@1'"
    )
    # The two sites whose homepage timed out had these two files read.
    assert found["sites", "llms"][:4] == (6, 2, 0, 0.333333)
    assert found["sites", "api"][:4] == (7, 1, 0, 0.142857)
    assert found["sites", "words"] == found["sampled", "words"] == (5, 0, 1, 0, 0, 0.434482)


# Newcombe, Statistics in Medicine 17 (1998), 857-872: the four examples, by the score method.
@pytest.mark.parametrize(
    ("hits", "total", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_intervals(ask, hits, total, interval):
    assert ask(f"SELECT 0, wilson_low({hits}, {total}), wilson_high({hits}, {total})") == {
        0: pytest.approx(interval, abs=0.00005)
    }


def test_ceilings_of_packages(ask):
    malware, health, provenance = 30 * 8 / 22, 30 * 2 / 22, 20 * 8 / 16
    judge_and_history, sandbox = 18 * 4 / 12 + 6 * 2 / 8 + 14, 50
    oci, mcpb = 100 - malware - health, 100 - malware - provenance
    found = ask("""SELECT ecosystem, targets, scored, structural, configured, best, p90, median, captured, capture_rate,
        capture_low, capture_high FROM ceilings WHERE sweep = 'packages'""")
    assert found["npm"] == (5, 4, 100, 78.5, 78.5, 77.75, 63, 3, 0.75, 0.300642, 0.954413)
    assert found["oci"][2:5] == (round(oci, 1), *[round(oci - judge_and_history, 1)] * 2)
    assert found["mcpb"][2:5] == (round(mcpb, 1), *[round(mcpb - sandbox, 1)] * 2)
    # A crash is no lack of the sweep's, and does not hide that the sweep had no judge.
    assert found["pypi"][2:9] == (100, 78.5, 50, 50, 50, 0, 0)


def test_lost_points_of_packages(ask):
    found = ask("SELECT (ecosystem, dimension, gap_owner), points FROM lost_points WHERE sweep = 'packages'")
    assert {key[1:]: points for key, points in found.items() if key[0] == "npm"} == pytest.approx(
        {
            ("supply-chain", None): 30 * 8 / 22 / 4,
            ("provenance", None): 2.5 / 4,
            ("schema-quality", "scanner"): (3 * 6 + 18) / 4,
            ("stability", "history"): 3 * 14 / 4,
            ("stability", "scanner"): 14 / 4,
            ("tool-coverage", "scanner"): 8 / 4,
            ("tool-safety", "scanner"): (3 * 1.5 + 6) / 4,
            ("capabilities", "scanner"): 4 / 4,
            (None, None): (78.5 - 30 * 8 / 22) / 4,
        },
        abs=0.001,
    )
    assert found["oci", "supply-chain", "ecosystem"] == round(30 * 10 / 22, 3)


def test_under_a_cap_only_the_check_that_caps_gains(ask):
    found = ask("""SELECT (ecosystem, check_id), round(points_to_gain, 1) FROM outcome_counts
        WHERE sweep = 'capped' AND status = 'fail'""")
    assert found == {
        ("npm", "malware"): 78.5 + 2 * 76,
        ("npm", "license"): 2.5,
        # An image cannot earn the check's own points, nor those of dependency-health.
        ("oci", "malware"): round(78.5 - 30 * 10 / 22, 1),
    }


def test_random_sites_agree_with_plain_arithmetic(tmp_path):
    chance = random.Random(7)
    worth = {"general": (40, 20, 40, 0), "developer": (20, 10, 35, 35)}
    rows, groups = [], defaultdict(list)
    for number in range(300):
        group, profile = f"g{chance.randrange(90)}", chance.choice(list(worth))
        h1, llms, api = (chance.random() < 0.3 for _ in range(3))
        words = chance.choice((0, 0, 0.5, 1))
        facts = {"home_has_h1": h1, "home_words": int(words * 100), "llms_found": llms, "openapi_found": api}
        rows.append(site(f"s{number}", group, declared_profile=profile, **facts))
        groups[group].append((profile, (h1, words, llms, api)))
    write_sweep(tmp_path, "random", rows, SMALL)

    def score(profile, points):
        return sum(weight * each for weight, each in zip(worth[profile], points, strict=True))

    expected = {}
    for group, members in groups.items():
        scores = [score(*member) for member in members]
        everything = [max(column) for column in zip(*(points for _, points in members), strict=True)]
        expected[group] = (
            max(score(profile, everything) for profile, _ in members),
            max(scores),
            statistics.median(scores),
        )
    with sweepmark.connect(tmp_path) as views:
        found = views.sql("SELECT ecosystem, (composite, best, median) FROM ceilings").fetchall()
    assert dict(found) == expected


def test_lost_points_add_up_under_the_shipped_rubric():
    with sweepmark.connect(GOLDEN / "store") as views:
        lost = dict(
            views.sql(
                "SELECT ecosystem, sum(points) FROM lost_points WHERE dimension IS NOT NULL GROUP BY 1"
            ).fetchall()
        )
        means = dict(views.sql("SELECT ecosystem, 100 - avg(score) FROM scores GROUP BY 1").fetchall())
    assert len(means) == 8
    assert lost == pytest.approx(means, abs=0.06)
