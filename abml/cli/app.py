"""The `abml` command."""

import io
import sys
import warnings
from typing import Annotated

import typer

from abml import __version__
from abml.cli import (
    audit,
    critical,
    demo,
    discover,
    evaluate,
    explain,
    init,
    learn,
    predict,
    refine,
    replay,
    report,
    series,
    spiral,
)
from abml.cli.output import show, tell
from abml.errors import AbmlError, AbmlWarning

# Plain help, since rich alone would take most of the time allowed for a start.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)

app.command()(demo.demo)
app.command()(init.init)
app.command()(refine.refine)
app.command()(replay.replay)
app.command()(critical.critical)
app.command()(learn.learn)
app.command()(predict.predict)
app.command()(explain.explain)
app.command()(evaluate.evaluate)
app.command()(report.report)
app.command()(audit.audit)
app.command()(discover.discover)
app.add_typer(spiral.app, name="spiral")
app.add_typer(series.app, name="series")


def _show_version(wanted: bool) -> None:
    if wanted:
        show(f"abml {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Learn readable rules from a table, and argue with them. Start with `abml demo`."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    with warnings.catch_warnings():
        warnings.simplefilter("default", AbmlWarning)
        warnings.showwarning = lambda message, *_, **__: tell(f"note: {message}")
        try:
            app(prog_name="abml")
        except AbmlError as error:
            tell(f"error: {error}")
            sys.exit(2)
        except OSError as error:
            tell(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
            sys.exit(2)
