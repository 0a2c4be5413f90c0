"""How good a rule the search finds by chance alone: the shuffles of extreme value correction."""

import math
from typing import NamedTuple

import numpy as np

from abml.search.beam import Search
from abml.search.compiled import pack, unpack
from abml.search.kernels import UNCORRECTED

SHUFFLES = 20
MOST_SINGLES = 30  # attributes whose best single condition is looked at
_MOST_WORDS = 16  # chance maxima hardly depend on the number of cases, so about a thousand will do
_FEWEST_POSITIVES = 32
_SHUFFLED_WIDTH = 2  # ranking by the statistic itself, a narrow beam gets as far as the learner's wide one


class Chance(NamedTuple):
    locations: np.ndarray  # of the Gumbel distribution of the best statistic, by number of learned conditions
    singles: np.ndarray  # the statistics of the attributes' best conditions in all shuffles, ascending
    sum_mean: float = 0.0  # of the sum of those statistics in one shuffle
    sum_deviation: float = 1.0

    def false_discovery_rates(self, statistics: np.ndarray) -> np.ndarray:
        """For the attributes' best statistics, descending: what share of those at least as good is chance."""
        by_chance = (len(self.singles) - self.singles.searchsorted(statistics - 1e-9)) / SHUFFLES
        rates = by_chance / np.arange(1, len(statistics) + 1)
        return np.minimum.accumulate(rates[::-1])[::-1]


def uncorrected(search: Search) -> Chance:
    return Chance(np.full(search.max_conditions + 1, UNCORRECTED), np.empty(0))


def shuffled(search: Search, allowed: np.ndarray, positives: int, random: np.random.BitGenerator) -> Chance:
    table = search.encoding
    among = table.everyone.copy()
    among[np.arange(len(among)) % math.ceil(len(among) / _MOST_WORDS) > 0] = 0
    rows = np.flatnonzero(unpack(among, table.length))
    count = max(round(positives * len(rows) / table.length), min(positives, _FEWEST_POSITIVES))
    draws = random.random_raw((SHUFFLES, len(rows)))  # the raw stream is the same in every numpy
    labels = np.zeros((SHUFFLES, table.length), dtype=bool)
    labels[:, rows] = draws <= np.partition(draws, count - 1, axis=1)[:, count - 1, None]
    width = min(search.width, _SHUFFLED_WIDTH)
    scores = np.array(
        [search.by_likelihood(among, p, allowed, MOST_SINGLES, width).scores for p in pack(labels)]
    )
    means = np.maximum.accumulate(scores[:, :, 0], axis=1).mean(axis=0)
    locations, sums = np.array([UNCORRECTED, *(means - 2 * np.euler_gamma)]), scores[:, 0].sum(axis=1)
    return Chance(locations, np.sort(scores[:, 0], axis=None), sums.mean(), sums.std() + 1)
