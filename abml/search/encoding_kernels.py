"""Compiled steps from values to ranks to bitsets.

A condition is one integer: `attribute << 32 | rank << 2 | test`. Flipping its lowest bit negates it.
A rule is a row of those, padded with NO_CONDITION.
"""

import numpy as np

from abml.search.compiled import kernel

AT_MOST, ABOVE, EQUAL, UNEQUAL = range(4)
NO_CONDITION = -1
RANK_MASK = (1 << 30) - 1
UNKNOWN_RANK = -1


@kernel
def rank_values(
    values: np.ndarray, order: np.ndarray, ranks: np.ndarray, levels: np.ndarray, sizes: np.ndarray
) -> None:
    """Fill in each attribute's distinct values (`levels`), how many they are, and each case's rank among them."""
    for attribute in range(values.shape[0]):
        size = 0
        for case in order[attribute]:
            value = values[attribute, case]
            if value != value:
                ranks[attribute, case] = UNKNOWN_RANK
                continue
            if size == 0 or value != levels[attribute, size - 1]:
                levels[attribute, size] = value
                size += 1
            ranks[attribute, case] = size - 1
        sizes[attribute] = size


@kernel
def choose_columns(
    ranks: np.ndarray,
    sizes: np.ndarray,
    ordered: np.ndarray,
    most_cuts: int,
    conditions: np.ndarray,
    first: np.ndarray,
) -> None:
    """List the conditions that the search may use. Each attribute's first column is `it is known`."""
    column = 0
    counts = np.empty(ranks.shape[1] + 1, np.int64)
    for attribute in range(ranks.shape[0]):
        size = sizes[attribute]
        for rank in range(size + 1):
            counts[rank] = 0
        for rank in ranks[attribute]:
            counts[rank + 1] += 1
        first[attribute] = column
        conditions[column] = attribute << 32 | max(size - 1, 0) << 2 | AT_MOST
        column += 1
        known, below, cuts_passed = ranks.shape[1] - counts[0], 0, 0
        for rank in range(size - ordered[attribute]):
            below += counts[rank + 1]
            if not ordered[attribute]:
                wanted = counts[rank + 1] > 1 or size <= most_cuts
            else:
                # Cut at each quantile, and on both sides of a value that fills one by itself.
                passed = below * (most_cuts + 1) // known
                wanted = size <= most_cuts + 1 or passed > cuts_passed or counts[rank + 2] * most_cuts > known
                cuts_passed = passed
            if wanted:
                conditions[column] = attribute << 32 | rank << 2 | (AT_MOST if ordered[attribute] else EQUAL)
                column += 1
    first[ranks.shape[0]] = column


@kernel
def fill_bits(
    ranks: np.ndarray, conditions: np.ndarray, first: np.ndarray, bits: np.ndarray, bins: np.ndarray
) -> None:
    """`bits[word, column]`: the cases that pass each listed condition.

    `bins[attribute, case]`: the first column that a known value passes, or else the attribute's own first.
    """
    column_of = np.empty(ranks.shape[1] + 1, np.int64)
    for attribute in range(ranks.shape[0]):
        known, end = first[attribute], first[attribute + 1]
        ordered = end > known + 1 and conditions[known + 1] & 3 == AT_MOST
        column = known + 1
        for rank in range((conditions[known] >> 2 & RANK_MASK) + 1):
            listed = column < end and conditions[column] >> 2 & RANK_MASK == rank
            column_of[rank] = column if listed or (ordered and column < end) else known
            column += listed
        for case in range(ranks.shape[1]):
            if ranks[attribute, case] != UNKNOWN_RANK:
                bins[attribute, case] = column_of[ranks[attribute, case]]
                bits[case >> 6, bins[attribute, case]] |= 1 << (case & 63)
        for word in range(bits.shape[0]):
            for column in range(known + 1, end):
                if ordered and column > known + 1:
                    bits[word, column] |= bits[word, column - 1]
                bits[word, known] |= bits[word, column]
