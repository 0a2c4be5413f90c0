"""What a scripted expert's arguments are worth, on simulated cohorts."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from abml import Study
from abml.learn.learner import learn
from abml.learn.settings import Settings
from abml.learn.task import Task
from benchmarks.support import print_table
from examples.tremor.expert import GRAPHS, ScriptedExpert
from examples.tremor.simulate import CLASS_SIZES, simulate

COHORTS = range(1000, 1020)
COHORT_SIZES = ({"ET": 22, "PT": 12, "MT": 13}, {"ET": 47, "PT": 38, "MT": 22})
MOST_CRITICAL_CASES = 19
STUDY = "format: 1\ndata: cohort.csv\nid: id\ntarget: diagnosis\ncomponents: {EMT: [ET, MT], PMT: [PT, MT]}\n"
# A small cohort may lack a reading that the expert's formulas name.
READINGS = "attributes:\n" + "".join(
    f"  {graph}: {{values: [essential, neither, parkinsonian]}}\n" for graph in GRAPHS
)


def open_cohort(folder: Path, cohort: pd.DataFrame, method: str = "default") -> Study:
    cohort.to_csv(folder / "cohort.csv")
    (folder / "study.yaml").write_text(f"{STUDY}{READINGS}settings: {{method: {method}}}\n")
    return Study.open(folder / "study.yaml")


def trial(cohort: pd.DataFrame, new_patients: pd.DataFrame, method: str) -> list[float]:
    """Accuracy at the start, with the history's derived attributes, and with its arguments too; then the rules."""
    with tempfile.TemporaryDirectory() as folder:
        study = open_cohort(Path(folder), cohort, method)
        ScriptedExpert(study).run(MOST_CRITICAL_CASES)

    def accuracy(task: Task) -> float:
        model = learn(task, Settings(method=method), study.state.derivations)
        return float((model.predict(new_patients) == new_patients["diagnosis"]).mean())

    argued = study.state.task
    return [
        *map(accuracy, (study.cohort.task, replace(argued, arguments=()), argued)),
        len(study.model.rules),
    ]


def rows() -> Iterator[list[object]]:
    new_patients = simulate(999, {name: size * 20 for name, size in CLASS_SIZES.items()})
    for method in ("default", "thesis"):
        for sizes in COHORT_SIZES:
            results = np.array([trial(simulate(seed, sizes), new_patients, method) for seed in COHORTS])
            *accuracies, rules = results.mean(axis=0)
            gains = results[:, 2] - results[:, 1]
            gain = f"{gains.mean():+.3f} ± {gains.std(ddof=1) / np.sqrt(len(gains)):.3f}"
            yield [method, sum(sizes.values()), *accuracies, gain, f"{rules:.1f}"]


def run() -> None:
    print_table(
        ["Method", "Cases", "At the start", "Derived attributes", "And arguments", "Their gain", "Rules"],
        rows(),
    )
