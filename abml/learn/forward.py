"""Forward selection on a quadratic: take the column that gains most for its price, while any is worth it."""

import math
from typing import NamedTuple

import numpy as np

from abml.search.compiled import kernel

SATURATING = 4.0  # so large a weight leaves its cases no curvature, and a quadratic takes its rule for idle


class Quadratic(NamedTuple):
    """With its best weight, a column gains `slope**2 / (2 * bend)`. Taking columns uses the arrays up."""

    slopes: np.ndarray
    bends: np.ndarray
    prices: np.ndarray  # a row for weights above 0, and one for those below
    shared: np.ndarray  # a row for each column that may be taken: what it has in common with all


@kernel
def bargains(quadratic: Quadratic, products: np.ndarray, taken: np.ndarray) -> int:
    """List in `taken` the columns that gain more than their price, given all second derivatives. Gives their number."""
    for count in range(len(taken)):
        taken[count], worth = best_buy(quadratic)
        if worth <= 1:
            return count
        take(quadratic, count, taken[count], products[taken[count]])
    return len(taken)


@kernel
def best_buy(quadratic: Quadratic) -> tuple[int, float]:
    """The column whose gain is the greatest multiple of its price, and that multiple."""
    slopes, bends, prices, _ = quadratic
    best, most = 0, 0.0
    for column, slope in enumerate(slopes):
        worth = slope * slope / (2 * bends[column] * prices[0 if slope > 0 else 1, column])
        if worth > most * (1 + 1e-6):  # so that the first of equal columns wins on every machine
            best, most = column, worth
    return best, most


@kernel
def take(quadratic: Quadratic, count: int, column: int, products: np.ndarray) -> None:
    """What a column explains, after `count` earlier ones, is no longer the others' to gain. This is Cholesky's step.

    `products` are the second derivatives between it and all.
    """
    slopes, bends, prices, shared = quadratic
    own, root = shared[count], math.sqrt(bends[column])
    for other in range(len(own)):
        own[other] = products[other] / root
    for earlier in range(count):
        overlap = shared[earlier, column] / root
        for other in range(len(own)):
            own[other] -= overlap * shared[earlier, other]
    explained, own[column] = slopes[column] / root, 0
    for other in range(len(own)):
        slopes[other] -= own[other] * explained
        bends[other] -= own[other] * own[other]
    prices[0, column] = prices[1, column] = math.inf
