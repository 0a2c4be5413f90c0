"""Cutting an attribute by entropy, with Fayyad and Irani's (1993) rule for when to stop."""

import math

import numpy as np
from scipy.special import xlogy

from abml.search.encoding import shortest_between


def entropy_cuts(values: np.ndarray, labels: np.ndarray) -> list[float]:
    """Rising thresholds, each of which pays for its own description. Unknown values are left out."""
    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(values[known], kind="stable")]
    return _cuts(values[order], labels[order, None] == np.unique(labels))


def _cuts(values: np.ndarray, classes: np.ndarray) -> list[float]:
    places = np.flatnonzero(np.diff(values))
    if not len(places):
        return []
    total, size = classes.sum(axis=0), len(values)
    below = classes.cumsum(axis=0)[places]
    remaining = _bits(below) + _bits(total - below)
    best = int(remaining.argmin())
    whole, low, high = (_spread(counts) for counts in (total, below[best], total - below[best]))
    price = math.log2(size - 1) + math.log2(3 ** int(np.count_nonzero(total)) - 2) - (whole - low - high)
    if _bits(total) - remaining[best] <= price:
        return []
    at = places[best] + 1
    cut = shortest_between(values[at - 1], values[at])
    return [*_cuts(values[:at], classes[:at]), cut, *_cuts(values[at:], classes[at:])]


def _bits(counts: np.ndarray) -> np.ndarray:
    """Entropy times the number of cases."""
    size = counts.sum(axis=-1)
    return (xlogy(size, size) - xlogy(counts, counts).sum(axis=-1)) / math.log(2)


def _spread(counts: np.ndarray) -> float:
    """Entropy times the number of classes present."""
    return float(np.count_nonzero(counts) * _bits(counts) / counts.sum())
