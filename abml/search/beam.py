"""The beam search as the learner calls it: it takes masks over the cases, and gives conditions."""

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
        masks = covered & positive & among, covered & among, positive & among, among
        return cls(*(int(np.count_nonzero(mask)) for mask in masks))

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
    def __init__(self, encoding: Encoding, max_conditions: int, width: int) -> None:
        self.encoding, self.max_conditions, self.width = encoding, max_conditions, width
        halves = np.arange(2 * encoding.length + 1) / 2
        half_xlogx = halves * np.log(np.maximum(halves, 0.5))
        self._table = Encoded(encoding.bits, encoding.conditions, encoding.first, half_xlogx)

    def best_conditions(
        self, concept: Concept, among: np.ndarray, start: np.ndarray, m: float, room: int
    ) -> tuple[Condition, ...]:
        """Those, at most `room`, that do most for the corrected quality of a rule that covers `start`.

        There are none if none raise it; of equals, the fewest win. They are in the order of being added.
        """
        beams = self._beams(concept, among, start & among, m, room, self.width)
        beams.scores[0, 0] = Contingency.of(start, concept.positive, among).quality(m)
        return self._best_at(beams, int(beams.scores[:, 0].argmax()))

    def likeliest_rules(self, concept: Concept, among: np.ndarray) -> dict[int, tuple[Condition, ...]]:
        """By number of searched conditions, the rule that a greedy search by the likelihood ratio reaches."""
        beams = self._beams(concept, among, among, BY_LIKELIHOOD, self.max_conditions, 1)
        return {depth: self._best_at(beams, depth) for depth in np.flatnonzero(beams.scores[:, 0]).tolist()}

    def best_statistics(self, concept: Concept, among: np.ndarray, width: int) -> np.ndarray:
        """The highest likelihood-ratio statistic with one condition, with two, and so on."""
        return self._beams(concept, among, among, BY_LIKELIHOOD, self.max_conditions, width).scores[1:, 0]

    def _best_at(self, beams: Beams, depth: int) -> tuple[Condition, ...]:
        return self.encoding.decode(beams.rules[depth, 0, :depth])

    def _beams(
        self, concept: Concept, among: np.ndarray, start: np.ndarray, m: float, room: int, width: int
    ) -> Beams:
        positive, shape = pack(concept.positive), (room + 1, width)
        positives, total = int(np.count_nonzero(concept.positive & among)), int(np.count_nonzero(among))
        rules, covers = np.empty((*shape, room), np.int64), np.empty((*shape, len(positive)), np.int64)
        covers[0, 0] = pack(start)
        beams = Beams(rules, np.zeros(shape), covers)
        beam_search(
            self._table, Goal(positive, positives, total, concept.allowed, m, concept.locations), beams
        )
        return beams
