"""Output for people. Whatever comes from a user or a site is printed as text, never as markup or control codes."""

import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from time import monotonic
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task, TextColumn
from rich.table import Table
from rich.text import Text

from sweepmark.cli.options import DEFAULT_STORE

if TYPE_CHECKING:
    from warehouse.kind import TargetKind

# C0 and C1 controls, line separators, and the marks that reorder text.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_CONTROL_BUT_LAYOUT = re.compile(rf"(?![\t\n]|\r\n){_CONTROL.pattern}")
_LOG_EVERY_SECONDS = 10
_GAP = 3
_UNLIMITED_WIDTH = 100_000


def printable(text: str, *, keep_layout: bool = False) -> str:
    return (_CONTROL_BUT_LAYOUT if keep_layout else _CONTROL).sub(lambda match: ascii(match[0])[1:-1], text)


def _console(*, to_stderr: bool = False) -> Console:
    stream = sys.stderr if to_stderr else sys.stdout
    return Console(
        file=stream, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else _UNLIMITED_WIDTH
    )


def say(text: str = "", style: str = "", *, indent: int = 0, to_stderr: bool = False) -> None:
    console = _console(to_stderr=to_stderr)
    if indent and console.file.isatty():
        console.print(Padding(Text(printable(text), style), (0, 0, 0, indent), expand=False))
    else:
        console.print(Text(" " * indent + printable(text), style), soft_wrap=True)


def say_command(text: str, *, indent: int = 0) -> None:
    """Prints a command on one line, so that it can be pasted."""
    _console().print(Text(" " * indent + printable(text), "cyan"), soft_wrap=True)


def say_table(header: Sequence[str], rows: Iterable[Sequence[str]], numeric: Iterable[int] = ()) -> None:
    """Columns that do not fit go into further tables, each led by the first column again."""
    console, right = _console(), set(numeric)
    columns = [[Text(printable(cell)) for cell in cells] for cells in zip(header, *rows, strict=True)]
    widths = [min(max(cell.cell_len for cell in cells), console.width // 2 - _GAP) for cells in columns]
    groups = [[0]]
    for position in range(1, len(columns)):
        if sum(widths[each] + _GAP for each in groups[-1]) + widths[position] > console.width:
            groups.append([0])
        groups[-1].append(position)
    for group in groups if columns else ():
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for each in group:
            table.add_column(
                columns[each][0], justify="right" if each in right else "left", overflow="fold", width=widths[each]
            )
        for cells in zip(*(columns[each][1:] for each in group), strict=True):
            table.add_row(*cells)
        console.print(table)
        if group is not groups[-1]:
            console.print()


def say_wrapped_table(header: Sequence[str], rows: Iterable[Sequence[tuple[str, str]]]) -> None:
    """Always one table, whose cells wrap. Each cell is a text and its style."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for cells in rows:
        table.add_row(*(Text(printable(cell), style) for cell, style in cells))
    _console().print(table)


def command_line(store: str, *words: str) -> str:
    """A command for the user to paste, on the same store."""
    quoted = (
        f'"{word}"' if re.fullmatch(r"[\w ,.()*=<>@-]*'[\w ,.()*=<>@'-]*", word) else shlex.quote(word)
        for word in words
    )
    return " ".join(("sweepmark", *quoted, *(() if store == DEFAULT_STORE else ("--store", shlex.quote(store)))))


def _pace(task: Task) -> str:
    left = "?" if task.time_remaining is None else timedelta(seconds=int(task.time_remaining))
    return f"{task.finished_speed or task.speed or 0:,.1f}/s, {left} left"


class _PaceColumn(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(_pace(task))


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], Callable[[int], None]]]:
    """A bar for each stage on a terminal, and elsewhere a line now and then."""
    console = _console(to_stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), _PaceColumn())
    with Progress(
        *columns, console=console, disable=not sys.stderr.isatty(), refresh_per_second=2, speed_estimate_period=120
    ) as bars:

        def stage(name: str, done: int, total: int) -> Callable[[int], None]:
            task_id = bars.add_task(name, total=total, completed=done)
            task, last_line = bars.tasks[-1], monotonic()
            bars.advance(task_id, 0)

            def advance(count: int) -> None:
                nonlocal last_line
                bars.advance(task_id, count)
                if bars.disable and (task.finished or monotonic() - last_line >= _LOG_EVERY_SECONDS):
                    last_line = monotonic()
                    say(f"{name} {task.completed:.0f}/{total}, {_pace(task)}", to_stderr=True)

            return advance

        yield stage


@contextmanager
def progress_of(kinds: Iterable["TargetKind"]) -> Iterator[Callable[[str, int, int], Callable[[int], None]]]:
    """Also shows what a kind does besides scanning, such as downloading advisories."""
    with progress() as stage, ExitStack() as shown:
        for kind in kinds:
            shown.enter_context(kind.showing_progress(stage))
        yield stage
