"""Rules as columns of numbers, over the searched cases and some mixtures of them."""

import zlib
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml.data.cases import Cases
from abml.learn.constants import Constants
from abml.learn.space import Space
from abml.rules.condition import Condition
from abml.search.signs import Signs

_COIN_SEQUENCES = 4096
_MOST_SHAPES = 600  # a limit on the work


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


class Shapes(NamedTuple):
    """Columns that stand for all the table's signs."""

    values: np.ndarray  # a fold's rows by columns
    attributes: np.ndarray  # each column's, numbered from 0
    cost: float  # of having picked them, in log-likelihood


class Columns:
    """A mixed case takes each attribute from one or the other of two real cases of one class.

    On a few real cases, many rules agree with the reference model by accident; on their mixtures, they do not.
    """

    def __init__(self, space: Space, constants: Constants) -> None:
        self.space, self._waves, self._real = space, constants.waves, len(space.rows)
        count, labels = max(constants.least_cases - self._real, 0), space.labels
        draws = np.random.PCG64(space.settings.seed).jumped(2).random_raw(count + _COIN_SEQUENCES) >> 11
        first = np.arange(count) * self._real // max(count, 1)
        start, end = (labels.searchsorted(labels[first], side) for side in ("left", "right"))
        self._parents = np.array([first, start + draws[:count].astype(np.int64) % (end - start)])
        coins = draws >> 40 & 1 == 1
        # By its name, so that an attribute is mixed in the same way whatever others there are.
        starts = {
            name: zlib.crc32(name.encode(errors="replace")) % _COIN_SEQUENCES for name in space.cases.columns
        }
        sources = {name: np.where(coins[at : at + count], *self._parents) for name, at in starts.items()}
        columns = {
            name: np.append(column, column[sources[name]]) for name, column in space.cases.columns.items()
        }
        self.cases = Cases(space.cases.attributes, columns, pd.RangeIndex(self._real + count))
        encoded = np.array([sources[name] for name in space.table.names], dtype=np.intp)
        self.signs = Signs.of(space.table, encoded.reshape(len(space.table.names), count))
        self.telling = space.table.usable(not_equal=False)[::2]  # the signs that say something
        self._columns: dict[tuple[Condition, ...], Column] = {}  # folds mostly meet the same rules
        self._always = np.ones((2, len(self.cases)), dtype=bool)
        self._tests: dict[Condition, np.ndarray] = {}

    def fold(self, train: np.ndarray) -> Fold:
        real = train[self.space.rows]
        return Fold(train, np.flatnonzero(np.append(real, real[self._parents].all(axis=0))), int(real.sum()))

    def of(self, conditions: tuple[Condition, ...]) -> Column:
        column = self._columns.get(conditions)
        if column is None:
            holds, possible = reduce(np.logical_and, map(self._test, conditions), self._always)
            column = self._columns[conditions] = self._centred(holds, holds | ~possible, holds)
        return column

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

    def shapes(self, fold: Fold, labels: np.ndarray, allowed: np.ndarray) -> Shapes:
        """For the `allowed` signs. Of too many, only those are kept that stand out from noise by themselves."""
        cost, signs = 0.0, self._plain_signs[allowed[self._plain_signs]]
        if self._whole is not None:
            values, owners = self._whole
            kept = (
                np.isin(owners, self.space.table.owners[signs])
                if len(signs) < len(self._plain_signs)
                else slice(None)
            )
            values, owners = values[fold.rows][:, kept], owners[kept]
        else:
            real, share = self.signs.take(fold.real_rows), labels.mean()
            spread = real.squares(np.full(fold.real, share * (1 - share)))[signs] + 1e-9
            gains = real.products(labels - share)[signs] ** 2 / (2 * spread)
            order = np.argsort(-gains, kind="stable")[:_MOST_SHAPES]
            costs = np.log(len(signs) / np.arange(1, len(order) + 1))
            count = int(np.append(0, np.cumsum(gains[order] - costs)).argmax())
            values, owners = self.signs.take(fold.rows).shapes(signs[order[:count]], self._waves)
            cost = float(costs[: len(np.unique(owners))].sum())
        return Shapes(values, np.unique(owners, return_inverse=True)[1], cost)

    @cached_property
    def _plain_signs(self) -> np.ndarray:
        """Of a category with two values, one says all."""
        table = self.space.table
        is_second = np.arange(len(table.owners)) == table.first[table.owners] + 2
        return np.flatnonzero(self.telling & ~(is_second & (table.sizes[table.owners] == 2)))

    @cached_property
    def _whole(self) -> tuple[np.ndarray, np.ndarray] | None:
        table = self.space.table
        steps = np.bincount(table.owners[self._plain_signs], minlength=len(table.ordered))
        count = np.where(table.ordered, np.minimum(steps, self._waves + 1), steps).sum()
        return self.signs.shapes(self._plain_signs, self._waves) if count <= _MOST_SHAPES else None
