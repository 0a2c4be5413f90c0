"""The search as the learner calls it."""

from typing import NamedTuple

import numpy as np

from abml.search.encoding import Encoding
from abml.search.kernels import beam_search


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
    def __init__(self, encoding: Encoding, max_conditions: int, width: int) -> None:
        self.encoding, self.max_conditions, self.width = encoding, max_conditions, width
        halves = np.arange(2 * encoding.length + 1) / 2
        self._half_xlogx = halves * np.log(np.maximum(halves, 0.5))

    def run(
        self,
        among: np.ndarray,
        positive: np.ndarray,
        allowed: np.ndarray,
        m: float,
        locations: np.ndarray,
        start: np.ndarray | None = None,
        depths: int | None = None,
        width: int | None = None,
    ) -> Beams:
        """See `beam_search`. The rule to extend covers `start`; by default it is the empty rule."""
        shape = (depths or self.max_conditions, width or self.width)
        beams = Beams(
            np.empty((*shape, self.max_conditions), dtype=np.int64),
            np.empty(shape),
            np.empty((*shape, len(among)), dtype=np.int64),
        )
        table = self.encoding
        beam_search(
            table.bits,
            table.conditions,
            table.first,
            allowed,
            among if start is None else start,
            among,
            positive,
            m,
            locations,
            self._half_xlogx,
            *beams,
        )
        return beams
