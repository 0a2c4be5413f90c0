"""Rules as columns of numbers, over the searched cases and some mixtures of them."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from abml.learn.mixing import Mixture
from abml.learn.space import Space
from abml.rules.condition import Condition
from abml.search.signs import Signs

_MOST_CELLS_KEPT = 500_000


class Column(NamedTuple):
    values: np.ndarray  # how far each case meets the rule, less `share`; 0 where that is unknown
    share: float  # the mean over the known real cases
    holds: np.ndarray  # where it is wholly met


class Fold(NamedTuple):
    train: np.ndarray  # masks the task's cases
    rows: np.ndarray  # of the columns: the real training cases, then the mixtures of two of them
    real: int

    @property
    def real_rows(self) -> np.ndarray:
        return self.rows[: self.real]


class Columns:
    """Mixed cases make the real ones up to `least_cases`."""

    def __init__(self, space: Space, least_cases: int) -> None:
        self.space, self._real = space, len(space.rows)
        mixture = Mixture(space.labels, max(least_cases - self._real, 0), space.settings.seed)
        self.cases, self._parents = mixture.after(space.cases), mixture.parents
        sources = np.array(list(map(mixture.sources, space.table.names)), dtype=np.intp)
        self.signs = Signs.of(space.table, sources.reshape(len(space.table.names), mixture.count))
        self._always = np.ones((2, len(self.cases)), dtype=bool)
        # Folds mostly meet the same conditions and rules.
        self._tests: dict[Condition, np.ndarray] = {}
        self._columns: dict[tuple[Condition, ...], Column] = {}

    def fold(self, train: np.ndarray) -> Fold:
        real = train[self.space.rows]
        return Fold(train, np.flatnonzero(np.append(real, real[self._parents].all(axis=0))), int(real.sum()))

    def of(self, conditions: tuple[Condition, ...]) -> Column:
        column = self._columns.get(conditions)
        if column is None:
            holds, possible = self._tested(conditions)
            column = self._centred(holds, holds | ~possible, holds)
            if len(self._columns) * len(holds) < _MOST_CELLS_KEPT:
                self._columns[conditions] = column
        return column

    def holds(self, conditions: tuple[Condition, ...]) -> np.ndarray:
        return self._tested(conditions)[0]

    def _tested(self, conditions: tuple[Condition, ...]) -> np.ndarray:
        return reduce(np.logical_and, map(self._test, conditions)) if conditions else self._always

    def _test(self, condition: Condition) -> np.ndarray:
        """Where it holds, and where it might."""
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
