"""Scores across thresholds. Each takes one class against the rest, with the repeats pooled."""

from typing import NamedTuple

import numpy as np

from abml.evaluate.intervals import Estimate, share
from abml.evaluate.metrics import Scores
from abml.rules.predictions import is_confident

CONFIDENCES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_RATES = np.linspace(0, 1, 501)


class Answered(NamedTuple):
    min_confidence: float
    cases: float  # the mean over repeats
    share: float
    accuracy: Estimate | None


def answered(scores: Scores, min_confidence: float, grounded: np.ndarray | bool = True) -> Answered:
    """What is left when less confident answers, and those of cases not `grounded`, become "undecided"."""
    kept = is_confident(scores.confidence, min_confidence) & grounded
    return Answered(
        min_confidence, float(kept.sum() / len(kept)), float(kept.mean()), scores.accuracy_among(kept)
    )


def answered_rows(scores: Scores, chosen: float, grounded: np.ndarray | bool = True) -> list[Answered]:
    """Accuracy against the share of cases answered."""
    return [answered(scores, least, grounded) for least in sorted({*CONFIDENCES, chosen})]


def pooled(scores: Scores, label: int) -> tuple[np.ndarray, np.ndarray]:
    """Whether each case has the class, and its probability of it."""
    return np.tile(scores.truth.labels == label, len(scores.answers)), scores.probabilities[
        ..., label
    ].ravel()


def roc(scores: Scores, label: int) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates: the folds' curves, averaged so that the area under them is the AUC."""
    from sklearn.metrics import roc_curve

    positive, repeats = scores.truth.labels == label, []
    for predicted, folds in zip(scores.probabilities[..., label], scores.folds, strict=True):
        mixed = [folds == fold for fold in np.intersect1d(folds[positive], folds[~positive])]
        curves = [np.interp(_RATES, *roc_curve(positive[fold], predicted[fold])[:2]) for fold in mixed]
        pairs = [positive[fold].sum() * (~positive[fold]).sum() for fold in mixed]
        repeats += [np.average(curves, axis=0, weights=pairs)] if mixed else []
    if not repeats:
        return np.array([]), np.array([])
    return np.append(0, _RATES), np.append(0, np.mean(repeats, axis=0))


def calibration(scores: Scores, label: int, bins: int = 5) -> list[tuple[float, Estimate]]:
    """For each band of probability that has cases: the mean predicted, and the share observed."""
    positive, predicted = pooled(scores, label)
    groups = np.tile(scores.truth.groups, len(scores.answers))
    band = np.minimum((predicted * bins).astype(int), bins - 1)
    return [
        (float(predicted[band == number].mean()), observed)
        for number in range(bins)
        if (observed := share(positive, groups, band == number))
    ]


def net_benefit(positive: np.ndarray, predicted: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Vickers and Elkin's: true positives per case, less false positives weighed by the threshold's odds."""
    true, false = (
        len(side) - np.searchsorted(np.sort(side), thresholds)
        for side in (predicted[positive], predicted[~positive])
    )
    return (true - false * thresholds / (1 - thresholds)) / len(positive)
