"""The work under way, as one line on stderr that is wiped afterwards."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from threading import Event

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Column, Table
from rich.text import Text

from abml.errors import inert
from abml.progress import DELAY, Work, under_way

_FRAME = 0.1  # seconds
_FLEETING = 0.4  # seconds; a younger part of other work would only flicker
_BAR_WIDTH, _LEAST_WIDTH_FOR_BAR = 16, 70


def draw(ended: Event) -> None:
    console = Console(stderr=True)
    if not console.is_interactive:  # a dumb terminal cannot wipe a line
        return
    spinner, began = Spinner("dots"), time.monotonic() - DELAY
    live = Live(
        console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
    )
    with suppress(OSError), live:  # the terminal may have gone
        console.show_cursor()  # or a command that is killed or suspended would leave it hidden
        while not ended.is_set():
            now, works = time.monotonic(), under_way()
            lasting = works[:1] + [work for work in works[1:] if now - work.began >= _FLEETING]
            live.update(_line(spinner, lasting, now - began, console.width), refresh=True)
            ended.wait(_FRAME)


def words(works: Sequence[Work]) -> str:
    """Such as `Replaying 3/28 › Scoring 4/10`."""
    parts = (f"{work.title} {work.done:,}/{work.total:,}" if work.total else work.title for work in works)
    return " ".join(inert(" › ".join(dict.fromkeys(parts))).split()) or "Working"


def _line(spinner: Spinner, works: Sequence[Work], seconds: float, width: int) -> Table:
    counted = [work for work in works if work.total] if width >= _LEAST_WIDTH_FOR_BAR else []
    bars: list[RenderableType] = [ProgressBar(work.total, work.done, _BAR_WIDTH) for work in counted[:1]]
    said, clock = Text(words(works)), Text(str(timedelta(seconds=int(seconds))), "dim")
    said.truncate(max(width - len(clock) - 4 - (_BAR_WIDTH + 1) * len(bars), 1), overflow="ellipsis")
    cells = [spinner, said, *bars, clock]
    line = Table.grid(Column(width=1), *(Column(no_wrap=True) for _ in cells[1:]), padding=(0, 1))
    line.add_row(*cells)
    return line
