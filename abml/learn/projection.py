"""Projection (Piironen and Vehtari): a few rules that give the reference model's probabilities.

They are fitted to those and not to the labels, so choosing among many candidates adds little noise.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from abml.learn.forward import SATURATING, Bargain, best_bargains
from abml.learn.laplace import inverse_root
from abml.learn.weights import INTERCEPT_RIDGE, LogOdds, curvature, fit_weights, prior_log_odds
from abml.search.signs import Signs

_ROUNDS = 3  # of adding rules, at most
_TOLERANCE = 0.004  # in log-likelihood, per unit of the target's variance


class Candidates(NamedTuple):
    """Some whole rules, and after them all the signs."""

    rules: np.ndarray  # by cases
    signs: Signs
    prices: np.ndarray  # in log-likelihood: a row for weights above 0, and one for those below
    ridges: np.ndarray

    def column(self, candidate: int) -> np.ndarray:
        count = len(self.rules)
        return self.rules[candidate] if candidate < count else self.signs.column(candidate - count)

    def products(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate([values @ self.rules.T, self.signs.products(values)], axis=-1)

    def squares(self, values: np.ndarray) -> np.ndarray:
        return np.concatenate([self.rules**2 @ values, self.signs.squares(values)])


class Projection:
    """Of one score. The more rules there are to read, the more a further one must gain."""

    def __init__(self, candidates: Candidates, target: np.ndarray, patience: float) -> None:
        self._candidates, self._target, self._patience = candidates, target, patience
        self._is_settled = False  # the last round changed so little that another would find nothing
        self._chosen: list[Bargain] = []
        self._columns = np.ones((1, len(target)))  # the intercept's, then the chosen ones in their directions
        self._weights = np.array([prior_log_odds(target)])

    @property
    def scores(self) -> np.ndarray:
        return self._weights @ self._columns

    @property
    def intercept(self) -> float:
        return float(self._weights[0])

    @property
    def weights(self) -> dict[int, float]:
        """By candidate."""
        pairs = zip(self._chosen, self._weights[1:].tolist(), strict=True)
        return {chosen.column: chosen.direction * weight for chosen, weight in pairs}

    def improve(self, offset: np.ndarray) -> None:
        """Add the rules that are worth their price, and drop those that no longer are."""
        if self._is_settled:
            return
        before = len(self._chosen)
        for bargain in self._bargains(self.refit(offset)):
            if bargain.worth <= self._needed(len(self._chosen) + 1):
                break
            column = bargain.direction * self._candidates.column(bargain.column)
            # A twin in other words would only take half the weight, to spare the ridge.
            if np.abs(self._columns - column).max(axis=1).min() > 1e-9:
                self._chosen.append(bargain)
                self._columns = np.concatenate([self._columns, column[None]])
                self._weights = np.append(self._weights, 0)
        self._is_settled = len(self._chosen) - before < 3
        if len(self._chosen) > before:
            self._prune(self.refit(offset))

    def refit(self, offset: np.ndarray) -> np.ndarray:
        """Gives the cases' probabilities."""
        ridges, tolerance = self._ridges(), _TOLERANCE * self._target.sum() * (1 - self._target.mean())
        self._weights, chances = fit_weights(
            self._columns, self._target, offset, ridges, np.zeros_like(ridges), self._weights, tolerance
        )
        return chances

    def _ridges(self) -> np.ndarray:
        return np.append(INTERCEPT_RIDGE, self._candidates.ridges[[chosen.column for chosen in self._chosen]])

    def _needed(self, count: int) -> float:
        return 1 + (count / self._patience) ** 2

    def _bargains(self, chances: np.ndarray) -> Iterator[Bargain]:
        candidates, variances = self._candidates, chances * (1 - chances)
        root = inverse_root(curvature(self._columns, chances, self._ridges()))
        shared = candidates.products(root @ self._columns * variances)  # with the rules chosen already
        bends = np.maximum(candidates.squares(variances) - (shared**2).sum(axis=0), 0) + candidates.ridges
        prices = candidates.prices.copy()
        prices[:, [chosen.column for chosen in self._chosen]] = np.inf

        def products(candidate: int) -> np.ndarray:
            whole = candidates.products(variances * candidates.column(candidate))
            return whole - shared[:, candidate] @ shared

        return best_bargains(candidates.products(self._target - chances), bends, prices, products)

    def _prune(self, chances: np.ndarray) -> None:
        """One by one, the rule that the others can best make up for."""
        root = inverse_root(curvature(self._columns, chances, self._ridges()))
        inverse, weights, kept = root.T @ root, self._weights, list(range(1, len(self._weights)))
        prices = np.array(
            [0, *(self._candidates.prices[int(c.direction < 0), c.column] for c in self._chosen)]
        )
        while kept:
            worth = (weights * np.abs(weights))[kept] / (2 * inverse.diagonal() * prices)[kept]
            worth[weights[kept] > SATURATING] = np.inf
            if worth.min() > self._needed(len(kept)):
                break
            gone = kept.pop(int(worth.astype(np.float32).argmin()))
            shift = inverse[gone] / inverse[gone, gone]
            weights, inverse = weights - shift * weights[gone], inverse - np.outer(shift, inverse[gone])
        self._chosen = [self._chosen[position - 1] for position in kept]
        self._columns, self._weights = self._columns[[0, *kept]], weights[[0, *kept]]


def project(projections: dict[str, Projection], odds: LogOdds) -> None:
    """Classes take turns, so that each needs rules only for what the others' leave open."""
    for conclusion, projection in projections.items():
        odds.set(conclusion, projection.scores)
    refits = 2 if odds.compete else 1
    for turn in range(_ROUNDS + refits):
        for conclusion, projection in projections.items():
            step = projection.improve if turn < _ROUNDS else projection.refit
            step(odds.offset(conclusion))
            odds.set(conclusion, projection.scores)
