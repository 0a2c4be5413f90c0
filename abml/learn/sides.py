"""A sign says the same from either side: `x = yes` against a conclusion is `x = no` for it."""

import math

import numpy as np

from abml.learn.space import Space
from abml.rules.rule import Rule
from abml.search.signs import Signs


def telling_side(
    space: Space, signs: Signs, positive: np.ndarray, sides: dict[int, int], sign: int, raises: bool
) -> tuple[Rule, float]:
    """The rule for the side that moves the odds most among these cases, and that side's share.

    `sides` are the conclusions that share a score, and `raises` says whether the sign's holding raises that.
    """
    table, column, share = space.table, signs.column(sign), float(signs.shares[sign])
    owner, open_to = table.owners[sign], [side for side in sides if space.allowed[side][2 * sign]]
    overall, options = _log_odds(positive[column != 0]), []
    for negated in range(
        2 if table.ordered[owner] or table.sizes[owner] == 2 or space.settings.not_equal else 1
    ):
        upwards, covered = raises != bool(negated), column < 0 if negated else column > 0
        # Of two classes, a rule against one is better read as a rule for the other.
        conclusion = next((side for side in open_to if (sides[side] > 0) == upwards), open_to[0])
        against = (sides[conclusion] > 0) != upwards
        shift = abs(_log_odds(positive[covered]) - overall)
        options.append(((len(sides) == 1 or not against, shift), negated, conclusion, against))
    _, negated, conclusion, against = max(options, key=lambda option: option[0])
    rule = Rule(
        (table.condition(2 * sign + negated),), space.task.outcomes.conclusions[conclusion], against=against
    )
    return rule, 1 - share if negated else share


def _log_odds(positive: np.ndarray) -> float:
    count = np.count_nonzero(positive)
    return math.log((count + 0.5) / (len(positive) - count + 0.5))
