"""Reasons made of others: so many of a list, and either or both of a left and right pair."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from abml.data.attributes import Attribute, text_key
from abml.data.cases import Cases
from abml.data.quoting import quote_name
from abml.data.sides import describe
from abml.data.words import values_of
from abml.errors import listing
from abml.rules.condition import Comparison, Condition, Reason, Tendency, attributes_of

OF, EITHER, BOTH = "of", "either", "both"

_SIDE_WORDS = {EITHER: "on either side", BOTH: "on both sides"}


@dataclass(frozen=True)
class AtLeast(Condition):
    """`2 of (a, b, c)`: true once two hold, false once two cannot, and otherwise unknown."""

    count: int
    parts: tuple[Condition, ...]

    @classmethod
    def of(cls, count: int, parts: Sequence[Condition]) -> "AtLeast":
        return AtLeast(parts[0].attribute, OF, count, tuple(parts))

    @property
    def attributes(self) -> tuple[str, ...]:
        return attributes_of(self.parts)

    @property
    def subject(self) -> str:
        return str(self)

    @property
    def shape(self) -> Hashable:
        return frozenset(part.shape for part in self.parts)

    @property
    def thresholds(self) -> tuple[float, ...]:
        return tuple(edge for part in self.parts for edge in part.thresholds)

    def thresholds_on(self, name: str) -> tuple[float, ...]:
        return tuple(edge for part in self.parts for edge in part.thresholds_on(name))

    @property
    def thresholds_suffice(self) -> bool:
        return all(part.thresholds_suffice for part in self.parts)

    @property
    def asks_for_gaps(self) -> bool:
        return any(part.asks_for_gaps for part in self.parts)

    def holds(self, cases: Cases) -> np.ndarray:
        return self._enough(part.holds(cases) for part in self.parts)

    def is_unknown(self, cases: Cases) -> np.ndarray:
        certain, possible = self.allowing_for(cases, {})
        return possible & ~certain

    def allowing_for(self, cases: Cases, doubted: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        certain, possible = zip(*(part.allowing_for(cases, doubted) for part in self.parts), strict=True)
        return self._enough(certain), self._enough(possible)

    def places(self, cases: Cases) -> list[np.ndarray]:
        return [place for part in self.parts for place in part.places(cases)]

    def facts(self, cases: Cases, row: int) -> str:
        case, verdicts = cases.take([row]), []
        failing = [part for part in self.parts if not part.holds(case)[0]]
        for part in failing:
            verdicts.append(f"{part} {'is unknown' if part.is_unknown(case)[0] else 'fails'}")
        held = f"{len(self.parts) - len(failing)} of the {self.count} needed"
        return f"{values_of(attributes_of(failing), cases, row)} ({listing(verdicts)}; that leaves {held})"

    def with_categories(self, rename: Callable[[str, str], str]) -> Self:
        return replace(self, parts=tuple(part.with_categories(rename) for part in self.parts))

    def spelled_out(self, attributes: Mapping[str, Attribute]) -> Self:
        return replace(self, parts=tuple(part.spelled_out(attributes) for part in self.parts))

    def words(self, attributes: Mapping[str, Attribute]) -> str:
        amount = "all" if self.count == len(self.parts) else f"at least {self.count}"
        return f"{amount} of ({'; '.join(part.words(attributes) for part in self.parts)})"

    def __str__(self) -> str:
        return f"{self.count} of ({', '.join(map(str, self.parts))})"

    def _enough(self, masks: Iterable[np.ndarray]) -> np.ndarray:
        return np.sum(list(masks), axis=0) >= self.count


class Pair(NamedTuple):
    """`either rigidity` or `both rigidity`."""

    word: str
    name: str
    left: str
    right: str
    quoted: bool = False  # so that it is not taken for a column called `either rigidity`

    def text(self, left: Reason) -> str:
        """Of the pair, what is said of its left side."""
        name = quote_name(self.name)
        name = f"`{name}`" if self.quoted and name == self.name else name
        return f"{self.word} {name}{_predicate(left)}"

    def words(self, left: Reason, attributes: Mapping[str, Attribute]) -> str:
        sides = [replace(attributes[name], unit="") for name in (self.left, self.right)]
        meaning = describe(*sides).rstrip(" .,") or self.name.replace("_", " ")
        one = replace(attributes[self.left], description=f"{meaning} {_SIDE_WORDS[self.word]}")
        return left.words({self.left: one})


@dataclass(frozen=True)
class Sided(AtLeast):
    """`either rigidity > 0` or `both rigidity > 0`. Its parts are the left side's and the right's."""

    pair: Pair

    @classmethod
    def on(cls, pair: Pair, left: Condition, right: Condition) -> "Sided":
        return cls(pair.left, pair.word, 1 if pair.word == EITHER else 2, (left, right), pair)

    @property
    def subject(self) -> str:
        return self.pair.name

    @property
    def side(self) -> int:
        return self.parts[0].side

    @property
    def shape(self) -> Hashable:
        return (self.pair.word, self.attributes, self.side) if self.side else self

    def words(self, attributes: Mapping[str, Attribute]) -> str:
        return self.pair.words(self.parts[0], attributes) if self._is_even else super().words(attributes)

    def __str__(self) -> str:
        return self.pair.text(self.parts[0]) if self._is_even else super().__str__()

    @property
    def _is_even(self) -> bool:
        """It is not, once a value that is private on one side has been given a stand-in."""
        return len({text_key(_predicate(part)) for part in self.parts}) == 1


@dataclass(frozen=True)
class SidedTendency(Tendency):
    """`either rigidity is high`: the learner picks one threshold for the two sides."""

    pair: Pair

    @property
    def attributes(self) -> tuple[str, ...]:
        return self.pair.left, self.pair.right

    @property
    def subject(self) -> str:
        return self.pair.name

    @property
    def shape(self) -> Hashable:
        return self.pair.word, self.attributes, self.side

    def measure(self, cases: Cases) -> np.ndarray:
        left, right = (cases.columns[name] * self.side for name in self.attributes)
        return (np.fmax if self.pair.word == EITHER else np.minimum)(left, right) * self.side

    def settled(self, bound: Condition) -> Condition:
        if not bound.side:  # the measure has only 0 and 1, which need not be so of each side
            bound = Comparison(self.attribute, ">" if self.side > 0 else "<=", 0.0)
        return Sided.on(self.pair, bound, replace(bound, attribute=self.pair.right))

    def words(self, attributes: Mapping[str, Attribute]) -> str:
        return self.pair.words(Tendency(self.attribute, self.operator), attributes)

    def __str__(self) -> str:
        return self.pair.text(Tendency(self.attribute, self.operator))


def _predicate(reason: Reason) -> str:
    return str(reason).removeprefix(quote_name(reason.attribute))
