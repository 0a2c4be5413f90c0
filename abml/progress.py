"""What is being done at this moment. Slow work says so here; a command decides whether anyone sees it."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Thread
from typing import TypeVar

DELAY = 1.0  # seconds without output, after which progress is shown

_Item = TypeVar("_Item")
Draw = Callable[[Event], None]  # shows what is under way until the event is set, then wipes it


@dataclass(eq=False)
class Work:
    title: str
    total: int | None = None
    done: int = 0
    began: float = field(default_factory=time.monotonic)


_under_way: list[Work] = []  # not by thread, since folds that run in threads are part of the same wait


def under_way() -> list[Work]:
    """The outermost first."""
    return list(_under_way)


@contextmanager
def doing(title: str, total: int | None = None) -> Iterator[Work]:
    """Around a block, or as a function's decorator."""
    _under_way.append(work := Work(title, total))
    try:
        yield work
    finally:
        _under_way.remove(work)


def tracked(items: Collection[_Item], title: str) -> Iterator[_Item]:
    """For a loop that works on each item."""
    with doing(title, len(items)) as work:
        for item in items:
            yield item
            work.done += 1


def collected(results: Iterable[_Item], total: int, title: str) -> list[_Item]:
    """For results that are worked out as they are asked for."""
    found = []
    with doing(title, total) as work:
        for result in results:
            found.append(result)
            work.done += 1
    return found


class _Watcher(Thread):
    def __init__(self, draw: Draw) -> None:
        super().__init__(daemon=True)
        self.draw, self._ended = draw, Event()

    def run(self) -> None:
        if not self._ended.wait(DELAY):
            self.draw(self._ended)

    def end(self) -> None:
        self._ended.set()
        self.join()


_watchers: list[_Watcher] = []  # at most one


@contextmanager
def shown(draw: Draw) -> Iterator[None]:
    """Inside, `draw` is called in a thread of its own whenever nothing has been written for a while."""
    _watch(draw)
    try:
        yield
    finally:
        _stop_watching()


@contextmanager
def paused() -> Iterator[None]:
    """Around all that writes to the terminal or reads from it."""
    draw = _stop_watching()
    try:
        yield
    finally:
        if draw:
            _watch(draw)


def _watch(draw: Draw) -> None:
    watcher = _Watcher(draw)
    watcher.start()
    _watchers.append(watcher)


def _stop_watching() -> Draw | None:
    if not _watchers:
        return None
    watcher = _watchers.pop()
    watcher.end()
    return watcher.draw
