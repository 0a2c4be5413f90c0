"""Logistic regression by Newton's method. Every weight in the package is fitted here."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from abml.learn.constants import INTERCEPT_RIDGE, LONGEST_STEP, MOST_NEWTON_STEPS, PSEUDO_COUNT


class Observations(NamedTuple):
    """What is to be fitted. With several `classes`, the rows hold all cases for one class after another."""

    target: np.ndarray  # from 0 to 1
    counts: np.ndarray | float = 1.0  # how many cases each row stands for
    offset: np.ndarray | float = 0.0  # the part of its log-odds that is not fitted
    classes: int = 1

    def chances(self, scores: np.ndarray) -> np.ndarray:
        if self.classes == 1:
            return expit(scores)
        by_class = scores.reshape(self.classes, -1)
        odds = np.exp(by_class - by_class.max(axis=0))
        return (odds / odds.sum(axis=0)).ravel()

    def hessian(self, columns: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """The second derivatives of the loss, between the weights of these columns."""
        if self.classes == 1:
            return columns * (self.counts * chances * (1 - chances)) @ columns.T
        weighted = columns * (self.counts * chances)
        shape = len(columns), self.classes, -1
        shared = weighted.reshape(shape).sum(axis=1) @ (columns * chances).reshape(shape).sum(axis=1).T
        return weighted @ columns.T - shared


class Prior(Protocol):
    def newton_step(
        self, columns: np.ndarray, data: Observations, chances: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, float]:
        """The change of the weights, and the gain in log-posterior that it promises."""


class Penalty(NamedTuple):
    """A normal prior: the weights `w` cost `w @ quadratic @ w / 2 + linear @ w`, and none is below `lower`."""

    quadratic: np.ndarray
    linear: np.ndarray | float = 0.0
    lower: np.ndarray | float = -math.inf

    @classmethod
    def nonnegative(
        cls, count: int, ridge: float, costs: np.ndarray | float = 0.0, intercept: float = INTERCEPT_RIDGE
    ) -> "Penalty":
        """For an intercept and then `count` weights, which pay their `costs` for each unit."""
        others = np.ones(count)
        ridges = np.diag(np.append(intercept, ridge * others))
        return cls(ridges, np.append(0, costs * others), np.append(-np.inf, 0 * others))

    def newton_step(
        self, columns: np.ndarray, data: Observations, chances: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, float]:
        hessian = data.hessian(columns, chances) + self.quadratic
        gradient = columns @ (data.counts * (data.target - chances)) - self.quadratic @ weights - self.linear
        step, least = np.linalg.solve(hessian, gradient), self.lower - weights
        if (step < least).any():
            step = _bounded_step(hessian, gradient, least)
        return step, float(step @ (gradient - hessian @ step / 2))


def _bounded_step(hessian: np.ndarray, gradient: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Lawson and Hanson's active set: go as far as the first bound, hold that weight there, and solve again."""
    step = np.maximum(least, 0)
    free = (least < 0) | (gradient > 0)
    while True:
        move = np.zeros(len(step))
        move[free] = np.linalg.solve(hessian[free][:, free], (gradient - hessian @ step)[free])
        reach = np.divide(least - step, move, out=np.full(len(step), np.inf), where=move < 0)
        if reach.min() >= 1:
            return step + move
        step += max(reach.min(), 0) * move
        free &= reach > reach.min()


class LogisticFit(NamedTuple):
    weights: np.ndarray
    scores: np.ndarray  # each row's log-odds, with its offset
    chances: np.ndarray
    converged: bool


def fit_logistic(
    columns: np.ndarray, data: Observations, prior: Prior, start: np.ndarray, tolerance: float
) -> LogisticFit:
    """The likeliest weights of the `columns`, given as rows. It stops once a step promises under `tolerance`."""
    weights, scores, gain = start, data.offset + start @ columns, math.inf
    for _ in range(MOST_NEWTON_STEPS):
        step, gain = prior.newton_step(columns, data, data.chances(scores), weights)
        change = step @ columns
        damping = max(np.abs(change).max(initial=0) / LONGEST_STEP, 1)
        weights, scores = weights + step / damping, scores + change / damping
        if gain < tolerance:
            break
    return LogisticFit(weights, scores, data.chances(scores), gain < tolerance)


def expit(scores: np.ndarray) -> np.ndarray:
    """From log-odds to probabilities."""
    return 1 / (1 + np.exp(np.minimum(-scores, 700)))


def log_likelihood(data: Observations, scores: np.ndarray) -> float:
    """Of one class against the rest."""
    losses = np.log1p(np.exp(-np.abs(scores))) + np.maximum(scores, 0)
    return float((data.counts * (data.target * scores - losses)).sum())


def score_test(columns: np.ndarray, data: Observations) -> tuple[np.ndarray, np.ndarray]:
    """For each centred column by itself: the gradient at a weight of 0, and its variance by chance."""
    rate = data.target.mean()
    variances = data.counts * np.full(len(data.target), rate * (1 - rate))
    return columns @ (data.counts * (data.target - rate)), columns**2 @ variances


def z_scores(columns: np.ndarray, data: Observations) -> np.ndarray:
    """How many standard deviations above chance each centred column stands by itself."""
    gradients, variances = score_test(columns, data)
    return gradients / np.sqrt(variances + 1e-9)


def prior_log_odds(positive: np.ndarray) -> float:
    count = float(positive.sum())
    return math.log((count + PSEUDO_COUNT) / (len(positive) - count + PSEUDO_COUNT))
