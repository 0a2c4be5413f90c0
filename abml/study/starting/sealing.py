"""Choosing the cases to seal for evaluation."""

from collections import Counter

import numpy as np
import pandas as pd

LEAST_TO_LEARN_FROM = 3  # cases of each class that stay unsealed


def choose_sealed(
    classes: np.ndarray, share: float, seed: int, groups: np.ndarray | None, needed: np.ndarray
) -> np.ndarray:
    """Whether each case is sealed: about `share` of each class, in whole groups, and none that is `needed`."""
    sizes = np.bincount(classes)
    most = np.maximum(sizes - LEAST_TO_LEARN_FROM, 0)
    quotas = np.minimum(_apportion(sizes, share), most)
    random = np.random.default_rng(seed)
    if groups is not None:
        codes = pd.factorize(groups)[0]
        order = random.permutation(np.setdiff1d(codes, codes[needed]))
        return _whole_groups(classes, codes, order, quotas, most)
    order = random.permutation(np.flatnonzero(~needed))
    sealed = np.zeros(len(classes), dtype=bool)
    for label, quota in enumerate(quotas):
        sealed[order[classes[order] == label][:quota]] = True
    return sealed


def _apportion(sizes: np.ndarray, share: float) -> np.ndarray:
    """Whole numbers in proportion, with the largest remainders rounded up."""
    exact = sizes * share
    quotas = exact.astype(int)
    quotas[np.argsort(quotas - exact, kind="stable")[: round(exact.sum()) - quotas.sum()]] += 1
    return quotas


def _whole_groups(
    classes: np.ndarray, groups: np.ndarray, order: np.ndarray, quotas: np.ndarray, most: np.ndarray
) -> np.ndarray:
    """In this order, take each group that brings the classes nearer to their quotas."""
    members: list[Counter[int]] = [Counter() for _ in range(groups.max() + 1)]
    for group, label in zip(groups.tolist(), classes.tolist(), strict=True):
        members[group][label] += 1
    wanted, room, chosen = quotas.tolist(), most.tolist(), []
    for group in order.tolist():
        counts = members[group].items()
        nearer = sum(abs(wanted[label] - count) - abs(wanted[label]) for label, count in counts) < 0
        if nearer and all(count <= room[label] for label, count in counts):
            chosen.append(group)
            for label, count in counts:
                wanted[label] -= count
                room[label] -= count
    return np.isin(groups, chosen)
