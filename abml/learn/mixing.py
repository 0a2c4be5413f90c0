"""Made-up cases, each of which takes every attribute from one or the other of two real cases of one class.

On a few real cases, many rules agree with the reference model by accident. On their mixtures they do not.
"""

import zlib

import numpy as np
import pandas as pd

from abml.data.cases import Cases

_COIN_SEQUENCES = 4096


class Mixture:
    """`count` mixed cases, from real ones whose `labels` are sorted."""

    def __init__(self, labels: np.ndarray, count: int, seed: int) -> None:
        draws = np.random.PCG64(seed).jumped(2).random_raw(count + _COIN_SEQUENCES) >> 11
        first = np.arange(count) * len(labels) // max(count, 1)
        start, end = (labels.searchsorted(labels[first], side) for side in ("left", "right"))
        self.count = count
        self.parents = np.array([first, start + draws[:count].astype(np.int64) % (end - start)])
        self._coins = draws >> 40 & 1 == 1

    def sources(self, name: str) -> np.ndarray:
        """The real case that gives each its value of an attribute. Other attributes have no bearing on it."""
        start = zlib.crc32(name.encode(errors="replace")) % _COIN_SEQUENCES
        return np.where(self._coins[start : start + self.count], self.parents[0], self.parents[1])

    def after(self, real: Cases) -> Cases:
        """The real cases, and then the mixed ones."""
        if not self.count:
            return real
        columns = {name: np.append(cells, cells[self.sources(name)]) for name, cells in real.columns.items()}
        return Cases(real.attributes, columns, pd.RangeIndex(len(real) + self.count))
