"""A table as the kernels see it. It is encoded once; folds are masks over it."""

import math
from collections.abc import Iterable
from decimal import ROUND_HALF_EVEN, Decimal

import numpy as np

from abml.data.cases import Cases
from abml.rules.condition import Comparison, Condition
from abml.search.compiled import pack
from abml.search.encoding_kernels import (
    EQUAL,
    NO_CONDITION,
    RANK_MASK,
    UNEQUAL,
    choose_columns,
    fill_bits,
    rank_values,
)

_OPERATORS = ("<=", ">", "=", "!=")


class Encoding:
    """The search may use each column of `bits` as it is or negated; candidate `2 * column + negated`.

    Ranks are 16-bit, so it takes at most 32,767 cases.
    """

    def __init__(self, cases: Cases, names: Iterable[str], most_cuts: int) -> None:
        self.names = sorted(names)  # ties are broken by position, which must not depend on column order
        self.attributes = [cases.attributes[name] for name in self.names]
        self.length = len(cases)
        self.everyone = pack(np.ones(self.length, dtype=bool))
        self.ordered = np.array([attribute.kind != "category" for attribute in self.attributes], dtype=bool)

        values = np.array([cases.columns[name] for name in self.names], dtype=float).reshape(-1, self.length)
        self.ranks = np.empty(values.shape, dtype=np.int16)
        self.levels = np.empty_like(values)
        self.sizes = np.empty(len(values), dtype=np.int64)
        # Sorting is several times quicker without NaN.
        order = np.argsort(np.where(np.isnan(values), np.inf, values), axis=1)
        rank_values(values, order, self.ranks, self.levels, self.sizes)

        conditions = np.empty(self.sizes.sum() + len(values), dtype=np.int64)
        self.first = np.empty(len(values) + 1, dtype=np.int64)
        choose_columns(self.ranks, self.sizes, self.ordered, most_cuts, conditions, self.first)
        self.conditions = conditions[: self.first[-1]].copy()
        self.bits = np.zeros((len(self.everyone), len(self.conditions)), dtype=np.int64)
        self.bins = np.full(values.shape, len(self.conditions), dtype=np.uint32)  # unknown is past the last
        fill_bits(self.ranks, self.conditions, self.first, self.bits, self.bins)
        self.owners = self.conditions >> 32  # each column's attribute
        self._decoded: dict[int, Condition] = {}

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

    def true_of(self, case: int) -> np.ndarray:
        passes = (self.bits[case >> 6] >> (case & 63) & 1).astype(bool)
        known = passes[self.first[self.owners]]
        return np.column_stack([passes, known & ~passes]).ravel()

    def decode(self, rule: np.ndarray) -> tuple[Condition, ...]:
        return tuple(self._remembered(code) for code in rule.tolist() if code != NO_CONDITION)

    def condition(self, candidate: int) -> Condition:
        return self._remembered(int(self.conditions[candidate >> 1]) + (candidate & 1))

    def _remembered(self, code: int) -> Condition:
        if code not in self._decoded:
            self._decoded[code] = self._condition(code)
        return self._decoded[code]

    def _condition(self, code: int) -> Condition:
        position, rank, test = code >> 32, code >> 2 & RANK_MASK, code & 3
        attribute, levels = self.attributes[position], self.levels[position]
        if test == UNEQUAL and self.sizes[position] == 2:
            test, rank = EQUAL, 1 - rank
        if test >= EQUAL or attribute.kind == "ordinal":
            return Comparison(attribute.name, _OPERATORS[test], attribute.values[int(levels[rank])])
        if self.sizes[position] == 2 and (levels[0], levels[1]) == (0, 1):
            return Comparison(attribute.name, "=", float(test))  # at most 0 is `= 0`, and above it `= 1`
        return Comparison(attribute.name, _OPERATORS[test], shortest_between(levels[rank], levels[rank + 1]))


def shortest_between(low: float, high: float) -> float:
    """The shortest decimal that is at least `low` and below `high`; of several, the most central."""
    if low <= 0 < high:
        return 0.0
    middle = Decimal(low / 2 + high / 2)
    place = math.floor(math.log10(min(high - low, 1e308))) + 1
    best = float(low)
    # At most one multiple of a step wider than the gap fits, and any shorter decimal is that same number.
    for step in (Decimal(1).scaleb(place - finer) for finer in range(3)):
        nearest = (middle / step).to_integral_value(ROUND_HALF_EVEN)
        fitting = [n for shift in (0, -1, 1) if low <= (n := float((nearest + shift) * step)) < high]
        if fitting:
            return fitting[0]
    return best
