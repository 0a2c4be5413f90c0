"""Choosing the cases to seal for evaluation."""

from collections import Counter

import numpy as np
import pandas as pd

from abml.data.spellings import matched_values
from abml.errors import listing
from abml.evaluate import intervals
from abml.study.cohort import Cohort
from abml.study.target import class_texts

LEAST_TO_LEARN_FROM = 3  # cases of each class that stay unsealed
_FEWEST_SEALED = 20  # of a class: with fewer, the share of it that is found is uncertain by over 17 points


def choose_sealed(
    classes: np.ndarray,
    share: float,
    seed: int,
    groups: np.ndarray | None,
    needed: np.ndarray,
    least: int = LEAST_TO_LEARN_FROM,
) -> np.ndarray:
    """Whether each case is sealed: about `share` of each class, in whole groups, and none that is `needed`."""
    sizes = np.bincount(classes)
    most = np.maximum(sizes - least, 0)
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


def too_few_sealed(cohort: Cohort) -> list[str]:
    """A remark, where the sealed cases of some class are too few to tell how the rules do on it."""
    (codes, texts), classes = class_texts(cohort.sealed_table, cohort.header), cohort.task.outcomes.classes
    sealed = Counter(np.array(matched_values(texts, classes), dtype=object)[codes])
    if not (few := {name: sealed[name] for name in classes if sealed[name] < _FEWEST_SEALED}):
        return []
    count = max(few.values())
    right, example = round(0.8 * count), ""
    if found := intervals.share(np.arange(count) < right, np.arange(count)):
        example = f": {right} right of {count} could mean anything from {found.low:.0%} to {found.high:.0%}"
    named = listing(f"{name} ({number})" for name, number in few.items())
    return [
        f"Too few cases are sealed to tell how the rules do on {named}{example}. Instead, start again with "
        "--holdout 0 and let `abml evaluate` score all cases in folds, which flatters the rules once you have "
        "argued; then test them on other patients with `abml validate`. Or keep this study, and add patients with "
        "`abml update`, which seals a share of them."
    ]
