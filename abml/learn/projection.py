"""Projection (Piironen and Vehtari): a few rules that give the reference model's probabilities.

They are fitted to those and not to the labels, so choosing among many candidates adds little noise.
"""

from typing import NamedTuple

import numpy as np

from abml.learn.forward import SATURATING, Quadratic, best_buy, take
from abml.learn.weights import LogOdds, curvature, newton, prior_log_odds
from abml.search.compiled import kernel
from abml.search.signs import SignTable, add_up, fill_column

_ROUNDS = 3  # of adding rules, at most
_TOLERANCE = 0.004  # in log-likelihood, per unit of the target's variance
_MOST_SIGNS = 100  # for one score, however much `detail` is asked for


class Candidates(NamedTuple):
    """The intercept, some whole rules, and after them all the signs."""

    rules: np.ndarray  # by cases; the first is the intercept's
    signs: SignTable
    prices: np.ndarray  # in log-likelihood: a row for weights above 0, and one for those below
    ridges: np.ndarray
    patience: float  # the more rules there are to read, the more a further one must gain
    trial_price: float  # a share of the price: some rules show their worth only beside later ones


class Choice(NamedTuple):
    """The candidates in use, from the intercept on. Each array has room to spare."""

    candidates: np.ndarray
    directions: np.ndarray  # 1 or -1
    weights: np.ndarray  # none below 0, but for the intercept's
    ridges: np.ndarray
    columns: np.ndarray  # by cases, each in its direction


class Projection:
    """Of one score."""

    def __init__(self, candidates: Candidates, target: np.ndarray) -> None:
        self._candidates, self._target = candidates, target
        self._tolerance = _TOLERANCE * target.sum() * (1 - target.mean())
        self._is_settled = False  # the last round changed so little that another would find nothing
        room = min(len(candidates.rules) + _MOST_SIGNS, len(candidates.ridges))
        directions, weights, ridges = np.ones((3, room))
        columns = np.empty((room, len(target)))
        self._choice, self._count = Choice(np.zeros(room, np.int64), directions, weights, ridges, columns), 1
        columns[0], weights[0], ridges[0] = 1, prior_log_odds(target), candidates.ridges[0]

    @property
    def scores(self) -> np.ndarray:
        return self._choice.weights[: self._count] @ self._choice.columns[: self._count]

    @property
    def weights(self) -> dict[int, float]:
        """By candidate."""
        candidates, directions, weights = (part[: self._count] for part in self._choice[:3])
        return dict(zip(candidates.tolist(), (directions * weights).tolist(), strict=True))

    def improve(self, offset: np.ndarray) -> None:
        """Add the rules that are worth their price, and drop those that no longer are."""
        if self._is_settled:
            return
        before = self._count
        self._count = _extend(self._candidates, self._choice, before, self._target, self.refit(offset))
        self._is_settled = self._count - before < 3
        if self._count > before:
            self._count = _prune(self._candidates, self._choice, self._count, self.refit(offset))

    def refit(self, offset: np.ndarray) -> np.ndarray:
        """Gives the cases' probabilities."""
        weights, ridges, columns = (part[: self._count] for part in self._choice[2:])
        return newton(columns, self._target, offset, ridges, np.zeros(self._count), weights, self._tolerance)


def project(projections: dict[str, Projection], odds: LogOdds) -> None:
    """Classes take turns, so that each needs rules only for what the others' leave open."""
    odds.start({conclusion: projection.scores for conclusion, projection in projections.items()})
    refits = 2 if odds.compete else 1
    for turn in range(_ROUNDS + refits):
        for conclusion, projection in projections.items():
            step = projection.improve if turn < _ROUNDS else projection.refit
            step(odds.offset(conclusion))
            if odds.compete:
                odds.set(conclusion, projection.scores)


@kernel
def _extend(offered: Candidates, choice: Choice, count: int, target: np.ndarray, chances: np.ndarray) -> int:
    """Add to the `count` chosen, by forward selection about their fit. Gives the new count."""
    size, room = len(offered.ridges), len(choice.candidates)
    variances, values = np.empty(len(target)), np.empty(len(target))
    for case, chance in enumerate(chances):
        variances[case], values[case] = chance * (1 - chance), target[case] - chance
    slopes, bends = _products(offered, values), _squares(offered, variances)
    quadratic = Quadratic(slopes, bends, offered.prices.copy(), np.empty((room, size)))
    before, of_ones = count, _products(offered, variances)
    for taken in range(room):
        if taken < before:
            place, candidate = taken, choice.candidates[taken]
            slopes[candidate] = 0  # it is fitted already
        else:
            candidate, worth = best_buy(quadratic)
            if worth <= _needed(count, offered.patience) * offered.trial_price:
                break
            place = count
            count += _choose(offered, choice, place, candidate, 1.0 if slopes[candidate] > 0 else -1.0)
        # Most cases share one value, and so are summed at once.
        column, direction = choice.columns[place], choice.directions[place]
        usual = _usual(column)
        for case, variance in enumerate(variances):
            values[case] = variance * (column[case] - usual)
        products = _products(offered, values)
        for other, product in enumerate(products):
            products[other] = direction * (product + usual * of_ones[other])
        take(quadratic, taken, candidate, products)
    return count


@kernel
def _usual(column: np.ndarray) -> float:
    """Of a rule's centred column: the value of the commoner side, which is the nearer to 0."""
    low = high = column[0]
    for value in column:
        low, high = min(low, value), max(high, value)
    return low if -low < high else high


@kernel
def _choose(offered: Candidates, choice: Choice, place: int, candidate: int, direction: float) -> bool:
    """Put a candidate after the chosen ones. A twin of one would only take half its weight, to spare the ridge."""
    column, whole = choice.columns[place], len(offered.rules)
    if candidate >= whole:
        fill_column(offered.signs, candidate - whole, column)
    for case in range(len(column)):
        column[case] = direction * (offered.rules[candidate, case] if candidate < whole else column[case])
    choice.candidates[place], choice.directions[place] = candidate, direction
    choice.weights[place], choice.ridges[place] = 0, offered.ridges[candidate]
    for earlier in range(place):
        for case in range(len(column)):
            if abs(choice.columns[earlier, case] - column[case]) > 1e-9:
                break
        else:
            return False
    return True


@kernel
def _prune(offered: Candidates, choice: Choice, count: int, chances: np.ndarray) -> int:
    """One by one, drop the rule that the others can best make up for. Gives the new count."""
    candidates, directions, weights, ridges, columns = choice
    inverse = np.linalg.inv(curvature(columns[:count], chances, ridges[:count]))
    dropped = np.zeros(count, np.bool_)
    for left in range(count - 1, 0, -1):
        gone, least = 0, _needed(left, offered.patience)
        for one in range(1, count):
            price = offered.prices[0 if directions[one] > 0 else 1, candidates[one]]
            worth = weights[one] * abs(weights[one]) / (2 * inverse[one, one] * price)
            if not dropped[one] and weights[one] <= SATURATING and worth < least - 1e-6 * abs(least):
                gone, least = one, worth
        if not gone:
            break
        dropped[gone] = True
        for one in range(count):
            if not dropped[one]:
                shift = inverse[gone, one] / inverse[gone, gone]
                weights[one] -= shift * weights[gone]
                for other in range(count):
                    inverse[one, other] -= shift * inverse[gone, other]
    kept = 0
    for one in range(count):
        if not dropped[one]:
            candidates[kept], directions[kept] = candidates[one], directions[one]
            weights[kept], ridges[kept] = weights[one], ridges[one]
            for case in range(columns.shape[1]):
                columns[kept, case] = columns[one, case]
            kept += 1
    return kept


@kernel
def _needed(rules: int, patience: float) -> float:
    """The multiple of its price that the last of so many rules must gain."""
    return 1 + (rules / patience) ** 2


@kernel
def _products(offered: Candidates, values: np.ndarray) -> np.ndarray:
    """For each candidate, the sum over the cases of its column times their value."""
    sums = np.empty(len(offered.ridges) + 1)
    add_up(offered.signs, values, 1, sums[len(offered.rules) :])
    for rule, product in enumerate(offered.rules @ values):
        sums[rule] = product
    return sums[:-1]


@kernel
def _squares(offered: Candidates, variances: np.ndarray) -> np.ndarray:
    """Each candidate's second derivative, with its ridge."""
    sums = np.zeros(len(offered.ridges) + 1)
    add_up(offered.signs, variances, 2, sums[len(offered.rules) :])
    for rule in range(len(offered.rules)):
        for case, variance in enumerate(variances):
            sums[rule] += offered.rules[rule, case] * offered.rules[rule, case] * variance
    for candidate, ridge in enumerate(offered.ridges):
        sums[candidate] += ridge
    return sums[:-1]
