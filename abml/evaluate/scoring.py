"""From a model's probabilities to its scores, their cautions and their JSON."""

import math
from typing import Any

import numpy as np

from abml.errors import listing
from abml.evaluate.calibration import calibrations
from abml.evaluate.metrics import Scores, Truth
from abml.rules.model import Model

FEW_CASES = 10
ENOUGH_CASES = 100  # with a class, and without it


def costs_of(model: Model, classes: int) -> np.ndarray | None:
    costs = 1 - np.eye(classes)
    costs[: len(model.classes), : len(model.classes)] = model.cost_matrix()
    return costs if model.costs else None


def scores_of(
    truth: Truth, model: Model, probabilities: np.ndarray, folds: np.ndarray | None = None
) -> Scores:
    """Every learner answers under the model's costs. A class that learning never saw gets no probability."""
    unlearned = len(truth.classes) - len(model.classes)
    answers = np.array([model.decide(repeat) for repeat in probabilities])
    # Rounded, so that noise in the last bits breaks no tie.
    padded = np.pad(probabilities, ((0, 0), (0, 0), (0, unlearned))).round(12)
    return Scores(truth, padded, answers, folds)


def cautions(scores: Scores, model: Model) -> list[str]:
    names, notes = list(map(model.class_words, scores.truth.classes)), []
    if few := [f"{name} ({n})" for name, n in zip(names, scores.truth.counts, strict=True) if n < FEW_CASES]:
        notes.append(
            f"Few scored cases are {listing(few)}. Balanced accuracy and AUC weigh each scored class alike, so one "
            "case can move them far: read them with the figures for each class."
        )
    if unlearned := names[len(model.classes) :]:
        notes.append(f"No learning case is {' or '.join(unlearned)}, so no learner can give that answer.")
    if len(scores.truth.present) > 1 and scores.auc is None:
        notes.append("No fold holds cases of two classes, so there is no AUC. Fewer folds would give one.")
    return notes


def overall_as_json(scores: Scores) -> dict[str, Any]:
    return {
        name: plain(getattr(scores, name))
        for name in ("accuracy", "balanced_accuracy", "auc", "brier", "cost")
    }


def scores_as_json(scores: Scores) -> dict[str, Any]:
    return overall_as_json(scores) | {
        "by_class": plain(scores.by_class),
        "confusion": scores.confusion.tolist(),
        "calibration": plain(calibrations(scores)),
    }


def plain(figure: Any) -> Any:
    """As JSON holds it, where an infinite number is null."""
    if hasattr(figure, "_asdict"):
        return {name: plain(part) for name, part in figure._asdict().items()}
    if isinstance(figure, list):
        return list(map(plain, figure))
    return None if isinstance(figure, float) and math.isinf(figure) else figure
