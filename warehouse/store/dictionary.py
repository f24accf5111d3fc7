"""The data dictionary as Markdown, for the reference pages and for citable copies."""

from collections.abc import Iterable, Iterator, Sequence

from warehouse.gaps import GAPS, package_gap_owner
from warehouse.store.columns import Column, Table, sql_type


def prose(text: object) -> str:
    return str(text).replace("|", "\\|").replace("<", "&lt;").replace("__", "\\_\\_").replace("\n", " ")


def code(text: object) -> str:
    return "`" + " ".join(str(text).split()).replace("|", "\\|") + "`"


def table(header: Sequence[object], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def column_table(columns: Iterable[Column]) -> str:
    return table(
        ("column", "type", "meaning"), ((code(c.name), code(sql_type(c.type)), prose(c.description)) for c in columns)
    )


def dictionary_blocks(views: Iterable[Table]) -> Iterator[str]:
    """Yields a section for each view, and one for the gaps."""
    described: dict[tuple[Column, ...], str] = {}
    for view in views:
        first = described.setdefault(view.columns, view.name)
        yield from (f"## {view.name}", view.description)
        yield column_table(view.columns) if first == view.name else f"It has the columns of [{first}](#{first})."
    gaps = (
        (
            code(name),
            gap.number,
            gap.owner + " (scanner for a package)" * (package_gap_owner(name) != gap.owner),
            gap.meaning,
            gap.remedy,
            "yes" * gap.is_temporary,
        )
        for name, gap in GAPS.items()
    )
    yield "## Gaps"
    yield "The values of `requests.error`, of each `_state` fact, and of `outcomes.reason` where no rule decided."
    yield table(("gap", "number", "gap_owner", "meaning", "remedy", "retried"), gaps)
