"""Where conditions hold, remembered: rules share their conditions, and folds their rules."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from abml.data.cases import Cases
from abml.learn.constants import MOST_CELLS_KEPT
from abml.rules.condition import Condition, as_truth


class Truths:
    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self._tests: dict[Condition, np.ndarray] = {}

    def of(self, conditions: tuple[Condition, ...]) -> np.ndarray:
        """Two masks, not to be changed: where all hold, and where they might."""
        if not conditions:
            return np.ones((2, len(self.cases)), dtype=bool)
        return reduce(np.logical_and, map(self._test, conditions))

    def of_each(self, conjunctions: Sequence[tuple[Condition, ...]], rows: np.ndarray) -> np.ndarray:
        """What each is of these rows, as `truth_of_each` gives it."""
        masks = np.array([self.of(conditions) for conditions in conjunctions], dtype=bool)
        masks = masks.reshape(len(conjunctions), 2, len(self.cases)).take(rows, axis=2)
        return as_truth(masks[:, 0], masks[:, 1])

    def _test(self, condition: Condition) -> np.ndarray:
        test = self._tests.get(condition)
        if test is None:
            holds = condition.holds(self.cases)
            test = np.array([holds, holds | condition.is_unknown(self.cases)])
            if len(self._tests) * len(holds) < MOST_CELLS_KEPT:
                self._tests[condition] = test
        return test
