"""Rules as columns of numbers, over the searched cases and some mixtures of them."""

import zlib
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.learn.constants import Constants
from abml.learn.polishing import Polisher
from abml.learn.space import Space
from abml.rules.condition import Condition
from abml.search.shapes import Shaper
from abml.search.signs import Signs

_MOST_CELLS_KEPT = 500_000
_COIN_SEQUENCES = 4096


class Mixture:
    """`count` made-up cases, each of which takes every attribute from one of two real cases of one class.

    On a few real cases, many rules agree with the reference model by accident. On their mixtures they do not.
    The real ones' `labels` are sorted.
    """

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


class Column(NamedTuple):
    values: np.ndarray  # how far each case meets the rule, less `share`; 0 where that is unknown
    share: float  # the mean over the known real cases
    holds: np.ndarray  # where it is wholly met


class Columns:
    """All that depends on neither the fold nor the arguments. Mixed cases make the real ones up to a number."""

    def __init__(self, space: Space, constants: Constants) -> None:
        self.space, self.constants, self._real = space, constants, len(space.rows)
        mixture = Mixture(space.labels, max(constants.least_cases - self._real, 0), space.settings.seed)
        self.cases, self.parents = mixture.after(space.cases), mixture.parents
        self.signs = Signs.of(space.encoding, mixture.sources, mixture.count)
        self.shaper = Shaper(self.signs, constants.waves, len(space.concepts))
        self._always = np.ones((2, len(self.cases)), dtype=bool)
        # Rules share their conditions, and folds their rules. `truth_of` would test each condition anew.
        self._tests: dict[Condition, np.ndarray] = {}
        self._columns: dict[tuple[Condition, ...], Column] = {}

    def of(self, conditions: tuple[Condition, ...]) -> Column:
        column = self._columns.get(conditions)
        if column is None:
            holds, possible = self.tested(conditions)
            column = self._centred(holds, holds | ~possible, holds)
            if len(self._columns) * len(holds) < _MOST_CELLS_KEPT:
                self._columns[conditions] = column
        return column

    def tested(self, conditions: tuple[Condition, ...]) -> np.ndarray:
        """Two masks: where all hold, and where they might."""
        return reduce(np.logical_and, map(self._test, conditions)) if conditions else self._always

    def _test(self, condition: Condition) -> np.ndarray:
        test = self._tests.get(condition)
        if test is None:
            holds = condition.holds(self.cases)
            test = self._tests[condition] = np.array([holds, holds | condition.is_unknown(self.cases)])
        return test

    def graded(self, met: np.ndarray) -> Column:
        """`met` is from 0 to 1, and NaN where it is unknown."""
        return self._centred(np.nan_to_num(met), ~np.isnan(met), met == 1)

    def _centred(self, met: np.ndarray, known: np.ndarray, holds: np.ndarray) -> Column:
        share = float(met[: self._real].sum() / max(np.count_nonzero(known[: self._real]), 1))
        return Column(met - share * known, share, holds)


class Fold:
    """The part of the columns that one fit learns from. `train` masks the task's cases."""

    def __init__(self, columns: Columns, train: np.ndarray) -> None:
        self.columns, self.train = columns, train
        self.space, self.constants = columns.space, columns.constants
        self.among = train[self.space.rows]  # masks the searched cases
        # Of the columns: the real training cases, then the mixtures of two of them.
        self.rows = np.flatnonzero(np.append(self.among, self.among[columns.parents].all(axis=0)))
        self.real = int(np.count_nonzero(self.among))
        self.real_rows = self.rows[: self.real]
        space = self.space
        self.polisher = Polisher(space.cases, self.real_rows, space.min_cases, space.settings.not_equal)

    def covered(self, conditions: tuple[Condition, ...]) -> np.ndarray:
        """Masks the searched training cases for which all hold."""
        return self.among & self.columns.tested(conditions)[0, : len(self.among)]
