"""Rules as columns of numbers, over the searched cases and some mixtures of them."""

import zlib
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.learn.constants import Constants
from abml.learn.polishing import Polisher
from abml.learn.space import Space
from abml.learn.truths import Truths
from abml.rules.condition import Condition
from abml.search.compiled import kernel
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
        pairs = count // 2
        draws = np.random.PCG64(seed).jumped(2).random_raw(pairs + _COIN_SEQUENCES) >> 11
        first = np.arange(pairs) * len(labels) // max(pairs, 1)
        second = first[np.lexsort([draws[:pairs], labels[first]])]
        self.count = 2 * pairs
        self.parents = np.array([[first, second], [second, first]]).reshape(2, -1)
        self._coins = draws >> 40 & 1 == 1

    def sources(self, name: str) -> np.ndarray:
        """The real case that gives each its value of an attribute. Other attributes have no bearing on it."""
        start = zlib.crc32(name.encode(errors="replace")) % _COIN_SEQUENCES
        coins = self._coins[start : start + self.count // 2]
        return np.where(coins, *self.parents.reshape(2, 2, -1)).ravel()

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
        self.truths = Truths(self.cases)
        self._columns: dict[tuple[Condition, ...], Column] = {}  # folds mostly meet the same rules

    def of(self, conditions: tuple[Condition, ...]) -> Column:
        column = self._columns.get(conditions)
        if column is None:
            truth, values = self.truths.of(conditions), np.empty(len(self.cases))
            column = Column(values, _centre(truth, self._real, values), truth[0])
            if len(self._columns) * len(values) < _MOST_CELLS_KEPT:
                self._columns[conditions] = column
        return column

    def graded(self, met: np.ndarray) -> Column:
        """`met` is from 0 to 1, and NaN where it is unknown."""
        share = float(
            np.nan_to_num(met[: self._real]).sum() / max(np.count_nonzero(met[: self._real] >= 0), 1)
        )
        return Column(np.nan_to_num(met - share), share, met == 1)


@kernel
def _centre(truth: np.ndarray, real: int, values: np.ndarray) -> float:
    """Fill in a `Column`'s values, and give its share."""
    holding = known = 0
    for case in range(real):
        holding += truth[0, case]
        known += truth[0, case] == truth[1, case]
    share = holding / max(known, 1)
    for case in range(len(values)):
        values[case] = truth[0, case] - share * (truth[0, case] == truth[1, case])
    return share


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
        self.signs, space = columns.signs.take(self.rows), self.space
        self.sign_counts = self.signs.totals(
            np.ones(self.real)
        )  # of the real cases: where each holds, and fails
        self.polisher = Polisher(space.cases, self.real_rows, space.min_cases, space.settings.not_equal)

    def covered(self, conditions: tuple[Condition, ...]) -> np.ndarray:
        """Masks the searched training cases for which all hold."""
        return self.among & self.columns.truths.of(conditions)[0, : len(self.among)]
