"""How every kernel is compiled, and the bit operations that they share."""

import math
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import int64, njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from abml.progress import doing

WORD_BITS = 64  # cases in each word of a bitset


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """No fastmath, so that a replay is the same everywhere; no lock, so that folds can share the cores."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    # numba's cache watches only the kernel's own file, so its name there must tell of those that it draws on.
    kernels = [other for other in function.__globals__.values() if isinstance(other, Dispatcher)]
    for path in sorted(
        {other.py_func.__code__.co_filename for other in kernels} - {function.__code__.co_filename}
    ):
        function.__qualname__ += f"_{_checksum(path):x}"
    compiled = njit(**options)(function)
    with suppress(RuntimeError):  # a read-only install with no writable home has nowhere to cache
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """numba's own first sets up the whole compiler, which takes far longer than loading every kernel."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # all that compiled code needs; compiling sets up the rest itself
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


_instruction: Callable[[Any], Callable[[Any], int]] = intrinsic


@_instruction
def count_bits(context: Any, word: Any) -> Any:
    return int64(word), lambda context, builder, signature, inputs: builder.ctpop(inputs[0])


def pack(masks: np.ndarray) -> np.ndarray:
    """Booleans along the last axis as bitsets: case i is bit i % 64 of word i // 64."""
    octets = np.packbits(masks, axis=-1, bitorder="little")
    packed = np.zeros((*masks.shape[:-1], math.ceil(masks.shape[-1] / WORD_BITS) * 8), dtype=np.uint8)
    packed[..., : octets.shape[-1]] = octets
    return packed.view(np.int64)


class _Compilations(event.Listener):
    """They nest, as kernels call each other, and numba's lock lets only one thread compile."""

    def __init__(self) -> None:
        self.announce: Callable[[], None] | None = None
        self._open: list[ExitStack] = []

    def on_start(self, started: event.Event) -> None:
        announce, self.announce = self.announce, None
        if announce:
            announce()
        self._open.append(ExitStack())
        self._open[-1].enter_context(doing("Compiling"))

    def on_end(self, ended: event.Event) -> None:
        self._open.pop().close()


_COMPILATIONS = _Compilations()
event.register("numba:compile", _COMPILATIONS)


def on_first_compilation(announce: Callable[[], None]) -> None:
    """Call this once, if a kernel turns out not to be in the cache."""
    _COMPILATIONS.announce = announce
