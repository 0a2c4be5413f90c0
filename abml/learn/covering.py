"""Learning one rule after another, each for the cases that the earlier ones left."""

from collections.abc import Iterator

import numpy as np

from abml.learn.space import Space
from abml.rules.condition import Condition
from abml.search.compiled import size

_MOST_RULES = 50


def covering_rules(
    space: Space, among: np.ndarray, conclusion: int, m: float, locations: np.ndarray
) -> Iterator[tuple[Condition, ...]]:
    """Rules for the positives `among` these cases, a bitset, until none beats chance.

    Their conditions are in the order in which the search added them.
    """
    positive, allowed = space.positive_bits[conclusion], space.allowed[conclusion]
    for _ in range(_MOST_RULES):
        beams = space.search.by_quality(among, positive, allowed, m, locations)
        if not beams.beats(size(among & positive) / max(size(among), 1)):
            return
        depth = beams.best_depth
        yield space.table.decode(beams.rules[depth, 0])
        among = among & ~(beams.covers[depth, 0] & positive)
