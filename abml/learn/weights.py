"""PILAR: weights for rules that are fitted together, so that overlapping rules share their evidence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.learn.weight_kernels import fit_weights
from abml.rules.combine import Outcomes

_INTERCEPT_RIDGE = 0.01  # keeps a class that has no training case at a small, finite probability


class Weighing(NamedTuple):
    intercepts: np.ndarray  # for each outcome but the first, whose own is 0
    weights: np.ndarray
    chances: np.ndarray  # outcomes by cases
    stiffness: np.ndarray


@dataclass(frozen=True, eq=False)
class Contest:
    """Outcomes that share one model: all the classes, or one component and its absence."""

    conclusions: range
    labels: np.ndarray  # each case's outcome
    outcomes: int
    shift: int  # from a conclusion's position to its outcome

    def weigh(
        self,
        covers: np.ndarray,
        conclusions: np.ndarray,
        right: np.ndarray,
        cost: np.ndarray,
        ridge: np.ndarray,
        among: np.ndarray,
        counts: np.ndarray,
        start: Weighing | None = None,
        tolerance: float = 0.02,
    ) -> Weighing:
        """`counts` are the training cases of each outcome."""
        free = self.outcomes - 1
        all_covers = np.empty((free + len(covers), len(among)), dtype=np.int64)
        all_covers[:free], all_covers[free:] = among, covers & among
        if start is None:
            weights = np.concatenate(
                [np.log((counts[1:] + 0.01) / (counts[0] + 0.01)), np.zeros(len(covers))]
            )
        else:
            weights = np.concatenate([start.intercepts, start.weights])
        chances, stiffness = np.empty((self.outcomes, len(self.labels))), np.zeros(len(weights))
        fit_weights(
            all_covers,
            np.concatenate([np.arange(1, self.outcomes), conclusions + self.shift]),
            np.concatenate([counts[1:], right], dtype=float),
            np.concatenate([np.zeros(free), cost]),
            np.concatenate([np.full(free, _INTERCEPT_RIDGE), ridge]),
            self.labels,
            among,
            tolerance,
            weights,
            chances,
            stiffness,
        )
        return Weighing(weights[:free], weights[free:], chances, stiffness[free:])


def contests(outcomes: Outcomes, labels: np.ndarray) -> list[Contest]:
    if not outcomes.components:
        return [Contest(range(len(outcomes.classes)), labels.astype(np.int64), len(outcomes.classes), 0)]
    return [
        Contest(range(position, position + 1), has[labels].astype(np.int64), 2, 1 - position)
        for position, has in enumerate(outcomes.membership.T)
    ]
