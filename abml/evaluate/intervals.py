"""95% confidence intervals. Cases of one group are not independent, so the group is the unit throughout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

_Z = 1.959963984540054  # the normal distribution's 97.5th percentile


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def rest(self) -> "Estimate":
        """Of a share."""
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)


@dataclass(frozen=True, eq=False)
class Measure:
    """A figure, and how far each group moves it. Measures on the same cases can be averaged and subtracted."""

    value: float
    influence: np.ndarray
    sides: tuple[int, ...]  # the number of groups behind each mean that it is made of
    unseen: float = 0.0  # variance that the cases are too few to show

    @classmethod
    def mean(cls, values: np.ndarray, groups: np.ndarray, among: np.ndarray | None = None) -> "Measure":
        among = np.ones(len(values), dtype=bool) if among is None else among
        return cls.ratio(values * among, among, groups)

    @classmethod
    def ratio(cls, hits: np.ndarray, tries: np.ndarray, groups: np.ndarray) -> "Measure":
        """All the cases' hits over all their tries."""
        value, count = float(hits.sum() / tries.sum()), int(np.count_nonzero(np.bincount(groups, tries)))
        # Bessel's correction is by the groups that this mean rests on, which in a rare class are few.
        correction = (count / max(count - 1, 1)) ** 0.5
        return cls(value, np.bincount(groups, hits - value * tries) / tries.sum() * correction, (count,))

    @classmethod
    def average(cls, measures: Sequence["Measure"]) -> "Measure":
        return cls(
            float(np.mean([measure.value for measure in measures])),
            np.mean([measure.influence for measure in measures], axis=0),
            tuple(count for measure in measures for count in measure.sides),
            sum(measure.unseen for measure in measures) / len(measures) ** 2,
        )

    def __sub__(self, other: "Measure") -> "Measure":
        influence = self.influence - other.influence
        return Measure(self.value - other.value, influence, self.sides, self.unseen + other.unseen)

    @property
    def variance(self) -> float:
        return float(self.influence @ self.influence) + self.unseen

    @property
    def quantile(self) -> float:
        """Student's, with Welch's degrees of freedom for sides of equal spread."""
        counts = np.array([count for count in self.sides if count > 1], dtype=float)
        if not len(counts):
            return _Z
        freedom = np.sum(1 / counts) ** 2 / np.sum(1 / counts**2 / (counts - 1))
        from scipy.special import stdtrit  # slow to load, and `abml learn` has no use for it

        return float(stdtrit(freedom, 0.975))

    def estimate(self, lowest: float, highest: float) -> Estimate:
        """Student's interval, cut to the values that are possible."""
        if max(self.sides) < 2:
            return Estimate(self.value, lowest, highest)
        reach = self.quantile * self.variance**0.5
        return Estimate(self.value, max(self.value - reach, lowest), min(self.value + reach, highest))

    def as_share(self, fewest: float, most: float) -> Estimate:
        """Wilson's interval, for as many independent cases as would give this variance."""
        spread = self.value * (1 - self.value)
        worth = spread / self.variance if self.variance > 1e-15 else most if spread > 1e-15 else fewest
        return wilson(self.value, min(max(worth, fewest), most))


def wilson(share: float, count: float) -> Estimate:
    share, count = float(share), float(count)
    pull = _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    reach = _Z * (share * (1 - share) / count + pull / (4 * count)) ** 0.5 / (1 + pull)
    return Estimate(share, min(max(centre - reach, 0.0), share), max(min(centre + reach, 1.0), share))


def share(hits: np.ndarray, groups: np.ndarray, among: np.ndarray | None = None) -> Estimate | None:
    """The mean of `hits` over some cases; None where there are none."""
    counted = groups if among is None else groups[among]
    if not len(counted):
        return None
    return Measure.mean(hits, groups, among).as_share(len(np.unique(counted)), len(counted))


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """Of independent figures, by Newcombe's square-and-add, which stays wide where a class is tiny."""
    value, low, high = np.array(estimates).T
    below, above = (float(np.linalg.norm(gap)) / len(value) for gap in (value - low, high - value))
    return Estimate(float(value.mean()), float(value.mean()) - below, float(value.mean()) + above)


def ratio_of(above: Estimate | None, below: Estimate | None) -> Estimate | None:
    """Of two independent shares, by Donner and Zou's square-and-add. It may be infinite; 0 over 0 is None."""
    if above is None or below is None or not (above.value or below.value):
        return None

    def lowest(top: Estimate, bottom: Estimate) -> float:
        product, lower = top.value * bottom.value, top.low * (2 * top.value - top.low)
        root = max(product**2 - lower * bottom.high * (2 * bottom.value - bottom.high), 0) ** 0.5
        return lower / (product + root) if lower else 0.0

    if not below.value:
        return Estimate(np.inf, lowest(above, below), np.inf)
    return Estimate(above.value / below.value, lowest(above, below), 1 / lowest(below, above))


def group_codes(groups: np.ndarray | None, count: int) -> np.ndarray:
    """Groups numbered from 0; without any, each case is its own."""
    return np.arange(count) if groups is None else np.unique(groups, return_inverse=True)[1]


def delong(scores: np.ndarray, folds: np.ndarray, positive: np.ndarray, groups: np.ndarray) -> Measure | None:
    """The AUC, or share of pairs ranked rightly, with DeLong's variance; None if there is no pair.

    `scores` and `folds` are repeats by cases.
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


def auc_interval(auc: Measure, fewest: float) -> Estimate:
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
