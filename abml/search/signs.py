"""Every single condition of an encoding as a column of numbers, without the columns being stored.

A sign is 1 less its share of the known cases where it holds, minus that share where it fails, and 0 where the
value is unknown. So a gap speaks for neither side.
"""

from dataclasses import dataclass, replace

import numpy as np

from abml.search.compiled import kernel
from abml.search.encoding import Encoding


@dataclass(frozen=True, eq=False)
class Signs:
    """Sign `j` is the encoding's candidate `2 * j`."""

    encoding: Encoding
    bins: np.ndarray  # cases by attributes
    shares: np.ndarray

    @classmethod
    def of(cls, encoding: Encoding, sources: np.ndarray) -> "Signs":
        """The encoding's cases, then further ones that take each attribute (row) from the case in `sources`."""
        bins = np.vstack([encoding.bins.T, np.take_along_axis(encoding.bins, sources, axis=1).T])
        unshared = cls(encoding, np.ascontiguousarray(bins), np.zeros(len(encoding.conditions)))
        true = unshared.products((np.arange(len(bins)) < encoding.length).astype(float))
        return replace(unshared, shares=true / np.maximum(true[encoding.first[encoding.owners]], 1))

    def take(self, rows: np.ndarray) -> "Signs":
        return replace(self, bins=self.bins[rows])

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

    def shapes(self, signs: np.ndarray, waves: int) -> tuple[np.ndarray, np.ndarray]:
        """A few columns that can stand for these signs together, and the attribute of each.

        A category keeps its signs. A scale's many steps give way to a ramp over its range and ever smaller
        `waves` upon that, which is most of what random steps add up to.
        """
        table = self.encoding
        on_scale = table.ordered[table.owners[signs]]
        values, scales = signs[~on_scale], np.unique(table.owners[signs[on_scale]])
        steps = np.diff(table.first)[scales] - 1
        bins = self.bins[:, scales]
        # A value above the last step is in its attribute's first bin.
        height = (bins - table.first[scales] - 1) % (steps + 1) / steps
        span = np.sqrt(np.minimum(steps, waves + 1))
        columns, owners = (
            [self.bins[:, table.owners[values]] == values, height * span],
            [table.owners[values], scales],
        )
        for wave in range(1, waves + 1):
            fine, turns = steps > wave, np.pi * wave
            columns.append(np.sin(turns * height[:, fine]) * (span[fine] * np.sqrt(2) / turns))
            owners.append(scales[fine])
        owner = np.concatenate(owners)
        known = self.bins[:, owner] < len(self.shares)
        shapes = np.hstack(columns)
        shapes -= shapes.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
        shapes *= known
        return shapes, owner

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
