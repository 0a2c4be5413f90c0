"""How long a report, an evaluation and an explanation take, and what shuffled labels score."""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from abml import AbmlWarning, Study
from abml.study.evaluation import RULES, evaluate
from benchmarks.sources import PADS, available
from benchmarks.support import ROOT, best_time, print_table
from examples.tremor.expert import ScriptedExpert
from examples.tremor.simulate import CLASS_SIZES, simulate

EXAMPLE, PATIENTS = ROOT / "knowledge" / "tremor.yaml", ROOT / "examples" / "tremor" / "patients.csv"
STUDY = "format: 1\ndata: cohort.csv\nid: id\ntarget: diagnosis\ncomponents: {EMT: [ET, MT], PMT: [PT, MT]}\n"
SHUFFLES = 20
# The least that any report of this kind does: load the libraries, fit a forest, draw a curve.
PEER = """
import io, sys, pandas, matplotlib.figure, sklearn.ensemble
table = pandas.read_csv(sys.argv[1], index_col=0)
labels, numbers = table.pop("diagnosis"), pandas.get_dummies(table)
found = sklearn.ensemble.RandomForestClassifier(200).fit(numbers, labels).predict_proba(numbers)
figure = matplotlib.figure.Figure()
figure.subplots().plot(sorted(found[:, 0]))
figure.savefig(io.StringIO(), format="svg")
"""


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def write_study(folder: Path, cohort: pd.DataFrame, sealed: int) -> Path:
    cohort[:-sealed].to_csv(folder / "cohort.csv")
    cohort[-sealed:].to_csv(folder / "sealed.csv")
    (folder / "study.yaml").write_text(STUDY + "holdout: sealed.csv\n")
    return folder / "study.yaml"


def timings(folder: Path, pads: Path | None) -> Iterator[list[object]]:
    large = simulate(0, {name: size * 100 for name, size in CLASS_SIZES.items()}).sample(
        frac=1, random_state=0
    )
    name, study = f"{len(large):,} simulated cases", write_study(folder, large, len(large) // 4)
    studies = {"The example": (EXAMPLE, PATIENTS), name: (study, folder / "cohort.csv")}
    if pads:
        python(
            "-m", "abml", "init", pads, "--target", "diagnosis", "--id", "id", "--out", folder / "pads.yaml"
        )
        studies["PADS"] = folder / "pads.yaml", pads
    for name, (study, table) in studies.items():
        python("-m", "abml", "learn", study, "--out", folder / "model.json")
        commands = [
            ["-m", "abml", "report", study, "--out", folder / "report.html"],
            ["-m", "abml", "evaluate", study],
            ["-m", "abml", "explain", folder / "model.json", table, "--case", pd.read_csv(table)["id"][0]],
            ["-c", PEER, table],
        ]
        seconds = [best_time(lambda: python(*command), 2) for command in commands]  # noqa: B023
        yield [name, *(f"{time:.1f} s" for time in seconds), f"{seconds[0] / seconds[-1]:.1f}"]


def shuffled_trial(seed: int, folder: Path) -> np.ndarray:
    """A scripted expert argues and derives on labels that mean nothing."""
    cohort = simulate(seed).sample(frac=1, random_state=seed)
    cohort["diagnosis"] = np.random.default_rng(seed).permutation(cohort["diagnosis"].to_numpy())
    study = Study.open(write_study(folder, cohort, 67))
    ScriptedExpert(study).run(10)
    # It also relabels, to what the rules say, the cases that they get most wrong.
    for critical in study.critical_cases(5):
        study.record({"relabel": critical.problem, "to": critical.taken_for})
    figures = []
    for protocol in ("sealed", "thesis", "folds"):
        results = evaluate(study, protocol, baselines=protocol == "sealed").results
        groups = [[r for r in results if (r.learner, r.stage) == (RULES, "after")]]
        groups += [[r for r in results if r.learner != RULES]] if protocol == "sealed" else []
        for group in groups:
            scores = [result.scores for result in group]
            aucs = [score.auc for score in scores if score.auc]
            balanced = np.mean([score.balanced_accuracy.value for score in scores])
            figures.append(
                [balanced, np.mean([auc.value for auc in aucs]), np.mean([auc.low > 0.5 for auc in aucs])]
            )
    return np.array(figures)


def run(data: Path) -> None:
    pads = data / PADS.place if available(data, PADS) else None
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore", category=AbmlWarning),
    ):
        header = ["Study", "report", "evaluate", "explain", "A forest and a plot", "report ÷ that"]
        print_table(header, timings(Path(folder), pads))
        means = np.mean([shuffled_trial(seed, Path(folder)) for seed in range(SHUFFLES)], axis=0)
    names = ["sealed: rules", "sealed: other learners", "thesis: rules", "folds: rules (marked optimistic)"]
    print_table(
        ["Shuffled labels", "Balanced accuracy", "AUC", "Share with AUC's interval above 0.5"],
        [*([name, *row] for name, row in zip(names, means, strict=True)), ["chance", 1 / 3, 0.5, 0.025]],
    )
