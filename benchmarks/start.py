"""Whole commands on the example, beside the time that Python takes to import pandas."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from abml.study.starting.example import copy_example
from benchmarks.support import best_time, print_table


def _seconds(line: str, folder: str, repeats: int = 5, **variables: str) -> float:
    words = [sys.executable, *(["-c", line] if line.startswith("import") else ["-m", *line.split()])]
    environment = {**os.environ, **variables}
    return best_time(
        lambda: subprocess.run(words, cwd=folder, env=environment, capture_output=True, check=True), repeats
    )


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy_example(Path(folder))
        lines = [
            "import pandas",
            "abml --help",
            "abml learn tremor.yaml --out model.json",
            "abml predict model.json patients.csv",
            "abml critical fresh.yaml",
            "abml replay tremor.yaml",
        ]
        rows = [(f"`{line}`", _seconds(line, folder)) for line in lines]
        cold = _seconds("abml critical fresh.yaml", folder, 1, NUMBA_CACHE_DIR=str(Path(folder) / "cache"))
    rows.append(("The first `abml critical`, which compiles", cold))
    print_table(["Command", "Seconds", "Ratio"], ([name, s, f"{s / rows[0][1]:.1f}"] for name, s in rows))
