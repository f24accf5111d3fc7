"""Small stores for reports: facts written by the test, and scored by the real scorer."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa

from tests.support.package_rows import PERFECT, unread
from warehouse.rubric.loading import current_rubric
from warehouse.rubric.model import Rubric
from warehouse.rubric.scoring import score_sweeps
from warehouse.store.store import Store
from warehouse.store.sweep_folder import new_id
from warehouse.store.tables import SCAN_ATTEMPTS


def _check(dimension, weight, passes, warns="false", **fields):
    rules = [
        {"when": passes, "status": "pass", "reason": "present"},
        {"when": warns, "status": "warn", "reason": "partial"},
        {"status": "fail", "reason": "absent"},
    ]
    return {"dimension": dimension, "tier": "only", "weight": weight, "rationale": "A test.", "rules": rules} | fields


# Worth to a general site: h1 40, words 20, llms 40. To a developer's: h1 20, words 10, llms 35, api 35.
SMALL = Rubric.model_validate(
    {
        "name": "small",
        "version": "1",
        "description": "A <i>small</i> rubric.",
        "tiers": {"only": 100},
        "dimensions": {"content": 60, "protocol": 40},
        "commercial": "false",
        "scopes": {"all": {"when": "true"}},
        "detection": {"threshold": 1, "margin": 1, "fallback": "general"},
        "profiles": {"general": {}, "developer": {"dimensions": {"content": 30, "protocol": 70}}},
        "blockers": {name: {"when": f"home_state = '{name}'", "note": "Blocked."} for name in ("excluded", "timeout")},
        "grades": {"good": {"score": 45}, "poor": {"score": 0}},
        "levels": {0: {"name": "<b>Low</b>"}, 1: {"name": "Titled", "score": 10, "requires": ["h1"]}},
        "checks": {
            "h1": _check("content", 2, "home_has_h1", fix="Add an <h1>heading</h1>."),
            "words": _check("content", 1, "home_words >= 100", "home_words >= 50"),
            "llms": _check("protocol", 1, "llms_found"),
            "api": _check("protocol", 1, "openapi_found", scope="developer"),
        },
    }
)


def site(name, ecosystem, **fields):
    host = f"{name}.test"
    read = {"home_state": "read", "llms_state": "read", "openapi_state": "read"}
    return read | {"host": host, "final_origin": f"https://{host}", "ecosystem": ecosystem} | fields


SITES = [
    site("alias", "shops", final_origin="https://a.test", home_has_h1=True, home_words=100, llms_found=True),
    site("a", "shops", home_has_h1=True, rank=1000, home_platform="shopify", labels={"country": "de"}),  # 40
    site("b", "shops", home_words=50, llms_found=True, rank=1001, home_platform="shopify", scan_suffix="de"),  # 50
    site("c", "shops", llms_state="timeout", rank_bucket=10_000, labels={"country": "de", "profile": "x"}),  # 0
    site("down", "shops", home_state="timeout", final_origin=None),
    site("opted-out", "shops", home_state="excluded", final_origin=None),
    site("g", "tools", home_has_h1=True, declared_profile="developer", rank=10_001),  # 20
    site("h", "tools", llms_found=True, openapi_found=True),  # 40
    site("dead", "ruins", home_state="timeout", final_origin=None),
]
FIRST_SCAN = unread("no_judge", "judge") | unread("no_baseline", "stability")


def package(registry, name, **fields):
    """A flawless package on its first scan, without a judge. All come from one origin, as from a registry."""
    listed = {"host": f"pkg:{registry}/{name}", "final_origin": "https://registry.test", "package_ecosystem": registry}
    return PERFECT | FIRST_SCAN | listed | fields


def not_run(gap):
    return unread(gap, "capture", "tools", "markers", "stability", "judge")


def write_sweep(root, name, rows, rubric=None, **manifest):
    """Each sweep starts a week after the one before it. The rubric is the packages' unless one is given."""
    rubric, store = rubric or current_rubric("package"), Store.open_or_create(root)
    started = datetime(2026, 12, 1, tzinfo=UTC) + timedelta(weeks=len(store.sweeps()))
    counts = {"listed": len(rows), "rejected": 0, "duplicates": 0, "planned": len(rows)}
    keys = {"sweep": name, "kind": rubric.kind}
    folder = store.folder(name)
    folder.describe(keys | counts | {"list_name": "list.csv", "started_at": started, "finished_at": started} | manifest)
    rows = [
        row
        | keys
        | {"scan_id": f"{name}:{line}:1", "line": line, "attempt": 1, "extractor_version": 1}
        | {"target": row["host"], "target_id": row["host"], "scanned_at": PERFECT["scanned_at"]}
        for line, row in enumerate(rows, 1)
    ]
    kind, group = rubric.of, new_id()
    content = {
        t: pa.Table.from_pylist(rows if t in (SCAN_ATTEMPTS, kind.facts) else [], t.schema) for t in kind.part_tables
    }
    folder.commit(
        [
            folder.write(table, each, group=group, extractor_version=1 if table == kind.facts else None)
            for table, each in content.items()
        ]
    )
    score_sweeps(store, [folder], rubric)
    return store
