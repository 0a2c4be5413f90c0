"""Reading and writing CSV, beside pandas in the same run. The large tables are simulated."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from abml.data.reading import read_table
from abml.data.writing import write_csv
from benchmarks.support import ROOT, best_time, print_table


def run(data: Path) -> None:
    print_table(["Job", "abml (ms)", "pandas (ms)", "Ratio"], _rows())


def _rows() -> Iterator[list[str]]:
    def row(job: str, ours: float, theirs: float) -> list[str]:
        return [job, f"{ours * 1e3:,.1f}", f"{theirs * 1e3:,.1f}", f"{ours / theirs:.2f}"]

    def reading(job: str, path: Path, repeats: int, **dialect: str) -> list[str]:
        ours = best_time(lambda: read_table(path), repeats)
        return row(job, ours, best_time(lambda: pd.read_csv(path, **dialect), repeats))

    yield reading("Read the example, 114 x 48", ROOT / "examples" / "tremor" / "patients.csv", 30)
    random, count = np.random.default_rng(0), 100_000
    numbers = {f"n{at}": random.normal(50, 20, count).round(2) for at in range(30)}
    words = {f"c{at}": random.choice(["none", "mild", "very severe", ""], count) for at in range(10)}
    frame = pd.DataFrame(numbers | words)
    writing = best_time(lambda: write_csv(frame, io.StringIO()), 1)
    yield row("Write 100,000 x 40", writing, best_time(lambda: frame.to_csv(io.StringIO(), index=False), 1))
    write_csv(frame, stream := io.StringIO())
    header, _, body = stream.getvalue().partition("\n")
    text = f"{header}\n{body * 10}"
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "large.csv")).write_text(text)
        yield reading("Read 1,000,000 x 40", path, 2)
        path.write_text(text.replace(",", ";").replace(".", ","))
        yield reading("The same with decimal commas", path, 1, sep=";", decimal=",")
