"""Every single condition of an encoding as a column of numbers, without the columns being stored.

An indicator is 1 less its share of the known cases where it holds, minus that share where it fails, and 0 where
the value is unknown. So a gap speaks for neither side.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.rules.condition import Condition
from abml.search.compiled import kernel
from abml.search.encoding import Encoding


class IndicatorTable(NamedTuple):
    """`Indicators` as kernels take them."""

    bins: np.ndarray  # cases by attributes
    first: np.ndarray
    ordered: np.ndarray
    owners: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True, eq=False)
class Indicators:
    """Indicator `j` is the encoding's candidate `2 * j`."""

    encoding: Encoding
    bins: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, encoding: Encoding) -> "Indicators":
        bins = np.ascontiguousarray(encoding.bins.T)
        uncentred = cls(encoding, bins, np.zeros(len(encoding.conditions)))
        holding, failing = uncentred.totals(np.ones(encoding.length))
        return cls(encoding, bins, holding / np.maximum(holding + failing, 1))

    @property
    def table(self) -> IndicatorTable:
        encoding = self.encoding
        return IndicatorTable(self.bins, encoding.first, encoding.ordered, encoding.owners, self.shares)

    def take(self, rows: np.ndarray) -> "Indicators":
        return Indicators(self.encoding, self.bins.take(rows, axis=0), self.shares)

    def among(self, candidates: np.ndarray) -> np.ndarray:
        """A mask over the encoding's candidates as one over the indicators."""
        return candidates[::2]

    def condition(self, indicator: int, holds: bool) -> Condition:
        """What is true where the indicator holds, or else where it fails."""
        return self.encoding.condition(2 * indicator if holds else 2 * indicator + 1)

    def fails_as_not_equal(self, indicator: int) -> bool:
        """Whether only `!=` can say that it fails."""
        owner = self.encoding.owners[indicator]
        return not self.encoding.ordered[owner] and self.encoding.sizes[owner] != 2

    def products(self, values: np.ndarray, power: int = 1) -> np.ndarray:
        """For each indicator, the sum over the cases of it, or of its square, times their value."""
        sums = np.empty(len(self.shares))
        add_up(self.table, values, power, 0, self.bins.shape[1], sums)
        return sums

    def totals(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each indicator, the sum of the values of the cases where it holds, and of those where it fails."""
        holding = Indicators(self.encoding, self.bins, np.zeros(len(self.shares))).products(values)
        return holding, holding[self.encoding.first[self.encoding.owners]] - holding


@kernel
def add_up(
    table: IndicatorTable, values: np.ndarray, power: int, start: int, end: int, sums: np.ndarray
) -> None:
    """Fill in `Indicators.products` for the attributes from `start` to `end`, by way of a histogram of each."""
    bins, first, ordered, _, shares = table
    for column in range(first[start], first[end]):
        sums[column] = 0
    for case, value in enumerate(values):
        for attribute in range(np.uint64(start), np.uint64(end)):  # unsigned, so that no index is checked
            if bins[case, attribute] < len(shares):
                sums[bins[case, attribute]] += value
    for attribute in range(start, end):
        low, high, passed = first[attribute], first[attribute + 1], 0.0
        for column in range(low + 1, high):
            passed += sums[column]
            if ordered[attribute]:
                sums[column] = passed
        sums[low] = known = sums[low] + passed
        for column in range(low, high):
            holding, failing = 1 - shares[column], -shares[column]
            if power == 2:
                holding, failing = holding * holding, failing * failing
            sums[column] = holding * sums[column] + failing * (known - sums[column])


@kernel
def fill_column(table: IndicatorTable, indicator: int, column: np.ndarray) -> None:
    bins, first, ordered, owners, shares = table
    owner = owners[indicator]
    lowest = first[owner] + 1 if ordered[owner] else indicator
    for case in range(len(column)):
        place = bins[case, owner]
        column[case] = ((lowest <= place) & (place <= indicator)) - shares[indicator] * (place < len(shares))
