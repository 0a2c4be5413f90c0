"""A sign says the same from either side: `x = yes` against a conclusion is `x = no` for it."""

import math

import numpy as np

from abml.learn.columns import Columns
from abml.rules.rule import Rule


def plain_side(columns: Columns, conclusion: int, sign: int, raises: bool) -> Rule:
    """The rule for the side on which the sign holds."""
    space = columns.space
    return Rule((space.table.condition(2 * sign),), space.task.outcomes.conclusions[conclusion], against=not raises)


def telling_side(columns: Columns, rows: np.ndarray, sides: dict[int, int], sign: int, raises: bool) -> Rule:
    """The rule for the side that moves the odds most among these `rows`.

    `sides` are the conclusions that share a score, and `raises` says whether the sign's holding raises that.
    """
    space, table = columns.space, columns.space.table
    names, owner, scored = space.task.outcomes.conclusions, table.owners[sign], max(sides)
    open_to = [conclusion for conclusion in sides if space.allowed[conclusion][2 * sign]]
    can_negate = table.ordered[owner] or table.sizes[owner] == 2 or space.settings.not_equal
    conditions = [(table.condition(2 * sign + negated),) for negated in range(1 + can_negate)]
    holds = [columns.of(condition).holds[rows] for condition in conditions]
    positive = space.positive[scored, rows]
    overall = _log_odds(positive[np.any(holds, axis=0)])
    rules = []
    for condition, covered, upwards in zip(conditions, holds, (raises, not raises), strict=False):
        # Of two classes, a rule against one is better read as a rule for the other.
        conclusion = next((c for c in open_to if (sides[c] > 0) == upwards), open_to[0])
        rule = Rule(condition, names[conclusion], against=(sides[conclusion] > 0) != upwards)
        rules.append((not (rule.against and len(sides) > 1), abs(_log_odds(positive[covered]) - overall), rule))
    return max(rules, key=lambda entry: entry[:2])[2]


def _log_odds(positive: np.ndarray) -> float:
    count = np.count_nonzero(positive)
    return math.log((count + 0.5) / (len(positive) - count + 0.5))
