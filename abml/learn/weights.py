"""Weights for rules, fitted together so that overlapping rules share their evidence."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from abml.rules.combine import Outcomes
from abml.search.compiled import kernel

_MOST_STEPS, _MOST_SWEEPS = 50, 200
_SAFE_CHANGE = 1.5  # of any log-odds: a Newton step that is no longer cannot overshoot
_PSEUDO_COUNT = 0.01  # keeps a class that has no training case at a small, finite probability
INTERCEPT_RIDGE = 1e-3


class LogOdds:
    """The scores that the rules so far give to each case.

    Each component has a score, and so has each of several classes. Two classes share one, which is the second's.
    """

    def __init__(self, outcomes: Outcomes, cases: int) -> None:
        self._classes = outcomes.classes
        self.is_shared = not outcomes.components and len(outcomes.classes) == 2
        self.conclusions = outcomes.classes[1:] if self.is_shared else outcomes.conclusions
        self.compete = not outcomes.components and len(self.conclusions) > 1
        self._odds = np.ones((len(self.conclusions), cases))

    def sides(self, conclusion: str) -> dict[str, int]:
        """The conclusions whose rules bear on this one's score, each with the sign that they have there."""
        return {self._classes[0]: -1, conclusion: 1} if self.is_shared else {conclusion: 1}

    def set(self, conclusion: str, score: np.ndarray) -> None:
        self._odds[self.conclusions.index(conclusion)] = np.exp(score)

    def offset(self, conclusion: str) -> np.ndarray:
        """What the other classes take off a conclusion's score, to make it the log-odds of that conclusion."""
        if not self.compete:
            return np.zeros(self._odds.shape[1])
        return -np.log(np.array([other != conclusion for other in self.conclusions]) @ self._odds)

    def intercepts(self, fitted: list[float]) -> tuple[float, ...]:
        """One for each conclusion, from one for each score. That of the first class is 0."""
        shifted = np.array([0.0, *fitted] if self.is_shared else fitted) - (fitted[0] if self.compete else 0)
        return tuple((shifted.round(2) + 0.0).tolist())


def prior_log_odds(positive: np.ndarray) -> float:
    return float(np.log((positive.sum() + _PSEUDO_COUNT) / (len(positive) - positive.sum() + _PSEUDO_COUNT)))


def log_likelihood(labels: np.ndarray, scores: np.ndarray) -> float:
    """Of labels from 0 to 1, given their log-odds."""
    return float(labels @ scores - (np.log1p(np.exp(-np.abs(scores))) + np.maximum(scores, 0)).sum())


class Weighing(NamedTuple):
    weights: np.ndarray
    chances: np.ndarray  # each case's fitted probability


def fit_weights(
    columns: np.ndarray,
    target: np.ndarray,
    offset: np.ndarray,
    ridge: np.ndarray,
    cost: np.ndarray,
    start: np.ndarray,
    tolerance: float,
) -> Weighing:
    """Maximise the logistic likelihood of `target`, less `cost * w + ridge * w**2 / 2` for each weight `w`.

    `columns` are rules by cases. The first is the intercept; no other weight may be negative.
    """

    def loss(weights: np.ndarray) -> float:
        return weights @ (cost + ridge * weights / 2) - log_likelihood(target, offset + weights @ columns)

    weights, scores = start, offset + start @ columns
    for _ in range(_MOST_STEPS):
        chances = expit(scores)
        slope = columns @ (chances - target) + cost + ridge * weights
        aim = weights.copy()
        descend(curvature(columns, chances, ridge), slope.copy(), aim, tolerance / 100)
        step = aim - weights
        change = step @ columns
        if (longest := np.abs(change).max()) > _SAFE_CHANGE:
            share, before = 1.0, loss(weights)
            while share * longest > _SAFE_CHANGE and loss(weights + share * step) > before:
                share /= 2
            step, change = share * step, share * change
        weights, scores = weights + step, scores + change
        if -slope @ step < 2 * tolerance:
            break
    return Weighing(weights, expit(scores))


def curvature(columns: np.ndarray, chances: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    hessian = (columns * (chances * (1 - chances))) @ columns.T
    hessian.flat[:: len(ridge) + 1] += ridge
    return hessian


@kernel
def descend(hessian: np.ndarray, slope: np.ndarray, weights: np.ndarray, tolerance: float) -> None:
    """Move `weights` to the lowest point of a quadratic at which none but the first is negative."""
    for _ in range(_MOST_SWEEPS):
        gain = 0.0
        for one in range(len(weights)):
            moved = weights[one] - slope[one] / hessian[one, one]
            step = (moved if one == 0 or moved > 0 else 0.0) - weights[one]
            if step != 0:
                weights[one] += step
                gain += step * step * hessian[one, one]
                for other in range(len(weights)):
                    slope[other] += step * hessian[one, other]
        if gain < tolerance:
            return
