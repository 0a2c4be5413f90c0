"""How a cohort differs from the learning cases, in values and in gaps."""

from typing import NamedTuple

import numpy as np

from abml.data.attributes import Attribute
from abml.data.cases import Cases
from abml.data.summary import CohortSummary, Summary

_NOTABLE, _Z = 0.2, 2.576  # a standardised difference that matters; what chance passes one time in a hundred


class Contrast(NamedTuple):
    difference: float  # standardised: here less in learning, over the pooled standard deviation
    notable: bool


class Shift(NamedTuple):
    name: str
    learning: Summary
    here: Summary
    values: Contrast | None  # None where too few are known; of categories, the largest, without its sign
    gaps: Contrast


def shifts(learning: CohortSummary, cases: Cases, groups: np.ndarray) -> list[Shift]:
    """Those that differ most come first."""
    found, people = [], (groups.max() + 1) / len(cases)
    for name in (name for name in learning.attributes if name in cases.attributes):
        attribute, column, then = cases.attributes[name], cases.columns[name], learning.attributes[name]
        now = Summary.of(attribute, column, groups)
        apart = _apart(attribute, column, then, now)
        values = None if apart is None else _contrast(apart, then.known, now.known * people)
        gaps = _of_shares(1 - then.known / learning.cases, 1 - now.known / len(cases))
        found.append(Shift(name, then, now, values, _contrast(gaps, learning.cases, len(cases) * people)))
    return sorted(found, key=lambda s: -max(abs(part.difference) for part in (s.values, s.gaps) if part))


def _apart(attribute: Attribute, column: np.ndarray, then: Summary, now: Summary) -> float | None:
    if then.mean is not None and now.mean is not None and then.sd and now.sd:
        return (now.mean - then.mean) / float(np.hypot(then.sd, now.sd) / 2**0.5)
    if not now.counts:
        return None
    here = {value: np.count_nonzero(column == at) for at, value in enumerate(attribute.values)}
    shares = [(count / then.known, here.get(value, 0) / now.known) for value, count in then.counts.items()]
    return max((abs(_of_shares(*pair)) for pair in shares), default=None)


def _of_shares(then: float, now: float) -> float:
    """Cohen's h, which stays finite where one cohort has all and the other none."""
    return float(2 * (np.arcsin(now**0.5) - np.arcsin(then**0.5)))


def _contrast(difference: float, then: float, now: float) -> Contrast:
    return Contrast(difference, bool(abs(difference) >= max(_NOTABLE, _Z * (1 / then + 1 / now) ** 0.5)))
