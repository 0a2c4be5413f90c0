"""A task prepared for the search: encoded once, whatever folds are then learned from it."""

import math
from typing import NamedTuple

import numpy as np

from abml.learn.chance import gumbel_locations, uncorrected
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.search.beam import Search
from abml.search.compiled import pack
from abml.search.encoding import Encoding
from abml.search.encoding_kernels import NO_CONDITION
from abml.search.kernels import measure

SEARCHED_CASES = 16_000
P: dict = {}


class Measures(NamedTuple):
    right: np.ndarray
    covered: np.ndarray
    quality: np.ndarray


class Space:
    """Bitsets here are over `rows` of the task: all its cases or, of a long table, a sample."""

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.rows = _searched_rows(task, settings.seed)
        self.is_sample = len(self.rows) < len(task.cases)
        self.labels = task.labels[self.rows].astype(np.int64)
        self.positive = pack(task.outcomes.membership.T[:, self.labels])
        names = [name for name in task.cases.attributes if (name, None) not in task.forbidden]
        self.most_cuts = min(
            P.get("maxcuts", 32), max(3, round(P.get("cuts", 1) * math.sqrt(len(self.rows))))
        )
        self.table = Encoding(task.cases.take(self.rows), names, self.most_cuts)
        self.search = Search(self.table, settings.max_conditions, settings.beam_width)
        usable = self.table.usable(settings.not_equal)
        self.allowed = [
            usable & ~self.table.about(banned) if banned else usable
            for conclusion in task.outcomes.conclusions
            for banned in [[name for name, scope in task.forbidden if scope == conclusion]]
        ]
        self.locations = self._locations(usable)

    def narrow(self, mask: np.ndarray) -> np.ndarray:
        """A mask over the task's cases as a bitset."""
        return pack(mask[self.rows])

    def searching_m(self, cases: int) -> float:
        """With a fixed small m, the search on a long table would prefer pure slivers."""
        return max(float(self.settings.m), P.get("mshare", 0.02) * cases)

    def measure(
        self,
        covers: np.ndarray,
        conclusions: np.ndarray,
        lengths: np.ndarray,
        among: np.ndarray,
        positive: np.ndarray | None = None,
    ) -> Measures:
        out = np.empty((3, len(covers)))
        positive = self.positive if positive is None else positive
        measure(
            covers,
            conclusions,
            self.locations[conclusions, lengths],
            positive,
            among,
            float(self.settings.m),
            out,
        )
        return Measures(*out)

    def _locations(self, usable: np.ndarray) -> np.ndarray:
        """Conclusions by rule lengths. Those of about the same frequency share their shuffles."""
        total, by_odds, locations = len(self.rows), {}, []
        for count in (
            np.bincount(self.labels, minlength=len(self.task.outcomes.classes))
            @ self.task.outcomes.membership
        ):
            if not self.settings.evc or count in (0, total):
                locations.append(uncorrected(self.search))
                continue
            odds = round(math.log(count / (total - count)) / 2)
            if odds not in by_odds:
                by_odds[odds] = gumbel_locations(self.search, usable, int(count), self.settings.seed)
            locations.append(by_odds[odds])
        return np.array(locations)


def _searched_rows(task: Task, seed: int) -> np.ndarray:
    """Sorted by class, which halves the counting. A sample thins only the largest classes."""
    labels = task.labels
    if len(labels) <= SEARCHED_CASES:
        return np.argsort(labels, kind="stable")
    counts = np.bincount(labels)
    ascending = np.sort(counts)
    room = (SEARCHED_CASES - (ascending.cumsum() - ascending)) / np.arange(len(counts), 0, -1)
    kept = np.minimum(1, room[np.argmax(room < ascending)] / np.maximum(counts, 1))
    rows = np.flatnonzero(
        (np.random.RandomState(seed).random_sample(len(labels)) < kept[labels]) | task.argued
    )
    return rows[np.argsort(labels[rows], kind="stable")]


def lengths_of(rules: np.ndarray) -> np.ndarray:
    return np.count_nonzero(rules != NO_CONDITION, axis=1)
