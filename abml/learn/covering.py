"""Learning one rule after another, each for the cases that the earlier ones left."""

import numpy as np

from abml.learn.space import Fold, Space
from abml.search.compiled import size
from abml.search.encoding import Codes, codes_of

_MOST_RULES = 50


def covering_rules(space: Space, fold: Fold, conclusion: int, explained: np.ndarray) -> list[Codes]:
    """Rules for the positives that are not yet `explained`, until none beats chance.

    Their conditions are in the order in which the search added them.
    """
    positive, allowed, locations = (
        fold.positive[conclusion],
        space.allowed[conclusion],
        space.locations[conclusion],
    )
    among, m = fold.among & ~(explained & positive), space.searching_m(fold.total)
    rules: list[Codes] = []
    while len(rules) < _MOST_RULES and (left := size(among & positive)):
        beams = space.search.by_quality(among, positive, allowed, m, locations)
        depth = beams.best_depth
        if beams.scores[depth, 0] <= left / size(among):
            break
        rules.append(codes_of(beams.rules[depth, 0]))
        among = among & ~(beams.covers[depth, 0] & positive)
    return rules
