"""What a scripted expert's arguments are worth, on simulated cohorts."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from abml import Study
from benchmarks.peers import logistic_regression
from benchmarks.support import print_table
from examples.tremor.expert import DERIVED, ScriptedExpert
from examples.tremor.simulate import CLASS_SIZES, simulate

COHORTS = range(1000, 1010)
COHORT_SIZES = {"ET": 47, "PT": 38, "MT": 22}
MOST_CRITICAL_CASES = 19
STUDY = "format: 1\ndata: cohort.csv\nid: id\ntarget: diagnosis\ncomponents: {EMT: [ET, MT], PMT: [PT, MT]}\n"


def open_cohort(folder: Path, cohort: pd.DataFrame) -> Study:
    cohort.to_csv(folder / "cohort.csv")
    (folder / "study.yaml").write_text(STUDY)
    return Study.open(folder / "study.yaml")


def trial(seed: int, new_patients: pd.DataFrame) -> list[float]:
    """Accuracy before and after, rules, critical cases, and logistic regression before and after."""
    truth = new_patients["diagnosis"]
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        study, new = (
            open_cohort(Path(first), simulate(seed, COHORT_SIZES)),
            open_cohort(Path(second), new_patients),
        )

        def accuracies() -> tuple[float, float]:
            names = list(study.state.attributes)
            peer = logistic_regression().fit(study.cases[names], study.cases["diagnosis"])
            return (study.model.predict(new_patients) == truth).mean(), peer.score(new.cases[names], truth)

        before = accuracies()
        answered = ScriptedExpert(study).run(MOST_CRITICAL_CASES)
        for derivation in study.state.derivations:
            new.record({"derive": derivation.name, **DERIVED[derivation.name]})
        after = accuracies()
    return [before[0], after[0], len(study.model.rules), answered, before[1], after[1]]


def run() -> None:
    new_patients = simulate(999, {name: size * 20 for name, size in CLASS_SIZES.items()})
    results = np.array([trial(seed, new_patients) for seed in COHORTS])
    header = ["Cohort", "Before", "After", "Rules", "Critical cases", "Logistic before", "Logistic after"]
    rows = [
        [seed, *row[:2], int(row[2]), int(row[3]), *row[4:]]
        for seed, row in zip(COHORTS, results, strict=True)
    ]
    print_table(header, [*rows, ["mean", *results.mean(axis=0)]])
