"""Thresholds for `is high` and `is low`."""

from collections.abc import Sequence

import numpy as np

from abml.data.cases import Cases
from abml.rules.condition import Comparison, Condition, Reason, Tendency, all_hold
from abml.search.encoding import bound_between
from abml.search.kernels import best_cuts
from abml.search.round_numbers import mark_round_cuts


class OpenReasons:
    """An argument's reasons, of which some may leave their threshold to the learner."""

    def __init__(
        self,
        reasons: Sequence[Reason],
        cases: Cases,
        row: int | None,
        most_covered: float,
        round_cuts: int = 0,
    ) -> None:
        self.reasons = tuple(reasons)
        tendencies = (reason for reason in reasons if isinstance(reason, Tendency))
        self.bounds = {one: OpenBound(one, cases, row, most_covered, round_cuts) for one in tendencies}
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

    def __init__(
        self, reason: Tendency, cases: Cases, row: int | None, most_covered: float, round_cuts: int
    ) -> None:
        """With `round_cuts`, only the round numbers near so many quantiles are open."""
        self._attribute, self._high = cases.attributes[reason.attribute], reason.side > 0
        self._reason, self._sign = reason, -1.0 if self._high else 1.0
        self._cases = cases.with_column(self._attribute, reason.measure(cases))
        column = reason.measure(cases) * self._sign
        levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        cuts = np.arange(0 if row is None else np.searchsorted(levels, column[row]), len(levels))
        if round_cuts and (is_round := self._round(levels, counts, round_cuts)[cuts]).any():
            cuts = cuts[is_round]
        most = min(int(most_covered * counts.sum()), counts.sum() - 1)
        cuts = cuts[: max(np.count_nonzero(counts.cumsum()[cuts] <= most), 1)]
        # Where nothing lies beyond the case among these cases, its own value is the threshold.
        self._inside, self._outside = levels[cuts], np.append(levels[1:], np.inf)[cuts]
        self.choices = len(cuts)
        self._conditions: dict[int, Condition] = {}

    def ranks(self, cases: Cases) -> np.ndarray:
        """The first cut that each case passes; beyond the last for an unknown value."""
        return np.searchsorted(self._inside, self._reason.measure(cases) * self._sign)

    def passed(self, cases: Cases) -> np.ndarray:
        """The share of the thresholds that each case passes: what the reason says before one is picked."""
        return np.where(np.isnan(self._reason.measure(cases)), np.nan, 1 - self.ranks(cases) / self.choices)

    def condition(self, cut: int) -> Condition:
        if cut not in self._conditions:  # folds mostly agree
            bound = self._condition(self._inside.item(cut) * self._sign, self._outside.item(cut) * self._sign)
            self._conditions[cut] = self._reason.settled(bound)
        return self._conditions[cut]

    def _round(self, levels: np.ndarray, counts: np.ndarray, most: int) -> np.ndarray:
        """Masks the levels after which the learner's own rules are cut, so that the two share their thresholds."""
        order, is_round = slice(None, None, int(self._sign)), np.empty(len(levels), dtype=bool)
        mark_round_cuts(levels[order] * self._sign, counts[order].copy(), most, is_round)
        return np.append(is_round[:-1][order], False)

    def _condition(self, inside: float, outside: float) -> Condition:
        attribute, operator = self._attribute, ">=" if self._high else "<="
        if attribute.kind == "ordinal" or np.isinf(outside):
            return Comparison(attribute.name, operator, attribute.value(inside))
        return bound_between(self._cases, attribute.name, self._high, *sorted((inside, outside)))
