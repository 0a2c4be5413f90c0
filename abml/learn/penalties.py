"""What a rule must pay for its weight and for its place. docs/method.md gives the reasons.

All amounts are in units of log-likelihood, and are the same for every table.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from abml.learn.candidates import Pool, Singles
from abml.learn.space import Fold, Space

# These two are multiplied by the root of the price, since a rule's gain grows with the square of its excess.
_COST_PER_DEVIATION = 0.3  # of the count that a rule would get right by chance
_COST_PER_CONDITION = 1.0
_RIDGE = 2.0
_ARGUED_RIDGE = 2.0
_RIDGE_RELIEF = 3.0
# A condition's price grows with the number of cases, but more slowly than a real gain does.
_PRICE, _PRICE_POWER = 0.0016, 0.75
_PRICE_PER_ARGUED_RULE = 0.5  # as a share of the price
_FALSE_RATE_SHARE = 0.6
_PRICE_IN_DOUBT = 5.0  # added, as a multiple of the price, while the table may be pure noise
# Between these a table goes from doubtful to proven: the best statistic's height above the Gumbel location,
# and the standard deviations by which the single conditions together exceed their shuffles.
_BEST_RULE_EVIDENCE, _JOINT_EVIDENCE = (5.0, 12.0), (1.5, 4.0)


class Penalties(NamedTuple):
    """A rule of weight `w` pays `cost * w + ridge * w**2 / 2`, and must earn its `price` to be worth reading."""

    cost: np.ndarray
    ridge: np.ndarray
    price: np.ndarray

    def take(self, rows: np.ndarray) -> "Penalties":
        return Penalties(self.cost[rows], self.ridge[rows], self.price[rows])

    def relaxed(self, weights: np.ndarray, argued: int) -> "Penalties":
        """The ridge that steadies weak rules would hold strong ones back, so it gives way as they grow."""
        ridge = self.ridge / (1 + _RIDGE_RELIEF * weights**2)
        ridge[:argued] = self.ridge[:argued]
        return self._replace(ridge=ridge)


def penalties_for(space: Space, fold: Fold, pool: Pool, singles: Sequence[Singles]) -> Penalties:
    _, covered, quality, _ = pool.measures
    priors = space.priors(fold)[pool.conclusions]
    argued, lengths, trust = len(pool.argued), pool.lengths, _trust(space, pool, singles)
    # The more else there is to read, the more a condition must earn.
    crowding = (len(space.task.outcomes.components) or 1) ** 2 + _PRICE_PER_ARGUED_RULE * argued
    price = (
        _PRICE * fold.total**_PRICE_POWER * (crowding + _PRICE_IN_DOUBT * (1 - trust)) / space.settings.detail
    )
    deviation = np.sqrt(covered * (1 - covered / fold.total) * priors * (1 - priors))
    cost = math.sqrt(price) * (_COST_PER_DEVIATION * deviation + _COST_PER_CONDITION * lengths)
    cost += _optimism(pool, priors, singles, trust)
    penalties = Penalties(cost, _RIDGE / np.maximum(lengths, 1), price * lengths)
    if argued:
        # An expert's rule always stays, and is drawn towards the weight that it would have alone.
        lift = np.maximum(_log_odds(quality[:argued]) - _log_odds(priors[:argued]), 0)
        cost[:argued], penalties.ridge[:argued], penalties.price[:argued] = (
            -_ARGUED_RIDGE * lift,
            _ARGUED_RIDGE,
            0,
        )
    return penalties


def _trust(space: Space, pool: Pool, singles: Sequence[Singles]) -> float:
    """From 0 to 1: how sure it is that the table holds more than noise, by one strong rule or by many weak signs."""
    learned, allowance = slice(len(pool.argued), None), math.log(len(singles))
    heights = pool.measures.statistic - space.locations[pool.conclusions, pool.lengths]
    # A longer search has more ways to be lucky, and its chance maxima scatter more widely.
    best = (heights[learned] / np.sqrt(pool.lengths[learned])).max(initial=0) - 2 * allowance
    chances = [space.chances[signs.conclusion] for signs in singles]
    joint = max(
        (s.statistics.sum() - c.sum_mean) / c.sum_deviation for s, c in zip(singles, chances, strict=True)
    )
    pairs = (best, _BEST_RULE_EVIDENCE), (joint - allowance / 2, _JOINT_EVIDENCE)
    return min(1.0, max(0.0, *((evidence - low) / (high - low) for evidence, (low, high) in pairs)))


def _optimism(pool: Pool, priors: np.ndarray, singles: Sequence[Singles], trust: float) -> np.ndarray:
    """How many of each rule's right cases are put down to luck.

    Extreme value correction charges a rule as if all its rivals were noise. That is right for a table of noise,
    but wipes out the many weak signs of a real one; so as the table proves itself, a single condition is
    charged by its false discovery rate instead.
    """
    right, covered, quality, statistic = pool.measures
    optimism = np.maximum(right - quality * covered, 0)
    excess = np.maximum(right - priors * covered, 0)
    for best in singles:
        if trust and best.codes:
            own = ((pool.conclusions == best.conclusion) & (pool.lengths == 1)).nonzero()[0]
            rates = np.interp(statistic[own], best.statistics[::-1], best.false_rates[::-1])
            optimism[own] += trust * (np.minimum(_FALSE_RATE_SHARE * rates, 1) * excess[own] - optimism[own])
    return optimism


def _log_odds(probability: np.ndarray) -> np.ndarray:
    bounded = np.minimum(np.maximum(probability, 0.01), 0.99)
    return np.log(bounded / (1 - bounded))
