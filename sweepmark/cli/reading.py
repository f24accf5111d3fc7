"""The commands that only read a store."""

from enum import StrEnum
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
from warehouse.errors import UsageError


class SqlFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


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
