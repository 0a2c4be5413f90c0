"""A table as the kernels see it. It is encoded once; folds are masks over it."""

import math
from collections.abc import Iterable
from decimal import ROUND_HALF_EVEN, Decimal
from functools import cached_property

import numpy as np

from abml.data.cases import Cases
from abml.rules.condition import Condition
from abml.search.compiled import pack
from abml.search.encoding_kernels import (
    EQUAL,
    NO_CONDITION,
    RANK_MASK,
    choose_columns,
    fill_bits,
    fill_covers,
    rank_values,
)

Codes = tuple[int, ...]  # a rule's encoded conditions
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
        # Ranks spanned by two steps of the grid of thresholds; 0 where the search tries them all.
        self.reaches = (self.ordered & (self.sizes > most_cuts + 1)) * (2 * self.sizes // most_cuts)
        self.bits = np.zeros((len(self.everyone), len(self.conditions)), dtype=np.int64)
        fill_bits(self.ranks, self.conditions, self.first, self.bits)

    def usable(self, not_equal: bool) -> np.ndarray:
        """The candidates that say something. With two values, `!=` would only repeat the other's `=`."""
        usable = np.ones((len(self.conditions), 2), dtype=bool)
        owner = self.conditions >> 32
        usable[:, 1] = self.ordered[owner] | (not_equal & (self.sizes[owner] > 2))
        usable[self.first[:-1]] = False
        usable[self.sizes[owner] < 2] = False  # its only message would be that it is known
        return usable.ravel()

    def about(self, names: Iterable[str]) -> np.ndarray:
        """The candidates that test any of these attributes."""
        wanted = set(names)
        return np.array([name in wanted for name in self.names], dtype=bool)[self.conditions >> 32].repeat(2)

    def true_of(self, case: int) -> np.ndarray:
        passes = (self.bits[case >> 6] >> (case & 63) & 1).astype(bool)
        known = passes[self.first[self.conditions >> 32]]
        return np.column_stack([passes, known & ~passes]).ravel()

    def quartile_bounds(self, code: int) -> list[int]:
        """Bounds on the same attribute and in the same direction, at its quartiles; none for a category."""
        if code & 3 >= EQUAL:
            return []
        return [bound | code & 1 for bound in self._quartiles[code >> 32]]

    @cached_property
    def _quartiles(self) -> list[list[int]]:
        cuts = np.diff(self.first)[:, None] - 1
        return self.conditions[self.first[:-1, None] + (cuts > 0) + cuts * np.arange(1, 4) // 4].tolist()

    def covers(self, rules: np.ndarray) -> np.ndarray:
        covers = np.repeat(self.everyone[None], len(rules), axis=0)
        fill_covers(self.ranks, rules, covers)
        return covers

    def decode(self, rule: np.ndarray | list[int]) -> tuple[Condition, ...]:
        return tuple(map(self._condition, codes_of(np.asarray(rule))))

    def _condition(self, code: int) -> Condition:
        position, rank, test = code >> 32, code >> 2 & RANK_MASK, code & 3
        attribute, levels = self.attributes[position], self.levels[position]
        if test >= EQUAL or attribute.kind == "ordinal":
            return Condition(attribute.name, _OPERATORS[test], attribute.values[int(levels[rank])])
        return Condition(attribute.name, _OPERATORS[test], shortest_between(levels[rank], levels[rank + 1]))


def codes_of(rule: np.ndarray) -> Codes:
    return tuple(code for code in rule.tolist() if code != NO_CONDITION)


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
