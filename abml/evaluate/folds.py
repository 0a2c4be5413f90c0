"""Stratified folds that keep groups together.

scikit-learn's splitters refuse or warn at tiny classes, may deal differently in another version, and take
a second to import; a replay can afford none of that.
"""

from collections.abc import Iterator

import numpy as np


def assign_folds(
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


def with_groups(mask: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """The masked cases and all others of their groups."""
    if groups is None:
        return mask
    held = set(groups[mask])
    return np.array([group in held for group in groups], dtype=bool)


def repeated_folds(
    labels: np.ndarray, groups: np.ndarray | None, kept: np.ndarray, count: int, repeats: int, seed: int
) -> Iterator[np.ndarray]:
    """Masks of the cases to test. The `kept` cases and their groups always stay on the training side."""
    random, testable = np.random.RandomState(seed), ~with_groups(kept, groups)
    for _ in range(repeats):
        folds = assign_folds(labels, groups, count, random)
        for fold in range(count):
            test = (folds == fold) & testable
            if test.any() and not test.all():
                yield test
