"""The columns that stand for the table's attributes in the reference model."""

import math
from typing import NamedTuple

import numpy as np

from abml.learn.constants import (
    MOST_BASIS_CELLS,
    MOST_BASIS_CELLS_IN_ALL,
    MOST_SCREENED,
    MOST_WAVES,
    Constants,
)
from abml.learn.logistic import Observations
from abml.search.indicators import Indicators


class Design(NamedTuple):
    columns: np.ndarray  # as rows, in the order of their attributes
    attributes: np.ndarray  # each column's position in the encoding
    indicators: np.ndarray  # and the category's value that it stands for; on a scale, the attribute's first
    cost: float = 0.0  # of having picked them, in log-likelihood


class BasisExpansion:
    """A category enters by its values. A scale enters as a ramp over its thresholds, and ever smaller waves on that."""

    def __init__(self, indicators: Indicators, constants: Constants, conclusions: int) -> None:
        self._indicators, self._encoding = indicators, indicators.encoding
        self._waves = min(1 + int(math.sqrt(self._encoding.length / constants.cases_a_wave)), MOST_WAVES)
        encoding, owners = self._encoding, self._encoding.owners
        # Of a category with two values, one says all.
        is_second = (np.arange(len(owners)) == encoding.first[owners] + 2) & (encoding.sizes[owners] == 2)
        self._usable = np.flatnonzero(indicators.among(encoding.usable(not_equal=False)) & ~is_second)
        steps = np.bincount(owners[self._usable], minlength=len(encoding.ordered))
        cells = np.where(encoding.ordered, np.minimum(steps, self._waves + 1), steps).sum() * encoding.length
        fits = cells <= MOST_BASIS_CELLS and cells * conclusions <= MOST_BASIS_CELLS_IN_ALL
        self._whole = self._expanded(encoding.bins, self._usable) if fits else None

    def design(self, rows: np.ndarray, data: Observations, allowed: np.ndarray) -> Design:
        """For the `allowed` indicators or, of too many, for those that stand out from noise by themselves."""
        usable = self._usable[allowed[self._usable]]
        if self._whole is None:
            indicators = self._indicators.take(rows)
            usable, cost = self._screened(indicators, data, usable)
            return self._expanded(indicators.bins.T, usable)._replace(cost=cost)
        kept = np.flatnonzero(self._present(usable)[self._whole.attributes])
        columns, attributes, sources = (part[kept] for part in self._whole[:3])
        return Design(columns.take(rows, axis=1), attributes, sources)

    def _present(self, indicators: np.ndarray) -> np.ndarray:
        """Masks the attributes that these test."""
        return np.bincount(self._encoding.owners[indicators], minlength=len(self._encoding.ordered)) > 0

    def _expanded(self, bins: np.ndarray, indicators: np.ndarray) -> Design:
        """The waves are the largest components of a sum of random steps, beside its ramp."""
        encoding = self._encoding
        on_scale = encoding.ordered[encoding.owners[indicators]]
        values, scales = indicators[~on_scale], np.flatnonzero(self._present(indicators[on_scale]))
        starts, steps = encoding.first[scales], np.diff(encoding.first)[scales, None] - 1
        # A value above the last step is in its attribute's first bin.
        height = np.where(bins[scales] == starts[:, None], 1, (bins[scales] - starts[:, None] - 1) / steps)
        span = np.sqrt(np.minimum(steps, 2))
        parts, sources = [bins[encoding.owners[values]] == values[:, None], height * span], [values, starts]
        for wave in range(1, self._waves + 1):
            fine, turns = steps[:, 0] > wave, np.pi * wave
            parts.append(np.sin(turns * height[fine]) * (2 / turns))
            sources.append(starts[fine])
        order = np.argsort(source := np.concatenate(sources), kind="stable")
        columns, attributes = np.vstack(parts)[order], encoding.owners[source[order]]
        known = bins[attributes] < len(encoding.conditions)
        columns *= known
        columns -= known * (columns.sum(axis=1) / np.maximum(known.sum(axis=1), 1))[:, None]
        return Design(columns, attributes, source[order])

    def _screened(
        self, indicators: Indicators, data: Observations, usable: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """As many of the strongest as repay the cost of picking them, and that cost. A scale counts once."""
        encoding, share, counts = self._encoding, data.target.mean(), data.counts * np.ones(len(data.target))
        variances = indicators.products(counts * share * (1 - share), power=2)[usable] + 1e-9
        owners = encoding.owners[usable]
        on_scale = encoding.ordered[owners]
        # The best of a scale's thresholds gains about this much by chance.
        luck = np.where(on_scale, np.log(np.diff(encoding.first)[owners] - 1) / 2, 0)
        gains = indicators.products(counts * (data.target - share))[usable] ** 2 / (2 * variances) - luck
        order = np.argsort(-gains, kind="stable")
        units = np.where(on_scale, encoding.first[owners], usable)[order]
        order = order[np.sort(np.unique(units, return_index=True)[1])]
        costs = np.log(len(order) / np.arange(1, len(order) + 1))
        count = int(np.append(0, np.cumsum(gains[order] - costs))[: MOST_SCREENED + 1].argmax())
        return usable[order[:count]], float(costs[:count].sum())
