"""Long tables: fit time beside mlrl-seco, peak memory, and prediction beside reading the CSV."""

import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from abml import ABCN2Classifier, save_model
from benchmarks.fitting import Peer
from benchmarks.peers import SECO, ours, usable
from benchmarks.planted import planted
from benchmarks.scoring import BESIDE_SECO, beside_seco
from benchmarks.support import best_time, print_table

SIZES = (100_000, 1_000_000)


def fits(seco: Peer | None) -> Iterator[list[object]]:
    test, truth = planted(100_000, seed=1)
    for rows in SIZES:
        table, labels = planted(rows)
        peer = seco(table, labels, test, 2) if seco else None
        for method in ("default", "thesis"):
            own = ours(table, labels, test, 2, method=method)
            tracemalloc.start()
            ABCN2Classifier(method=method).fit(table, labels)
            peak = tracemalloc.get_traced_memory()[1] / table.memory_usage(deep=True).sum()
            tracemalloc.stop()
            yield [f"{rows:,}", method, *beside_seco(own, peer, truth, places=0), f"{1 + peak:.1f}"]


def predictions(folder: Path) -> Iterator[list[object]]:
    table, labels = planted(SIZES[-1])
    model = ABCN2Classifier().fit(table, labels)
    path, saved = folder / "table.csv", folder / "model.json"
    pyarrow.csv.write_csv(pa.Table.from_pandas(table.round(4).assign(label=labels)), path)
    save_model(model.model_, saved)
    reading, frame = best_time(lambda: pd.read_csv(path), 2), pd.read_csv(path)

    def command(*arguments: object) -> float:
        line = [sys.executable, "-m", "abml", *map(str, arguments)]
        return best_time(lambda: subprocess.run(line, stdout=subprocess.DEVNULL, check=True), 2)

    for name, seconds in (
        ("`pandas.read_csv`", reading),
        ("`predict` in Python", best_time(lambda: model.predict(frame))),
        ("`abml predict`, from CSV to CSV", command("predict", saved, path)),
        ("`abml learn`, from CSV", command("learn", path, "--target", "label")),
    ):
        yield [name, seconds, f"{seconds / reading:.2f}"]


def run(data: Path) -> None:
    print_table(["Rows", "Method", *BESIDE_SECO, "Peak memory / table"], fits(usable(SECO).get(SECO)))
    with tempfile.TemporaryDirectory() as folder:
        print_table(["1,000,000 rows", "Seconds", "Ratio to reading"], predictions(Path(folder)))
