"""A task prepared for the search: encoded once, whatever folds are then learned from it."""

import math

import numpy as np

from abml.learn.chance import chance_locations
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.search.beam import Search
from abml.search.compiled import pack
from abml.search.encoding import Encoding
from abml.search.kernels import UNCORRECTED

# Limits on the work, which hardly change the result.
SEARCHED_CASES = 16_000
_MOST_CUTS = 32
_MOST_EXHAUSTIVE_BITS = 1_000_000  # cases times thresholds of one attribute: all thresholds of 1,000 cases
_SHUFFLED_WIDTH = 2  # ranking by the statistic itself, a narrow beam gets as far as the learner's wide one


class Space:
    """The search sees `rows` of the task: all its cases or, of a long table, a sample.

    Unless it is `exhaustive`, a number gets a grid of thresholds, and the shuffles take short cuts.
    """

    def __init__(self, task: Task, settings: Settings, exhaustive: bool = False) -> None:
        self.task, self.settings, self._exhaustive = task, settings, exhaustive
        self.rows = _searched_rows(task, settings.seed)
        self.is_sample = len(self.rows) < len(task.cases)
        self.cases, self.labels = task.cases.take(self.rows), task.labels[self.rows]
        self.positive = task.outcomes.membership.T[:, self.labels]  # conclusions by rows
        self.positive_bits = pack(self.positive)
        names = [name for name in task.cases.attributes if (name, None) not in task.forbidden]
        cuts = min(_MOST_CUTS, max(3, round(math.sqrt(len(self.rows)))))
        cuts = _MOST_EXHAUSTIVE_BITS // len(self.rows) if exhaustive else cuts
        self.table = Encoding(self.cases, names, cuts)
        self.grid_step = len(self.rows) / cuts  # about how many cases lie between two thresholds
        self.search = Search(self.table, settings.max_conditions, settings.beam_width)
        usable = self.table.usable(settings.not_equal)
        self.allowed = [self._without_forbidden(usable, name) for name in task.outcomes.conclusions]
        self.locations = self._locations(usable)  # conclusions by numbers of searched conditions

    def serves(self, task: Task) -> bool:
        """Whether the task differs from this one's in its arguments alone. A sample depends on those too."""
        own = self.task
        return (
            task.cases is own.cases
            and task.labels is own.labels
            and task.forbidden == own.forbidden
            and not self.is_sample
        )

    def kept_shares(self, train: np.ndarray, conclusion: int) -> np.ndarray:
        """Of the training cases without the conclusion and of those with it, the share that the search sees."""
        if not self.is_sample:
            return np.ones(2)
        has = self.task.positive[conclusion]
        sides = np.array([train & ~has, train & has])
        return np.maximum(sides[:, self.rows].sum(axis=1), 1) / np.maximum(np.count_nonzero(sides, axis=1), 1)

    def sampling_shift(self, train: np.ndarray, conclusion: int, competing: bool = False) -> float:
        """What takes a score from the sample to the whole table. `competing` classes each shift their own."""
        without, having = self.kept_shares(train, conclusion)
        return math.log((1 if competing else without) / having)

    def _without_forbidden(self, usable: np.ndarray, conclusion: str) -> np.ndarray:
        banned = [name for name, scope in self.task.forbidden if scope == conclusion]
        return usable & ~self.table.about(banned) if banned else usable

    def _locations(self, usable: np.ndarray) -> np.ndarray:
        total, random = len(self.rows), np.random.PCG64(self.settings.seed)
        width = self.search.width if self._exhaustive else min(self.search.width, _SHUFFLED_WIDTH)
        locations = np.full((len(self.positive), self.settings.max_conditions + 1), UNCORRECTED)
        shuffled: dict[int, np.ndarray] = {}
        for conclusion, count in enumerate(self.positive.sum(axis=1).tolist()):
            if self.settings.evc and 0 < count < total:
                # Conclusions of about the same frequency may share their shuffles.
                kind = count if self._exhaustive else round(math.log(count / (total - count)) / 2)
                if kind not in shuffled:
                    shuffled[kind] = chance_locations(self.search, usable, count, width, random)
                locations[conclusion] = shuffled[kind]
        return locations


def _searched_rows(task: Task, seed: int) -> np.ndarray:
    """Sorted by class, which halves the counting. A sample thins only the largest classes."""
    labels = task.labels
    if len(labels) <= SEARCHED_CASES:
        return np.argsort(labels, kind="stable")
    counts = np.bincount(labels)
    ascending = np.sort(counts)
    room = (SEARCHED_CASES - (ascending.cumsum() - ascending)) / np.arange(len(counts), 0, -1)
    kept = room[np.argmax(room < ascending)] / np.maximum(counts, 1)
    draws = np.random.PCG64(seed).jumped().random_raw(len(labels)) / 2.0**64
    rows = np.flatnonzero((draws < kept[labels]) | task.argued)
    return rows[np.argsort(labels[rows], kind="stable")]
