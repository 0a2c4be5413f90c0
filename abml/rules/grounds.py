"""Where a model has no grounds for an answer."""

from collections.abc import Mapping, Sequence

import numpy as np

from abml.data.cases import Cases
from abml.rules.condition import TRUE
from abml.rules.rule import Rule

UNDECIDED = "undecided"
NOTHING_KNOWN = "nothing that the rules need is known"


def nothing_known(raw: Cases, truth: np.ndarray) -> np.ndarray:
    """The cases with no finding at all, unless a rule speaks of just such gaps."""
    blank = np.full(len(raw), bool(raw.columns))
    for column in raw.columns.values():
        if blank.any():
            blank &= np.isnan(column)
    blank[blank] = ~(truth[:, blank] == TRUE).any(axis=0)
    return blank


def left_open(rules: Sequence[Rule], cases: Cases, doubted: Mapping[str, np.ndarray]) -> np.ndarray:
    """Whether each rule (row) might or might not fire on each case (column), for all that the doubted cells tell."""
    rows, none = [], np.zeros(len(cases), dtype=bool)
    for rule in rules:
        possible, touched = ~none, none
        for condition in rule.conditions:
            in_doubt = np.any([doubted.get(name, none) for name in condition.attributes], axis=0)
            surely, perhaps = condition.allowing_for(cases, doubted)
            possible, touched = possible & perhaps, touched | (in_doubt & ~surely)
        rows.append(possible & touched)
    return np.array(rows)
