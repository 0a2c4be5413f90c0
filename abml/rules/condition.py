"""A test of one attribute."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from abml.data.attributes import number_text
from abml.data.cases import Cases
from abml.data.quoting import COMPARISONS, quote_name, quote_value

MISSING = "is missing"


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
