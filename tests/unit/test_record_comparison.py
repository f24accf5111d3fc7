"""Which checks moved between two records."""

import pytest

from warehouse.records.comparison import compare_records


def check(status, points=0, *, na=None, observed=None, name="a", worth=1):
    fields = {"id": name, "status": status, "points": points, "naReason": na, "worth": worth, "gapOwner": None}
    return fields | {"counted": na in (None, "not_measured"), "observed": observed or status}


def record(*checks, score=50.0, rubric="0.8"):
    return {"rubricName": "site", "rubric": rubric, "rubricHash": rubric, "score": score, "checks": checks}


PASS, FAIL, UNREAD = check("pass", 1), check("fail"), check("na", na="not_measured")


def out_of_scope(observed):
    return check("na", na="out_of_scope", observed=observed)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (PASS, PASS, []),
        (UNREAD, UNREAD, []),
        (out_of_scope("pass"), out_of_scope("fail"), []),
        (PASS, FAIL, [("worse", True)]),
        (check("warn", 0.9), check("warn", 0.8), [("worse", True)]),
        (FAIL, check("warn", 0.5), [("better", False)]),
        (PASS, UNREAD, [("unread", True)]),
        (PASS, UNREAD | {"gapOwner": "history"}, [("unread", False)]),
        (FAIL, UNREAD, [("unread", False)]),
        (UNREAD, FAIL, [("read", False)]),
        (PASS, out_of_scope("fail"), [("worse", True)]),
        (PASS, out_of_scope("pass"), [("scope", False)]),
        (PASS, out_of_scope("na"), [("scope", False)]),
        (out_of_scope("fail"), FAIL, [("scope", False)]),
        (check("pass", 1, name="other"), FAIL, []),
    ],
)
def test_a_move_has_a_direction_and_only_lost_points_are_a_regression(before, after, expected):
    moved = compare_records(record(before), record(after)).moved
    assert [(each.direction, each.is_regression) for each in moved] == expected


def test_losses_come_first_and_scores_compare_only_under_one_rubric():
    before = record(check("fail", name="up"), check("pass", 1, name="small"), check("pass", 1, name="large"))
    now = check("pass", 1, name="up", worth=9), check("fail", name="small"), check("warn", 0.5, name="large", worth=5)
    comparison = compare_records(before, record(*now, score=50.3))
    assert [each.id for each in comparison.moved] == ["large", "small", "up"]
    assert comparison.moved[0].summary == "got worse: pass -> warn (0.5)"
    assert (comparison.score_change, len(comparison.regressions)) == (0.3, 2)
    assert compare_records(before, record(*now, rubric="0.7")).score_change is None
    assert compare_records(before, record(*now, score=None)).score_change is None
