"""The columns that stand for the table's signs in the reference model."""

from typing import NamedTuple

import numpy as np

from abml.search.signs import Signs

# Limits on the work. Beyond so many cells, for one conclusion or for all, only some signs are picked.
_MOST_CELLS, _MOST_CELLS_IN_ALL, _MOST_PICKED = 300_000, 1_000_000, 200


class Shapes(NamedTuple):
    values: np.ndarray  # cases by columns
    attributes: np.ndarray  # each column's, numbered from 0
    cost: float  # of having picked them, in log-likelihood


class Shaper:
    def __init__(self, signs: Signs, waves: int, conclusions: int) -> None:
        self._signs, self._table, self._waves = signs, signs.encoding, waves
        table, owners = self._table, self._table.owners
        # Of a category with two values, one says all.
        is_second = (np.arange(len(owners)) == table.first[owners] + 2) & (table.sizes[owners] == 2)
        self._telling = np.flatnonzero(signs.among(table.usable(not_equal=False)) & ~is_second)
        steps = np.bincount(owners[self._telling], minlength=len(table.ordered))
        cells = np.where(table.ordered, np.minimum(steps, waves + 1), steps).sum() * table.length
        fits = cells <= _MOST_CELLS and cells * conclusions <= _MOST_CELLS_IN_ALL
        self._all = self._columns(signs.bins, self._telling) if fits else None

    def shapes(self, rows: np.ndarray, labels: np.ndarray, allowed: np.ndarray) -> Shapes:
        """For the `allowed` signs or, of too many, for those that stand out from noise by themselves.

        `labels` are those of the first `rows`.
        """
        signs = self._telling[allowed[self._telling]]
        if self._all is None:
            signs, cost = self._standing_out(rows[: len(labels)], labels, signs)
            values, owners = self._columns(self._signs.bins[rows], signs)
        else:
            (values, owners), cost = self._all, 0.0
            kept = np.flatnonzero(self._present(self._table.owners[signs])[owners])
            values, owners = values.take(rows, axis=0).take(kept, axis=1), owners[kept]
        return Shapes(values, self._present(owners).cumsum()[owners] - 1, cost)

    def _present(self, attributes: np.ndarray) -> np.ndarray:
        """Masks the table's attributes."""
        return np.bincount(attributes, minlength=len(self._table.ordered)) > 0

    def _columns(self, bins: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A few columns that can stand for these signs together, and the attribute of each.

        A category keeps its signs. A scale's many steps give way to a ramp over its range and ever smaller
        `waves` upon that, which is most of what random steps add up to.
        """
        table, waves = self._table, self._waves
        on_scale = table.ordered[table.owners[signs]]
        values, scales = signs[~on_scale], np.flatnonzero(self._present(table.owners[signs[on_scale]]))
        steps = np.diff(table.first)[scales] - 1
        # A value above the last step is in its attribute's first bin.
        height = (bins[:, scales] - table.first[scales] - 1) % (steps + 1) / steps
        span = np.sqrt(np.minimum(steps, waves + 1))
        columns = [bins[:, table.owners[values]] == values, height * span]
        owners = [table.owners[values], scales]
        for wave in range(1, waves + 1):
            fine, turns = steps > wave, np.pi * wave
            columns.append(np.sin(turns * height[:, fine]) * (span[fine] * np.sqrt(2) / turns))
            owners.append(scales[fine])
        owner = np.concatenate(owners)
        known = bins[:, owner] < len(table.conditions)
        shapes = np.hstack(columns)
        shapes -= shapes.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
        shapes *= known
        return shapes, owner

    def _standing_out(
        self, rows: np.ndarray, labels: np.ndarray, signs: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """As many of the strongest as repay the cost of picking them, and that cost. A scale counts once."""
        table, real, share = self._table, self._signs.take(rows), labels.mean()
        spreads = real.products(np.full(len(rows), share * (1 - share)), power=2)[signs] + 1e-9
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
