"""Every single condition of an encoding as a column of numbers, without the columns being stored.

A sign is 1 less its share of the known cases where it holds, minus that share where it fails, and 0 where the
value is unknown. So a gap speaks for neither side.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from abml.rules.condition import Condition
from abml.search.compiled import kernel
from abml.search.encoding import Encoding


@dataclass(frozen=True, eq=False)
class Signs:
    """Sign `j` is the encoding's candidate `2 * j`."""

    encoding: Encoding
    bins: np.ndarray  # cases by attributes
    shares: np.ndarray

    @classmethod
    def of(cls, encoding: Encoding, sources: Callable[[str], np.ndarray], further: int) -> "Signs":
        """The encoding's cases, then `further` ones that take each attribute from the cases that `sources` gives."""
        rows = np.array(list(map(sources, encoding.names)), dtype=np.intp).reshape(
            len(encoding.names), further
        )
        bins = np.vstack([encoding.bins.T, np.take_along_axis(encoding.bins, rows, axis=1).T])
        unshared = cls(encoding, np.ascontiguousarray(bins), np.zeros(len(encoding.conditions)))
        true = unshared.products((np.arange(len(bins)) < encoding.length).astype(float))
        return replace(unshared, shares=true / np.maximum(true[encoding.first[encoding.owners]], 1))

    def take(self, rows: np.ndarray) -> "Signs":
        return replace(self, bins=self.bins[rows])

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

    def products(self, values: np.ndarray) -> np.ndarray:
        """For each sign, the sum over the cases of the sign times their value. `values` may have several rows."""
        return self._sums(values, 1)

    def squares(self, values: np.ndarray) -> np.ndarray:
        """The same for the sign's square."""
        return self._sums(values, 2)

    def column(self, sign: int) -> np.ndarray:
        table = self.encoding
        owner = table.owners[sign]
        by_bin = np.zeros(len(self.shares) + 1)
        by_bin[table.first[owner] : table.first[owner + 1]] = -self.shares[sign]
        by_bin[table.first[owner] + 1 if table.ordered[owner] else sign : sign + 1] += 1
        return by_bin.take(self.bins[:, owner])

    def _sums(self, values: np.ndarray, power: int) -> np.ndarray:
        rows, table = values.reshape(-1, values.shape[-1]), self.encoding
        sums = np.zeros((len(rows), len(self.shares) + 1))
        add_up(self.bins, rows, table.first, table.ordered, self.shares, power, sums)
        return sums[:, :-1] if values.ndim > 1 else sums[0, :-1]


@kernel
def add_up(
    bins: np.ndarray,
    values: np.ndarray,
    first: np.ndarray,
    ordered: np.ndarray,
    shares: np.ndarray,
    power: int,
    sums: np.ndarray,
) -> None:
    """Sort each row of values into the cases' bins, and from those work out its sum with each sign or its square."""
    for row in range(len(values)):
        own = sums[row]
        for case in range(bins.shape[0]):
            value = values[row, case]
            for attribute in range(bins.shape[1]):
                own[bins[case, attribute]] += value
        for attribute in range(len(ordered)):
            start, end, passed = first[attribute], first[attribute + 1], 0.0
            for column in range(start + 1, end):
                passed += own[column]
                if ordered[attribute]:
                    own[column] = passed
            own[start] = known = own[start] + passed
            for column in range(start, end):
                holding, failing = 1 - shares[column], -shares[column]
                if power == 2:
                    holding, failing = holding * holding, failing * failing
                own[column] = holding * own[column] + failing * (known - own[column])
