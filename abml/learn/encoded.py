"""A task prepared for the search: encoded once, whatever folds are then learned from it."""

import math

import numpy as np

from abml.learn.candidates.evc import locations_by_counting, locations_by_shuffling, search_cost
from abml.learn.constants import MOST_CUTS, MOST_THESIS_BITS, SEARCHED_CASES, Constants
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.learn.truths import Truths
from abml.rules.rule import Rule
from abml.search.beam import Concept, Search
from abml.search.encoding import Encoding
from abml.search.kernels import UNCORRECTED


class EncodedTask:
    """The search sees `rows` of the task: all its cases or, of a long table, a sample.

    The default learner cuts a number at a few round thresholds. The thesis's tries as many as it can afford.
    """

    def __init__(self, task: Task, settings: Settings, constants: Constants) -> None:
        self.task, self.settings, self.constants = task, settings, constants
        self.rows = _searched_rows(task, settings)
        self.is_sample = len(self.rows) < len(task.cases)
        self.truths = Truths(task.cases)
        self.cases, self.labels = task.cases.take(self.rows), task.labels[self.rows]
        self.counts = task.counts(self.rows)
        self.min_cases = settings.min_cases
        if self.is_sample:  # with room for the luck of the draw
            sizes = np.bincount(task.labels)
            kept = (np.bincount(self.labels, minlength=len(sizes)) / np.maximum(sizes, 1)).max()
            self.min_cases = min(settings.min_cases, math.ceil(1.5 * kept * settings.min_cases) + 20)
        names = [name for name in task.cases.attributes if (name, None) not in task.forbidden]
        self.cuts = MOST_THESIS_BITS // len(self.rows)
        if settings.is_default_learner:
            self.cuts = min(MOST_CUTS, max(3, round(constants.cuts * math.sqrt(len(self.rows)))))
        self.encoding = Encoding(self.cases, names, self.cuts, rounded=settings.is_default_learner)
        self.search = Search(self.encoding, settings.max_conditions, settings.beam_width, self.min_cases)
        usable = self.encoding.usable(settings.not_equal)
        self.open_to = {n: usable & ~self.encoding.about(task.barred(n)) for n in task.outcomes.conclusions}
        self.concepts: dict[str, Concept] = {}  # by conclusion, for the rules in its favour
        positives = {name: task.having(name)[self.rows] for name in self.open_to}
        locations = self._locations(usable, [int(positive.sum()) for positive in positives.values()])
        for name, positive in positives.items():
            allowed = self.open_to[name] & ~self.banned(self.encoding, name, False)
            self.concepts[name] = Concept(positive, allowed, locations[int(positive.sum())])

    def _locations(self, usable: np.ndarray, sizes: list[int]) -> dict[int, np.ndarray]:
        """Of the best statistic by chance, for conclusions with each of these numbers of cases."""
        found = dict.fromkeys(sizes, np.full(self.search.max_conditions + 1, UNCORRECTED))
        if not self.settings.evc:
            return found
        if self.settings.is_default_learner:
            return dict.fromkeys(sizes, locations_by_counting(self.search, usable, self.constants))
        random, mixed = np.random.PCG64(self.settings.seed), [n for n in found if 0 < n < len(self.rows)]
        return found | {size: locations_by_shuffling(self.search, usable, size, random) for size in mixed}

    def concept(self, conclusion: str, against: bool) -> Concept:
        own = self.concepts[conclusion]
        if not against:
            return own
        allowed = self.open_to[conclusion] & ~self.banned(self.encoding, conclusion, True)
        return Concept(~own.positive, allowed, own.locations)

    def banned(self, encoding: Encoding, conclusion: str, against: bool) -> np.ndarray:
        """The candidates that a trend or a veto keeps out of every rule for this side."""
        bans, banned = self.task.bans, np.zeros(2 * len(encoding.conditions), dtype=bool)
        if bans.attributes:
            telling = encoding.usable(not_equal=False)[::2].repeat(2)
            for candidate in np.flatnonzero(encoding.about(bans.attributes) & telling).tolist():
                banned[candidate] = not bans.allow([encoding.condition(candidate)], conclusion, against)
        return banned

    def allows(self, rule: Rule) -> bool:
        """A veto on several conditions together shows only in a whole rule."""
        return self.task.bans.allow(rule.learners_part, rule.conclusion, rule.against)

    def serves(self, task: Task) -> bool:
        """Whether the task differs from this one's in its arguments alone. A sample depends on those too."""
        own = self.task
        return (
            task.cases is own.cases
            and task.labels is own.labels
            and (task.forbidden, task.banned) == (own.forbidden, own.banned)
            and not self.is_sample
        )

    def search_cost(self, conclusion: str, length: int = 1) -> float:
        """In log-likelihood: what the best rule of so many conditions gains by chance."""
        return search_cost(self.concepts[conclusion].locations[length])

    def kept_shares(self, train: np.ndarray, conclusion: str) -> np.ndarray:
        """Of the training cases without the conclusion and of those with it, the share that the search sees."""
        if not self.is_sample:
            return np.ones(2)
        has = self.task.having(conclusion)
        sides = np.array([train & ~has, train & has])
        return np.maximum(sides[:, self.rows].sum(axis=1), 1) / np.maximum(np.count_nonzero(sides, axis=1), 1)

    def sampling_shift(self, train: np.ndarray, conclusion: str, competing: bool = False) -> float:
        """What takes a score from the sample to the whole table. `competing` classes each shift their own."""
        without, having = self.kept_shares(train, conclusion)
        return math.log((1 if competing else without) / having)


def _searched_rows(task: Task, settings: Settings) -> np.ndarray:
    """Sorted by class, which halves the counting. A sample thins only the largest classes."""
    labels = task.labels
    if len(labels) <= SEARCHED_CASES:
        return _by_values(task)
    counts = np.bincount(labels)
    ascending = np.sort(counts)
    room = (SEARCHED_CASES - (ascending.cumsum() - ascending)) / np.arange(len(counts), 0, -1)
    kept = room[np.argmax(room < ascending)] / np.maximum(counts, 1)
    draws = np.random.PCG64(settings.seed).jumped().random_raw(len(labels)) / 2.0**64
    rows = np.flatnonzero((draws < kept[labels]) | task.argued)
    return rows[np.argsort(labels[rows], kind="stable")]


def _by_values(task: Task) -> np.ndarray:
    """The rows by class and then by their cells, so that not even rounding errors depend on the table's order.

    Derived attributes have no say, or each would deal the thesis's shuffles anew.
    """
    names = sorted(task.cases.attributes.keys() - {derivation.name for derivation in task.derivations})
    cells = np.array([task.labels, *(task.cases.columns[name] for name in names)], dtype=">f8").T.copy()
    return cells.view(f"V{cells.strides[0]}").ravel().argsort(kind="stable")
