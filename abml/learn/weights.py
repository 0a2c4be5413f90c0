"""Weights for rules, fitted together so that overlapping rules share their evidence."""

import math
from typing import NamedTuple

import numpy as np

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

    def __init__(self, outcomes: Outcomes) -> None:
        self._classes = outcomes.classes
        self.is_shared = not outcomes.components and len(outcomes.classes) == 2
        self.conclusions = outcomes.classes[1:] if self.is_shared else outcomes.conclusions
        self.compete = not outcomes.components and len(self.conclusions) > 1
        self._odds: dict[str, np.ndarray] = {}
        self._total = np.zeros(1)

    def sides(self, conclusion: str) -> dict[str, int]:
        """The conclusions whose rules bear on this one's score, each with the sign that they have there."""
        return {self._classes[0]: -1, conclusion: 1} if self.is_shared else {conclusion: 1}

    def start(self, scores: dict[str, np.ndarray]) -> None:
        self._odds = {conclusion: np.exp(score) for conclusion, score in scores.items()}
        self._total = np.sum(list(self._odds.values()), axis=0)

    def set(self, conclusion: str, score: np.ndarray) -> None:
        others, self._odds[conclusion] = self._others(conclusion), np.exp(score)
        self._total = others + self._odds[conclusion]

    def offset(self, conclusion: str) -> np.ndarray:
        """What the other classes take off a conclusion's score, to make it the log-odds of that conclusion."""
        return -np.log(self._others(conclusion)) if self.compete else np.zeros(len(self._total))

    def _others(self, conclusion: str) -> np.ndarray:
        """Kept as a running total, or many classes would cost their square. Rounding must not leave none."""
        return np.maximum(self._total - self._odds[conclusion], 1e-12 * self._total)

    def intercepts(self, fitted: list[float]) -> tuple[float, ...]:
        """One for each conclusion, from one for each score. That of the first class is 0."""
        shifted = np.array([0.0, *fitted] if self.is_shared else fitted) - (fitted[0] if self.compete else 0)
        return tuple((shifted.round(2) + 0.0).tolist())


def prior_log_odds(positive: np.ndarray) -> float:
    count = float(positive.sum())
    return math.log((count + _PSEUDO_COUNT) / (len(positive) - count + _PSEUDO_COUNT))


@kernel
def log_likelihood(labels: np.ndarray, scores: np.ndarray) -> float:
    """Of labels from 0 to 1, given their log-odds."""
    total = 0.0
    for case, score in enumerate(scores):
        total += labels[case] * score - math.log1p(math.exp(-abs(score))) - max(score, 0.0)
    return total


@kernel
def expit(scores: np.ndarray) -> np.ndarray:
    """From log-odds to probabilities."""
    chances = np.empty(len(scores))
    for case, score in enumerate(scores):
        chances[case] = 1 / (1 + math.exp(-score))
    return chances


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
    weights = start.astype(float)
    columns, target, offset, ridge, cost = (
        np.ascontiguousarray(a, float) for a in (columns, target, offset, ridge, cost)
    )
    return Weighing(weights, newton(columns, target, offset, ridge, cost, weights, tolerance))


@kernel
def newton(
    columns: np.ndarray,
    target: np.ndarray,
    offset: np.ndarray,
    ridge: np.ndarray,
    cost: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """`fit_weights` for other kernels: it moves `weights` in place, and gives the cases' probabilities."""
    scores, aim, residuals = scored(columns, weights, offset), np.empty(len(weights)), np.empty(len(target))
    for _ in range(_MOST_STEPS):
        chances = expit(scores)
        for case in range(len(target)):
            residuals[case] = chances[case] - target[case]
        slope = columns @ residuals
        for one, weight in enumerate(weights):
            slope[one], aim[one] = slope[one] + cost[one] + ridge[one] * weight, weight
        gain = descend(curvature(columns, chances, ridge), slope, aim, tolerance / 100)
        moved, longest, before = scored(columns, aim, offset), 0.0, math.nan
        for case in range(len(target)):
            longest = max(longest, abs(moved[case] - scores[case]))
        if longest > _SAFE_CHANGE:
            before = _loss(weights, scores, target, ridge, cost)
        while longest > _SAFE_CHANGE and _loss(aim, moved, target, ridge, cost) > before:
            for one, weight in enumerate(weights):
                aim[one] = (aim[one] + weight) / 2
            moved, longest = scored(columns, aim, offset), longest / 2
        for one, weight in enumerate(aim):
            weights[one] = weight
        scores = moved
        if gain < tolerance:
            break
    return expit(scores)


@kernel
def scored(columns: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """`offset + weights @ columns`, in loops, which compile in a fraction of the time."""
    scores = offset.copy()
    for one, weight in enumerate(weights):
        for case in range(len(scores)):
            scores[case] += weight * columns[one, case]
    return scores


@kernel
def _loss(
    weights: np.ndarray, scores: np.ndarray, target: np.ndarray, ridge: np.ndarray, cost: np.ndarray
) -> float:
    loss = -log_likelihood(target, scores)
    for one, weight in enumerate(weights):
        loss += weight * (cost[one] + ridge[one] * weight / 2)
    return loss


@kernel
def curvature(columns: np.ndarray, chances: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    weighted = np.empty(columns.shape)
    for one in range(len(ridge)):
        for case in range(len(chances)):
            weighted[one, case] = columns[one, case] * chances[case] * (1 - chances[case])
    hessian = weighted @ columns.T
    for one in range(len(ridge)):
        hessian[one, one] += ridge[one]
    return hessian


@kernel
def descend(hessian: np.ndarray, slope: np.ndarray, weights: np.ndarray, tolerance: float) -> float:
    """Move `weights` to the lowest point of a quadratic at which none but the first is negative. Gives the drop."""
    drop = 0.0
    for _ in range(_MOST_SWEEPS):
        gain = 0.0
        for one in range(len(weights)):
            moved = weights[one] - slope[one] / hessian[one, one]
            step = (moved if one == 0 or moved > 0 else 0.0) - weights[one]
            if step != 0:
                weights[one] += step
                gain += step * step * hessian[one, one]
                drop -= step * (slope[one] + step * hessian[one, one] / 2)
                for other in range(len(weights)):
                    slope[other] += step * hessian[one, other]
        if gain < tolerance:
            break
    return drop
