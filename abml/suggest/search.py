"""Which candidates the cases bear out, best first."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.formulas import Derivation
from abml.errors import AbmlError
from abml.learn.learner import one_blas_thread
from abml.learn.task import Task
from abml.suggest.checklists import from_checklists
from abml.suggest.evidence import Evidence, likeness, shape
from abml.suggest.measurements import from_measurements
from abml.suggest.pairs import from_pairs
from abml.suggest.worse_side import from_worse_sides

# In log-likelihood.
_MARGIN = 4.0  # over chance, once the search is paid for
_PRICE = 2.0  # of one more attribute in the table

_SAME = 0.9  # the rank correlation from which an attribute only repeats another

# Limits on the work.
_MOST_CASES, _MOST_CONCLUSIONS, _MOST_BESIDE = 2000, 5, 80
_MOST_OF_A_KIND, _MOST_WEIGHED, _MOST_PLACED, _MOST_FOUND = 1000, 100, 30, 10


@dataclass(frozen=True)
class Found:
    derivation: Derivation
    replaces: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Tried:
    derivation: Derivation
    sums_up: bool
    shape: np.ndarray


class Search:
    """Makes the candidates once, without the classes; then judges them on all cases, or on a fold's.

    They are made of `inputs`. The `rows` of the task are cases that tell nothing of each other.
    """

    def __init__(self, task: Task, inputs: Collection[str], rows: np.ndarray) -> None:
        self._rows = _thinned(rows, task.labels[rows])
        cases, self._positive = task.cases.take(self._rows), _commonest(task)[:, self._rows]
        self._shapes = {name: shape(a, cases.columns[name]) for name, a in cases.attributes.items()}
        varying = [name for name, columns in self._shapes.items() if columns.size]
        self._in_use = [name for name in varying if (name, None) not in task.forbidden]
        self._derived = [self._shapes[d.name] for d in task.derivations if d.name in varying]
        usable = {name: cases.attributes[name] for name in varying if name in inputs}
        self._tried = list(_tried(replace(cases, attributes=usable)))
        self._found: dict[bytes, list[Found]] = {}

    def found(self, train: np.ndarray | None = None) -> list[Found]:
        """`train` masks the task's cases."""
        rows = np.arange(len(self._rows)) if train is None else np.flatnonzero(train[self._rows])
        if (key := rows.tobytes()) not in self._found:
            with one_blas_thread():
                self._found[key] = self._search(Evidence(self._positive, rows))
        return self._found[key]

    def _search(self, evidence: Evidence) -> list[Found]:
        """Each must add to the table as the earlier ones leave it. Those that can retire their inputs go first."""
        gains = self._gains(evidence)
        strongest = sorted(self._in_use, key=lambda name: -evidence.roughly(self._shapes[name]))
        table = {name: self._shapes[name] for name in strongest[:_MOST_BESIDE]}
        in_use, found = set(self._in_use), dict[_Tried, Found]()
        worth = evidence.of(table.values()) if gains else 0.0
        for retiring in (True, False):
            used: set[str] = set()  # one suggestion of each sort is enough for any input
            hopeful = (one for one in gains if self._is_new(one, found) and (one.sums_up or not retiring))
            free = (one for one in hopeful if used.isdisjoint(one.derivation.inputs))
            for one in islice(free, _MOST_PLACED):
                replaces = one.derivation.inputs if retiring else ()
                after = {name: columns for name, columns in table.items() if name not in replaces}
                after[one.derivation.formula] = one.shape
                price = 0 if retiring else _PRICE
                if in_use.issuperset(replaces) and (now := evidence.of(after.values())) > worth + price:
                    table, worth, found[one] = after, now, Found(one.derivation, replaces)
                    used.update(one.derivation.inputs)
        return [found[one] for one in gains if one in found][:_MOST_FOUND]

    def _gains(self, evidence: Evidence) -> dict[_Tried, float]:
        """Of those that beat chance and tell more than their inputs together: how much more, most first."""
        cost = math.log(max(len(self._tried), 1))  # of the search
        rough = {one: evidence.roughly(one.shape) - cost for one in self._tried}
        likely = sorted((one for one in rough if rough[one] > 0), key=lambda one: -rough[one])
        own = {one: evidence.of([one.shape]) for one in likely[:_MOST_WEIGHED]}
        real = [one for one in own if own[one] > cost + _MARGIN]
        sources = {one.derivation.inputs for one in real}
        parts = {inputs: evidence.of(self._shapes[name] for name in inputs) for inputs in sources}
        gains = {one: own[one] - parts[one.derivation.inputs] for one in real}
        return {one: gains[one] for one in sorted(gains, key=lambda one: -gains[one]) if gains[one] > 0}

    def _is_new(self, one: _Tried, earlier: Collection[_Tried]) -> bool:
        others = [*self._derived, *(other.shape for other in earlier)]
        return all(likeness(one.shape, other) < _SAME for other in others)


def _tried(cases: Cases) -> Iterator[_Tried]:
    kinds = from_pairs, from_worse_sides, from_measurements, from_checklists
    for candidate in (one for kind in kinds for one in islice(kind(cases), _MOST_OF_A_KIND)):
        stated = Attribute(candidate.name, unit=candidate.unit, description=candidate.description)
        try:
            derivation = Derivation.parse(stated, candidate.formula, cases.attributes)
        except AbmlError:  # as where one side lacks a value that the other has
            continue
        columns = shape(derivation.attribute, derivation.extend(cases).columns[derivation.name])
        if columns.size:
            yield _Tried(derivation, candidate.sums_up, columns)


def _thinned(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of a long table, as many of each class, as far as it has them."""
    if len(rows) <= _MOST_CASES:
        return rows
    members = [rows[labels == label] for label in np.unique(labels)]
    most = max(_MOST_CASES // len(members), 1)
    kept = [own[np.linspace(0, len(own) - 1, min(most, len(own))).astype(int)] for own in members]
    return np.sort(np.concatenate(kept))


def _commonest(task: Task) -> np.ndarray:
    """Whether each case has each of a few conclusions. Of two classes, one says all."""
    most = 1 if len(task.outcomes.classes) == 2 else _MOST_CONCLUSIONS
    return task.positive[np.argsort(-task.positive.var(axis=1), kind="stable")[:most]]
