"""Rules as columns of numbers, and the part of those that one fit learns from."""

from typing import NamedTuple

import numpy as np

from abml.learn.candidates.polishing import Polisher
from abml.learn.constants import MOST_CELLS_KEPT
from abml.learn.encoded import EncodedTask
from abml.learn.reference.design import BasisExpansion
from abml.learn.truths import Truths
from abml.rules.condition import Condition
from abml.search.indicators import Indicators


class Column(NamedTuple):
    values: np.ndarray  # how far each case meets the rule, less `share`; 0 where that is unknown
    share: float  # the mean over the known cases
    holds: np.ndarray  # where it is wholly met
    known: np.ndarray

    @classmethod
    def of(cls, met: np.ndarray, known: np.ndarray) -> "Column":
        """`met` is from 0 to 1, and 0 where it is not `known`."""
        share = float(met.sum() / max(np.count_nonzero(known), 1))
        return cls(met - share * known, share, met == 1, known)


class Columns:
    """Over the searched cases: all that depends on neither the fold nor the arguments."""

    def __init__(self, encoded: EncodedTask) -> None:
        self.encoded, self.indicators = encoded, Indicators.of(encoded.encoding)
        self.basis = BasisExpansion(self.indicators, encoded.constants, len(encoded.concepts))
        # The expert may speak of attributes that the learner may not use.
        names = dict.fromkeys([*encoded.encoding.names, *sorted(encoded.cases.attributes)])
        self.positions = {name: position for position, name in enumerate(names)}
        self.truths = Truths(encoded.cases)
        self._columns: dict[tuple[Condition, ...], Column] = {}  # folds mostly meet the same rules

    def of(self, conditions: tuple[Condition, ...]) -> Column:
        column = self._columns.get(conditions)
        if column is None:
            holds, may_hold = self.truths.of(conditions)
            column = Column.of(holds, holds == may_hold)
            if len(self._columns) * column.values.nbytes < MOST_CELLS_KEPT:
                self._columns[conditions] = column
        return column


class Fold:
    """`train` masks the task's cases."""

    def __init__(self, columns: Columns, train: np.ndarray) -> None:
        self.columns, self.train = columns, train
        self.encoded = encoded = columns.encoded
        self.constants = encoded.constants
        self.among = train[encoded.rows]  # masks the searched cases
        self.rows = np.flatnonzero(self.among)
        self.counts = encoded.counts[self.rows]
        self.size = float(self.counts.sum())  # in people, where they have several rows
        self.indicators = columns.indicators.take(self.rows)
        self.indicator_sizes = self.indicators.totals(np.ones(len(self.rows)))  # where each holds, and fails
        self._cases_above: dict[Condition, int] = {}
        self.polisher = Polisher(
            encoded.cases, self.rows, encoded.min_cases, encoded.settings.not_equal, self.constants.rounding
        )

    def values(self, conditions: tuple[Condition, ...]) -> np.ndarray:
        """A rule's column."""
        return self.columns.of(conditions).values.take(self.rows)

    def cases_above(self, condition: Condition) -> int:
        """What a threshold is known by, however it is written: the cases above it. Any other condition has 0."""
        if condition not in self._cases_above:
            column = self.columns.of((condition,))
            above = column.holds if condition.side > 0 else column.known & ~column.holds
            self._cases_above[condition] = int(np.count_nonzero(above & self.among)) * abs(condition.side)
        return self._cases_above[condition]

    def covered(self, conditions: tuple[Condition, ...]) -> np.ndarray:
        """Masks the searched training cases for which all hold."""
        return self.among & self.columns.truths.of(conditions)[0]
