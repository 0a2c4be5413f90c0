"""Results go to stdout, everything else to stderr."""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Option

from abml.errors import inert
from abml.progress import doing, paused

if TYPE_CHECKING:
    import pandas as pd

    from abml.views.blocks import Block

JsonFlag = Annotated[bool, Option("--json", help="Print the result as JSON.")]


@paused()
def show(text: object = "") -> None:
    print(inert(text), flush=True)


def show_view(blocks: Iterable["Block"], spaced: bool = True) -> None:
    """Lines are wrapped only in a terminal, so that a program finds a rule on one line."""
    from rich.console import Console

    from abml.render.terminal import lines_of, styled, write

    console = Console(highlight=False, width=None if sys.stdout.isatty() else 10_000)
    parts = [part for block in blocks if (part := lines_of(block, console))]
    gap = [styled("")] if spaced else []
    write([line for part in parts for line in (*gap, *part)][len(gap) :], console)


def show_json(result: object) -> None:
    with doing("Writing the JSON"):
        text = json.dumps(result, indent=2, allow_nan=False)
    with paused():
        print(text, flush=True)


def show_csv(frame: "pd.DataFrame") -> None:
    from abml.data.writing import write_csv

    # What goes into a pipe may come out on the terminal.
    with doing("Writing the table") if sys.stdout.seekable() and not sys.stdout.isatty() else paused():
        write_csv(frame, sys.stdout)
        sys.stdout.flush()


@paused()
def tell(text: object) -> None:
    print(inert(text), file=sys.stderr, flush=True)
