"""PILAR: weights for rules that are fitted together, so that overlapping rules share their evidence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from abml.learn.candidates import Pool
from abml.learn.penalties import Penalties
from abml.learn.space import Fold
from abml.learn.weight_kernels import curvature, fit_weights, prune
from abml.rules.combine import Outcomes

_PSEUDO_COUNT = 0.01  # keeps a class that has no training case at a small, finite probability
# Intercepts are drawn towards the classes' shares, or a case of which little is known would go to whichever class
# has the fewest rules. A component has rules only for it, so its intercept must be free to fall.
_CLASS_ANCHOR, _COMPONENT_ANCHOR = 2.0, 0.01


class Weighing(NamedTuple):
    intercepts: np.ndarray  # for each outcome but the first, whose own is 0
    weights: np.ndarray
    chances: np.ndarray  # outcomes by cases

    def take(self, rows: np.ndarray) -> "Weighing":
        return Weighing(self.intercepts, self.weights[rows], self.chances)


@dataclass(frozen=True, eq=False)
class Contest:
    """Outcomes that share one model: all the classes, or a component's absence and its presence."""

    conclusions: range
    membership: np.ndarray  # whether each class (row) has each outcome (column)
    anchor: float  # the ridge on its intercepts

    @property
    def free(self) -> int:
        """How many intercepts it has."""
        return self.membership.shape[1] - 1

    def outcome_of(self, conclusions: np.ndarray) -> np.ndarray:
        return conclusions + (self.free + 1 - self.conclusions.stop)

    def counts(self, fold: Fold) -> np.ndarray:
        return fold.class_counts @ self.membership

    def prior_intercepts(self, fold: Fold) -> np.ndarray:
        counts = self.counts(fold) + _PSEUDO_COUNT
        return np.log(counts[1:] / counts[0])

    def weigh(
        self, fold: Fold, pool: Pool, penalties: Penalties, tolerance: float, start: Weighing | None = None
    ) -> Weighing:
        free, priors = self.free, self.prior_intercepts(fold)
        begun = start[:2] if start else (priors, np.zeros(len(pool.rules)))
        weights, chances = np.concatenate(begun), np.empty((free + 1, fold.length))
        linear = np.concatenate(
            [-self.counts(fold)[1:] - self.anchor * priors, penalties.cost - pool.measures.right]
        )
        ridge = np.concatenate([[self.anchor] * free, penalties.ridge])
        fit_weights(
            *self._with_intercepts(fold, pool), linear, ridge, fold.among, tolerance, weights, chances
        )
        return Weighing(weights[:free], weights[free:], chances)

    def prune(
        self,
        fold: Fold,
        pool: Pool,
        weighing: Weighing,
        used: np.ndarray,
        ridge: np.ndarray,
        prices: np.ndarray,
    ) -> tuple[np.ndarray, Weighing]:
        """The rows of the `used` rules that are worth their price, and about what the weights become."""
        free, rows = self.free, used.nonzero()[0]
        working = np.concatenate([np.arange(free), rows + free])
        hessian = curvature(*self._with_intercepts(fold, pool), working, fold.among, weighing.chances)
        hessian.flat[:: len(working) + 1] += np.concatenate([[self.anchor] * free, ridge[rows]])
        weights, kept = (
            np.concatenate([weighing.intercepts, weighing.weights[rows]]),
            np.ones(len(working), bool),
        )
        prune(hessian, np.concatenate([[0.0] * free, prices[rows]]), weights, kept)
        shifted = np.zeros(len(used))
        shifted[rows] = np.maximum(weights[free:], 0)
        return rows[kept[free:]], Weighing(weights[:free], shifted, weighing.chances)

    def _with_intercepts(self, fold: Fold, pool: Pool) -> tuple[np.ndarray, np.ndarray]:
        covers = np.concatenate([fold.among[None].repeat(self.free, axis=0), pool.covers])
        return covers, np.concatenate([np.arange(1, self.free + 1), self.outcome_of(pool.conclusions)])


def contests(outcomes: Outcomes) -> list[Contest]:
    if not outcomes.components:
        return [Contest(range(len(outcomes.classes)), outcomes.membership, _CLASS_ANCHOR)]
    return [
        Contest(range(position, position + 1), np.column_stack([~has, has]), _COMPONENT_ANCHOR)
        for position, has in enumerate(outcomes.membership.T)
    ]
