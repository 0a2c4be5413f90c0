"""The `abml` command."""

import io
import sys
import warnings
from typing import Annotated

from typer import Context, Exit, Option, Typer

from abml import __version__
from abml.cli import series, spiral
from abml.cli.audit import audit
from abml.cli.compare import compare
from abml.cli.critical import critical
from abml.cli.demo import demo
from abml.cli.discover import discover
from abml.cli.evaluate import evaluate
from abml.cli.explain import explain
from abml.cli.export import export
from abml.cli.init import init
from abml.cli.learn import learn
from abml.cli.merge import merge
from abml.cli.output import show, tell
from abml.cli.predict import predict
from abml.cli.refine import refine
from abml.cli.replay import replay
from abml.cli.report import report
from abml.cli.suggest import suggest
from abml.cli.update import update
from abml.cli.validate import validate
from abml.errors import AbmlError, AbmlWarning
from abml.progress import shown

# Plain help, since rich alone would take most of the time allowed for a start.
app = Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

_ARGUING = (demo, init, refine, replay, critical, suggest, update, compare, merge)
_USING_THE_RULES = (learn, predict, explain, export, evaluate, validate, report, audit, discover)
for command in _ARGUING + _USING_THE_RULES:
    app.command()(command)
app.add_typer(spiral.app, name="spiral")
app.add_typer(series.app, name="series")


def _show_version(wanted: bool) -> None:
    if wanted:
        show(f"abml {__version__}")
        raise Exit


@app.callback()
def options(
    context: Context,
    version: Annotated[bool, Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Learn readable rules from a table, and argue with them. Start with `abml demo`."""
    if sys.stderr and sys.stderr.isatty():
        from abml.render.progress import draw

        context.with_resource(shown(draw))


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
