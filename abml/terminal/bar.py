"""A progress bar on stderr, where that is a terminal."""

import sys
from collections.abc import Iterable
from typing import Any


def bar(results: Iterable[Any], total: int, title: str) -> Iterable[Any]:
    if not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.progress import track

    return track(results, title, total, console=Console(stderr=True), transient=True)
