"""How alike cases are, and a sample that stands for many."""

from collections.abc import Collection

import numpy as np

from abml.data.cases import Cases


def distances(some: Cases, among: Cases, names: Collection[str]) -> np.ndarray:
    """Gower's distance from 0 to 1 over these attributes, `some` by `among`, on the scales of `among`.

    An unknown value is neither alike nor different, and counts half.
    """
    total = np.zeros((len(some), len(among)))
    for name in names:
        column = among.columns[name]
        apart = np.abs(some.columns[name][:, None] - column)
        if among.attributes[name].kind == "category":
            apart = np.sign(apart)
        else:
            apart = np.minimum(apart / (np.fmax.reduce(column) - np.fmin.reduce(column) or 1), 1)
        total += np.where(np.isnan(apart), 0.5, apart)
    return total / max(len(names), 1)


def spread_over(cases: Cases, most: int) -> Cases:
    return cases if len(cases) <= most else cases.take(np.linspace(0, len(cases) - 1, most).astype(int))
