"""Moving a searched rule's conditions to where they fit best: exact bounds, sets of values, and none to spare."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.data.cases import Cases
from abml.learn.constants import FEWEST_BEHIND_A_VALUE, MOST_LISTED, Constants
from abml.learn.logistic import expit
from abml.rules.condition import IN, NOT_IN, Comparison, Condition, OneOf, all_hold
from abml.search.compiled import kernel
from abml.search.encoding import bound_between
from abml.search.round_numbers import roundest


class Move(NamedTuple):
    condition: Condition
    benefit: float  # over having no such condition. Only known values count, so a gap is never the reason


@dataclass(frozen=True, eq=False)
class Polisher:
    """`gains` say how much likelier the label of each of the `rows` is if the rule covers it, as a logarithm."""

    cases: Cases
    rows: np.ndarray
    min_cases: int
    not_equal: bool
    rounding: float = Constants.rounding  # what a round threshold may lose against the best one

    def polished(
        self, conditions: tuple[Condition, ...], gains: np.ndarray, price: float = -math.inf
    ) -> tuple[Condition, ...]:
        """Each condition in turn at its best, given the others; or left out, if it is not worth its `price`."""
        # One set of values says all that several conditions on a category do.
        kept = list({c.attribute if self._is_category(c) else c: c for c in conditions}.values())
        for condition in tuple(kept):
            place = kept.index(condition)
            others = kept[:place] + kept[place + 1 :]
            move = self.best_move(condition, others, gains)
            if others and (move.benefit < price or move.condition in others):
                del kept[place]
            else:
                kept[place] = move.condition
        return tuple(kept)

    def best_move(self, condition: Condition, others: Iterable[Condition], gains: np.ndarray) -> Move:
        """The best bound on the same side of the same attribute or, for a category, the best of its values."""
        name = condition.attribute
        if self._is_category(condition):
            return self.best_values(name, others, gains) or Move(condition, 0.0)
        values, gains = self._known(name, others, gains)
        above = condition.side > 0 if condition.side else condition.thresholds == (1,)
        order = values.argsort()
        low, high, benefit = best_cut(
            values[order].astype(float), gains[order], above, self.min_cases, self.rounding
        )
        if low == high:
            return Move(condition, 0.0)
        return Move(bound_between(self.cases, name, above, low, high), benefit)

    def best_values(self, name: str, others: Iterable[Condition], gains: np.ndarray) -> Move | None:
        """Of a category: one value or a set of them, to have or to lack."""
        values, (cells, gains) = self.cases.attributes[name].values, self._known(name, others, gains)
        positions = cells.astype(np.intp)
        counts, sums = np.bincount(positions).tolist(), np.bincount(positions, gains).tolist()
        listable = [at for at, count in enumerate(counts) if count >= FEWEST_BEHIND_A_VALUE]
        best_first, total = sorted(listable, key=sums.__getitem__, reverse=True), sum(sums)
        options = []
        for wanted, order in ((True, best_first), (False, best_first[::-1] if self.not_equal else [])):
            gain, covered = 0.0, 0
            for size, at in enumerate(order[: min(MOST_LISTED, len(values) - 1)], 1):
                gain, covered = gain + sums[at], covered + counts[at]
                benefit, left = (gain - total, covered) if wanted else (-gain, len(positions) - covered)
                if left >= self.min_cases:
                    worth = round(benefit - listing_cost(size, len(values)), 9)
                    options.append((worth, -size, wanted, order[:size]))
        if not options:
            return None
        worth, _, wanted, listed = max(options)
        if len(listed) == 1:
            return Move(Comparison(name, "=" if wanted else "!=", values[listed[0]]), worth)
        return Move(OneOf(name, IN if wanted else NOT_IN, tuple(values[at] for at in sorted(listed))), worth)

    def _is_category(self, condition: Condition) -> bool:
        return self.cases.attributes[condition.attribute].kind == "category"

    def _known(
        self, name: str, others: Iterable[Condition], gains: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The attribute's values and the gains, where it is known and the other conditions hold."""
        values = self.cases.columns[name][self.rows]
        inside = all_hold(others, self.cases)[self.rows] & ~np.isnan(values)
        return values[inside], gains[inside]

    def cost_of_sets(self, conditions: Iterable[Condition]) -> float:
        sets = [condition for condition in conditions if isinstance(condition, OneOf)]
        return sum(listing_cost(len(s.value), len(self.cases.attributes[s.attribute].values)) for s in sets)


def listing_cost(listed: int, values: int) -> float:
    """In log-likelihood: what picking so many of a category's values costs, beyond picking one."""
    return math.log(math.comb(values, listed)) - math.log(values)


def gains_of(labels: np.ndarray, scores: np.ndarray, weight: float, most: float) -> np.ndarray:
    """For each case, the change in log-likelihood if its log-odds rise by `weight`; at `most` so much either way."""
    gains = labels * weight - np.log1p(math.expm1(weight) * expit(scores))
    return np.minimum(np.maximum(gains, -most), most)


@kernel
def best_cut(
    values: np.ndarray, gains: np.ndarray, above: bool, least: int, rounding: float
) -> tuple[float, float, float]:
    """The neighbours among sorted `values` to cut between, and what the cases left out would have lost.

    The cases kept, `above` the cut or below it, gain most; or at a rounder cut, less than `rounding` below that.
    """
    size, total, below = len(values), 0.0, 0.0
    for gain in gains:
        total += gain
    kept, best = np.empty(size), -math.inf
    for place in range(size - 1):
        below += gains[place]
        is_cut = values[place] < values[place + 1] and (size - place - 1 if above else place + 1) >= least
        kept[place] = (total - below if above else below) if is_cut else -math.inf
        best = max(best, kept[place])
    low = high = 0.0
    choice = (-1.0, -math.inf)
    for place in range(size - 1):
        if kept[place] > best - rounding - 1e-9:
            option = (roundest(values[place], values[place + 1])[1], kept[place])
            if option > choice:
                low, high, choice = values[place], values[place + 1], option
    return low, high, choice[1] - total
