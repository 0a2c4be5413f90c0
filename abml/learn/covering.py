"""Learning one rule after another, each for the cases that the earlier ones left."""

import numpy as np

from abml.learn.space import P, Space
from abml.search.compiled import size
from abml.search.encoding_kernels import NO_CONDITION

Codes = tuple[int, ...]  # a rule's encoded conditions, in the order in which the search added them

_MOST_RULES = 100


def cover(space: Space, conclusion: int, among: np.ndarray, explained: np.ndarray) -> list[Codes]:
    """Rules for the positives that are not yet `explained`, until none beats chance."""
    positive, rules = space.positive[conclusion], []
    m, locations = space.searching_m(size(among)), space.locations[conclusion] * P.get("mu", 1.0)
    among = among & ~(explained & positive)
    while len(rules) < _MOST_RULES and (left := size(among & positive)):
        beams = space.search.run(among, positive, space.allowed[conclusion], m, locations)
        depth = beams.best_depth
        if beams.scores[depth, 0] <= left / size(among):
            break
        rules.append(codes_of(beams.rules[depth, 0]))
        among = among & ~(beams.covers[depth, 0] & positive)
    return rules


def codes_of(rule: np.ndarray) -> Codes:
    return tuple(code for code in rule.tolist() if code != NO_CONDITION)
