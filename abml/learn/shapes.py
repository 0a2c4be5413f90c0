"""The columns that stand for the table's signs in the reference model."""

from typing import NamedTuple

import numpy as np

from abml.learn.columns import Columns, Fold

# Limits on the work. Beyond so many cells, for one conclusion or for all, only some signs are picked.
_MOST_CELLS, _MOST_CELLS_IN_ALL, _MOST_PICKED = 300_000, 1_000_000, 200


class Shapes(NamedTuple):
    values: np.ndarray  # a fold's rows by columns
    attributes: np.ndarray  # each column's, numbered from 0
    cost: float  # of having picked them, in log-likelihood


class Shaper:
    def __init__(self, columns: Columns, waves: int) -> None:
        self._signs, self._table, self._waves = columns.signs, columns.space.table, waves
        table, owners = self._table, self._table.owners
        # Of a category with two values, one says all.
        is_second = (np.arange(len(owners)) == table.first[owners] + 2) & (table.sizes[owners] == 2)
        self._telling = np.flatnonzero(table.usable(not_equal=False)[::2] & ~is_second)
        steps = np.bincount(owners[self._telling], minlength=len(table.ordered))
        cells = np.where(table.ordered, np.minimum(steps, waves + 1), steps).sum() * table.length
        fits = cells <= _MOST_CELLS and cells * len(columns.space.positive) <= _MOST_CELLS_IN_ALL
        self._all = self._signs.shapes(self._telling, waves) if fits else None

    def shapes(self, fold: Fold, labels: np.ndarray, allowed: np.ndarray) -> Shapes:
        """For the `allowed` signs or, of too many, for those that stand out from noise by themselves."""
        signs = self._telling[allowed[self._telling]]
        if self._all is None:
            signs, cost = self._standing_out(fold, labels, signs)
            values, owners = self._signs.take(fold.rows).shapes(signs, self._waves)
        else:
            (values, owners), cost = self._all, 0.0
            kept = np.isin(owners, self._table.owners[signs])
            values, owners = values[fold.rows][:, kept], owners[kept]
        return Shapes(values, np.unique(owners, return_inverse=True)[1], cost)

    def _standing_out(self, fold: Fold, labels: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, float]:
        """As many of the strongest as repay the cost of picking them, and that cost. A scale counts once."""
        table, real, share = self._table, self._signs.take(fold.real_rows), labels.mean()
        spreads = real.squares(np.full(fold.real, share * (1 - share)))[signs] + 1e-9
        owners = table.owners[signs]
        on_scale = table.ordered[owners]
        # The best of a scale's thresholds gains about this much by chance.
        luck = np.where(on_scale, np.log(np.diff(table.first)[owners] - 1) / 2, 0)
        gains = real.products(labels - share)[signs] ** 2 / (2 * spreads) - luck
        order = np.argsort(-gains, kind="stable")
        units = np.where(on_scale, table.first[owners], signs)[order]
        order = order[np.sort(np.unique(units, return_index=True)[1])]
        costs = np.log(len(order) / np.arange(1, len(order) + 1))
        count = int(np.append(0, np.cumsum(gains[order] - costs))[: _MOST_PICKED + 1].argmax())
        return signs[order[:count]], float(costs[:count].sum())
