"""The area under the ROC curve, with DeLong's variance."""

from dataclasses import replace

import numpy as np
import pandas as pd

from abml.evaluate.intervals import Estimate, Measure


def delong(scores: np.ndarray, folds: np.ndarray, positive: np.ndarray, groups: np.ndarray) -> Measure | None:
    """The share of pairs ranked rightly; None if there is no pair. `scores` and `folds` are repeats by cases.

    Only cases of one fold are paired. Across folds the models differ, each leaning away from the cases that it
    was not shown, which would put a useless learner below 0.5.
    """
    counted = [_pairs(*repeat, positive) for repeat in zip(scores, folds, strict=True)]
    shares = [np.array([right, pairs]) / pairs[positive].sum() for right, pairs in counted if pairs.any()]
    if not shares:
        return None
    right, pairs = np.mean(shares, axis=0)
    ours, theirs = (Measure.ratio(right * side, pairs * side, groups) for side in (positive, ~positive))
    sides = ours.sides + theirs.sides
    # A lone case or group shows no spread, and might have ranked anywhere.
    return Measure(ours.value, ours.influence + theirs.influence, sides, sides.count(1) / 12)


def interval(auc: Measure, fewest: float) -> Estimate:
    """Wilson's form, as wide as for a share of `fewest` cases at most.

    A few cases often rank alike by chance, and DeLong's variance is then far too small. So each side gets half a
    case more at the greatest spread that the AUC allows, which soon fades as the side grows.
    """
    classes = len(auc.sides) / 2
    added = sum(auc.value * (1 - auc.value) / (2 * count**2) for count in auc.sides) / classes**2
    return replace(auc, unseen=auc.unseen + added).as_share(fewest, np.inf)


def _pairs(scores: np.ndarray, folds: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each case, how many of the other side in its fold it is rightly ranked against, and of how many."""
    cases, sides = pd.Series(scores), 2 * folds + positive
    below = (cases.groupby(folds).rank() - cases.groupby(sides).rank()).to_numpy()
    others = np.bincount(folds)[folds] - np.bincount(sides)[sides]
    return np.where(positive, below, others - below), others
