"""Forward selection on a quadratic: take the column that gains most for its price, while any is worth it."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from abml.search.compiled import kernel

SATURATING = 4.0  # so large a weight leaves its cases no curvature, and a quadratic takes its rule for idle


class Bargain(NamedTuple):
    column: int
    direction: int  # of its weight: 1 or -1
    worth: float  # its gain over its price


def best_bargains(
    slopes: np.ndarray, bends: np.ndarray, prices: np.ndarray, products: Callable[[int], np.ndarray]
) -> Iterator[Bargain]:
    """One column after another, until the caller finds the next not worth taking. The arrays are used up.

    With its best weight, a column gains `slope**2 / (2 * bend)`. `prices` has a row for weights above 0 and one
    for those below. `products` gives the second derivatives between one column and all.
    """
    taken = np.empty((0, len(slopes)))
    while len(taken) < len(slopes):
        column, worth = best_buy(slopes, bends, prices)
        yield Bargain(column, 1 if slopes[column] > 0 else -1, worth)
        shared = products(column) - taken[:, column] @ taken
        take_share(column, shared, slopes, bends)
        prices[:, column] = np.inf
        taken = np.concatenate([taken, shared[None]])


@kernel
def best_buy(slopes: np.ndarray, bends: np.ndarray, prices: np.ndarray) -> tuple[int, float]:
    best, most = 0, 0.0
    for column in range(len(slopes)):
        worth = slopes[column] ** 2 / (2 * bends[column] * prices[0 if slopes[column] > 0 else 1, column])
        if worth > most * (1 + 1e-6):  # so that the first of equal columns wins on every machine
            best, most = column, worth
    return best, most


@kernel
def take_share(column: int, shared: np.ndarray, slopes: np.ndarray, bends: np.ndarray) -> None:
    """What the chosen column explains is no longer the others' to gain. Scales `shared` as Cholesky would."""
    root = math.sqrt(bends[column])
    explained, shared[column] = slopes[column] / root, 0
    for other in range(len(slopes)):
        shared[other] /= root
        slopes[other] -= shared[other] * explained
        bends[other] -= shared[other] ** 2
