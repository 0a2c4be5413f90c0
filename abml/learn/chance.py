"""How good a rule the search finds by chance alone: the shuffles of extreme value correction."""

import math

import numpy as np

from abml.search.beam import Search
from abml.search.compiled import pack, unpack
from abml.search.kernels import UNCORRECTED

SHUFFLES = 20
_MOST_WORDS = 16  # chance maxima hardly depend on the number of cases, so about a thousand will do
_FEWEST_POSITIVES = 32


def chance_locations(
    search: Search, allowed: np.ndarray, positives: int, width: int, random: np.random.BitGenerator
) -> np.ndarray:
    """Of the Gumbel distribution of the best statistic under shuffled labels, by number of searched conditions."""
    table = search.encoding
    among = table.everyone.copy()
    among[np.arange(len(among)) % math.ceil(len(among) / _MOST_WORDS) > 0] = 0
    rows = np.flatnonzero(unpack(among, table.length))
    count = max(round(positives * len(rows) / table.length), min(positives, _FEWEST_POSITIVES))
    draws = random.random_raw((SHUFFLES, len(rows)))  # the raw stream is the same in every numpy
    labels = np.zeros((SHUFFLES, table.length), dtype=bool)
    labels[:, rows] = draws <= np.partition(draws, count - 1, axis=1)[:, count - 1, None]
    best = np.array([search.by_likelihood(among, p, allowed, width).scores[:, 0] for p in pack(labels)])
    means = np.maximum.accumulate(best, axis=1).mean(axis=0)
    return np.array([UNCORRECTED, *(means - 2 * np.euler_gamma)])
