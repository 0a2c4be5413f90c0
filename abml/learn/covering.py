"""Learning one rule after another, each for the cases that the earlier ones left."""

import numpy as np

from abml.learn.space import Space
from abml.rules.condition import Condition
from abml.search.compiled import size

_MOST_RULES = 50


def covering_rules(
    space: Space, among: np.ndarray, conclusion: int, m: float, locations: np.ndarray
) -> list[tuple[Condition, ...]]:
    """Rules for the positives `among` these cases, a bitset, until none beats chance.

    Their conditions are in the order in which the search added them.
    """
    positive, allowed = space.positive_bits[conclusion], space.allowed[conclusion]
    rules: list[tuple[Condition, ...]] = []
    while len(rules) < _MOST_RULES and (left := size(among & positive)):
        beams = space.search.by_quality(among, positive, allowed, m, locations)
        if not beams.beats(left / size(among)):
            break
        depth = beams.best_depth
        rules.append(space.table.decode(beams.rules[depth, 0]))
        among = among & ~(beams.covers[depth, 0] & positive)
    return rules
