"""Which scores a task has, and how those of competing classes bear on each other."""

import numpy as np

from abml.rules.combine import Outcomes


class LogOdds:
    """The scores that the rules so far give to each case.

    Each component has a score, and so has each of several classes. Two classes share one, which is the second's.
    """

    def __init__(self, outcomes: Outcomes) -> None:
        self._classes = outcomes.classes
        self.is_shared = not outcomes.components and len(outcomes.classes) == 2
        self.conclusions = outcomes.classes[1:] if self.is_shared else outcomes.conclusions
        self.compete = not outcomes.components and len(self.conclusions) > 1
        self._odds: dict[str, np.ndarray] = {}
        self._total = np.zeros(1)

    def sides(self, conclusion: str) -> dict[str, int]:
        """The conclusions whose rules bear on this one's score, each with the sign that they have there."""
        return {self._classes[0]: -1, conclusion: 1} if self.is_shared else {conclusion: 1}

    def start(self, scores: dict[str, np.ndarray]) -> None:
        self._odds = {conclusion: np.exp(score) for conclusion, score in scores.items()}
        self._total = np.sum(list(self._odds.values()), axis=0)

    def set(self, conclusion: str, score: np.ndarray) -> None:
        others, self._odds[conclusion] = self._others(conclusion), np.exp(score)
        self._total = others + self._odds[conclusion]

    def offset(self, conclusion: str) -> np.ndarray:
        """What the other classes take off a conclusion's score, to make it the log-odds of that conclusion."""
        return -np.log(self._others(conclusion)) if self.compete else np.zeros(len(self._total))

    def _others(self, conclusion: str) -> np.ndarray:
        """Kept as a running total, or many classes would cost their square. Rounding must not leave none."""
        return np.maximum(self._total - self._odds[conclusion], 1e-12 * self._total)

    def intercepts(self, fitted: list[float]) -> tuple[float, ...]:
        """One for each conclusion, from one for each score. That of the first class is 0."""
        shifted = np.array([0.0, *fitted] if self.is_shared else fitted) - (fitted[0] if self.compete else 0)
        return tuple((shifted.round(2) + 0.0).tolist())
