"""Simulated tables whose classes follow known rules."""

import numpy as np
import pandas as pd


def planted(rows: int, seed: int = 0, numbers: int = 30) -> tuple[pd.DataFrame, np.ndarray]:
    """Four rules of one to three conditions among numeric and ten categorical columns; 5% of labels flipped."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        random.normal(size=(numbers, rows)).T, columns=[f"n{i}" for i in range(numbers)], copy=False
    )
    for position in range(10):
        table[f"c{position}"] = pd.Categorical.from_codes(random.integers(5, size=rows), list("abcde"))
    truth = (
        (table.n0 > 1.23)
        | ((table.n1 > 0.37) & (table.c0 == "a"))
        | ((table.n2 < -0.41) & (table.n3 > 0.16))
        | ((table.n4 > -0.29) & (table.n5 < 0.08) & (table.c1 == "b"))
    )
    return table, (truth.to_numpy() ^ (random.random(rows) < 0.05)).astype(int)
