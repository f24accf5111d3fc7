"""The commands that only read a store."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sweepmark.cli.options import (
    DEFAULT_STORE,
    AllFixesOption,
    JsonOption,
    MarkdownOption,
    OneRubricOption,
    SarifOption,
    StoreOption,
    one_format,
)
from sweepmark.cli.terminal import say
from warehouse.errors import UsageError, did_you_mean


class SqlFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


class ExportFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"


def show(
    target: Annotated[str, Argument(metavar="TARGET", help="A host name, a URL, a package or an endpoint.")],
    as_json: JsonOption = False,
    sarif: SarifOption = False,
    markdown: MarkdownOption = False,
    everything: AllFixesOption = False,
    rubric: OneRubricOption = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Show a target's latest record."""
    from orchestration.lookup import find_scan
    from sweepmark.cli.record_report import print_record
    from warehouse.records.record import make_record
    from warehouse.registry import kind_named
    from warehouse.rubric.loading import current_id, load_rubric
    from warehouse.store.store import Store

    output = one_format(json=as_json, sarif=sarif, markdown=markdown)
    given = None if rubric is None else load_rubric(rubric)
    scan = find_scan(opened := Store(store), target)
    kind = kind_named(scan["kind"])
    if given and given.of is not kind:
        raise UsageError(f"{given.id} scores {given.of.plural}; give --rubric one for {kind.plural}.")
    record = make_record(opened, scan, given)
    if given and record["extractorVersion"] < given.extractor_version:
        raise UsageError(f"{given.id} needs newer facts than this scan has; run sweepmark rescore first.")
    print_record(opened, record, given, output, everything=everything)
    if record.get("section", "") is None and kind.name_with_path(target) != kind.name_target(target):
        say("That section has no scan, so this is the whole site's; sweepmark scan scores it.", to_stderr=True)
    if not given and f"{record['rubricName']}@{record['rubric']}" != (current := current_id(record["kind"])):
        say(f"An earlier release made this scan; sweepmark rescore scores it under {current}.", to_stderr=True)


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="DuckDB SQL over the store's views. Try SHOW TABLES.")],
    output: Annotated[
        SqlFormat, Option("--format", case_sensitive=False, help="How to print the rows.")
    ] = SqlFormat.TABLE,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Query the views."""
    import duckdb

    from sweepmark.cli.results import explaining_sql_errors, print_table, standard_output
    from warehouse.store.exporting import write_csv, write_json
    from warehouse.store.snapshot import read_snapshot
    from warehouse.store.store import Store
    from warehouse.store.views import connect

    opened = Store(store)
    with explaining_sql_errors():
        if not duckdb.extract_statements(query):
            raise UsageError("The query is empty; try SHOW TABLES.")
        result = read_snapshot(opened, lambda _: connect(opened).execute(query))
        if output is SqlFormat.TABLE:
            print_table(result)
        else:
            with standard_output() as file:
                (write_csv if output is SqlFormat.CSV else write_json)(result, file)


def export(
    view: Annotated[str | None, Argument(metavar="[VIEW]", help="The view to export. Default: scores.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write. Default: standard output.")] = None,
    output: Annotated[
        ExportFormat | None, Option("--format", case_sensitive=False, help="Default: by the ending of --out, or csv.")
    ] = None,
    sweep: Annotated[
        list[str] | None, Option("--sweep", metavar="SWEEP", help="Only this sweep's rows. Can be repeated.")
    ] = None,
    rubric: Annotated[
        list[str] | None,
        Option(metavar="R", help="Only this rubric's rows or, with --citable, this draft too. Can be repeated."),
    ] = None,
    citable: Annotated[
        Path | None, Option(metavar="DIR", help="Instead, copy --sweep into a new store, with checksums.")
    ] = None,
    no_bodies: Annotated[bool, Option("--no-bodies", help="Leave the bodies out of the citable copy.")] = False,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Export a view as CSV, JSON Lines or Parquet, or a citable copy of sweeps."""
    from sweepmark.cli.results import explaining_sql_errors, standard_output
    from warehouse.sql import literal
    from warehouse.store.citable import CHECKSUMS_FILE, write_citable_copy
    from warehouse.store.exporting import write_csv, write_file, write_json_lines
    from warehouse.store.snapshot import read_snapshot
    from warehouse.store.store import Store
    from warehouse.store.views import all_views, connect

    sweeps, rubrics = sorted(set(sweep or ())), sorted(set(rubric or ()))
    if citable or no_bodies:
        if not (citable and sweeps) or view or out or output:
            raise UsageError(
                "A citable copy holds whole sweeps; give --citable DIR and --sweep, and no view, --out or --format."
            )
        copy = write_citable_copy(Store(store), sweeps, citable, drafts=rubrics, with_bodies=not no_bodies)
        for name in copy.left_out:
            say(f"Left out {name}, which is no released rubric; --rubric {name} publishes it.", to_stderr=True)
        say(f"Wrote {', '.join(sweeps)} to {citable}. Cite it by the SHA-256 of its {CHECKSUMS_FILE}: {copy.digest}")
        return
    opened = Store(store)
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


def export_format(out: Path | None, chosen: ExportFormat | None) -> ExportFormat:
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise UsageError(f"{out} is a folder, or lies in one that does not exist; give --out the path of a file.")
    if chosen is ExportFormat.PARQUET and out is None:
        raise UsageError("Parquet needs a file; add --out FILE.")
    ending = out.suffix.lower().removeprefix(".").replace("ndjson", "jsonl") if out else "csv"
    if not chosen and ending not in list(ExportFormat):
        raise UsageError(f"The ending of {out} names no format; end it in .csv, .jsonl or .parquet.")
    return chosen or ExportFormat(ending)
