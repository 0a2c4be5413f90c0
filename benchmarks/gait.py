"""Derlatka and Pauk's comparison of classifiers on autoregressive coefficients, repeated on public strides."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from abml.data.cases import Cases
from abml.evaluate.baselines import DEMPSTER_SHAFER, NO_FINDINGS, baseline_probabilities
from abml.learn.learner import learn
from abml.learn.settings import Settings
from abml.learn.task import Task
from abml.rules.combine import Outcomes
from abml.series.channels import SeriesFeatures, series_features
from benchmarks.sources import GAIT, available
from benchmarks.support import print_table

RULES = "Our rules"
LEARNERS = (DEMPSTER_SHAFER, "Decision tree", "Neural network", RULES, NO_FINDINGS)
REPEATS = 10


def _task(features: SeriesFeatures, names: list[str]) -> Task:
    labels, classes = pd.factorize(features.passed["Group"], sort=True)
    columns = {name: features.measured[name].to_numpy(float) for name in names}
    cases = Cases({name: features.attributes[name] for name in names}, columns, features.measured.index)
    return Task(cases, labels, Outcomes(tuple(classes)))


def _left_out(task: Task, seed: int) -> dict[str, np.ndarray]:
    """Each learner's probabilities for every person, from the fold that left them out."""
    chances = {name: np.zeros((len(task.cases), len(task.outcomes.classes))) for name in LEARNERS}
    for known, new in StratifiedKFold(5, shuffle=True, random_state=seed).split(task.labels, task.labels):
        training, cases = task.take(known), task.cases.take(new)
        model = learn(training, Settings())
        found = baseline_probabilities(training, cases, seed) | {
            RULES: model.probabilities(model.truth(cases))
        }
        for name in LEARNERS:
            chances[name][new] = found[name]
    return chances


def _figures(labels: np.ndarray, chances: np.ndarray) -> list[float]:
    """Accuracy, AUC and, as in the paper, the share of each class that is answered rightly."""
    answers, auc = chances.argmax(axis=1), roc_auc_score(labels, chances, multi_class="ovr")
    return [np.mean(answers == labels), auc, *recall_score(labels, answers, average=None)]


def _rows(task: Task) -> Iterator[list[object]]:
    repeats, labels = [_left_out(task, seed) for seed in range(REPEATS)], task.labels
    for name in LEARNERS:
        yield [name, *np.mean([_figures(labels, repeat[name]) for repeat in repeats], axis=0).tolist()]


def run(data: Path) -> None:
    if not available(data, GAIT):
        return
    features = series_features(GAIT.read(data))
    coefficients = [name for name in features.attributes if name.endswith(("_ar1", "_ar2", "_ar3"))]
    for title, names in (("The three coefficients", coefficients), ("All ten", list(features.attributes))):
        task = _task(features, names)
        print_table([title, "Accuracy", "AUC", *task.outcomes.classes], _rows(task))
