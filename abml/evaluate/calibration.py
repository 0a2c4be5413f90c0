"""Whether probabilities mean what they say: Cox's logistic regression of the class on its log-odds."""

from typing import NamedTuple

import numpy as np

from abml.evaluate.curves import pooled
from abml.evaluate.intervals import Estimate, Measure
from abml.evaluate.metrics import Scores
from abml.learn.logistic import Observations, Penalty, fit_logistic

LEAST_PROBABILITY = 0.001  # a law or an exception gives 0 or 1, which have no log-odds


class Calibration(NamedTuple):
    """One class against the rest. A figure is None where the cases do not determine it."""

    name: str
    observed: float  # the share of cases that have the class
    predicted: float  # the mean probability
    intercept: Estimate | None  # with the slope held at 1
    slope: Estimate | None


def calibrations(scores: Scores) -> list[Calibration]:
    return [_calibration(scores, label) for label in range(len(scores.truth.classes))]


def _calibration(scores: Scores, label: int) -> Calibration:
    positive, predicted = pooled(scores, label)
    found = Calibration(
        scores.truth.classes[label], float(positive.mean()), float(predicted.mean()), None, None
    )
    if positive.all() or not positive.any() or not predicted.any():
        return found
    held = np.clip(predicted, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    odds, ones = np.log(held / (1 - held)), np.ones(len(held))
    found = found._replace(intercept=_last_coefficient(np.array([ones]), odds, positive, scores))
    own, others = odds[positive], odds[~positive]
    if own.min() >= others.max() or others.min() >= own.max():  # the best slope would be infinite
        return found
    return found._replace(slope=_last_coefficient(np.array([ones, odds]), 0 * odds, positive, scores))


def _last_coefficient(
    terms: np.ndarray, offset: np.ndarray, positive: np.ndarray, scores: Scores
) -> Estimate | None:
    """The variance is the sandwich over groups, or the usual one where that is larger."""
    data, flat = Observations(positive.astype(float), offset=offset), Penalty(1e-12 * np.eye(len(terms)))
    coefficients, _, fitted, converged = fit_logistic(terms, data, flat, np.zeros(len(terms)), 1e-12)
    if not converged:
        return None
    inverse = np.linalg.pinv(data.hessian(terms, fitted))
    repeats, groups = len(scores.answers), scores.truth.groups
    influence = np.bincount(np.tile(groups, repeats), inverse[-1] @ terms * (positive - fitted))
    unseen = max(inverse[-1, -1] * repeats - influence @ influence, 0)
    found = Measure(float(coefficients[-1]), influence, (len(influence),), float(unseen))
    return found.estimate(-np.inf, np.inf)
