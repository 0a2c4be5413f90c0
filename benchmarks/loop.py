"""The refinement loop through Python, beside one Orange CN2 fit of the 114 simulated patients."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from abml import Study
from benchmarks.peers import ORANGE, orange_cn2, usable
from benchmarks.scoring import Problem
from benchmarks.support import ROOT, best_time, print_table
from benchmarks.tremor import open_cohort
from examples.tremor.simulate import CLASS_SIZES, simulate


def hundred_steps(study: Study) -> None:
    cases, outcomes = study.cases, study.state.task.outcomes
    for case, values in cases.iloc[:100].iterrows():
        signs = values[["postural_tremor_up_left", "bradykinesia_left", "rigidity_up_right", "sex"]].dropna()
        because = [
            f"{n} is high" if value in (1, 2, 3) else f"{n} = {value}" for n, value in signs.iloc[:2].items()
        ]
        study.record(
            {"argue": case, "for": outcomes.conclusions_of(values["diagnosis"])[0], "because": because}
        )


def critical(path: Path) -> str:
    return Study.open(path).critical_cases()[0].case


def timings(folder: Path, patients: pd.DataFrame) -> Iterator[tuple[str, float]]:
    study = open_cohort(folder, patients)
    yield "Open 114 x 47 and find its critical case", best_time(partial(critical, study.path), 7)
    hundred_steps(study)
    yield (
        "Replay 100 arguments, each cross-validated",
        best_time(lambda: list(Study.open(study.path).replay()), 1),
    )
    for times in (9, 88):
        large = open_cohort(
            folder, simulate(1, {name: size * times for name, size in CLASS_SIZES.items()})
        ).path
        yield f"Open {114 * times:,} x 47 and find its critical case", best_time(partial(critical, large))


def run(data: Path) -> None:
    patients = pd.read_csv(ROOT / "examples/tremor/patients.csv", index_col="id")
    orange = None
    if usable(ORANGE):
        table, labels = Problem.of(patients, "diagnosis")
        orange = min(orange_cn2(table, labels, table, 3).seconds for _ in range(3))
    with tempfile.TemporaryDirectory() as folder:
        rows = list(timings(Path(folder), patients))
    if orange is None:
        print_table(["Work", "Seconds"], rows)
    else:
        rows.insert(0, ("One Orange CN2 fit", orange))
        print_table(
            ["Work", "Seconds", "Orange's fit / this"], ([name, s, f"{orange / s:.2f}"] for name, s in rows)
        )
