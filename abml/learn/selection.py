"""Which rules enter the model, and with what weight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.argued import ArguedRule
from abml.learn.candidates import Pool, best_singles, gather
from abml.learn.penalties import Penalties, penalties_for
from abml.learn.space import Fold, Space
from abml.learn.threshold_kernels import move_bounds
from abml.learn.weights import Contest, Weighing

# Log-likelihood per 500 cases: when a fit that only chooses rules is close enough, and when the last one is.
_ROUGHLY, _CLOSELY = 0.4, 0.02
_GAIN_TO_MOVE_A_BOUND = 0.7
# Under the full ridge, two rules that say the same would both seem needed, since each carries half the weight.
_RIDGE_SHARE_IN_PRUNING = 0.1


class Selection(NamedTuple):
    pool: Pool
    penalties: Penalties
    weighing: Weighing

    def take(self, rows: np.ndarray) -> "Selection":
        return Selection(self.pool.take(rows), self.penalties.take(rows), self.weighing.take(rows))


def select(space: Space, fold: Fold, contest: Contest, argued: Sequence[ArguedRule]) -> Selection:
    singles = [best_singles(space, fold, conclusion) for conclusion in contest.conclusions]
    pool = gather(space, fold, contest.conclusions, argued, singles)
    penalties = penalties_for(space, fold, pool, singles)
    chosen = Selection(pool, penalties, contest.weigh(fold, pool, penalties, _ROUGHLY * _scale(fold)))
    chosen = _pruned(fold, contest, chosen)
    relaxed = chosen.penalties.relaxed(chosen.weighing.weights, len(argued))
    chosen = _reweighed(fold, contest, chosen._replace(penalties=relaxed))

    if (moved := _with_exact_thresholds(space, fold, contest, chosen)) is not None:
        chosen = _reweighed(fold, contest, _merged(chosen._replace(pool=moved)))
        chosen = _reweighed(fold, contest, _pruned(fold, contest, chosen))
    return chosen


def _reweighed(fold: Fold, contest: Contest, chosen: Selection) -> Selection:
    pool, penalties, weighing = chosen
    return Selection(pool, penalties, contest.weigh(fold, pool, penalties, _CLOSELY * _scale(fold), weighing))


def _scale(fold: Fold) -> float:
    return max(1.0, fold.total / 500)


def _pruned(fold: Fold, contest: Contest, chosen: Selection) -> Selection:
    pool, penalties, weighing = chosen
    used = weighing.weights > 0
    used[: len(pool.argued)] = True
    ridge = penalties.ridge * _RIDGE_SHARE_IN_PRUNING
    kept, weighing = contest.prune(fold, pool, weighing, used, ridge, penalties.price)
    return Selection(pool, penalties, weighing).take(kept)


def _merged(chosen: Selection) -> Selection:
    """Rules that stood on either side of a true threshold may have met there; the first takes their weight."""
    pool, weights = chosen.pool, chosen.weighing.weights.copy()
    firsts: dict[object, int] = {position: position for position in range(len(pool.argued))}
    for position in range(len(pool.argued), len(weights)):
        first = firsts.setdefault((pool.conclusions[position], pool.covers[position].tobytes()), position)
        weights[first] += weights[position] * (first != position)
    return chosen._replace(weighing=chosen.weighing._replace(weights=weights)).take(
        np.array([*firsts.values()])
    )


def _with_exact_thresholds(space: Space, fold: Fold, contest: Contest, chosen: Selection) -> Pool | None:
    """None where no threshold moves."""
    pool, _, weighing = chosen
    table, rules, start = space.table, pool.rules.copy(), len(pool.argued)
    learned, conclusions = rules[start:], pool.conclusions[start:]
    passes = table.covers(learned.reshape(-1, 1)).reshape(*learned.shape, len(fold.among))
    moved = move_bounds(
        learned,
        table.ranks,
        table.sizes,
        table.reaches,
        passes,
        fold.among,
        weighing.weights[start:],
        fold.positive[conclusions],
        weighing.chances[contest.outcome_of(conclusions)],
        _GAIN_TO_MOVE_A_BOUND,
    )
    return Pool.of(space, fold, pool.argued, rules, pool.conclusions) if moved else None
