"""Whether a right expert is heard: eight model-written arguments on the welfare data, whose rationale is known."""

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from abml import Study
from benchmarks.sources import WELFARE, available, read_csv
from benchmarks.support import print_table

TEST_SETS = [Path(place).stem for place in WELFARE.beside]
PAID = f"count({', '.join(f'paid_contribution_{number} = yes' for number in range(1, 6))})"
# The reasons, with every threshold left to the learner, and the same with the true thresholds.
ARGUMENTS = {
    "gender = f, age is low": "gender == 'f' and age < 60",
    "gender = m, age is low": "gender == 'm' and age < 65",
    "contributions is low": "contributions < 4",
    "is_spouse = false": "is_spouse == 'False'",
    "is_absent = true": "is_absent == 'True'",
    "capital_resources is high": "capital_resources > 3000",
    "patient_type = in, distance_to_hospital is high": "patient_type == 'in' and distance_to_hospital >= 50",
    "patient_type = out, distance_to_hospital is low": "patient_type == 'out' and distance_to_hospital < 50",
}


def accuracies(data: Path, seed: int, stated: bool, method: str = "default") -> list[float]:
    """On each test set before the history, then on each after it; the expert may have `stated` the thresholds."""
    tests = [read_csv(data / place) for place in WELFARE.beside]
    with tempfile.TemporaryDirectory() as folder:
        WELFARE.read(data).sample(300, random_state=seed).to_csv(Path(folder) / "cases.csv", index=False)
        (path := Path(folder) / "study.yaml").write_text(
            f"data: cases.csv\ntarget: eligible\nsettings: {{method: {method}}}\n"
        )
        study = Study.open(path)
        study.record({"derive": "contributions", "as": PAID})
        for reasons, cases in ARGUMENTS.items():
            because = cases if stated else reasons
            study.record({"argue": study.cases.query(cases).index[0], "for": "False", "because": because})
    return [_accuracy(study.at(number).model.predict(test), test) for number in (0, None) for test in tests]


def _accuracy(answers: pd.Series, test: pd.DataFrame) -> float:
    return float((answers == test["eligible"].astype(str)).mean())


def rows(data: Path) -> Iterator[list[object]]:
    for method, stated in itertools.product(("default", "thesis"), (True, False)):
        results = np.array([accuracies(data, seed, stated, method) for seed in range(10)])
        before, after = np.split(results, 2, axis=1)
        changes = (
            f"{b:.3f} to {a:.3f}" for b, a in zip(before.mean(axis=0), after.mean(axis=0), strict=True)
        )
        yield [method, "stated" if stated else "learned", *changes, after.min()]


def run(data: Path) -> None:
    if available(data, WELFARE):
        print_table(["Method", "Thresholds", *TEST_SETS, "Worst after"], rows(data))
