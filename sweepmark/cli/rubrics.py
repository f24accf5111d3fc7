"""The commands about rubrics."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from sweepmark.cli.options import DEFAULT_STORE, JsonOption, StoreOption
from sweepmark.cli.terminal import say, say_table

if TYPE_CHECKING:
    from warehouse.rubric.model import Rubric

app = typer.Typer(help="List, read and check rubrics.", rich_markup_mode=None)


@app.command("list")
def list_rubrics(store: StoreOption = DEFAULT_STORE) -> None:
    """List the rubrics that ship, and those that have scored the store."""
    from warehouse.rubric.loading import current_id, shipped_ids, shipped_rubric
    from warehouse.store.store import open_if_there

    opened = open_if_there(store)
    shipped = map(shipped_rubric, shipped_ids())
    sources = {each: "shipped, current" if each.id == current_id(each.kind) else "shipped" for each in shipped}
    for rubric in opened.rubrics() if opened else ():
        sources.setdefault(rubric, "in the store")
    rows = ((each.id, str(len(each.checks)), each.content_hash[:12], source) for each, source in sources.items())
    say_table(("rubric", "checks", "hash", "source"), rows, numeric=[1])


@app.command()
def show(
    name: Annotated[
        str | None, Argument(metavar="[R]", help="A rubric's name or file. Default: the current one for sites.")
    ] = None,
    as_json: JsonOption = False,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Show a rubric's checks, profiles, grades and levels. With --json, all of it."""
    from warehouse.rubric.loading import current_id
    from warehouse.store.store import find_rubric, open_if_there

    rubric = find_rubric(name or current_id(), open_if_there(store))
    if as_json:
        print(rubric.model_dump_json(indent=2, ensure_ascii=True))
        return
    say(f"{rubric.id}: {len(rubric.checks)} checks, hash {rubric.content_hash}", "bold")
    for line in filter(None, (rubric.description, *rubric.changes)):
        say(line)
    if not rubric.of.has_profiles:
        say(f"Categories: {', '.join(f'{name} {weight:g}' for name, weight in rubric.dimensions.items())}")
        _say_flat_worth(rubric)
    else:
        _say_profiles(rubric)
    say()
    say(f"Grades: {', '.join(f'{grade} from {band.score:g}' for grade, band in rubric.grades.items())}")


def _say_flat_worth(rubric: "Rubric") -> None:
    from warehouse.rubric.worth import FLAT_WORTH_HEADER, flat_worth_table

    say()
    say_table(FLAT_WORTH_HEADER, flat_worth_table(rubric), numeric=(2, 3))


def _say_profiles(rubric: "Rubric") -> None:
    say(f"Tier pools: {', '.join(f'{tier} {pool:g}' for tier, pool in rubric.tiers.items())}")
    say()
    checks = ((n, c.dimension, c.tier, f"{c.weight:g}", rubric.scope_name(c)) for n, c in rubric.checks.items())
    say_table(("check", "dimension", "tier", "weight", "scope"), checks, numeric=[3])
    say()
    weights = ((each, *(f"{w:g}" for w in rubric.dimension_weights(each).values())) for each in rubric.profiles)
    say_table(("profile", *rubric.dimensions), weights, numeric=range(1, len(rubric.dimensions) + 1))
    say()
    levels = ((str(n), each.name, f"{each.score:g}", ", ".join(each.requires)) for n, each in rubric.levels.items())
    say_table(("level", "name", "from score", "must pass"), levels, numeric=(0, 2))


@app.command()
def check(
    file: Annotated[str, Argument(metavar="FILE", help="A rubric's file, or the name of one that ships.")],
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Validate a rubric without scoring, and print each check's worth under each profile."""
    from warehouse.rubric.lint import lint
    from warehouse.rubric.loading import load_rubric
    from warehouse.store.store import open_if_there

    opened, rubric = open_if_there(store), load_rubric(file)
    if opened:
        opened.check_rubric_name(rubric)
    say(f"{rubric.id} is valid: {len(rubric.checks)} checks, hash {rubric.content_hash}", "bold")
    if not rubric.of.has_profiles:
        _say_flat_worth(rubric)
    else:
        _say_worth(rubric)
    # Warnings come last, so that the table does not push them off the screen.
    for warning in lint(rubric):
        say(f"Warning: {file}: {warning}.", "yellow", to_stderr=True)


def _say_worth(rubric: "Rubric") -> None:
    from warehouse.rubric.worth import WORTH_LEGEND, worth_table

    if rubric.read_paths:
        say(f"It reads {', '.join(rubric.read_paths)}. A path that a sweep never asked for is not_collected.")
    say(WORTH_LEGEND)
    say()
    say_table(("check", *rubric.profiles), worth_table(rubric), numeric=range(1, len(rubric.profiles) + 1))
