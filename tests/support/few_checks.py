"""A rubric for tests that do not look at a whole score. DuckDB plans its query in a fraction of the time."""

from functools import cache

import yaml

from tests.support.harness import sweep
from warehouse.rubric.loading import current_rubric
from warehouse.rubric.model import Rubric

KEPT = ("reachable", "https", "llms-txt", "agent-access", "dns-aid")


@cache
def _fields(*more):
    fields = current_rubric().model_dump(mode="json", exclude_defaults=True)
    del fields["max_range"], fields["signals"]
    checks = {name: fields["checks"][name] for name in (*KEPT, *more)}
    return fields | {
        "version": "0.1-few",
        "checks": checks,
        "levels": {0: {"name": "Any"}},
        "profiles": {name: {} for name in fields["profiles"]},
    }


@cache
def few_checks(*more):
    """The current rubric's blockers and these checks, without signals, levels or a limit on the score's range."""
    return Rubric.model_validate(_fields(*more))


def write_few_checks(folder, *more):
    """Writes it to few.yaml, for --rubric or for another file to extend."""
    path = folder / "few.yaml"
    path.write_text(yaml.safe_dump(_fields(*more), sort_keys=False))
    return path


def quick_sweep(*arguments, **options):
    return sweep(*arguments, rubrics=[few_checks()], **options)
