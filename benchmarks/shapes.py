"""Awkward shapes of table, beside mlrl-seco."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.fitting import Peer
from benchmarks.peers import SECO, ours, usable
from benchmarks.planted import planted
from benchmarks.scoring import BESIDE_SECO, beside_seco
from benchmarks.support import print_table

TESTED = 2000


def shapes() -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    random = np.random.default_rng(0)
    yield "200 rows x 5,000 columns", *planted(200 + TESTED, numbers=4990)
    table, labels = planted(10_000 + TESTED)
    codes = random.integers(1000, size=len(table))
    yield (
        "10,000 rows, a category of 1,000 values",
        table.assign(code=[f"v{c}" for c in codes]),
        labels | (codes < 5),
    )
    table = planted(5000 + TESTED)[0]
    cells = np.digitize(table.n0, [-0.8, -0.25, 0.25, 0.8]) * 5 + table.c0.cat.codes.to_numpy()
    yield (
        "5,000 rows, 25 classes",
        table,
        np.where(random.random(len(table)) < 0.05, random.permutation(cells), cells),
    )
    for rows in (1000, 10_000):
        yield f"{rows:,} rows x 40", *planted(rows + TESTED)


def rows(seco: Peer | None) -> Iterator[list[object]]:
    for name, table, labels in shapes():
        parts = table.iloc[TESTED:], labels[TESTED:], table.iloc[:TESTED], int(labels.max()) + 1
        peer = seco(*parts) if seco else None
        for method in ("default", "thesis"):
            own = ours(*parts, method=method)
            yield [name, method, *beside_seco(own, peer, labels[:TESTED], places=1)]


def run(data: Path) -> None:
    print_table(["Table", "Method", *BESIDE_SECO], rows(usable(SECO).get(SECO)))
