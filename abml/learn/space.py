"""A task prepared for the search: encoded once, whatever folds are then learned from it."""

import math
from typing import NamedTuple

import numpy as np

from abml.learn.chance import Chance, shuffled, uncorrected
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.search.beam import Search
from abml.search.compiled import pack
from abml.search.encoding import Encoding
from abml.search.kernels import measure

SEARCHED_CASES = 16_000
_MOST_CUTS = 32


class Measures(NamedTuple):
    right: np.ndarray
    covered: np.ndarray
    quality: np.ndarray
    statistic: np.ndarray


class Fold(NamedTuple):
    """Training cases, as bitsets over some rows."""

    among: np.ndarray
    positive: np.ndarray  # for each conclusion
    class_counts: np.ndarray
    length: int  # rows, training or not

    @property
    def total(self) -> int:
        return int(self.class_counts.sum())


class Space:
    """The search sees `rows` of the task: all its cases or, of a long table, a sample."""

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.rows = _searched_rows(task, settings.seed)
        self.is_sample = len(self.rows) < len(task.cases)
        self._labels = task.labels[self.rows]
        self._positive = pack(task.outcomes.membership.T[:, self._labels])
        names = [name for name in task.cases.attributes if (name, None) not in task.forbidden]
        cuts = min(_MOST_CUTS, max(3, round(math.sqrt(len(self.rows)))))
        self.table = Encoding(task.cases.take(self.rows), names, cuts)
        self.search = Search(self.table, settings.max_conditions, settings.beam_width)
        usable = self.table.usable(settings.not_equal)
        self.allowed = [self._without_forbidden(usable, name) for name in task.outcomes.conclusions]
        self.chances = self._chances(usable)
        self.locations = np.array([chance.locations for chance in self.chances])

    def fold(self, train: np.ndarray) -> Fold:
        """Over the searched rows; `train` masks the task's cases."""
        inside = train[self.rows]
        return Fold(pack(inside), self._positive, self._count(self._labels[inside]), len(inside))

    def whole_fold(self, train: np.ndarray) -> Fold:
        """Over all the task's cases."""
        return Fold(pack(train), pack(self.task.positive), self._count(self.task.labels[train]), len(train))

    def priors(self, fold: Fold) -> np.ndarray:
        """Each conclusion's share of the training cases."""
        return fold.class_counts @ self.task.outcomes.membership / fold.total

    def searching_m(self, cases: int) -> float:
        """With a fixed small m, the search on a long table would prefer pure slivers."""
        return max(float(self.settings.m), 0.02 * cases)

    def measure(
        self, fold: Fold, covers: np.ndarray, conclusions: np.ndarray, lengths: np.ndarray
    ) -> Measures:
        """`lengths` count only the conditions that the learner chose."""
        out, locations = np.empty((4, len(covers))), self.locations[conclusions, lengths]
        measure(covers, conclusions, locations, fold.positive, fold.among, float(self.settings.m), out)
        return Measures(*out)

    def _count(self, labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels, minlength=len(self.task.outcomes.classes))

    def _without_forbidden(self, usable: np.ndarray, conclusion: str) -> np.ndarray:
        banned = [name for name, scope in self.task.forbidden if scope == conclusion]
        return usable & ~self.table.about(banned) if banned else usable

    def _chances(self, usable: np.ndarray) -> list[Chance]:
        """For each conclusion. Those of about the same frequency share their shuffles."""
        total, random = len(self.rows), np.random.PCG64(self.settings.seed)
        by_odds: dict[int | None, Chance] = {None: uncorrected(self.search)}
        chances = []
        for count in (self._count(self._labels) @ self.task.outcomes.membership).tolist():
            odds = (
                round(math.log(count / (total - count)) / 2)
                if self.settings.evc and 0 < count < total
                else None
            )
            if odds not in by_odds:
                by_odds[odds] = shuffled(self.search, usable, count, random)
            chances.append(by_odds[odds])
        return chances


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
