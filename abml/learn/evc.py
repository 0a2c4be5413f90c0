"""Extreme value correction: how good a rule the search finds by chance alone, on shuffled labels."""

import math

import numpy as np

from abml.learn.settings import Settings
from abml.search.beam import Search
from abml.search.kernels import UNCORRECTED

_SHUFFLES = 20
_MOST_CASES = 1024  # chance maxima hardly depend on the number of cases
_RUN = 64  # neighbouring cases are taken or left together, since the search skips such a run at no cost
_FEWEST_POSITIVES = 32
_NARROW = 2  # ranking by the statistic itself, a narrow beam gets as far as the learner's wide one


class Shuffles:
    """Unless they are `exhaustive`, the beam is narrow, and conclusions of about one frequency share them."""

    def __init__(self, search: Search, allowed: np.ndarray, settings: Settings, exhaustive: bool) -> None:
        self._search, self._allowed, self._evc, self._exhaustive = search, allowed, settings.evc, exhaustive
        self._random = np.random.PCG64(settings.seed)
        self._fitted: dict[int, np.ndarray] = {}

    def locations(self, positive: np.ndarray) -> np.ndarray:
        """Of the Gumbel distribution of the best statistic, by number of searched conditions."""
        count, total = int(positive.sum()), len(positive)
        if not (self._evc and 0 < count < total):
            return np.full(self._search.max_conditions + 1, UNCORRECTED)
        kind = count if self._exhaustive else round(math.log(count / (total - count)) / 2)
        if kind not in self._fitted:
            self._fitted[kind] = self._fit(count, total)
        return self._fitted[kind]

    def _fit(self, positives: int, total: int) -> np.ndarray:
        among = np.arange(total) // _RUN % math.ceil(total / _MOST_CASES) == 0
        size = int(among.sum())
        count = max(round(positives * size / total), min(positives, _FEWEST_POSITIVES))
        draws = self._random.random_raw((_SHUFFLES, size))  # the raw stream is the same in every numpy
        labels = np.zeros((_SHUFFLES, total), dtype=bool)
        labels[:, among] = draws <= np.partition(draws, count - 1, axis=1)[:, count - 1, None]
        width = self._search.width if self._exhaustive else min(self._search.width, _NARROW)
        best = self._search.best_statistics(labels, among, self._allowed, width)
        means = np.maximum.accumulate(best, axis=1).mean(axis=0)
        return np.array([UNCORRECTED, *(means - 2 * np.euler_gamma)])


def search_cost(location: float) -> float:
    """In log-likelihood: how well the best rule of such a search does on shuffled labels."""
    return max(location / 2, 0.0)
