"""Whether one learner's mean lead over another is more than chance."""

import numpy as np
from scipy.special import bdtr, ndtr

_MOST_EXACT_STEPS = 50_000_000  # beyond this there are so many leads that their sum is as good as normal


def sign_flip_p(leads: np.ndarray) -> float:
    """The two-sided chance of so large a total, were each whole-numbered lead as likely to go the other way.

    Counting wins and losses would not do: a learner that varies between repeats loses a little on most cases
    and wins much on a few, with the same accuracy.
    """
    sizes = np.sort(np.abs(leads[leads != 0]))
    if not len(sizes):
        return 1.0
    unit = np.gcd.reduce(sizes)
    sizes, smaller_side = sizes // unit, int(min(leads[leads > 0].sum(), -leads[leads < 0].sum()) // unit)
    if sizes[-1] == 1:  # McNemar's exact test
        tail = bdtr(smaller_side, len(sizes), 0.5)
    elif len(sizes) * smaller_side > _MOST_EXACT_STEPS:
        tail = ndtr((2 * smaller_side + 1 - sizes.sum()) / np.linalg.norm(sizes))
    else:
        tail = _chance_of_at_most(smaller_side, sizes)
    return min(1.0, 2 * float(tail))


def _chance_of_at_most(total: int, sizes: np.ndarray) -> float:
    """Of the sum of the sizes, where a coin decides whether each counts."""
    chances = np.zeros(total + 1)
    chances[0] = 1
    for size in sizes.tolist():
        chances[size:] += chances[:-size]
        chances /= 2
    return float(chances.sum())
