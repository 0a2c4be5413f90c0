"""The beam search as the learner calls it: it takes masks over the cases, and gives conditions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from abml.rules.condition import Condition
from abml.search.compiled import pack
from abml.search.encoding import Encoding
from abml.search.kernels import (
    BY_LIKELIHOOD,
    UNCORRECTED,
    Beams,
    Encoded,
    Goal,
    beam_search,
    corrected_quality,
    count_cases,
    likelihood_ratio,
)


class Concept(NamedTuple):
    """What rules are sought for."""

    positive: np.ndarray  # masks the cases that have it
    allowed: np.ndarray  # masks the encoding's candidates
    locations: np.ndarray  # of the best statistic by chance, by number of searched conditions

    def with_margin(self, margin: float) -> "Concept":
        """For rules that must beat chance by so much log-likelihood, which is half a statistic."""
        return self._replace(locations=self.locations + 2 * margin)


class Contingency(NamedTuple):
    """A rule's 2x2 table."""

    right: int
    covered: int
    positives: int
    total: int

    @classmethod
    def of(cls, covered: np.ndarray, positive: np.ndarray, among: np.ndarray) -> "Contingency":
        return cls(*count_cases(covered, positive, among))

    @property
    def wrong(self) -> int:
        return self.covered - self.right

    @property
    def prior(self) -> float:
        return self.positives / self.total

    @property
    def statistic(self) -> float:
        return likelihood_ratio(*map(float, self))

    def quality(self, m: float, location: float = UNCORRECTED) -> float:
        return corrected_quality(*map(float, self), m, location)


class Search:
    def __init__(self, encoding: Encoding, max_conditions: int, width: int, min_cases: int = 1) -> None:
        self.encoding, self.max_conditions, self.width = encoding, max_conditions, width
        halves = np.arange(2 * encoding.length + 1) / 2
        half_xlogx = halves * np.log(np.maximum(halves, 0.5))
        self._table = Encoded(encoding.bits, encoding.conditions, encoding.first, half_xlogx, min_cases)

    def best_conditions(
        self, concept: Concept, among: np.ndarray, start: np.ndarray, m: float, room: int
    ) -> tuple[Condition, ...]:
        """Those, at most `room`, that do most for the corrected quality of a rule that covers `start`.

        There are none if none raise it; of equals, the fewest win. They are in the order of being added.
        """
        beams = self._beams(_goal(concept, among, m), pack(start & among), room, self.width)
        beams.scores[0, 0] = Contingency.of(start, concept.positive, among).quality(m)
        return self._best_at(beams, int(beams.scores[:, 0].argmax()))

    def nearly_flawless(
        self, concept: Concept, among: np.ndarray, slack: float
    ) -> Iterator[tuple[Condition, ...]]:
        """The shortest first, the greedy rules that make at most `slack` mistakes for each bound."""
        goal = _goal(concept, among, BY_LIKELIHOOD)
        beams = self._beams(goal, goal.among, self.max_conditions, 1)
        mistakes = np.unpackbits((beams.covers[:, 0] ^ (goal.positive & goal.among)).view(np.uint8), axis=1)
        for depth, count in enumerate(mistakes.sum(axis=1).tolist()):
            if beams.scores[depth, 0] and count <= slack * self.encoding.bounds_in(
                beams.rules[depth, 0, :depth]
            ):
                yield self._best_at(beams, depth)

    def best_statistics(
        self, labels: np.ndarray, among: np.ndarray, allowed: np.ndarray, width: int
    ) -> np.ndarray:
        """For each row of labels, the highest likelihood-ratio statistic with one condition, two, and so on."""
        cases, uncorrected = pack(among), np.full(self.max_conditions + 1, UNCORRECTED)
        goals = (Goal(cases, positive, allowed, BY_LIKELIHOOD, uncorrected) for positive in pack(labels))
        return np.array(
            [self._beams(goal, cases, self.max_conditions, width).scores[1:, 0] for goal in goals]
        )

    def _best_at(self, beams: Beams, depth: int) -> tuple[Condition, ...]:
        return self.encoding.decode(beams.rules[depth, 0, :depth])

    def _beams(self, goal: Goal, start: np.ndarray, room: int, width: int) -> Beams:
        shape = (room + 1, width)
        rules, covers = np.empty((*shape, room), np.int64), np.empty((*shape, len(start)), np.int64)
        beams = Beams(rules, np.zeros(shape), covers)
        beams.covers[0, 0] = start
        beam_search(self._table, goal, beams)
        return beams


def _goal(concept: Concept, among: np.ndarray, m: float) -> Goal:
    return Goal(pack(among), pack(concept.positive), concept.allowed, m, concept.locations)
