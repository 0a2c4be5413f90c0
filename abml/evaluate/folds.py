"""The one loop over folds, and the protocols that choose them. They are stratified, and keep groups together.

scikit-learn's splitters refuse or warn at tiny classes, may deal differently in another version, and take
a second to import; a replay can afford none of that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from abml.errors import AbmlError
from abml.evaluate.running import Runner

PROTOCOLS = ("sealed", "thesis", "folds")
SEAL_SOME = "name a table of new cases under `holdout`"
_FOLDS_AND_REPEATS = {"thesis": (10, 1), "folds": (5, 2)}


@dataclass(frozen=True, eq=False)
class Folds:
    tests: tuple[np.ndarray, ...]  # a mask of the cases to test, for each fold of each repeat
    count: int = 1
    repeats: int = 1

    @classmethod
    def deal(
        cls,
        labels: np.ndarray,
        groups: np.ndarray | None,
        count: int,
        repeats: int,
        seed: int,
        kept: Any = False,
    ) -> Self:
        """The cases that `kept` masks, and their groups, always stay on the training side."""
        if groups is not None and np.any(kept):
            kept = pd.Series(groups).isin(groups[kept]).to_numpy()
        random = np.random.RandomState(seed)
        dealt = [_assign_folds(labels, groups, count, random) for _ in range(repeats)]
        tests = ((folds == fold) & np.logical_not(kept) for folds in dealt for fold in range(count))
        return cls(tuple(test for test in tests if test.any() and not test.all()), count, repeats)

    @property
    def scored(self) -> np.ndarray:
        return np.any(self.tests, axis=0)

    @property
    def positions(self) -> np.ndarray:
        """Repeats by scored cases: the position in `tests` of the fold that scores each."""
        return np.nonzero(np.transpose(self.tests))[1].reshape(-1, self.repeats).T

    def run(
        self, works: Sequence[Callable[[np.ndarray], Any]], runner: Runner, title: str
    ) -> list[list[Any]]:
        """What each work makes of each fold, given the mask of the cases that it may not learn from."""
        results = runner.map([partial(work, test) for work in works for test in self.tests], title)
        size = len(self.tests)
        return [results[at * size : (at + 1) * size] for at in range(len(works))]

    def by_repeat(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        """The folds' class probabilities, as repeats by scored cases by classes."""
        rows = np.concatenate([np.flatnonzero(test) for test in self.tests])
        by_case = np.concatenate(parts)[np.argsort(rows, kind="stable")]
        return by_case.reshape(-1, self.repeats, by_case.shape[1]).swapaxes(0, 1)


def protocol_folds(
    protocol: str,
    labels: np.ndarray,
    groups: np.ndarray | None,
    kept: np.ndarray,
    count: int | None,
    repeats: int | None,
    seed: int,
) -> Folds:
    """`kept` are never scored: the argued cases under `folds`, and otherwise the learning cases, which come first."""
    if protocol == "sealed":
        if count or repeats:
            raise AbmlError("the protocol `sealed` has no folds or repeats", "choose `thesis` or `folds`")
        return Folds((~kept,))
    usual_count, usual_repeats = _FOLDS_AND_REPEATS[protocol]
    count, repeats = min(count or usual_count, len(labels)), repeats or usual_repeats
    if protocol == "folds":
        folds = Folds.deal(labels, groups, count, repeats, seed, kept)
        if not folds.tests:
            raise AbmlError("no case can be scored: all are argued, or in one group", SEAL_SOME)
        return folds
    # Dealt over the sealed cases alone, so that the folds are even.
    dealt = Folds.deal(labels[~kept], None if groups is None else groups[~kept], count, repeats, seed)
    tests = tuple(np.concatenate([~kept[kept], test]) for test in dealt.tests)
    return Folds(tests or (~kept,) * repeats, count, repeats)


def _assign_folds(
    labels: np.ndarray, groups: np.ndarray | None, count: int, random: np.random.RandomState
) -> np.ndarray:
    """Each case's fold, from 0. A class smaller than `count` is simply absent from some folds."""
    if groups is None:
        order = random.permutation(len(labels))
        folds = np.empty(len(labels), dtype=np.intp)
        folds[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels)) % count
        return folds
    group_of = np.unique(groups, return_inverse=True)[1]
    members = np.zeros((group_of.max() + 1, labels.max() + 1))
    np.add.at(members, (group_of, labels), 1)
    shares = members / np.maximum(members.sum(axis=0), 1)
    order = random.permutation(len(members))
    filled, fold_of = np.zeros((count, members.shape[1])), np.empty(len(members), dtype=np.intp)
    # Largest first, each group goes to the fold that has least of its classes.
    for group in order[np.argsort(-members.sum(axis=1)[order], kind="stable")]:
        fold_of[group] = np.argmin((filled * (shares[group] + 1e-9)).sum(axis=1))
        filled[fold_of[group]] += shares[group]
    return fold_of[group_of]
