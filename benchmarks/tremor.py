"""What a scripted expert's arguments are worth, on simulated cohorts."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from abml import Study
from abml.data.formulas import Derivation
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


class Argued(NamedTuple):
    """A cohort before and after its history."""

    start: Task
    task: Task
    derivations: tuple[Derivation, ...]
    method: str

    @property
    def size(self) -> int:
        """The number of rules in the end."""
        return len(learn(self.task, Settings(method=self.method)).rules)

    def chances(self, task: Task) -> np.ndarray:
        """New patients by classes."""
        return (
            learn(task, Settings(method=self.method), self.derivations)
            .predict_proba(new_patients())
            .to_numpy()
        )


@cache
def new_patients() -> pd.DataFrame:
    return simulate(999, {name: size * 20 for name, size in CLASS_SIZES.items()})


def argued(seed: int, sizes: dict[str, int], method: str = "default") -> Argued:
    with tempfile.TemporaryDirectory() as folder:
        study = open_cohort(Path(folder), simulate(seed, sizes), method)
        ScriptedExpert(study).run(MOST_CRITICAL_CASES)
    return Argued(study.cohort.task, study.state.task, study.state.derivations, method)


def _truth(cohort: Argued) -> np.ndarray:
    return new_patients()[["diagnosis"]].to_numpy() == np.array(cohort.task.outcomes.classes)


def accuracies(cohort: Argued) -> list[float]:
    """At the start, with the history's derived attributes, and with its arguments too."""
    tasks, truth = (
        (cohort.start, replace(cohort.task, arguments=()), cohort.task),
        _truth(cohort).argmax(axis=1),
    )
    return [float((cohort.chances(task).argmax(axis=1) == truth).mean()) for task in tasks]


def brier(cohort: Argued) -> float:
    return float(((cohort.chances(cohort.task) - _truth(cohort)) ** 2).sum(axis=1).mean())


def rows() -> Iterator[list[object]]:
    for method in ("default", "thesis"):
        for sizes in COHORT_SIZES:
            cohorts = [argued(seed, sizes, method) for seed in COHORTS]
            results = np.array(list(map(accuracies, cohorts)))
            gains = results[:, 2] - results[:, 1]
            gain = f"{gains.mean():+.3f} ± {gains.std(ddof=1) / np.sqrt(len(gains)):.3f}"
            rules = np.mean([cohort.size for cohort in cohorts])
            yield [method, sum(sizes.values()), *results.mean(axis=0), gain, f"{rules:.1f}"]


def run(data: Path) -> None:
    stages = ["At the start", "Derived attributes", "And arguments", "Their gain"]
    print_table(["Method", "Cases", *stages, "Rules"], rows())
