"""Scores across thresholds. Each takes one class against the rest, with the repeats pooled."""

from typing import NamedTuple

import numpy as np

from abml.evaluate.intervals import Estimate, wilson
from abml.evaluate.metrics import Scores
from abml.rules.predictions import is_confident

CONFIDENCES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


class Answered(NamedTuple):
    min_confidence: float
    cases: float  # the mean over repeats
    share: float
    accuracy: Estimate | None


def answered(scores: Scores, min_confidence: float) -> Answered:
    """What is left when less confident answers become "undecided"."""
    kept = is_confident(scores.confidence, min_confidence)
    return Answered(
        min_confidence, float(kept.sum() / len(kept)), float(kept.mean()), scores.accuracy_among(kept)
    )


def pooled(scores: Scores, label: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each case has the class, and its probability of it."""
    return np.tile(scores.truth.labels == label, len(scores.answers)), scores.probabilities[
        ..., label
    ].ravel()


def roc(scores: Scores, label: int) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates."""
    from sklearn.metrics import roc_curve

    return roc_curve(*pooled(scores, label))[:2]


def calibration(scores: Scores, label: int, bins: int = 5) -> list[tuple[float, Estimate]]:
    """For each band of probability that has cases: the mean predicted, and the share observed."""
    positive, predicted = pooled(scores, label)
    band = np.minimum((predicted * bins).astype(int), bins - 1)
    return [
        (float(predicted[inside].mean()), wilson(positive[inside].mean(), inside.sum() / len(scores.answers)))
        for inside in (band == number for number in np.unique(band))
    ]


def net_benefit(positive: np.ndarray, predicted: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Vickers and Elkin's: true positives per case, less false positives weighed by the threshold's odds."""
    true, false = (
        len(side) - np.searchsorted(np.sort(side), thresholds)
        for side in (predicted[positive], predicted[~positive])
    )
    return (true - false * thresholds / (1 - thresholds)) / len(positive)
