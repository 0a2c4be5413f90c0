"""A table as the kernels see it. It is encoded once; folds are masks over it.

Within `search`, a condition is one integer: `attribute << 32 | rank << 2 | test`. Flipping its lowest bit negates it.
"""

import math
from collections.abc import Iterable

import numpy as np

from abml.data.cases import Cases
from abml.rules.condition import Comparison, Condition
from abml.search.compiled import kernel
from abml.search.round_numbers import mark_round_cuts

AT_MOST, ABOVE, EQUAL, UNEQUAL = range(4)
NO_CONDITION = -1  # in a rule, where a later condition has replaced one
RANK_MASK = (1 << 30) - 1
UNKNOWN_RANK = -1


class Encoding:
    """The candidate conditions of a table. Callers pick among them with masks, which they may combine.

    Each column of `bits` gives two, as it is and negated: candidate `2 * column + negated`.
    A number is cut at its quantiles, or at `rounded` numbers near them; and with `tails`, ever closer to its ends.
    """

    def __init__(
        self, cases: Cases, names: Iterable[str], most_cuts: int, tails: bool = False, rounded: bool = False
    ) -> None:
        self.names = sorted(names)  # ties are broken by position, which must not depend on column order
        self.cases, self.length = cases, len(cases)
        self.ordered = np.array(
            [cases.attributes[name].kind != "category" for name in self.names], dtype=bool
        )

        values = np.array([cases.columns[name] for name in self.names], dtype=float).reshape(-1, self.length)
        ranks = np.empty(values.shape, dtype=np.int32)
        self.levels = np.empty_like(values)
        self.sizes = np.empty(len(values), dtype=np.int64)
        # Sorting is several times quicker without NaN.
        order = np.argsort(np.where(np.isnan(values), np.inf, values), axis=1)
        rank_values(values, order, ranks, self.levels, self.sizes)

        conditions = np.empty(self.sizes.sum() + len(values), dtype=np.int64)
        self.first = np.empty(len(values) + 1, dtype=np.int64)
        choose_columns(
            ranks, self.levels, self.sizes, self.ordered, most_cuts, tails, rounded, conditions, self.first
        )
        self.conditions = conditions[: self.first[-1]].copy()
        self.bits = np.zeros((math.ceil(self.length / 64), len(self.conditions)), dtype=np.int64)
        self.bins = np.full(values.shape, len(self.conditions), dtype=np.uint32)  # unknown is past the last
        fill_bits(ranks, self.conditions, self.first, self.bits, self.bins)
        self.owners = self.conditions >> 32  # each column's attribute
        self._is_thinned = (self.ordered & (self.sizes > np.diff(self.first))).tolist()
        self._decoded: dict[int, Condition] = {}

    @property
    def words(self) -> int:
        """The work of counting every candidate once, in machine words."""
        return self.bits.size

    def usable(self, not_equal: bool) -> np.ndarray:
        """The candidates that say something. With two values, `!=` would only repeat the other's `=`."""
        usable = np.ones((len(self.conditions), 2), dtype=bool)
        owner = self.owners
        usable[:, 1] = self.ordered[owner] | (not_equal & (self.sizes[owner] > 2))
        usable[self.first[:-1]] = False
        usable[self.sizes[owner] < 2] = False  # its only message would be that it is known
        return usable.ravel()

    def about(self, names: Iterable[str]) -> np.ndarray:
        """The candidates that test any of these attributes."""
        wanted = set(names)
        return np.array([name in wanted for name in self.names], dtype=bool)[self.owners].repeat(2)

    def categories(self, fewest_values: int, allowed: np.ndarray) -> list[str]:
        """Those with so many values, of which some candidate is `allowed`."""
        many = np.flatnonzero(~self.ordered & (self.sizes >= fewest_values)).tolist()
        return [self.names[at] for at in many if allowed[2 * self.first[at] : 2 * self.first[at + 1]].any()]

    def true_of(self, case: int) -> np.ndarray:
        """The candidates that hold for a case."""
        passes = (self.bits[case >> 6] >> (case & 63) & 1).astype(bool)
        known = passes[self.first[self.owners]]
        return np.column_stack([passes, known & ~passes]).ravel()

    def decode(self, rule: np.ndarray) -> tuple[Condition, ...]:
        return tuple(self._remembered(code) for code in rule.tolist() if code != NO_CONDITION)

    def bounds_in(self, rule: np.ndarray) -> int:
        """How many of a rule's conditions have a threshold that the grid may have missed."""
        return sum(code != NO_CONDITION and self._is_thinned[code >> 32] for code in rule.tolist())

    def condition(self, candidate: int) -> Condition:
        return self._remembered(int(self.conditions[candidate >> 1]) + (candidate & 1))

    def _remembered(self, code: int) -> Condition:
        if code not in self._decoded:
            self._decoded[code] = self._condition(code)
        return self._decoded[code]

    def _condition(self, code: int) -> Condition:
        position, rank, test = code >> 32, code >> 2 & RANK_MASK, code & 3
        name, levels = self.names[position], self.levels[position]
        if test < EQUAL:
            return bound_between(self.cases, name, test == ABOVE, levels[rank], levels[rank + 1])
        if test == UNEQUAL and self.sizes[position] == 2:
            test, rank = EQUAL, 1 - rank
        return Comparison(
            name, "=" if test == EQUAL else "!=", self.cases.attributes[name].value(levels[rank])
        )


def bound_between(cases: Cases, name: str, above: bool, low: float, high: float) -> Condition:
    """The `>` or `<=` that parts two neighbouring values; on a column of 0 and 1, `= 1` or `= 0`."""
    attribute, column, operator = cases.attributes[name], cases.columns[name], ">" if above else "<="
    if attribute.kind == "ordinal":
        return Comparison(name, operator, attribute.value(low))
    if (low, high) == (0, 1) and ((column == 0) | (column == 1) | np.isnan(column)).all():
        return Comparison(name, "=", 1.0 if above else 0.0)
    return Comparison(name, operator, shortest_between(low, high))


def shortest_between(low: float, high: float) -> float:
    """The shortest decimal that is at least `low` and below `high`; of several, the most central."""
    low, high = float(low), float(high)
    if low <= 0 < high:
        return 0.0
    middle, place = low / 2 + high / 2, math.floor(math.log10(min(high - low, 1e307))) + 1
    # At most one multiple of a step wider than the gap fits, and any shorter decimal is that same number.
    for power in range(place, place - 3, -1):
        nearest = round(middle, -power)
        for shift in (0, -1, 1):
            if low <= (near := round(nearest + shift * 10.0**power, -power)) < high:
                return near
    return low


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
    levels: np.ndarray,
    sizes: np.ndarray,
    ordered: np.ndarray,
    most_cuts: int,
    tails: bool,
    rounded: bool,
    conditions: np.ndarray,
    first: np.ndarray,
) -> None:
    """List the conditions that the search may use. Each attribute's first column is `it is known`."""
    column = 0
    counts, is_round = np.empty(ranks.shape[1] + 1, np.int64), np.empty(ranks.shape[1], np.bool_)
    for attribute in range(ranks.shape[0]):
        size = sizes[attribute]
        for rank in range(size + 1):
            counts[rank] = 0
        for rank in ranks[attribute]:
            counts[rank + 1] += 1
        if rounded and ordered[attribute] and size:
            mark_round_cuts(levels[attribute, :size], counts[1 : size + 1], most_cuts, is_round)
        first[attribute] = column
        conditions[column] = attribute << 32 | max(size - 1, 0) << 2 | AT_MOST
        column += 1
        known, below, cuts_passed, last_beyond = ranks.shape[1] - counts[0], 0, 0, 0
        for rank in range(size - ordered[attribute]):
            below += counts[rank + 1]
            if not ordered[attribute]:
                wanted = counts[rank + 1] > 1 or size <= most_cuts
            elif rounded:
                wanted = is_round[rank]
            else:
                # Cut at each quantile, and on both sides of a value that fills one by itself.
                passed = below * (most_cuts + 1) // known
                wanted = size <= most_cuts + 1 or passed > cuts_passed or counts[rank + 2] * most_cuts > known
                cuts_passed = passed
                if tails:  # wherever the cases beyond have doubled or halved
                    beyond = min(below, known - below)
                    wanted |= beyond >= 4 and (beyond ^ last_beyond) > min(beyond, last_beyond)
                    last_beyond = beyond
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
