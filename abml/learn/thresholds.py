"""Exact thresholds for `is high` and `is low`."""

from collections.abc import Sequence

import numpy as np

from abml.data.cases import Cases
from abml.rules.condition import Comparison, Condition, Reason, Tendency, all_hold
from abml.search.encoding import bound_between
from abml.search.kernels import best_cuts


class OpenReasons:
    """An argument's reasons, of which some may leave their threshold to the learner."""

    def __init__(
        self, reasons: Sequence[Reason], cases: Cases, row: int | None, most_covered: float = 1.0
    ) -> None:
        self.reasons = tuple(reasons)
        self.bounds = {r: OpenBound(r, cases, row, most_covered) for r in reasons if isinstance(r, Tendency)}
        self._fixed = all_hold([reason for reason in reasons if isinstance(reason, Condition)], cases)
        self._ranks = np.array([bound.ranks(cases) for bound in self.bounds.values()], dtype=np.int64)
        self._choices = np.array([bound.choices for bound in self.bounds.values()], dtype=np.int64)

    def settled(self, train: np.ndarray, positive: np.ndarray, m: float) -> tuple[Condition, ...]:
        """With the thresholds of best m-estimate on the `train` cases; `m` may be BY_LIKELIHOOD."""
        cuts = np.empty(len(self.bounds), dtype=np.int64)
        if self.bounds:
            best_cuts(self._ranks, self._choices, self._fixed, train, positive, float(m), cuts)
        chosen = map(OpenBound.condition, self.bounds.values(), cuts.tolist())
        return tuple(r if isinstance(r, Condition) else next(chosen) for r in self.reasons)


class OpenBound:
    """The thresholds open to `is high` or `is low`: cut 0 just keeps the argued case, or else the most extreme."""

    def __init__(self, reason: Tendency, cases: Cases, row: int | None, most_covered: float) -> None:
        self._attribute, self._high = cases.attributes[reason.attribute], reason.side > 0
        self._reason, self._sign = reason, -1.0 if self._high else 1.0
        self._cases = cases.with_column(self._attribute, reason.measure(cases))
        column = reason.measure(cases) * self._sign
        known = np.sort(column[~np.isnan(column)])
        levels = np.unique(known if row is None else known[known >= column[row]])
        loosest = known[min(int(most_covered * len(known)), len(known) - 1)]
        levels = levels[: max(2, np.searchsorted(levels, loosest) + 1)]
        # Where nothing lies beyond the case among these cases, its own value is the threshold.
        self._levels = levels if len(levels) > 1 else np.append(levels, np.inf)
        self.choices = len(self._levels) - 1
        self._conditions: dict[int, Condition] = {}

    def ranks(self, cases: Cases) -> np.ndarray:
        """The first cut that each case passes; beyond the last for an unknown value."""
        return np.searchsorted(self._levels, self._reason.measure(cases) * self._sign)

    def passed(self, cases: Cases) -> np.ndarray:
        """The share of the thresholds that each case passes: what the reason says before one is picked."""
        passed = np.maximum(1 - self.ranks(cases) / self.choices, 0)
        return np.where(np.isnan(self._reason.measure(cases)), np.nan, passed)

    def condition(self, cut: int) -> Condition:
        if cut not in self._conditions:  # folds mostly agree
            bound = self._condition(*(self._levels[cut : cut + 2] * self._sign).tolist())
            self._conditions[cut] = self._reason.settled(bound)
        return self._conditions[cut]

    def _condition(self, inside: float, outside: float) -> Condition:
        attribute, operator = self._attribute, ">=" if self._high else "<="
        if attribute.kind == "ordinal" or np.isinf(outside):
            return Comparison(attribute.name, operator, attribute.value(inside))
        return bound_between(self._cases, attribute.name, self._high, *sorted((inside, outside)))
