"""From weights to whole points, and the one scale that turns those back into log-odds."""

import numpy as np

from abml.learn.card.fitting import Fit, Target, Terms
from abml.rules.rule import MOST_POINTS

_TOP_POINTS = np.arange(1, 2 * MOST_POINTS, 0.25)  # what the heaviest rule might be worth, before the limit


def whole_points(target: Target, terms: Terms, fit: Fit, least: np.ndarray) -> np.ndarray:
    """For the terms after the intercepts, each from its `least` up. Many scales are tried."""
    count = len(target.chances)
    # The intercepts need not be whole, and so make up for what they can.
    spread = np.linalg.inv(target.curvature(terms, fit))[count:, count:]
    weights, bends = fit.weights[count:], np.linalg.inv(spread)
    points = _rounded(np.outer(_TOP_POINTS, weights / weights.max()), spread, least)
    points = points[points.any(axis=1)]
    # With its best scale, a row of points takes so much off the loss.
    gains = (points @ bends @ weights) ** 2 / (2 * np.einsum("st,tu,su->s", points, bends, points))
    return points[gains.round(6).argmax()]  # of equal rows, the lowest


def _rounded(wanted: np.ndarray, spread: np.ndarray, least: np.ndarray) -> np.ndarray:
    """A row for each scale. The heaviest is rounded first, and those that are left make up for its error."""
    points = np.zeros(wanted.shape, dtype=int)
    for term in np.argsort(-wanted[0].round(6), kind="stable").tolist():
        points[:, term] = wanted[:, term].round(6).round().clip(least[term], MOST_POINTS)
        shifts = spread[term] / spread[term, term]
        wanted = wanted + np.outer(points[:, term] - wanted[:, term], shifts)
        spread = spread - np.outer(spread[term], shifts)
    return points
