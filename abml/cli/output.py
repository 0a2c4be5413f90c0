"""Results go to stdout, everything else to stderr."""

import json
import sys
from typing import Annotated

import typer

from abml.terminal.plain import inert

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def show(text: object = "") -> None:
    print(inert(text), flush=True)


def show_json(result: object) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def tell(text: object) -> None:
    print(inert(text), file=sys.stderr, flush=True)
