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
_COST_PER_DEVIATION = 0.5  # of the count that a rule would get right by chance
_COST_PER_CONDITION = 0.5
_RIDGE = 1.5
_ARGUED_RIDGE = 2.0
_RIDGE_RELIEF = 3.0
_PRICE, _PRICE_PER_CASE = 0.1, 0.0002  # for each condition
_PRICE_PER_ARGUED_RULE = 0.5  # as a share of the price
_FALSE_RATE_SHARE = 0.7
_PRICE_IN_DOUBT = 3.0  # added, as a multiple of the price, while the table may be pure noise
# How far the best statistic lies above the Gumbel location, after allowing for the number of conclusions.
# One search of pure noise passes the first in 1 of 20 tables, the second in 1 of 1,000.
_DOUBTFUL, _CERTAIN = 6.0, 14.0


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


def penalties_for(
    space: Space, fold: Fold, pool: Pool, priors: np.ndarray, singles: Sequence[Singles]
) -> Penalties:
    _, covered, quality, statistic = pool.measures
    argued, lengths = len(pool.argued), pool.lengths
    # A longer search has more ways to be lucky, and its chance maxima scatter more widely.
    beyond_chance = (statistic - space.locations[pool.conclusions, lengths])[argued:] / np.sqrt(
        lengths[argued:]
    )
    evidence = beyond_chance.max(initial=0) - 2 * math.log(len(singles)) - _DOUBTFUL
    trust = min(max(evidence / (_CERTAIN - _DOUBTFUL), 0.0), 1.0)

    # The more else there is to read, the more a condition must earn.
    crowding = (len(space.task.outcomes.components) or 1) + _PRICE_PER_ARGUED_RULE * argued
    price = (
        (_PRICE + _PRICE_PER_CASE * fold.total)
        * (crowding + _PRICE_IN_DOUBT * (1 - trust))
        / space.settings.detail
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
