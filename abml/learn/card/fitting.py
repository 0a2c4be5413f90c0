"""The weights of all scores at once, since a card's scores share its room and its scale."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.learn.weights import INTERCEPT_RIDGE, prior_log_odds

_MOST_STEPS, _MOST_HALVINGS = 30, 10
_TOLERANCE = 2e-4  # in log-likelihood, per case


class Terms(NamedTuple):
    """What the weights multiply. Each score's intercept comes first."""

    columns: np.ndarray  # by cases
    scores: np.ndarray  # the position of the score that each adds to
    ridges: np.ndarray


class Fit(NamedTuple):
    weights: np.ndarray
    chances: np.ndarray  # scores by cases
    loss: float  # in log-likelihood, with the ridges


@dataclass(frozen=True, eq=False)
class Target:
    """The reference model's probabilities, which a card is to match."""

    chances: np.ndarray  # scores by cases
    compete: bool  # the scores are those of classes, whose probabilities add up to 1

    @property
    def starts(self) -> np.ndarray:
        """The intercepts, about, where there is no rule."""
        return np.array([prior_log_odds(chances) for chances in self.chances])

    def terms(self, columns: list[np.ndarray], scores: list[int], ridges: list[float]) -> Terms:
        """With the intercepts."""
        count, cases = self.chances.shape
        return Terms(
            np.vstack([np.ones((count, cases)), *columns]),
            np.array([*range(count), *scores]),
            np.array([INTERCEPT_RIDGE] * count + ridges),
        )

    def at(self, terms: Terms, weights: np.ndarray) -> Fit:
        scores = (weights * (terms.scores == np.arange(len(self.chances))[:, None])) @ terms.columns
        top = scores.max(axis=0) if self.compete else np.maximum(scores, 0)
        odds = np.exp(scores - top)
        totals = odds.sum(axis=0) if self.compete else odds + np.exp(-top)
        loss = (top + np.log(totals)).sum() - np.vdot(self.chances, scores) + terms.ridges @ weights**2 / 2
        return Fit(weights, odds / totals, float(loss))

    def curvature(self, terms: Terms, fit: Fit) -> np.ndarray:
        """The loss's second derivatives."""
        weighted, same = terms.columns * fit.chances[terms.scores], terms.scores == terms.scores[:, None]
        shared = weighted @ weighted.T * (True if self.compete else same)
        return weighted @ terms.columns.T * same - shared + np.diag(terms.ridges)

    def fit(self, terms: Terms, start: np.ndarray, tied: np.ndarray | None = None) -> Fit:
        """By Newton's method. The weights may be `tied`: they then move only along these rows."""
        fit, ways = self.at(terms, start), np.eye(len(start)) if tied is None else tied
        for _ in range(_MOST_STEPS):
            residuals = (fit.chances - self.chances)[terms.scores]
            slope = ways @ (np.einsum("tc,tc->t", terms.columns, residuals) + terms.ridges * fit.weights)
            step = np.linalg.solve(ways @ self.curvature(terms, fit) @ ways.T, slope)
            for halvings in range(_MOST_HALVINGS):
                moved = self.at(terms, fit.weights - step @ ways / 2**halvings)
                if moved.loss <= fit.loss:
                    fit = moved
                    break
            if slope @ step / 2 < _TOLERANCE * self.chances.shape[1]:
                break
        return fit
