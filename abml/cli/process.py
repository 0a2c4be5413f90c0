"""The `abml` command as a process of its own, where it may settle what a library must leave alone."""

import gc
import os
from threading import Timer

_START = 4.0  # seconds in which a command has loaded its libraries, and most commands have ended


def run() -> None:
    # Learning holds BLAS to one thread anyway, and the others would spin from the moment that it is loaded.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Libraries are half a million objects and no garbage. Sweeping them takes a third of a short command's time.
    gc.disable()
    timer = Timer(_START, _start_sweeping)
    timer.daemon = True
    timer.start()
    try:
        from abml.cli.app import main

        main()
    finally:
        gc.freeze()  # Python sweeps on its way out, even when told not to


def _start_sweeping() -> None:
    gc.freeze()
    gc.enable()
