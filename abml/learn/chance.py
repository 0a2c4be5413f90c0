"""How good a rule the search finds by chance alone: the shuffles of extreme value correction."""

import math

import numpy as np

from abml.search.beam import Search
from abml.search.compiled import pack, unpack
from abml.search.kernels import BY_LIKELIHOOD, UNCORRECTED

SHUFFLES = 20
_MOST_WORDS = 16  # chance maxima hardly depend on the number of cases, so about a thousand will do
_FEWEST_POSITIVES = 32


def gumbel_locations(search: Search, allowed: np.ndarray, positives: int, seed: int) -> np.ndarray:
    """The Gumbel location of the best statistic on shuffled labels, by number of learned conditions."""
    table = search.encoding
    among = table.everyone.copy()
    stride = math.ceil(len(among) / _MOST_WORDS)
    among[np.arange(len(among)) % stride > 0] = 0
    rows = np.flatnonzero(unpack(among, table.length))
    count = max(round(positives * len(rows) / table.length), min(positives, _FEWEST_POSITIVES))

    # The legacy generator's stream is frozen, so a replay is the same with any numpy.
    draws = np.random.RandomState(seed).random_sample((SHUFFLES, len(rows)))
    shuffled = np.zeros((SHUFFLES, table.length), dtype=bool)
    shuffled[:, rows] = draws.argsort(axis=1) < count
    unused = uncorrected(search)
    maxima = [
        search.run(among, labels, allowed, BY_LIKELIHOOD, unused, width=min(search.width, 2)).scores[:, 0]
        for labels in pack(shuffled)
    ]
    means = np.maximum.accumulate(maxima, axis=1).mean(axis=0)
    return np.array([UNCORRECTED, *(means - 2 * np.euler_gamma)])


def uncorrected(search: Search) -> np.ndarray:
    return np.full(search.max_conditions + 1, UNCORRECTED)
