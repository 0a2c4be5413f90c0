"""The loop's score, and the verdict on a step."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

HELPED, UNCLEAR, HURT = "helped", "no clear change", "hurt"
_STANDARD_ERRORS = 2.0
_LEAST_CHANGE = 0.005  # of the Brier score: many cases can make a change certain that is too small to matter


@dataclass(frozen=True)
class Score:
    """Cross-validated on every learning case, in the same folds at every step."""

    cases: int
    accuracy: float  # of the model's answers, which follow any costs; the mean over the repeats
    error: float  # the mean of 1 - P(the case's class)
    brier: float
    losses: np.ndarray = field(compare=False, repr=False)  # the Brier score, summed for each case or group

    @classmethod
    def of(
        cls, probabilities: np.ndarray, answers: np.ndarray, labels: np.ndarray, groups: np.ndarray | None
    ) -> "Score":
        """`probabilities` are repeats by cases by classes, and `answers` repeats by cases."""
        truth = labels[:, None] == np.arange(probabilities.shape[2])
        losses = ((probabilities - truth) ** 2).sum(axis=2).mean(axis=0)
        return cls(
            cases=len(labels),
            accuracy=float((answers == labels).mean()),
            error=float(1 - probabilities[:, truth].mean()),
            brier=float(losses.mean()),
            losses=losses if groups is None else np.bincount(pd.factorize(groups)[0], losses),
        )

    @property
    def misclassified(self) -> int:
        """In a typical repeat."""
        return round(self.cases * (1 - self.accuracy))

    def verdict(self, earlier: "Score") -> str:
        """By the Brier score, case by case: unlike the error, it cannot be improved by being overconfident."""
        gains, gain = earlier.losses - self.losses, earlier.brier - self.brier
        noise = _STANDARD_ERRORS * math.sqrt(len(gains)) * float(gains.std(ddof=1)) / self.cases
        if abs(gain) <= max(noise, _LEAST_CHANGE):
            return UNCLEAR
        return HELPED if gain > 0 else HURT


def verdict_between(before: Score | None, after: Score | None) -> str:
    """Empty where either could not be scored."""
    return after.verdict(before) if after and before else ""
