"""Extreme value correction: how good a rule the search finds by chance alone.

The best likelihood-ratio statistic of a search follows a Gumbel distribution. Each function gives its location by
the number of searched conditions, from 0.
"""

import math

import numpy as np

from abml.learn.constants import FEWEST_SHUFFLED_POSITIVES, MOST_SHUFFLED_CASES, SHUFFLES, Constants
from abml.search.beam import Search
from abml.search.compiled import WORD_BITS
from abml.search.kernels import UNCORRECTED


def locations_by_counting(search: Search, allowed: np.ndarray, constants: Constants) -> np.ndarray:
    """With no draw of chance: from the number of independent tests that the `allowed` candidates amount to."""
    encoding = search.encoding
    candidates = np.bincount(encoding.owners.repeat(2), allowed, len(encoding.names))
    # Neighbouring thresholds make nearly the same test.
    tests = np.where(
        encoding.ordered & (candidates > 2), 2 + 2 * np.log(np.maximum(candidates / 2, 1)), candidates
    )
    log_tests = math.log(max(tests.sum(), 10))
    single = 2 * log_tests - math.log(
        4 * math.pi * log_tests
    )  # the largest of so many normal values, squared
    return np.append(UNCORRECTED, single * np.arange(1, search.max_conditions + 1) ** constants.length_power)


def locations_by_shuffling(
    search: Search, allowed: np.ndarray, positives: int, random: np.random.PCG64
) -> np.ndarray:
    """As published: from searches on shuffled labels, of which so many are positive."""
    total = search.encoding.length
    # Neighbouring cases are taken or left together, since the search skips a whole word at no cost.
    among = np.arange(total) // WORD_BITS % math.ceil(total / MOST_SHUFFLED_CASES) == 0
    size = int(among.sum())
    count = max(round(positives * size / total), min(positives, FEWEST_SHUFFLED_POSITIVES))
    draws = random.random_raw((SHUFFLES, size))  # the raw stream is the same in every numpy
    labels = np.zeros((SHUFFLES, total), dtype=bool)
    labels[:, among] = draws <= np.partition(draws, count - 1, axis=1)[:, count - 1, None]
    best = search.best_statistics(labels, among, allowed, search.width)
    return np.append(UNCORRECTED, np.maximum.accumulate(best, axis=1).mean(axis=0) - 2 * np.euler_gamma)


def search_cost(location: float) -> float:
    """In log-likelihood: how well the best rule of such a search does by chance."""
    return max(location / 2, 0.0)
