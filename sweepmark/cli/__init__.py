"""The command line. Each command imports what it needs when it runs, which keeps the others quick to start."""

import gc
import logging
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from sweepmark.cli import (
    exporting,
    forgetting,
    importing,
    reading,
    replaying,
    reporting,
    rubrics,
    scheduling,
    serving,
    signing,
    sweeping,
    verifying,
    vetting,
)
from sweepmark.cli.strict_command import StrictCommand
from sweepmark.cli.terminal import say
from sweepmark.package.rematch import rematch
from warehouse.errors import UsageError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
_COMMANDS: tuple[Callable[..., None], ...] = (
    *(sweeping.demo, sweeping.scan, sweeping.sweep, vetting.vet, rematch),
    *(reading.show, reading.sql, exporting.export, forgetting.forget, reporting.report, serving.serve),
    *(replaying.rescore, replaying.diff, signing.keygen, signing.attest, verifying.verify),
)
for command in _COMMANDS:
    app.command(cls=StrictCommand)(command)
app.command("import", cls=StrictCommand)(importing.import_sweeps)
for name, group in {"rubric": rubrics.app, "dagster": scheduling.app}.items():
    for subcommand in group.registered_commands:
        subcommand.cls = StrictCommand
    app.add_typer(group, name=name)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context, show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """A replayable census of how ready the web and MCP servers (packages and endpoints) are for AI agents."""
    if show_version or context.invoked_subcommand is None:
        print(f"sweepmark {version('sweepmark')}" if show_version else context.get_help())
        raise typer.Exit


def run(arguments: list[str]) -> int:
    """Returns the exit code: 0 done, 1 a gate failed, 2 wrong usage or input, 130 interrupted."""
    try:
        return int(app(arguments, prog_name="sweepmark", standalone_mode=False) or 0)
    except UsageError as error:
        problem = str(error)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        problem = (
            f"{error.format_message().rstrip('.')}; see {context.command_path if context else 'sweepmark'} --help."
        )
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        problem = f"{error.strerror or error}{place}; put that right and run the command again."
    say(f"Error: {' '.join(problem.split())}", to_stderr=True)
    return 2


def main() -> None:
    # Both log what a broken site does, which the store already holds as a row.
    for noisy in ("aiohttp", "asyncio"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # By default, Python looks for garbage hundreds of times while it imports, and again as it ends.
    gc.set_threshold(20_000)
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
