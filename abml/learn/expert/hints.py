"""Reasons that the table suggests for shedding an argument's counter-examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from abml.data.cases import Cases
from abml.learn.constants import MOST_HINTED_CASES, MOST_HINTS, Constants
from abml.learn.expert.thresholds import OpenReasons
from abml.rules.argument import Argument
from abml.rules.condition import Comparison, Condition, Reason, all_hold, attributes_of
from abml.search.encoding import bound_between
from abml.search.kernels import BY_LIKELIHOOD

_OPERATORS = ("=", ">", "<=")


@dataclass(frozen=True, eq=False)
class Hints:
    cases: Cases
    positive: np.ndarray
    barred: set[str]
    is_allowed: Callable[[Condition], bool]
    row: int
    argument: Argument

    def offered(self, covered: np.ndarray) -> list[Condition]:
        """The reason that would exclude most counter-examples among these cases, then the best bargains.

        Each is the loosest that is true of the case and false of all those that differ from it that way.
        """
        rights, wrongs = covered & self.positive, covered & ~self.positive
        names = sorted(self.cases.attributes.keys() - self.barred - set(attributes_of(self.argument.despite)))
        if not names or not wrongs.any():
            return []
        rows = np.concatenate([[self.row], np.flatnonzero(wrongs), np.flatnonzero(rights)])
        values = np.array([self.cases.columns[name][rows] for name in names])
        own, wrong, right = np.split(values, [1, 1 + wrongs.sum()], axis=1)
        is_category = np.array([self.cases.attributes[name].kind == "category" for name in names])
        below, above = wrong < own, wrong > own
        floors = np.where(below, wrong, -np.inf).max(axis=1, keepdims=True)
        ceilings = np.where(above, wrong, np.inf).min(axis=1, keepdims=True)
        # Attributes by operators. A gap excludes a counter-example too, but is no reason to prefer the attribute.
        shed = np.stack([below | above, below, above], axis=1).sum(axis=2)
        shed *= np.column_stack([is_category, ~is_category, ~is_category])
        lost = (~np.stack([right == own, right > floors, right < ceilings], axis=1)).sum(axis=2)
        ranked = np.lexsort((lost.ravel(), -shed.ravel()))[: np.count_nonzero(shed)]
        # Among many counter-examples, what excludes them all leaves little of the rule; so the others weigh both.
        bargains = (lost / max(rights.sum(), 1) - shed / wrongs.sum()).ravel()[ranked[1:]]
        ranked[1:] = ranked[1:][np.argsort(bargains, kind="stable")]
        conditions = (
            self._condition(names[attribute], _OPERATORS[test], floors[attribute, 0], ceilings[attribute, 0])
            for attribute, test in (divmod(best, len(_OPERATORS)) for best in ranked.tolist())
        )
        return list(islice(filter(self.is_allowed, conditions), MOST_HINTS))

    def taken(self) -> tuple[Reason, ...]:
        """The argument's reasons that do just what a hint after the earlier ones would, whether or not it was read."""
        because = self.argument.because
        # In a long table a hint owes little to luck, and is slow to work out again.
        if len(because) < 2 or len(self.cases) > MOST_HINTED_CASES:
            return ()
        covers = [self._covered(because[: count + 1]) for count in range(len(because))]
        steps = zip(because[1:], pairwise(covers), strict=True)
        return tuple(reason for reason, (before, after) in steps if self._follows_hint(reason, before, after))

    def _follows_hint(self, reason: Reason, before: np.ndarray, after: np.ndarray) -> bool:
        return any(
            hint.attributes == reason.attributes and ((before & hint.holds(self.cases)) == after).all()
            for hint in self.offered(before)
        )

    def _covered(self, reasons: Sequence[Reason]) -> np.ndarray:
        everyone = np.ones(len(self.cases), dtype=bool)
        opened = OpenReasons(reasons, self.cases, self.row, Constants.most_covered)
        return all_hold(opened.settled(everyone, self.positive, BY_LIKELIHOOD), self.cases)

    def _condition(self, name: str, operator: str, floor: float, ceiling: float) -> Condition:
        column = self.cases.columns[name]
        if operator == "=":
            return Comparison(name, "=", self.cases.show(name, self.row))
        above = operator == ">"
        gap = (floor, column[column > floor].min()) if above else (column[column < ceiling].max(), ceiling)
        return bound_between(self.cases, name, above, *gap)
