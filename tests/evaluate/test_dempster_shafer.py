from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.evaluate.baselines import DEMPSTER_SHAFER, baseline_probabilities
from abml.evaluate.dempster_shafer import dempster_shafer_probabilities
from abml.learn.task import Task
from abml.rules.combine import Outcomes

ALL = frozenset(range(3))


def cases(**columns):
    attributes = {
        name: Attribute(name, "category", tuple("abc")) if name == "site" else Attribute(name, "number")
        for name in columns
    }
    arrays = {name: np.array(column, dtype=float) for name, column in columns.items()}
    return Cases(attributes, arrays, pd.RangeIndex(len(next(iter(arrays.values())))))


def degrees(value, foci):
    """In every set, straight from the parabola."""
    value, found = min(max(value, foci[0]), foci[-1]), []
    for at, focus in enumerate(foci):
        other = foci[at + (1 if value > focus else -1)]
        found.append(max(0, 1 - (value - focus) ** 2 / (other - focus) ** 2))
    return np.array(found) / sum(found)


def masses(column, labels, value, foci):
    if np.isnan(value):
        return {ALL: 1.0}
    column, labels, found = column[~np.isnan(column)], labels[~np.isnan(column)], defaultdict(float)
    for at, degree in enumerate(degrees(value, foci)):
        counts = [np.mean([degrees(v, foci)[at] for v in column[labels == c]]) * len(labels) / 3 for c in ALL]
        for subset, count in [*((frozenset([c]), counts[c]) for c in ALL), (ALL, 2)]:
            found[subset] += degree * count / (sum(counts) + 2)
    return found


def dempster(first, second):
    joined = defaultdict(float)
    for (a, x), (b, y) in product(first.items(), second.items()):
        joined[a & b] += x * y
    conflict = joined.pop(frozenset(), 0)
    return {subset: mass / (1 - conflict) for subset, mass in joined.items()}


def test_it_equals_dempsters_rule_worked_over_subsets():
    random = np.random.RandomState(0)
    labels = random.choice(3, 40, p=[0.5, 0.3, 0.2])
    gappy = np.where(random.rand(40) < 0.2, np.nan, random.exponential(1 + labels))
    train = cases(age=random.normal(labels), dose=gappy, site=(labels + (random.rand(40) < 0.3)) % 3)
    new = cases(age=[0.3, -9, 1.7, np.nan], dose=[2.2, 99, np.nan, np.nan], site=[0, 2, 1, np.nan])
    for row, found in enumerate(dempster_shafer_probabilities(train, labels, new, 3)):
        joined = {ALL: 1.0}
        for name, column in train.columns.items():
            foci = [0, 1, 2] if name == "site" else np.nanpercentile(column, [0, 25, 50, 75, 100])
            joined = dempster(joined, masses(column, labels, new.columns[name][row], foci))
        joined = dempster(joined, {frozenset([c]): np.mean(labels == c) for c in ALL})
        assert found == pytest.approx([joined[frozenset([c])] for c in ALL])


def test_what_says_nothing_leaves_the_shares():
    train = cases(same=[1] * 4, empty=[np.nan] * 4, of_one_class=[1, 2, 3, np.nan], site=[0] * 4)
    new = cases(same=[7], empty=[1], of_one_class=[2], site=[2])
    found = dempster_shafer_probabilities(train, np.array([0, 0, 0, 2]), new, 3)
    assert found[0] == pytest.approx([0.75, 0, 0.25])


def test_as_a_baseline_it_finds_a_class_in_the_middle_of_a_range():
    age = np.linspace(0, 100, 60)
    task = Task(cases(age=age), (abs(age - 50) < 20).astype(int), Outcomes(("no", "yes")))
    found = baseline_probabilities(task, cases(age=[5, 50, 95]), 0)[DEMPSTER_SHAFER]
    assert found.argmax(axis=1).tolist() == [0, 1, 0]
