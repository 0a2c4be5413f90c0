"""The search as the learner calls it."""

from typing import NamedTuple

import numpy as np

from abml.search.encoding import Encoding
from abml.search.kernels import BY_LIKELIHOOD, UNCORRECTED, beam_search


class Beams(NamedTuple):
    """By number of added conditions less one, then best first. A score of 0 is no rule."""

    rules: np.ndarray
    scores: np.ndarray
    covers: np.ndarray

    @property
    def best_depth(self) -> int:
        """Where the best rule is; of equals, the shortest."""
        return int(self.scores[:, 0].argmax())


class Search:
    """Bitsets give the cases to search `among` and the `positive` ones; `allowed` masks the candidates."""

    def __init__(self, encoding: Encoding, max_conditions: int, width: int) -> None:
        self.encoding, self.max_conditions, self.width = encoding, max_conditions, width
        halves = np.arange(2 * encoding.length + 1) / 2
        self._half_xlogx = halves * np.log(np.maximum(halves, 0.5))
        self._uncorrected = np.full(max_conditions + 1, UNCORRECTED)

    def by_quality(
        self,
        among: np.ndarray,
        positive: np.ndarray,
        allowed: np.ndarray,
        m: float,
        locations: np.ndarray,
        depths: int = 0,
    ) -> Beams:
        """The rules of highest corrected quality, with at most `depths` conditions."""
        return self._run(
            among, positive, allowed, m, locations, depths or self.max_conditions, self.width, self.width
        )

    def by_likelihood(
        self, among: np.ndarray, positive: np.ndarray, allowed: np.ndarray, singles: int, width: int = 0
    ) -> Beams:
        """The rules of highest statistic: so many `singles` and, given a `width`, longer rules too."""
        depths = self.max_conditions if width else 1
        return self._run(among, positive, allowed, BY_LIKELIHOOD, self._uncorrected, depths, singles, width)

    def _run(
        self,
        among: np.ndarray,
        positive: np.ndarray,
        allowed: np.ndarray,
        m: float,
        locations: np.ndarray,
        depths: int,
        singles: int,
        width: int,
    ) -> Beams:
        table, shape = self.encoding, (depths, max(singles, width))
        rules = np.empty((*shape, self.max_conditions), dtype=np.int64)
        covers = np.empty((*shape, len(among)), dtype=np.int64)
        beams = Beams(rules, np.zeros(shape), covers)
        beam_search(
            table.bits,
            table.conditions,
            table.first,
            allowed,
            among,
            positive,
            m,
            locations,
            self._half_xlogx,
            width,
            *beams,
        )
        return beams
