"""Work done in a forked process while this one goes on. One of joblib's would first load every library again."""

import gc
import io
import multiprocessing
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from multiprocessing.connection import Connection
from threading import Event
from typing import TypeVar

from abml.progress import Work, doing, paused, shown, under_way

CAN_FORK = sys.platform == "linux"  # macOS's own libraries do not survive it

_Result = TypeVar("_Result")


@contextmanager
def meanwhile(work: Callable[[], _Result]) -> Iterator[Callable[[], _Result]]:
    """Gives a function that waits for the result. The work must have no other effect.

    If it fails or warns there, it is done again here, where the user hears of it.
    """
    ours, theirs = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=_serve, args=(work, ours, theirs))
    # Python warns of any other thread. The one that draws progress is ended, and the libraries' own allow for it.
    with (
        theirs,
        paused(),
        warnings.catch_warnings(action="ignore", category=DeprecationWarning),
        suppress(OSError),
    ):
        child.start()
    try:
        yield cache(partial(_result, work, ours))
    finally:
        ours.close()
        if child.pid:
            child.kill()
            child.join()


def _result(work: Callable[[], _Result], pipe: Connection) -> _Result:
    with suppress(EOFError, OSError), doing("Working") as mirror:
        while isinstance(message := pipe.recv(), Work):
            mirror.title, mirror.total, mirror.done = message.title, message.total, message.done
        return message
    return work()


def _serve(work: Callable[[], object], unused: Connection, pipe: Connection) -> None:
    unused.close()  # so that writing fails once the parent has gone
    sys.stderr = io.StringIO()
    gc.freeze()  # a sweep would copy every page that is shared with the parent
    gc.enable()
    inherited = len(under_way())

    def tell_progress(ended: Event) -> None:
        while not ended.wait(0.2):
            for outermost in under_way()[inherited:][:1]:
                pipe.send(outermost)

    with warnings.catch_warnings(record=True) as notes, shown(tell_progress):
        result = work()
    if not notes:
        pipe.send(result)
