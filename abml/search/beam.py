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

    def beats(self, quality: float) -> bool:
        return bool(self.scores.max() > quality)


class Search:
    """Bitsets give the cases to search `among` and the `positive` ones; `allowed` masks the candidates."""

    def __init__(self, encoding: Encoding, max_conditions: int, width: int) -> None:
        self.encoding, self.max_conditions, self.width = encoding, max_conditions, width
        halves = np.arange(2 * encoding.length + 1) / 2
        self._half_xlogx = halves * np.log(np.maximum(halves, 0.5))

    def by_quality(
        self,
        among: np.ndarray,
        positive: np.ndarray,
        allowed: np.ndarray,
        m: float,
        locations: np.ndarray,
        depths: int = 0,
        start: np.ndarray | None = None,
    ) -> Beams:
        """The rules of highest corrected quality, with at most `depths` conditions added to the cover `start`."""
        start = among if start is None else among & start
        return self._run(
            among, start, positive, allowed, m, locations, depths or self.max_conditions, self.width
        )

    def by_likelihood(
        self, among: np.ndarray, positive: np.ndarray, allowed: np.ndarray, width: int
    ) -> Beams:
        """The rules of highest likelihood-ratio statistic."""
        uncorrected = np.full(self.max_conditions + 1, UNCORRECTED)
        return self._run(
            among, among, positive, allowed, BY_LIKELIHOOD, uncorrected, self.max_conditions, width
        )

    def _run(
        self,
        among: np.ndarray,
        start: np.ndarray,
        positive: np.ndarray,
        allowed: np.ndarray,
        m: float,
        locations: np.ndarray,
        depths: int,
        width: int,
    ) -> Beams:
        table, shape = self.encoding, (depths, width)
        rules = np.empty((*shape, self.max_conditions), dtype=np.int64)
        covers = np.empty((*shape, len(among)), dtype=np.int64)
        beams = Beams(rules, np.zeros(shape), covers)
        beam_search(
            table.bits,
            table.conditions,
            table.first,
            allowed,
            among,
            start,
            positive,
            m,
            locations,
            self._half_xlogx,
            *beams,
        )
        return beams
