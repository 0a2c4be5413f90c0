"""How well some attributes foresee the classes, by the reference model's own measure."""

from collections.abc import Iterable, Sequence

import numpy as np

from abml.data.attributes import Attribute
from abml.learn.constants import INTERCEPT_SCALE
from abml.learn.logistic import Observations, prior_log_odds
from abml.learn.reference.laplace import StudentPrior, posterior
from abml.suggest.candidate import known

_STEPS, _MOST_VALUES = 12, 12
_SCALE, _TAILS = 1.15, 1.5  # of the prior on a weight, with which the search's thresholds were chosen


def shape(attribute: Attribute, column: np.ndarray) -> np.ndarray:
    """Cases by a few columns: a category's values, or a ramp and a hump over a scale. Unknown is 0."""
    values, is_known = known(column), ~np.isnan(column)
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 2:
        return np.empty((len(column), 0))
    if len(levels) == 2:
        parts = [column == levels[1]]
    elif attribute.kind == "category":
        parts = [column == level for level in levels[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]]
    else:
        steps = np.unique(np.sort(values)[np.arange(_STEPS) * len(values) // _STEPS])
        steps = steps[steps < levels[-1]]
        height = np.searchsorted(steps, column) / len(steps)
        parts = [height * np.sqrt(2), np.sin(np.pi * height) * 2 / np.pi]
    columns = np.array(parts, dtype=float).T
    return (columns - columns[is_known].mean(axis=0)) * is_known[:, None]


def likeness(*shapes: np.ndarray) -> float:
    """From 0 to 1: how far two attributes put the cases in the same order, or in reverse."""
    ramps = [(np.sort(one[:, 0]), one[:, 0]) for one in shapes]
    ranks = [ordered.searchsorted(ramp) + ordered.searchsorted(ramp, "right") for ordered, ramp in ramps]
    return float(abs(np.corrcoef(ranks)[0, 1]))


class Evidence:
    """On some `rows`. `positive` says whether each case (column) has each conclusion (row)."""

    def __init__(self, positive: np.ndarray, rows: np.ndarray) -> None:
        self._rows = rows
        self._labels = [has for has in positive[:, rows].astype(float) if 0 < has.sum() < len(has)]
        self._nothing = self._by_conclusion([])

    def of(self, shapes: Iterable[np.ndarray]) -> float:
        """The log of their Bayes factor against no attribute. They need not bear on every conclusion."""
        return float((np.logaddexp(self._by_conclusion(list(shapes)) - self._nothing, 0) - np.log(2)).sum())

    def roughly(self, shape: np.ndarray) -> float:
        """A quick guess at what one attribute gains."""
        columns = shape[self._rows] - shape[self._rows].mean(axis=0)
        spreads = (columns**2).sum(axis=0) + 1e-9
        return sum(float(((has @ columns) ** 2 / spreads).sum() / (2 * has.var())) for has in self._labels)

    def _by_conclusion(self, shapes: Sequence[np.ndarray]) -> np.ndarray:
        columns = np.vstack([np.ones(len(self._rows)), *(one[self._rows].T for one in shapes)])
        widths = [one.shape[1] for one in shapes if one.shape[1]]
        signs = StudentPrior.pooling(np.repeat(np.arange(len(widths)), widths), _SCALE)
        priors = (
            StudentPrior.of(1, INTERCEPT_SCALE, prior_log_odds(has)).joined(signs) for has in self._labels
        )
        fits = zip(self._labels, priors, strict=True)
        return np.array(
            [posterior(columns, Observations(has), prior, _TAILS).evidence for has, prior in fits]
        )
