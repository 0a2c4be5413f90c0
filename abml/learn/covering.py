"""Learning one rule after another, each for the cases that the earlier ones left."""

import numpy as np

from abml.learn.space import Fold, Space
from abml.search.compiled import size, unpack
from abml.search.encoding import Codes, codes_of
from abml.search.encoding_kernels import ABOVE, AT_MOST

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


def separating_rule(space: Space, fold: Fold, conclusion: int, attribute: int) -> Codes:
    """Exact bounds on this attribute that hold all the positives and nothing else; empty if there are none.

    The search's grid of thresholds could only come near them.
    """
    table, positive = space.table, fold.positive[conclusion]
    if not table.reaches[attribute]:
        return ()
    inside, outside = (
        table.ranks[attribute][unpack(fold.among & side, fold.length)] for side in (positive, ~positive)
    )
    low, high = int(inside.min()), int(inside.max())
    if low < 0 or ((outside >= low) & (outside <= high)).any() or (outside < 0).all():
        return ()
    below, above = outside[(outside >= 0) & (outside < low)], outside[outside > high]
    bounds = [((int(below.max()) + low - 1) // 2, ABOVE)] if len(below) else []
    bounds += [((high + int(above.min()) - 1) // 2, AT_MOST)] if len(above) else []
    rule = tuple(sorted(attribute << 32 | rank << 2 | test for rank, test in bounds))
    return rule if len(rule) <= space.settings.max_conditions else ()
