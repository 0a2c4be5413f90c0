"""How well one learner's answers match the true classes, and how two learners differ on the same cases."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from abml.evaluate.intervals import (
    Estimate,
    Measure,
    auc_interval,
    delong,
    group_codes,
    mean_of,
    ratio_of,
    share,
)
from abml.evaluate.sign_flip import sign_flip_p


@dataclass(frozen=True, eq=False)
class Truth:
    classes: tuple[str, ...]
    labels: np.ndarray  # positions in `classes`
    groups: np.ndarray  # numbered from 0
    costs: np.ndarray | None = None  # true classes by answers

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.classes))

    @property
    def present(self) -> list[int]:
        """The classes that have a case to score. Means over classes are over these."""
        return np.flatnonzero(self.counts).tolist()


class ClassScore(NamedTuple):
    """One class against the rest. A figure is None where no case could measure it."""

    name: str
    cases: int
    sensitivity: Estimate | None
    specificity: Estimate | None
    predictive_value: Estimate | None
    auc: Estimate | None
    negative_predictive_value: Estimate | None
    positive_likelihood_ratio: Estimate | None
    negative_likelihood_ratio: Estimate | None


class Tally(NamedTuple):
    """A rule's record."""

    right: int
    wrong: int
    share: Estimate | None  # of the covered cases that are right
    base_rate: float  # the share of all the cases that it would be right on

    @classmethod
    def of(cls, covered: np.ndarray, positive: np.ndarray, groups: np.ndarray) -> "Tally":
        right, wrong = int((covered & positive).sum()), int((covered & ~positive).sum())
        return cls(right, wrong, share(positive, groups, covered), float(positive.mean()))


class Difference(NamedTuple):
    accuracy: Estimate
    balanced_accuracy: Estimate
    auc: Estimate | None
    brier: Estimate
    p: float  # of the difference in accuracy


@dataclass(frozen=True, eq=False)
class Scores:
    """Each figure is the mean over repeats. Averaging their probabilities would score an ensemble instead."""

    truth: Truth
    probabilities: np.ndarray  # repeats by cases by classes
    answers: np.ndarray  # repeats by cases
    dealt: np.ndarray | None = None  # each answer's fold, where several models gave them

    @property
    def folds(self) -> np.ndarray:
        return np.zeros_like(self.answers) if self.dealt is None else self.dealt

    @cached_property
    def right(self) -> np.ndarray:
        """How often each case is answered rightly."""
        return (self.answers == self.truth.labels).mean(axis=0)

    @cached_property
    def confidence(self) -> np.ndarray:
        """The probability of each answer."""
        return np.take_along_axis(self.probabilities, self.answers[..., None], axis=2)[..., 0]

    @property
    def accuracy(self) -> Estimate:
        return self._accuracy.as_share(self.truth.groups.max() + 1, len(self.right))

    @property
    def balanced_accuracy(self) -> Estimate:
        found = (self._sensitivity(label) for label in self.truth.present)
        return mean_of([sensitivity for sensitivity in found if sensitivity])

    @property
    def auc(self) -> Estimate | None:
        """The mean of each class against the rest."""
        sizes = self.truth.counts[self.truth.present]
        smaller_sides = np.maximum(np.minimum(sizes, sizes.sum() - sizes), 1)
        return self._auc_estimate(self._auc, float(1 / np.mean(1 / smaller_sides)))

    @property
    def brier(self) -> Estimate:
        """Summed over classes, so from 0 to 2."""
        return self._brier.estimate(0, 2)

    @property
    def cost(self) -> Estimate | None:
        truth = self.truth
        if truth.costs is None:
            return None
        paid = truth.costs[truth.labels, self.answers].mean(axis=0)
        dearest = float(truth.costs.max())
        if not paid.any():  # no spread is seen, though a mistake may yet come
            return Estimate(0.0, 0.0, dearest * (1 - self.accuracy.low))
        return Measure.mean(paid, truth.groups).estimate(0, dearest)

    @property
    def confusion(self) -> np.ndarray:
        """True classes by answers."""
        count = len(self.truth.classes)
        cells = np.bincount((self.truth.labels * count + self.answers).ravel(), minlength=count**2)
        return cells.reshape(count, count) / len(self.answers)

    @cached_property
    def by_class(self) -> list[ClassScore]:
        truth, found = self.truth, []
        for label, name in enumerate(truth.classes):
            own, answered = truth.labels == label, self.answers == label
            sensitivity = self._sensitivity(label)
            specificity = share(1 - answered.mean(axis=0), truth.groups, ~own)
            found.append(
                ClassScore(
                    name,
                    int(own.sum()),
                    sensitivity,
                    specificity,
                    self.accuracy_among(answered),
                    self._auc_estimate(self._aucs.get(label), min(own.sum(), (~own).sum())),
                    self._share_among(~answered, ~own),
                    ratio_of(sensitivity, specificity and specificity.rest),
                    ratio_of(sensitivity and sensitivity.rest, specificity),
                )
            )
        return found

    def accuracy_among(self, chosen: np.ndarray) -> Estimate | None:
        """Of some answers, marked by repeat and case."""
        return self._share_among(chosen, self.answers == self.truth.labels)

    def _share_among(self, chosen: np.ndarray, holds: np.ndarray) -> Estimate | None:
        times, groups = chosen.mean(axis=0), self.truth.groups
        if not times.any():
            return None
        hits = (chosen & holds).mean(axis=0)
        return Measure.ratio(hits, times, groups).as_share(
            len(np.unique(groups[times > 0])), float(times.sum())
        )

    def among(self, cases: np.ndarray) -> "Scores":
        """Of the masked cases."""
        groups = group_codes(self.truth.groups[cases], int(cases.sum()))
        truth = replace(self.truth, labels=self.truth.labels[cases], groups=groups)
        return Scores(truth, self.probabilities[:, cases], self.answers[:, cases], self.folds[:, cases])

    def minus(self, other: "Scores") -> Difference:
        """Paired by case. `p` flips the sign of each group's lead: without groups or repeats, McNemar's test."""
        lead = np.bincount(self.truth.groups, self.right - other.right)
        repeats = math.lcm(len(self.answers), len(other.answers))
        # Half a disagreement each way (Agresti and Min), so that agreeing on a few cases is no certainty.
        accuracy = replace(self._accuracy - other._accuracy, unseen=1 / len(lead) ** 2)
        sizes = self.truth.counts[self.truth.present]
        balanced = replace(self._balanced - other._balanced, unseen=float(np.mean(1 / sizes**2) / len(sizes)))
        return Difference(
            accuracy.estimate(-1, 1),
            balanced.estimate(-1, 1),
            (self._auc - other._auc).estimate(-1, 1) if self._auc and other._auc else None,
            (self._brier - other._brier).estimate(-2, 2),
            sign_flip_p(np.rint(lead * repeats).astype(np.int64)),
        )

    def _sensitivity(self, label: int) -> Estimate | None:
        return share(self.right, self.truth.groups, self.truth.labels == label)

    @cached_property
    def _accuracy(self) -> Measure:
        return Measure.mean(self.right, self.truth.groups)

    @cached_property
    def _balanced(self) -> Measure:
        truth = self.truth
        return Measure.average(
            [Measure.mean(self.right, truth.groups, truth.labels == c) for c in truth.present]
        )

    @cached_property
    def _brier(self) -> Measure:
        gaps = self.probabilities - np.eye(len(self.truth.classes))[self.truth.labels]
        return Measure.mean((gaps**2).sum(axis=2).mean(axis=0), self.truth.groups)

    @cached_property
    def _aucs(self) -> dict[int, Measure]:
        truth = self.truth
        found = {
            label: delong(self.probabilities[..., label], self.folds, truth.labels == label, truth.groups)
            for label in truth.present
        }
        return {label: auc for label, auc in found.items() if auc}

    @cached_property
    def _auc(self) -> Measure | None:
        aucs = list(self._aucs.values())
        if len(self.truth.present) == 2:
            aucs = aucs[:1]  # the second class's is the same figure, not more evidence
        return Measure.average(aucs) if aucs else None

    def _auc_estimate(self, auc: Measure | None, smallest: float) -> Estimate | None:
        """An AUC is at least as precise as a share of the cases on its smaller side."""
        groups_per_case = (self.truth.groups.max() + 1) / len(self.right)
        return auc_interval(auc, max(1, smallest * groups_per_case)) if auc else None
