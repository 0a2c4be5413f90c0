"""Reasons and conditions. Each kind knows what it reads, where it holds, and how it is written and said."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from abml.data.attributes import Attribute, number_text
from abml.data.cases import Cases
from abml.data.quoting import COMPARISONS, quote_name, quote_value
from abml.data.words import attribute_words, is_yes_or_no, value_words, values_of

FALSE, TRUE, UNKNOWN = range(3)  # what a rule can be of a case; a boolean stands for the first two
HIGH, LOW = "is high", "is low"
IN, NOT_IN = "in", "not in"

_SIDES = {">": 1, ">=": 1, HIGH: 1, "<": -1, "<=": -1, LOW: -1}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_OPERATOR_WORDS = {
    "=": "is",
    "!=": "is known and is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}


@dataclass(frozen=True)
class Reason:
    """Something that an expert can say of a case. As text, it parses back to itself."""

    attribute: str  # where it reads several, only the first
    operator: str

    @property
    def attributes(self) -> tuple[str, ...]:
        """All that it reads."""
        return (self.attribute,)

    @property
    def subject(self) -> str:
        """The name that it goes by."""
        return self.attribute

    @property
    def side(self) -> int:
        """1 if it asks for high values, -1 for low ones, and otherwise 0."""
        return _SIDES.get(self.operator, 0)

    @property
    def shape(self) -> Hashable:
        """What stays the same when a threshold moves."""
        return (self.attribute, self.side) if self.side else self

    def stands_for(self, condition: "Condition") -> bool:
        """Whether this is what became that condition of its rule."""
        return self == condition

    def can_be_said_of(self, cases: Cases, row: int) -> bool:
        raise NotImplementedError

    def facts(self, cases: Cases, row: int) -> str:
        """What a case has, to show why this cannot be said of it."""
        return values_of(self.attributes, cases, row)

    def spelled_out(self, attributes: Mapping[str, Attribute]) -> Self:
        """The same, in words that keep their meaning among these attributes, which may have come later."""
        return self

    def with_categories(self, rename: Callable[[str, str], str]) -> Self:
        """With each category that it names put through `rename`, which is given the attribute too."""
        return self

    def words(self, attributes: Mapping[str, Attribute]) -> str:
        """As a clinician would say it."""
        return f"{attribute_words(self.attribute, attributes)} {self.operator}"

    def __str__(self) -> str:
        return f"{quote_name(self.attribute)} {self.operator}"


@dataclass(frozen=True)
class Tendency(Reason):
    """`name is high` or `name is low`: the learner picks the threshold."""

    def stands_for(self, condition: "Condition") -> bool:
        flag = Comparison(self.attribute, "=", 1.0 if self.side > 0 else 0.0)  # 0 and 1 are tested with `=`
        return condition.shape == self.shape or condition == self.settled(flag)

    def measure(self, cases: Cases) -> np.ndarray:
        """What the threshold is to be compared with."""
        return cases.columns[self.attribute]

    def settled(self, bound: "Condition") -> "Condition":
        """What it becomes, given a bound on its measure under the name of its `attribute`."""
        return bound

    def can_be_said_of(self, cases: Cases, row: int) -> bool:
        measure = self.measure(cases) * self.side
        return bool((measure < measure[row]).any())

    def facts(self, cases: Cases, row: int) -> str:
        if np.isnan(self.measure(cases)[row]):
            return super().facts(cases, row)
        return f"{super().facts(cases, row)}, the {'lowest' if self.side > 0 else 'highest'} of all cases"


@dataclass(frozen=True)
class Condition(Reason):
    """A reason that is true, false or unknown of any case."""

    @property
    def thresholds(self) -> tuple[float, ...]:
        """The numbers at which its truth changes, whatever their attribute."""
        return ()

    def thresholds_on(self, name: str) -> tuple[float, ...]:
        return self.thresholds if name == self.attribute else ()

    @property
    def thresholds_suffice(self) -> bool:
        """Whether its truth changes nowhere else. That of `a > b` does."""
        return True

    @property
    def asks_for_gaps(self) -> bool:
        return False

    def holds(self, cases: Cases) -> np.ndarray:
        raise NotImplementedError

    def is_unknown(self, cases: Cases) -> np.ndarray:
        """Which cases lack the value that would settle it."""
        return np.isnan(cases.columns[self.attribute])

    def can_be_said_of(self, cases: Cases, row: int) -> bool:
        return bool(self.holds(cases)[row])

    def allowing_for(self, cases: Cases, doubted: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Where it surely holds and where it might, if the doubted cells could be anything."""
        holds, in_doubt = self.holds(cases), np.zeros(len(cases), dtype=bool)
        for name in doubted.keys() & self.attributes:
            in_doubt |= doubted[name]
        return holds & ~in_doubt, holds | self.is_unknown(cases) | in_doubt

    def places(self, cases: Cases) -> list[np.ndarray]:
        """Numbers for each case that change wherever its truth might: the side of each threshold, say."""
        signs = [np.sign(cases.columns[self.attribute] - edge) for edge in self.thresholds]
        return signs or [self.holds(cases)]


@dataclass(frozen=True)
class Comparison(Condition):
    """An unknown value passes none, not even `!=`."""

    value: float | str  # text for a category or an ordinal

    @property
    def thresholds(self) -> tuple[float, ...]:
        return () if isinstance(self.value, str) else (self.value,)

    @property
    def opposite(self) -> "Comparison":
        return replace(self, operator=_OPPOSITES[self.operator])

    def holds(self, cases: Cases) -> np.ndarray:
        column, values = cases.columns[self.attribute], cases.attributes[self.attribute].values
        cell = values.index(self.value) if isinstance(self.value, str) else self.value
        passes = COMPARISONS[self.operator](column, cell)
        return passes & ~np.isnan(column) if self.operator == "!=" else passes

    def with_categories(self, rename: Callable[[str, str], str]) -> Self:
        if not isinstance(self.value, str):
            return self
        return replace(self, value=rename(self.attribute, self.value))

    def words(self, attributes: Mapping[str, Attribute]) -> str:
        attribute, subject = attributes[self.attribute], attribute_words(self.attribute, attributes)
        if self.operator == "=" and is_yes_or_no(attribute):
            return f"{subject}: {value_words(self.value, attribute)}"
        return f"{subject} {_OPERATOR_WORDS[self.operator]} {value_words(self.value, attribute)}"

    def __str__(self) -> str:
        return f"{super().__str__()} {_written(self.value)}"


@dataclass(frozen=True)
class OneOf(Condition):
    """`name in (a, b)` or `name not in (a, b)`. An unknown value passes neither."""

    value: tuple[float | str, ...]

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(value for value in self.value if not isinstance(value, str))

    def holds(self, cases: Cases) -> np.ndarray:
        column, values = cases.columns[self.attribute], cases.attributes[self.attribute].values
        listed = np.isin(column, [values.index(one) if isinstance(one, str) else one for one in self.value])
        return listed if self.operator == IN else ~listed & ~np.isnan(column)

    def with_categories(self, rename: Callable[[str, str], str]) -> Self:
        renamed = (rename(self.attribute, one) if isinstance(one, str) else one for one in self.value)
        return replace(self, value=tuple(renamed))

    def words(self, attributes: Mapping[str, Attribute]) -> str:
        listed = ", ".join(value_words(one, attributes[self.attribute]) for one in self.value)
        verb = "is one of" if self.operator == IN else "is known and is none of"
        return f"{attribute_words(self.attribute, attributes)} {verb} ({listed})"

    def __str__(self) -> str:
        return f"{super().__str__()} ({', '.join(map(_written, self.value))})"


@dataclass(frozen=True)
class Missing(Condition):
    operator: str = "is missing"
    value = None

    @property
    def asks_for_gaps(self) -> bool:
        return True

    def holds(self, cases: Cases) -> np.ndarray:
        return np.isnan(cases.columns[self.attribute])

    def is_unknown(self, cases: Cases) -> np.ndarray:
        return np.zeros(len(cases), dtype=bool)

    def words(self, attributes: Mapping[str, Attribute]) -> str:
        return f"{attribute_words(self.attribute, attributes)} is unknown"


def _written(value: float | str) -> str:
    return quote_value(value) if isinstance(value, str) else number_text(value)


def attributes_of(reasons: Iterable[Reason]) -> tuple[str, ...]:
    """In the order in which they are first read."""
    return tuple(dict.fromkeys(name for reason in reasons for name in reason.attributes))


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
