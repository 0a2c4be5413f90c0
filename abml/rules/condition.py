"""A test of one attribute."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from abml.data.attributes import number_text
from abml.data.cases import Cases
from abml.data.quoting import COMPARISONS, quote_name, quote_value

MISSING = "is missing"
FALSE, TRUE, UNKNOWN = range(3)  # what a rule can be of a case; a boolean stands for the first two


@dataclass(frozen=True)
class Condition:
    """`value` is a float for a number, text for a category or an ordinal, and None for `is missing`."""

    attribute: str
    operator: str
    value: float | str | None = None

    def holds(self, cases: Cases) -> np.ndarray:
        """Which cases pass. An unknown value passes nothing but `is missing`."""
        column = cases.columns[self.attribute]
        if self.value is None:
            return np.isnan(column)
        values = cases.attributes[self.attribute].values
        passes = COMPARISONS[self.operator](
            column, values.index(self.value) if isinstance(self.value, str) else self.value
        )
        return passes & ~np.isnan(column) if self.operator == "!=" else passes

    def is_unknown(self, cases: Cases) -> np.ndarray:
        """Which cases lack the value that would settle it."""
        return np.isnan(cases.columns[self.attribute]) & (self.value is not None)

    def stands_for(self, condition: "Condition") -> bool:
        """As a reason, whether this is what became that condition of its rule."""
        return self == condition

    def __str__(self) -> str:
        name = quote_name(self.attribute)
        if self.value is None:
            return f"{name} {self.operator}"
        value = quote_value(self.value) if isinstance(self.value, str) else number_text(self.value)
        return f"{name} {self.operator} {value}"


def all_hold(conditions: Iterable[Condition], cases: Cases) -> np.ndarray:
    covered = np.ones(len(cases), dtype=bool)
    for condition in conditions:
        covered &= condition.holds(cases)
    return covered


def truth_of(conditions: Iterable[Condition], cases: Cases) -> np.ndarray:
    """For each case: TRUE if all hold, FALSE if a known value fails one, and otherwise UNKNOWN."""
    certain, possible = np.ones((2, len(cases)), dtype=bool)
    for condition in conditions:
        holds = condition.holds(cases)
        certain &= holds
        possible &= holds | condition.is_unknown(cases)
    return as_truth(certain, possible)


def truth_of_each(conjunctions: Iterable[Iterable[Condition]], cases: Cases) -> np.ndarray:
    """A row of `truth_of` for each conjunction, and a column for each case even if there is no row."""
    rows = [truth_of(conditions, cases) for conditions in conjunctions]
    return np.array(rows, dtype=np.uint8).reshape(len(rows), len(cases))


def as_truth(certain: np.ndarray, possible: np.ndarray) -> np.ndarray:
    return certain + np.uint8(UNKNOWN) * (possible & ~certain)
