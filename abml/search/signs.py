"""Every single condition of an encoding as a column of numbers, without the columns being stored.

A sign is 1 less its share of the known cases where it holds, minus that share where it fails, and 0 where the
value is unknown. So a gap speaks for neither side.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.rules.condition import Condition
from abml.search.compiled import kernel
from abml.search.encoding import Encoding


class SignTable(NamedTuple):
    """`Signs` as kernels take them."""

    bins: np.ndarray
    first: np.ndarray
    ordered: np.ndarray
    owners: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True, eq=False)
class Signs:
    """Sign `j` is the encoding's candidate `2 * j`."""

    encoding: Encoding
    bins: np.ndarray  # cases by attributes
    shares: np.ndarray

    @classmethod
    def of(cls, encoding: Encoding, sources: Callable[[str], np.ndarray], further: int) -> "Signs":
        """The encoding's cases, then `further` ones that take each attribute from the cases that `sources` gives."""
        rows = np.array(list(map(sources, encoding.names)), dtype=np.intp)
        mixed = np.take_along_axis(encoding.bins, rows.reshape(len(encoding.names), further), axis=1)
        bins = np.ascontiguousarray(np.hstack([encoding.bins, mixed]).T)
        holding, failing = cls(encoding, bins, np.zeros(len(encoding.conditions))).totals(
            np.ones(encoding.length)
        )
        return cls(encoding, bins, holding / np.maximum(holding + failing, 1))

    @property
    def table(self) -> SignTable:
        return SignTable(
            self.bins, self.encoding.first, self.encoding.ordered, self.encoding.owners, self.shares
        )

    def take(self, rows: np.ndarray) -> "Signs":
        return Signs(self.encoding, self.bins.take(rows, axis=0), self.shares)

    def among(self, candidates: np.ndarray) -> np.ndarray:
        """A mask over the encoding's candidates as one over the signs."""
        return candidates[::2]

    def condition(self, sign: int, holds: bool) -> Condition:
        """What is true where the sign holds, or else where it fails."""
        return self.encoding.condition(2 * sign if holds else 2 * sign + 1)

    def fails_as_not_equal(self, sign: int) -> bool:
        """Whether only `!=` can say that it fails."""
        owner = self.encoding.owners[sign]
        return not self.encoding.ordered[owner] and self.encoding.sizes[owner] != 2

    def products(self, values: np.ndarray, power: int = 1) -> np.ndarray:
        """For each sign, the sum over the cases of the sign, or of its square, times their value.

        There may be `values` for the first cases only.
        """
        sums = np.empty(len(self.shares) + 1)
        add_up(self.table, values, power, sums)
        return sums[:-1]

    def totals(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each sign, the sum of the values of the cases where it holds, and of those where it fails."""
        holding = Signs(self.encoding, self.bins, np.zeros(len(self.shares))).products(values)
        return holding, holding[self.encoding.first[self.encoding.owners]] - holding


@kernel
def add_up(signs: SignTable, values: np.ndarray, power: int, sums: np.ndarray) -> None:
    """Sort the values into the cases' bins, and from those work out their sum with each sign or its square.

    `sums` has one place to spare, for the unknown values.
    """
    bins, first, ordered, _, shares = signs
    for column in range(len(sums)):
        sums[column] = 0
    for case, value in enumerate(values):
        if value:
            for attribute in range(bins.shape[1]):
                sums[bins[case, attribute]] += value
    for attribute in range(len(ordered)):
        start, end, passed = first[attribute], first[attribute + 1], 0.0
        for column in range(start + 1, end):
            passed += sums[column]
            if ordered[attribute]:
                sums[column] = passed
        sums[start] = known = sums[start] + passed
        for column in range(start, end):
            holding, failing = 1 - shares[column], -shares[column]
            if power == 2:
                holding, failing = holding * holding, failing * failing
            sums[column] = holding * sums[column] + failing * (known - sums[column])


@kernel
def fill_column(signs: SignTable, sign: int, column: np.ndarray) -> None:
    bins, first, ordered, owners, shares = signs
    owner = owners[sign]
    lowest = first[owner] + 1 if ordered[owner] else sign
    for case in range(len(column)):
        place = bins[case, owner]
        column[case] = ((lowest <= place) & (place <= sign)) - shares[sign] * (place < len(shares))
