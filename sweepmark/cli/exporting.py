"""The command that takes data out of a store: a view, a citable copy or a WARC file."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sweepmark.cli.options import DEFAULT_STORE, StoreOption
from sweepmark.cli.terminal import progress, say
from warehouse.errors import UsageError, did_you_mean, require_extra

if TYPE_CHECKING:
    from warehouse.store.store import Store


class ExportFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"


def export(
    view: Annotated[str | None, Argument(metavar="[VIEW]", help="The view to export. Default: scores.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write. Default: standard output.")] = None,
    output: Annotated[
        ExportFormat | None,
        Option("--format", case_sensitive=False, help="The file format. Default: the extension of --out, or csv."),
    ] = None,
    sweep: Annotated[
        list[str] | None, Option("--sweep", metavar="SWEEP", help="Only this sweep's rows. Can be repeated.")
    ] = None,
    rubric: Annotated[
        list[str] | None,
        Option(
            metavar="R", help="Export only this rubric's rows. With --citable, include this draft. Can be repeated."
        ),
    ] = None,
    citable: Annotated[
        Path | None, Option(metavar="DIR", help="Copy the sweeps of --sweep into a new store, with checksums.")
    ] = None,
    no_bodies: Annotated[bool, Option("--no-bodies", help="Leave the bodies out of the citable copy.")] = False,
    warc: Annotated[
        Path | None, Option(metavar="FILE", help="Write one --sweep as WARC, gzipped if FILE ends in .gz.")
    ] = None,
    exclude: Annotated[
        Path | None, Option(metavar="FILE", help="Names and address ranges to leave out of what is exported.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Export a view as CSV, JSON Lines or Parquet, a citable copy of sweeps, or a sweep as WARC."""
    from warehouse.store.store import Store

    sweeps, rubrics = sorted(set(sweep or ())), sorted(set(rubric or ()))
    if warc:
        if len(sweeps) != 1 or view or out or output or rubrics or citable or no_bodies:
            raise UsageError(
                "A WARC file holds one whole sweep; give --warc FILE and one --sweep, and at most --exclude."
            )
        _require_file_path(warc, "--warc")
        with _source(Store(store), sweeps, exclude, warc, with_bodies=True) as source:
            _export_warc(source, sweeps[0], warc)
    elif citable or no_bodies:
        if not (citable and sweeps) or view or out or output:
            raise UsageError(
                "A citable copy holds whole sweeps; give --citable DIR and --sweep, and no view, --out or --format."
            )
        with _source(Store(store), sweeps, exclude, citable, with_bodies=not no_bodies) as source:
            _export_citable(source, sweeps, citable, rubrics, with_bodies=not no_bodies)
    else:
        with _source(Store(store), sweeps, exclude, out, with_bodies=str(view).lower() == "bodies") as source:
            _export_view(source, view, sweeps, rubrics, out, output)


@contextmanager
def _source(
    store: "Store", sweeps: list[str], exclude: Path | None, out: Path | None, *, with_bodies: bool
) -> Iterator["Store"]:
    if exclude is None:
        yield store
        return
    from crawler.engine.guard import AddressGuard
    from pipelines.lists.exclusions import read_exclusions
    from warehouse.store.forgetting import copy_without

    guard = AddressGuard((), *read_exclusions(str(exclude.expanduser())))
    beside = out.absolute().parent if out and out.absolute().parent.is_dir() else None
    with copy_without(store, sweeps, guard.excludes_host, beside, with_bodies=with_bodies) as (copy, removed):
        say(f"{exclude} leaves out {removed:,} target{'s' * (removed != 1)}.", to_stderr=True)
        yield copy


def _export_warc(store: "Store", sweep: str, out: Path) -> None:
    require_extra("warc", "fastwarc")
    from orchestration.warc.exporting import write_warc

    with progress() as stage:
        responses = write_warc(store, sweep, out, stage)
    say(f"Wrote {sweep} to {out}: {responses:,} responses.")


def _export_citable(store: "Store", sweeps: list[str], out: Path, drafts: list[str], *, with_bodies: bool) -> None:
    from sweepmark.config import CONFIG_FILE, dataset_settings
    from warehouse.store.citable import CHECKSUMS_FILE, write_citable_copy

    copy = write_citable_copy(store, sweeps, out, dataset := dataset_settings(), drafts=drafts, with_bodies=with_bodies)
    for name in copy.left_out:
        say(f"Left out {name}, which is not a released rubric; --rubric {name} publishes it.", to_stderr=True)
    if lacking := ", ".join(key for key in ("title", "authors", "licence") if not getattr(dataset, key)):
        say(f"Before you deposit it, set {lacking} under [dataset] in {CONFIG_FILE}, and export again.", to_stderr=True)
    say(f"Wrote {', '.join(sweeps)} to {out}. Cite it by the SHA-256 of its {CHECKSUMS_FILE}: {copy.digest}")


def _export_view(
    opened: "Store",
    view: str | None,
    sweeps: list[str],
    rubrics: list[str],
    out: Path | None,
    output: ExportFormat | None,
) -> None:
    from sweepmark.cli.results import explaining_sql_errors, standard_output
    from warehouse.sql import literal
    from warehouse.store.exporting import write_csv, write_file, write_json_lines
    from warehouse.store.snapshot import read_snapshot
    from warehouse.store.views import all_views, connect

    view, tables = view or "scores", {each.name: each for each in all_views()}
    if (table := tables.get(view.lower())) is None:
        raise UsageError(f"There is no view {view}{did_you_mean(view, tables)}; choose one of {', '.join(tables)}.")
    output = export_format(out, output)
    for name in sweeps:
        opened.sweep(name)
    scored = [each.id for each in opened.showing(sweeps or ["*"]).rubrics()]
    for name in (name for name in rubrics if name not in scored or "rubric" not in table.schema.names):
        remedy = f"give --rubric one of {', '.join(scored)}" if scored and name not in scored else "leave out --rubric"
        raise UsageError(f"{table.name} has no rows under {name}; {remedy}.")
    query = f"FROM {table.name}" + (f" WHERE rubric IN ({', '.join(map(literal, rubrics))})" if rubrics else "")
    with explaining_sql_errors():
        if out:
            read_snapshot(opened, lambda _: write_file(connect(opened, sweeps=sweeps), query, out, output), sweeps)
            say(f"Wrote {table.name} to {out}.", to_stderr=True)
        else:
            result = read_snapshot(opened, lambda _: connect(opened, sweeps=sweeps).execute(query), sweeps)
            with standard_output() as file:
                (write_csv if output is ExportFormat.CSV else write_json_lines)(result, file)


def _require_file_path(path: Path, option: str) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"{path} is a folder, or lies in one that does not exist; give {option} the path of a file.")


def export_format(out: Path | None, chosen: ExportFormat | None) -> ExportFormat:
    if out:
        _require_file_path(out, "--out")
    if chosen is ExportFormat.PARQUET and out is None:
        raise UsageError("Parquet needs a file; add --out FILE.")
    ending = out.suffix.lower().removeprefix(".").replace("ndjson", "jsonl") if out else "csv"
    if not chosen and ending not in list(ExportFormat):
        raise UsageError(f"The extension of {out} is not a known format; end it in .csv, .jsonl or .parquet.")
    return chosen or ExportFormat(ending)
